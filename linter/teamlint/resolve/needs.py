"""What a workflow's steps name in the team's other files."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from teamlint.resolve.resolver import Resolver
from teamlint.team import kinds
from teamlint.team.kinds import Kind
from teamlint.team.names import BUILT_IN_PREFIX, is_token
from teamlint.team.workflows import BUILT_INS, SCORE, Step, Workflow, reference


class Need(NamedTuple):
    kind: Kind  # an agent, a workflow or a scorer
    name: str
    step: str  # the path of the step that names it


def needs_of(workflow: Workflow, resolver: Resolver, own_agents: Collection[str]) -> list[Need]:
    """Without what teamai ships, and without `own_agents`, which members have from elsewhere."""

    def is_from_elsewhere(kind: Kind, name: str) -> bool:
        if name.startswith(BUILT_IN_PREFIX):
            return name in BUILT_INS or name not in resolver.definitions(kind)
        return kind is kinds.AGENT and name in own_agents

    steps = sorted((step for step in workflow.steps if not step.flow.is_finally), key=lambda step: step.node.start)
    found = (Need(kind, name, step.path) for step in steps for kind, name in _named_by(step))
    return list(dict.fromkeys(need for need in found if not is_from_elsewhere(need.kind, need.name)))


def _named_by(step: Step) -> Iterator[tuple[Kind, str]]:
    if agent := reference(step.node["agent"]):
        yield kinds.AGENT, agent
    if step.callee:
        yield kinds.WORKFLOW, step.callee
    passed = step.node["with"]["scorers"].strings if step.callee == SCORE else []
    # A name such as `teamai:x` is generated on the member's machine.
    yield from ((kinds.SCORER, scorer.text) for scorer in [*step.scorers, *passed] if is_token(scorer.text))
