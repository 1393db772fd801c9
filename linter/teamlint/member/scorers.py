"""How each scorer that the member receives would be judged on this machine."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from teamlint.member.files import shown, teamai_home
from teamlint.member.isolation import scorer_isolation
from teamlint.member.judge_tools import JUDGES
from teamlint.member.models import LocalChoice, LocalModels
from teamlint.member.problems import Problem
from teamlint.resolve.scoring import Setting
from teamlint.team.items import Item
from teamlint.team.tools import TOOLS
from teamlint.wording import counted, joined, listed, quote

_MOST_NAMED = 4


class Judging(NamedTuple):
    scorer: str
    path: str
    asks_for: str | None  # the scorer's `model`
    tool: str | None  # None if no installed tool can judge it
    choice: LocalChoice | None  # None if no tool is installed
    isolation: Setting | None  # None while the team's scoring settings are unusable


def plan_judging(scorer: Item, models: LocalModels, installed: Collection[str], isolation: Setting | None) -> Judging:
    value, preferred = scorer.node["model"].string, scorer.node["tool"].string
    tool, choice = models.choose_judge(value, [TOOLS[id] for id in sorted(installed, key=lambda id: id != preferred)])
    return Judging(
        scorer.name,
        scorer.path,
        value,
        tool.id if tool else None,
        choice if installed else None,
        scorer_isolation(isolation, scorer) if isolation else None,
    )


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
