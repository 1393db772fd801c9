"""The judge of a rubric, as `machine.judges` chooses it, or the protocol's error if there is none."""

from collections.abc import Sequence

from teamlint.errors import CannotRun
from teamlint.machine.judges import BEST_EFFORT, IsolationOf, choose_judge, known_tools, meets, tools_for_model
from teamlint.machine.models import LocalChoice, LocalModels
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.rubrics import Rubric
from teamlint.team.tools import model_family
from teamlint.wording import joined, quote

_WHY_NO_MODEL = {"override": "local", "switch": "switched"}


def judge_of(
    models: LocalModels,
    rubric: Rubric,
    tools: Sequence[str],
    model: str | None = None,
    required: str = BEST_EFFORT,
    isolation_of: IsolationOf | None = None,
) -> Judge:
    """The first of `tools` that can judge the rubric. `model` stands in for the rubric's own."""
    value = model or rubric.model
    if isolation_of:  # else another program launches the tool, with endpoints of its own
        from teamlint.scoring.judges.gateways import has_gateway

        # A scorer's tool was chosen for its own model, and not for another vendor's in its place.
        asked = None if model and model_family(model, None) else rubric.tool
        try:
            tools = tools_for_model(models, value, tools, asked, has_gateway)
        except CannotRun as misfit:
            raise JudgeFailure("judge_model_unavailable", str(misfit)) from None
    tool, choice, isolation, obstacle = choose_judge(models, value, rubric.tool, tools, required, isolation_of)
    if tool is None:
        cause = _why_no_model(models, sorted(tools, key=lambda id: id != rubric.tool), choice)
        asks = f"The scorer {quote(rubric.name)} asks for the model {quote(str(value))}"
        raise ScoringError("judge_model_unavailable", f"{asks}, {cause}")
    if obstacle:
        raise obstacle
    if isolation:
        require_isolation(tool, choice.model, isolation, required)
    alias = None if choice.decided_by == "literal" else value
    return Judge(
        tool, choice.model, choice.effort, alias, None if choice.model else _WHY_NO_MODEL.get(choice.decided_by)
    )


def require_isolation(tool: str, model: str | None, offered: str, required: str) -> None:
    if not meets(offered, required):
        command = quote(f"teamlint judge verify {tool}" + (f" --model {model}" if model else ""))
        cause = f"This work needs `verified` isolation, and {quote(tool)} has only `best-effort` on this machine."
        raise JudgeFailure("judge_tool_unavailable", f"{cause} Run {command}, or use an API judge.")


def _why_no_model(models: LocalModels, tools: Sequence[str], choice: LocalChoice) -> str:
    if choice.decided_by == "aliases-broken":
        where = quote(choice.source) if choice.source else "the team's aliases"
        return f"which cannot be resolved while {where} cannot be loaded. `teamlint doctor` says why."
    if known_tools(models).keys() & set(tools):
        return f"an alias that maps no model for {joined(tools, 'or')}. Map it, or offer another tool."
    return f"and teamai does not know {joined(tools, 'or')} as a tool that takes one. Offer a tool that it knows."
