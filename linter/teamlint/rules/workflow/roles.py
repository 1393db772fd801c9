"""A role takes effect where a step opens a working copy, and holds for every step in that copy."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note
from teamlint.rules.lint import Lint
from teamlint.rules.workflow.catalog import INEFFECTIVE_ROLE, INVALID_SESSION
from teamlint.rules.workflow.control import session_source
from teamlint.rules.workflow.surroundings import Around, Role, Visit
from teamlint.rules.workflow.workspaces import is_teamless_clone
from teamlint.syntax.nodes import Node
from teamlint.team.workflows import Step
from teamlint.wording import quote


def role_findings(lint: Lint, visits: list[Visit]) -> Iterator[Finding]:
    own = {visit.step: visit for visit in visits if not visit.around.is_called}
    taken: set[Node] = set()
    conflicts: dict[Finding, list[Around]] = {}
    for _, step, around, is_opaque in visits:
        copy, is_leaf = around.copy, step.kind in ("command", "prompt", "answer")
        if is_opaque or (is_leaf and copy and copy.has_team):
            taken.update(role.node for role in (around.role, copy and copy.role) if role and role.is_own)
        if step.kind == "prompt" and step.node["role"] and not around.is_called and (found := _own_role(step, around)):
            yield found
        elif is_leaf and _continues(step) and (found := _conflict(around)):
            conflicts.setdefault(found, []).append(around)
    for found, arounds in conflicts.items():
        if not all(around.is_called for around in arounds):
            yield found
        elif harm := lint.harm([around.audience for around in arounds], review_fails=True):
            yield found._replace(level=harm.level, contexts=harm.contexts)
    offered = dict.fromkeys(visit.workflow.node["defaults"]["role"] for visit in own.values())
    offered |= {step.node["role"]: None for step in own if step.kind == "workflow" and not is_teamless_clone(step)}
    for node in offered:
        if node and node not in taken and not node.is_alias:
            message = f"the role {quote(node.text)} reaches no step in a working copy, so nothing runs with it"
            yield INEFFECTIVE_ROLE.at(node.span, message, "Give a step `workspace: new`, or remove the role.")
    for step in own:
        if "session" in step.node and (source := session_source(step)):
            yield from _session(step, _runs_with(own[step]), _runs_with(own[source]))


def _continues(step: Step) -> bool:
    return step.workspace == "continue" or (step.workspace is None and step.kind == "prompt")


def _own_role(step: Step, around: Around) -> Finding | None:
    span = step.node["role"].span
    if step.workspace == "read-only" or (step.workspace is None and not around.copy):
        message = "a role takes effect only in a working copy, and this step has none"
        return INEFFECTIVE_ROLE.at(span, message, "Give the step `workspace: new`, or remove `role`.")
    if _continues(step) and around.copy and not around.copy.has_team:
        return INEFFECTIVE_ROLE.at(span, "the step continues a clone that has no team, so no role", "Remove `role`.")
    return None


def _conflict(around: Around) -> Finding | None:
    """Only for a copy that the started workflow opens. A called workflow answers for its own."""
    copy, role = around.copy, around.role
    if not (copy and copy.is_own and copy.has_team and role and role.id):
        return None
    if copy.role and copy.role.id in (None, role.id):
        return None
    related = [Note(copy.opener.key_span, "the copy is opened here")]
    span = role.node.span
    if copy.call and not role.is_own:
        span, related = copy.call.node["workflow"].span, [*related, Note(span, "the role is set here")]
    message = f"a step with {_named(role)} continues a working copy that was opened with {_named(copy.role)}"
    help = "Set the role where the copy is opened, or give that step `workspace: new`."
    return INEFFECTIVE_ROLE.at(span, message, help, related=related)


def _named(role: Role | None) -> str:
    return f"the role {quote(role.node.text)}" if role else "no role"


def _runs_with(visit: Visit) -> str | None:
    """None if that is not known."""
    step, copy = visit.step, visit.around.copy
    if not copy or not copy.has_team:
        return _named(None)
    if not copy.opener or (copy.role and not copy.role.id):
        return None
    # Whether a step that only reads a copy has its role is not known.
    return None if copy.role and not (_continues(step) or step.workspace in ("new", "clone")) else _named(copy.role)


def _session(step: Step, own: str | None, theirs: str | None) -> Iterator[Finding]:
    if own and theirs and own != theirs:
        message = f"the step runs with {own}, and cannot resume a session that began with {theirs}"
        help = "Run both steps with one role, or remove `session`."
        yield INVALID_SESSION.at(step.node["session"]["from"].span, message, help)
