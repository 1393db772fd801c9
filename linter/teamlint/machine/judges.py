"""Which judge runs a scorer on this machine, with which model and isolation. Doctor and scoring both ask here."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.machine.config import MemberConfig
from teamlint.machine.files import Problem, shown, teamai_home
from teamlint.machine.models import LocalChoice, LocalModels
from teamlint.machine.programs import JUDGES
from teamlint.resolve.scoring import Setting
from teamlint.team.items import Item
from teamlint.team.tools import TOOLS, Tool, model_family
from teamlint.wording import counted, joined, listed, quote

BEST_EFFORT, VERIFIED = "best-effort", "verified"
# Each takes the model that an alias gives a CLI. No switch of teamai's reaches them.
API_TOOLS = {
    id: TOOLS[cli]._replace(id=id, alias_fallback=cli) for id, cli in (("anthropic", "claude"), ("openai", "codex"))
}
_LAUNCHED_WITHOUT_EFFORT = ("codebuddy",)
_MOST_NAMED = 4

# The isolation that a tool has here with a model. Raises CannotRun if the tool could not be launched with it.
IsolationOf = Callable[[str, str | None], str]


def strictest(*levels: str | None) -> str:
    """The strictest of these levels of isolation. One that is not known counts as `verified`."""
    return BEST_EFFORT if all(level in (None, BEST_EFFORT) for level in levels) else VERIFIED


def meets(offered: str, required: str) -> bool:
    return offered == VERIFIED or required == BEST_EFFORT


def required_isolation(*asked: Setting) -> Setting:
    """The strictest of what the team, the member and a scorer ask for, with the first file that asks for it."""
    level = strictest(*(each.value for each in asked))
    return Setting(level, next((each.source for each in asked if each.source and strictest(each.value) == level), None))


class JudgeChoice(NamedTuple):
    """The tool that judges a scorer. If none can, it is the first that has a model, and the rest says why not."""

    tool: str | None  # None if no tool has a model for it
    model: LocalChoice
    isolation: str | None = None  # that the tool has with this model; None if it was not asked
    obstacle: CannotRun | None = None  # why the tool cannot be launched


def known_tools(models: LocalModels) -> dict[str, Tool]:
    """The tools for which a model can be chosen."""
    return API_TOOLS | models.tools


class NamedTool(str):
    """The id of a tool that the user asked for by name, which gets any model."""

    __slots__ = ()


def tools_for_model(
    models: LocalModels, model: str | None, tools: Sequence[str], asked: str | None, has_gateway: Callable[[str], bool]
) -> Sequence[str]:
    """Those of this machine's judges that a model's name may be sent to, the fittest first. An alias names its tools.

    `asked` is a tool that was given with this model. `has_gateway` tells if a tool calls a host other than its maker's.
    Raises CannotRun if the user has to choose.
    """
    if not tools or model is None or models.choose(model, API_TOOLS["openai"]).decided_by != "literal":
        return tools
    if named := [id for id in tools if isinstance(id, NamedTool)]:
        return named
    family = model_family(model, None)
    makers = {id: id if id in API_TOOLS else model_family(None, id) for id in tools}
    # The tools that serve any maker's models know one best by a provider's prefix.
    own = [id for id in tools if id == asked or (makers[id] == family if makers[id] else "/" in model)]
    general = [id for id in tools if not makers[id] and id not in own]
    others = [] if family in tools else [id for id in tools if makers[id] and id not in own]
    gateways = [id for id in others if has_gateway(id)]
    fitting = (
        [*own, *general, *gateways] if family else [*own, *gateways, *(id for id in tools if id not in own + gateways)]
    )
    if not own and API_TOOLS.keys() <= set(fitting):
        raise CannotRun(f"Either API judge may serve {quote(model)}. Give `--tool anthropic` or `--tool openai`.")
    if not fitting:
        setup = f"{str(family).upper()}_API_KEY" if family in API_TOOLS else "OPENAI_BASE_URL to a server that has it"
        cause = f"{quote(model)} is another vendor's model, so the work is not sent to {listed(tools, 'or')}."
        raise CannotRun(f"{cause} Set {setup}, or name a judge with --tool.")
    return fitting


def choose_judge(
    models: LocalModels,
    model: str | None,
    preferred: str | None,
    tools: Iterable[str],
    required: str = BEST_EFFORT,
    isolation_of: IsolationOf | None = None,
) -> JudgeChoice:
    """The first tool, `preferred` before the others, that has the model and can be launched with that isolation.

    `model` is an alias, a model's name or nothing. Without `isolation_of`, another program will launch the tool.
    """
    known, unready, choice = known_tools(models), None, LocalChoice("alias-unmapped")
    for id in sorted(tools, key=lambda id: id != preferred):
        if model is not None and id not in known:
            continue
        choice = LocalChoice("unset") if model is None else models.choose(model, known[id])
        if choice.decided_by == "aliases-broken":
            break
        if choice.decided_by == "alias-unmapped":
            continue
        if choice.effort and known[id].base in _LAUNCHED_WITHOUT_EFFORT:
            choice = choice._replace(effort=None)
        try:
            judge = JudgeChoice(id, choice, isolation_of(id, choice.model) if isolation_of else None)
        except CannotRun as obstacle:
            judge = JudgeChoice(id, choice, obstacle=obstacle)
        if not judge.obstacle and (judge.isolation is None or meets(judge.isolation, required)):
            return judge
        unready = unready or judge
    return unready or JudgeChoice(None, choice)


class JudgePlan(NamedTuple):
    """How one scorer would be judged, as doctor shows it."""

    scorer: str
    path: str
    asks_for: str | None  # the scorer's `model`
    tool: str | None  # None if no tool here can judge it
    choice: LocalChoice | None  # None if there is no tool here
    isolation: Setting | None  # None while the team's scoring settings are unusable
    offered: str | None  # the isolation that the tool has with this model
    unready: tuple[str, str] | None = None  # an API judge that has a model for it, and why that cannot be asked
    misfit: str | None = None  # why its model is sent to none of the tools

    @property
    def lacks_isolation(self) -> bool:
        return self.offered is not None and self.isolation is not None and not meets(self.offered, self.isolation.value)


def plan_judging(
    scorer: Item,
    models: LocalModels,
    tools: Sequence[str],
    isolation: Setting | None,
    isolation_of: IsolationOf,
    has_gateway: Callable[[str], bool],
) -> JudgePlan:
    """The plan for a valid scorer. `isolation` is what the team and the member require."""
    model, preferred, own = (scorer.node[key].string for key in ("model", "tool", "isolation"))
    if isolation and own:
        isolation = required_isolation(isolation, Setting(own, scorer.path))
    required = isolation.value if isolation else BEST_EFFORT
    try:
        tools = tools_for_model(models, model, tools, preferred, has_gateway)
    except CannotRun as misfit:
        literal = LocalChoice("literal", model)
        return JudgePlan(scorer.name, scorer.path, model, None, literal, isolation, None, misfit=str(misfit))
    judge = choose_judge(models, model, preferred, tools, required, isolation_of)
    if judge.obstacle and (installed := [id for id in tools if id not in API_TOOLS]):
        # Nothing can judge it. A key may be there for other programs, so say what the installed tools lack.
        judge = choose_judge(models, model, preferred, installed, required, isolation_of)
    unready = (judge.tool, str(judge.obstacle)) if judge.tool and judge.obstacle else None
    tool, choice = None if unready else judge.tool, judge.model if tools else None
    return JudgePlan(scorer.name, scorer.path, model, tool, choice, isolation, judge.isolation, unready)


def isolation_problems(configs: Iterable[MemberConfig]) -> Iterator[Problem]:
    for config in configs:
        node = config.scoring["isolation"]
        if node and node.string not in (BEST_EFFORT, VERIFIED):
            message = "`scoring.isolation` is not a level that teamai knows, so it counts as `verified`"
            yield config.file.problem(
                "warn", "isolation-unknown", message, "Write `verified` or `best-effort`.", node.span
            )


def unmet_isolation(plans: Sequence[JudgePlan]) -> Iterator[Problem]:
    """The scorers whose judge lacks the isolation. Only warnings, since another judge or machine can do the work."""
    causes: dict[tuple[str, str | None], list[JudgePlan]] = {}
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


def judging_problems(plans: Sequence[JudgePlan], tools: Collection[str]) -> Iterator[Problem]:
    """A problem for each cause of a missing judge or model. A held alias has none here: the broken file has its own."""
    if plans and not tools:
        message = f"no judge tool is on PATH, so this machine cannot judge your {counted(len(plans), 'scorer')}"
        help = f"Install one of {listed(JUDGES, 'or')}, or set the key of an API judge."
        yield Problem("warn", "judge-tool-missing", message, help)
    unready: dict[tuple[str, str], list[str]] = {}
    causes: dict[tuple[str, str | None, LocalChoice], list[str]] = {}
    for plan in plans:
        if plan.misfit:
            message = f"no judge is chosen for the model of {_scorers([plan.scorer])}"
            yield Problem("warn", "judge-model-unavailable", message, plan.misfit, plan.path)
        elif plan.unready:
            unready.setdefault(plan.unready, []).append(plan.scorer)
        elif plan.asks_for and plan.choice and plan.choice.model is None:
            causes.setdefault((plan.asks_for, plan.tool, plan.choice), []).append(plan.scorer)
    for (api, why), names in unready.items():
        yield Problem("warn", "judge-not-ready", f"the API judge {quote(api)} is not ready for {_scorers(names)}", why)
    for (alias, tool, choice), names in causes.items():
        scorers = _scorers(names)
        default = f"so {tool} judges {scorers} with its default model"
        if choice.decided_by == "alias-unmapped":
            installed = [id for id in tools if id not in API_TOOLS]
            judges = f"installed judge tool ({joined(installed)})" if installed else f"API judge ({joined(tools)})"
            message = f"the alias {quote(alias)} maps no {judges}, so {scorers} cannot be judged"
            first = installed[0] if installed else API_TOOLS[next(iter(tools))].alias_fallback
            entry = quote(f"{first}: <model>")
            own_file = shown(teamai_home() / "models" / "aliases.yaml")
            help = f"Add {entry} under {quote(f'aliases.{alias}')} in {own_file}, or install a tool that it maps."
            # A key alone does not show that this machine is meant to judge.
            yield Problem("fail" if installed else "warn", "judge-model-unavailable", message, help, choice.source)
        elif choice.decided_by == "override":
            message = f"your entry for {quote(alias)} names no model, {default}"
            help = "If that is not meant, name a model there, or remove the entry to get the team's."
            yield Problem("info", "judge-default-model", message, help, choice.source)
        elif choice.decided_by == "switch":
            message = f"a model switch leaves {quote(alias)} without a model, {default}"
            help = f"If that is not meant, run `teamai models restore --agent {tool}`."
            yield Problem("info", "judge-default-model", message, help, choice.source)


def _scorers(names: Sequence[str]) -> str:
    return f"the scorer{'s' * (len(names) > 1)} {listed(names, most=_MOST_NAMED)}"
