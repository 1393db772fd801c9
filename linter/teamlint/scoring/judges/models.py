"""Which tool judges a scorer, and with which model."""

from collections.abc import Sequence

from teamlint.machine.models import LocalModels
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.rubrics import Rubric
from teamlint.team.tools import TOOLS, Tool
from teamlint.wording import joined, quote

# These have no entries of their own in an alias, and no switch of teamai's reaches them.
API_TOOLS = {
    id: TOOLS[cli]._replace(id=id, alias_fallback=cli) for id, cli in (("anthropic", "claude"), ("openai", "codex"))
}
_WHY_NO_MODEL = {"override": "local", "switch": "switched"}


def choose_judge(
    rubric: Rubric, tools: Sequence[str], models: LocalModels, known: dict[str, Tool], model: str | None = None
) -> Judge:
    """The first of `tools` that has a model for the rubric. `model` stands in for the rubric's own."""
    ids = sorted(tools, key=lambda id: id != rubric.tool)
    if (value := model or rubric.model) is None:
        return Judge(ids[0])
    known = API_TOOLS | known
    tool, choice = models.choose_judge(value, [known[id] for id in ids if id in known])
    if tool:
        alias = None if choice.decided_by == "literal" else value
        return Judge(
            tool.id, choice.model, choice.effort, alias, None if choice.model else _WHY_NO_MODEL[choice.decided_by]
        )
    asks = f"The scorer {quote(rubric.name)} asks for the model {quote(value)}"
    if choice.decided_by == "aliases-broken":
        where = quote(choice.source) if choice.source else "the team's aliases"
        cause = f"which cannot be resolved while {where} cannot be loaded. `teamlint doctor` says why."
    elif any(id in known for id in ids):
        cause = f"an alias that maps no model for {joined(ids, 'or')}. Map it, or offer another tool."
    else:
        cause = f"and teamai does not know {joined(ids, 'or')} as a tool that takes one. Offer a tool that it knows."
    raise ScoringError("judge_model_unavailable", f"{asks}, {cause}")
