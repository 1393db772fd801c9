"""Faults that show only when a run puts steps and workflows together: sandboxes, roles and generated workflows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule
from teamlint.rules.workflow.calls import Around, Role, Visit, callees
from teamlint.rules.workflow.catalog import (
    INEFFECTIVE_ROLE,
    INVALID_DELIVERY,
    INVALID_SESSION,
    INVALID_WORKSPACE,
    REPEATED_GENERATOR,
    SANDBOX_CONFLICT,
    STEP_ENV_CONFLICT,
)
from teamlint.rules.workflow.control import session_source
from teamlint.rules.workflow.scope import Order
from teamlint.rules.workflow.types import workflow_fields
from teamlint.rules.workflow.workspaces import is_teamless_clone
from teamlint.syntax.nodes import Node
from teamlint.team.workflows import Step, Workflow, reference
from teamlint.wording import quote

_CREDENTIALS = (
    *("GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GL_TOKEN", "CI_JOB_TOKEN"),
    *("SSH_AUTH_SOCK", "GIT_ASKPASS", "SSH_ASKPASS"),
)


class _Demand(NamedTuple):
    """Something that a step needs from around it, which a calling workflow may supply."""

    rule: Rule
    key: str
    is_made_by: Callable[[Step], bool]
    is_met: Callable[[Around], bool]
    lack: str
    effect: str
    help: str


_DEMANDS = (
    _Demand(
        INVALID_WORKSPACE,
        "workspace",
        lambda step: step.workspace == "continue" and step.kind in ("command", "prompt", "workflow"),
        lambda around: around.has_copy,
        "no working copy to continue",
        "it fails",
        "Write `workspace: new` on this step, or on a workflow around it.",
    ),
    _Demand(
        INVALID_DELIVERY,
        "deliver",
        lambda step: step.kind == "prompt" and not step.workspace and reference(step.node["deliver"]) == "pr",
        lambda around: around.copy is not None,
        "no working copy to deliver",
        "teamai refuses to start the run",
        "Write `workspace: new` on this step, or on a workflow around it.",
    ),
    _Demand(
        SANDBOX_CONFLICT,
        "permissions",
        lambda step: step.kind == "prompt" and "permissions" in step.node and step.workspace != "confined",
        lambda around: around.is_sandboxed,
        "no strict sandbox to run unattended in",
        "teamai refuses to start the run",
        "Add `requires: { isolation: sandbox, strict: true }` to this step, or to one around it.",
    ),
)


def run_findings(ctx: RuleContext, visits: list[Visit]) -> Iterator[Finding]:
    for demand in _DEMANDS:
        yield from _unmet(ctx, visits, demand)
    yield from _empty_deliveries(visits)
    shared: dict[Finding, list[Audience]] = {}
    for visit in visits:
        for finding, audience in _variables(ctx, visit):
            shared.setdefault(finding, []).append(audience)
    for finding, audiences in shared.items():
        if harm := ctx.harm(audiences, review_fails=finding.rule == SANDBOX_CONFLICT.id):
            yield finding._replace(level=harm.level, contexts=harm.contexts)


def _unmet(ctx: RuleContext, visits: list[Visit], demand: _Demand) -> Iterator[Finding]:
    """A workflow that some caller supplies is taken to be a part, and the callers that do not are at fault."""
    making = [visit for visit in visits if visit.step.node[demand.key] and demand.is_made_by(visit.step)]
    supplied = {visit.step for visit in making if demand.is_met(visit.around)}
    parts: dict[Workflow, Node] = {}
    for workflow, step, around, _ in making:
        if around.is_called or demand.is_met(around):
            continue
        if step in supplied:
            parts.setdefault(workflow, step.node[demand.key])
        elif not (step.flow.host and demand.is_made_by(step.flow.host)):
            message = f"the step has {demand.lack}, so {demand.effect}"
            yield demand.rule.at(step.node[demand.key].span, message, demand.help)
    called = {visit.step.callee for visit in visits} if parts else set()
    for workflow, step, around, _ in visits if parts else ():
        if around.is_called or workflow.name in called or demand.is_met(around) or demand.is_made_by(step):
            continue
        targets = [callee for callee in callees(ctx, step, around.audience) if callee.workflow in parts]
        if harm := ctx.harm(callee.audience for callee in targets):
            yield demand.rule.at(
                step.node["workflow"].span,
                f"run from here, a step of {quote(step.callee or '')} has {demand.lack}, so {demand.effect}",
                demand.help,
                level=harm.level,
                contexts=harm.contexts,
                related=[Note(parts[targets[0].workflow].span, "needed here")],
            )


def _empty_deliveries(visits: list[Visit]) -> Iterator[Finding]:
    fed = {step for visit in visits if _may_write(visit) for step in visit.around.deliverers}
    for _, step, around, _ in visits:
        # Any other step that delivers has a finding for lacking a branch.
        has_branch = step.workspace == "new" or ("for_each" in step.node and step.workspace != "read-only")
        if step in around.deliverers and step not in fed and has_branch and not around.is_called:
            message = "no step of this workflow changes a working copy, so teamai refuses to start the run"
            help = "A command is read-only unless it has `workspace: continue`. Add that, or remove `deliver`."
            if step.workspace != "new":
                help = "Give this step `workspace: new`, or remove `deliver`."
            yield INVALID_DELIVERY.at(step.node["deliver"].span, message, help)


def _may_write(visit: Visit) -> bool:
    step, around = visit.step, visit.around
    if step.kind == "workflow":
        # A called workflow is visited for each caller that delivers, so only an unknown one counts.
        return visit.is_opaque
    if step.workspace is None:
        return step.kind == "prompt" and around.copy is not None
    return step.workspace != "read-only"


def _variables(ctx: RuleContext, visit: Visit) -> Iterator[tuple[Finding, Audience]]:
    _, step, around, _ = visit
    if step.kind not in ("command", "prompt"):
        return
    for variable in around.variables:
        if around.is_sandboxed and variable.text in _CREDENTIALS:
            message = f"a strict sandbox cannot be given the credential {quote(variable.text)}"
            help = "Use it in a step outside the sandbox."
            yield SANDBOX_CONFLICT.at(variable.span, message, help), around.audience
        if value := step.node["env"][variable.text]:
            message = f"{quote(variable.text)} is also required from the member's environment, so the step fails"
            related = [Note(variable.span, "required here")]
            yield (
                STEP_ENV_CONFLICT.at(value.key_span, message, "Keep one of the two.", related=related),
                around.audience,
            )
    for key, value in step.node["env"].entries.items():
        if key in ctx.resolver.definitions(kinds.SECRET) and all(each.text != key for each in around.variables):
            secrets = ctx.resolver.resolve(kinds.SECRET, key).receivers
            finding = STEP_ENV_CONFLICT.at(
                value.key_span,
                f"{quote(key)} is also a team secret, so the step fails",
                "Rename the variable. To get the secret, list it under `requires.env` instead.",
                related=[Note(secret.span, "declared here") for secret in list(secrets)[:10]],
            )
            yield from ((finding, around.audience & audience) for audience in secrets.values())


def role_findings(ctx: RuleContext, visits: list[Visit]) -> Iterator[Finding]:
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
        elif harm := ctx.harm([around.audience for around in arounds], review_fails=True):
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


_HELP = "Generate the workflow once, outside every loop and `for_each`."


def generator_findings(ctx: RuleContext) -> Iterator[Finding]:
    workflows = ctx.team.workflows
    reached = {each: fields[0] for each in workflows for step in each.steps if (fields := workflow_fields(step))}
    if not reached:
        return
    calls = {step: callees(ctx, step, ctx.resolver.audience(each)) for each in workflows for step in each.steps}
    callers: dict[Workflow, list[Workflow]] = {}
    for workflow in workflows:
        for callee, _ in (callee for step in workflow.steps for callee in calls[step]):
            callers.setdefault(callee, []).append(workflow)
    pending = list(reached)
    for workflow in pending:
        for caller in callers.get(workflow, ()):
            if caller not in reached:
                reached[caller] = reached[workflow]
                pending.append(caller)
    for workflow in reached:
        for step, cause in _repeated(workflow).items():
            related = [Note(cause.key_span, "repeated by this")]
            if fields := workflow_fields(step):
                message = "a step that generates a workflow must run once, but this one is repeated"
                yield REPEATED_GENERATOR.at(fields[0].span, message, _HELP, related=related)
            targets = [callee for callee in calls[step] if callee.workflow in reached]
            if targets and (harm := ctx.harm([callee.audience for callee in targets], review_fails=True)):
                yield REPEATED_GENERATOR.at(
                    step.node["workflow"].span,
                    "the step is repeated, but runs a step that generates a workflow, which must run once",
                    _HELP,
                    level=harm.level,
                    contexts=harm.contexts,
                    related=[*related, Note(reached[targets[0].workflow].span, "generated here")],
                )


def _repeated(workflow: Workflow) -> dict[Step, Node]:
    """The `loop` or `for_each` that repeats each step."""
    causes: dict[Step, Node] = {}
    for flow in workflow.flows:
        order = Order(flow)
        loops = {step: owner.node["loop"] for owner, mask in order.ranges.items() for step in order.steps(mask)}
        around = flow.node["loop"] or (causes.get(flow.host) if flow.host else None)
        for step in flow.steps:
            if cause := step.node["for_each"] or loops.get(step) or around:
                causes[step] = cause
    return causes
