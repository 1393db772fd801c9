"""Which judge runs a scorer on this machine, with which model and isolation. Doctor and scoring both ask here."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from teamlint.machine.config import MemberConfig
from teamlint.machine.files import Problem, shown, teamai_home
from teamlint.machine.models import LocalChoice, LocalModels
from teamlint.machine.programs import JUDGES
from teamlint.resolve.scoring import Setting
from teamlint.team.kinds import Item
from teamlint.team.tools import TOOLS
from teamlint.wording import counted, joined, listed, quote

_STRICTEST_FIRST = ("verified", "best-effort")


def member_isolation(team: Setting, configs: Iterable[MemberConfig]) -> Setting:
    asked = [team]
    for config in configs:
        if node := config.scoring["isolation"]:
            asked.append(
                Setting("best-effort" if node.string == "best-effort" else "verified", shown(config.file.path))
            )
    return _strictest(asked)


def scorer_isolation(member: Setting, scorer: Item) -> Setting:
    own = scorer.node["isolation"].string
    return _strictest([member, Setting(own, scorer.path)]) if own in _STRICTEST_FIRST else member


def isolation_problems(configs: Iterable[MemberConfig]) -> Iterator[Problem]:
    for config in configs:
        node = config.scoring["isolation"]
        if node and node.string not in _STRICTEST_FIRST:
            message = "`scoring.isolation` is not a level that teamai knows, so it counts as `verified`"
            yield config.file.problem(
                "warn", "isolation-unknown", message, "Write `verified` or `best-effort`.", node.span
            )


def _strictest(settings: list[Setting]) -> Setting:
    """Among equals, a file outranks the default."""
    return min(settings, key=lambda setting: (_STRICTEST_FIRST.index(setting.value), setting.source is None))


_MOST_NAMED = 4

LevelOf = Callable[[str, str | None], str]  # the isolation that a tool has here, with a model


class Judging(NamedTuple):
    scorer: str
    path: str
    asks_for: str | None  # the scorer's `model`
    tool: str | None  # None if no installed tool can judge it
    choice: LocalChoice | None  # None if no tool is installed
    isolation: Setting | None  # None while the team's scoring settings are unusable
    offered: str | None  # the isolation that the tool has with this model

    @property
    def lacks_isolation(self) -> bool:
        return self.offered == "best-effort" and self.isolation is not None and self.isolation.value == "verified"


def plan_judging(
    scorer: Item, models: LocalModels, installed: Collection[str], isolation: Setting | None, level_of: LevelOf
) -> Judging:
    """With the first tool that has a model for it. If that one lacks the isolation, a later one may step in."""
    value, preferred = scorer.node["model"].string, scorer.node["tool"].string
    tools = [TOOLS[id] for id in sorted(installed, key=lambda id: id != preferred)]

    def plan_from(start: int) -> Judging:
        tool, choice = models.choose_judge(value, tools[start:])
        return Judging(
            scorer.name,
            scorer.path,
            value,
            tool.id if tool else None,
            choice if installed else None,
            scorer_isolation(isolation, scorer) if isolation else None,
            level_of(tool.id, choice.model) if tool else None,
        )

    return next(
        (plan for plan in map(plan_from, range(len(tools))) if plan.tool and not plan.lacks_isolation), plan_from(0)
    )


def unmet_isolation(plans: Sequence[Judging]) -> Iterator[Problem]:
    """Only a warning, since an API judge or another machine can do the work."""
    causes: dict[tuple[str, str | None], list[Judging]] = {}
    for plan in plans:
        if plan.tool and plan.choice and plan.lacks_isolation:
            causes.setdefault((plan.tool, plan.choice.model), []).append(plan)
    for (tool, model), waiting in causes.items():
        names = listed((plan.scorer for plan in waiting), most=_MOST_NAMED)
        needs = f"the scorers {names} need" if len(waiting) > 1 else f"the scorer {names} needs"
        judge = f"{tool} with {quote(model) if model else 'its default model'}"
        message = f"{needs} `verified` isolation, and {judge} has only `best-effort` here"
        help = f"Run {quote(f'teamlint judge verify {tool}')}, or judge with `--tool anthropic` or `--tool openai`."
        source = waiting[0].isolation.source if waiting[0].isolation else None
        yield Problem("warn", "judge-isolation-unmet", message, help, source)


def judging_problems(plans: Sequence[Judging], installed: Collection[str]) -> Iterator[Problem]:
    """One for each cause. A held alias has none here: the broken file has its own."""
    if plans and not installed:
        message = f"no judge tool is on PATH, so this machine cannot judge your {counted(len(plans), 'scorer')}"
        yield Problem("warn", "judge-tool-missing", message, f"Install one of {listed(JUDGES, 'or')}.")
    causes: dict[tuple[str, str | None, LocalChoice], list[str]] = {}
    for plan in plans:
        if plan.asks_for and plan.choice and plan.choice.model is None:
            causes.setdefault((plan.asks_for, plan.tool, plan.choice), []).append(plan.scorer)
    for (alias, tool, choice), names in causes.items():
        scorers = f"the scorer{'s' * (len(names) > 1)} {listed(names, most=_MOST_NAMED)}"
        default = f"so {tool} judges {scorers} with its default model"
        if choice.decided_by == "alias-unmapped":
            tools = joined(installed)
            message = f"the alias {quote(alias)} maps no installed judge tool ({tools}), so {scorers} cannot be judged"
            entry = quote(f"{next(iter(installed))}: <model>")
            own_file = shown(teamai_home() / "models" / "aliases.yaml")
            help = f"Add {entry} under {quote(f'aliases.{alias}')} in {own_file}, or install a tool that it maps."
            yield Problem("fail", "judge-model-unavailable", message, help, choice.source)
        elif choice.decided_by == "override":
            message = f"your entry for {quote(alias)} names no model, {default}"
            help = "If that is not meant, name a model there, or remove the entry to get the team's."
            yield Problem("info", "judge-default-model", message, help, choice.source)
        elif choice.decided_by == "switch":
            message = f"a model switch leaves {quote(alias)} without a model, {default}"
            help = f"If that is not meant, run `teamai models restore --agent {tool}`."
            yield Problem("info", "judge-default-model", message, help, choice.source)


BEST_EFFORT, VERIFIED = "best-effort", "verified"


def strictest(*levels: str | None) -> str:
    """A level that is not known counts as `verified`."""
    return BEST_EFFORT if all(level in (None, BEST_EFFORT) for level in levels) else VERIFIED


def meets(offered: str, required: str) -> bool:
    return offered == VERIFIED or required == BEST_EFFORT
