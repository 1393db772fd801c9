"""Which models to verify, since a verdict holds for one model only."""

from collections.abc import Iterator, Sequence

from teamlint.machine.models import LocalModels
from teamlint.machine.overrides import Overrides
from teamlint.machine.switches import Switches
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.models import API_TOOLS
from teamlint.scoring.judges.verify.verdicts import model_in_effect
from teamlint.scoring.setup import Setup
from teamlint.team import kinds
from teamlint.team.tools import TOOLS
from teamlint.wording import joined, quote

Pair = tuple[str, str | None]


def models_to_verify(setup: Setup | None, tools: Sequence[str], model: str | None) -> list[Pair]:
    """Each tool with `model`, a name or an alias. Without one, with its default and the member's scorers' models."""
    if setup is None or any(tool in API_TOOLS for tool in tools):
        return [(tool, model) for tool in tools]
    models = LocalModels(setup.lint.resolver, setup.context, Overrides(setup.team), Switches())
    if model:
        if pairs := [(tool, each) for tool in tools for each in _resolved(models, model, tool)]:
            return pairs
        cause = f"{quote(model)} resolves to no model for {joined(tools, 'or')}."
        raise ScoringError("judge_model_unavailable", f"{cause} Give a model's name, or see `teamlint doctor`.")
    asked: dict[str, list[str | None]] = {tool: [None] for tool in tools}
    for scorer in setup.received(kinds.SCORER).values():
        if (value := scorer.node["model"].string) and setup.team.documents[scorer.path].is_valid:
            first = next((tool for tool in tools if tool == scorer.node["tool"].string), tools[0])
            # An alias has a model for each tool. A name is meant for one.
            for tool in [first] if models.choose(value, TOOLS[first]).decided_by == "literal" else tools:
                asked[tool] += _resolved(models, value, tool)
    return list(dict.fromkeys((tool, model_in_effect(tool, each)) for tool in tools for each in asked[tool]))


def _resolved(models: LocalModels, value: str, tool: str) -> Iterator[str | None]:
    usable, choice = models.choose_judge(value, [TOOLS[tool]])
    if usable:
        yield choice.model
