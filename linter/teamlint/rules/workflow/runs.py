"""Faults that show only when a run puts steps and workflows together, most of which teamai's review passes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule
from teamlint.rules.workflow.calls import callees
from teamlint.rules.workflow.catalog import INVALID_DELIVERY, INVALID_WORKSPACE, SANDBOX_CONFLICT, STEP_ENV_CONFLICT
from teamlint.rules.workflow.surroundings import Around, Visit
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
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


def run_findings(lint: Lint, visits: list[Visit]) -> Iterator[Finding]:
    for demand in _DEMANDS:
        yield from _unmet(lint, visits, demand)
    yield from _empty_deliveries(visits)
    shared: dict[Finding, list[Audience]] = {}
    for visit in visits:
        for finding, audience in _variables(lint, visit):
            shared.setdefault(finding, []).append(audience)
    for finding, audiences in shared.items():
        if harm := lint.harm(audiences, review_fails=finding.rule == SANDBOX_CONFLICT.id):
            yield finding._replace(level=harm.level, contexts=harm.contexts)


def _unmet(lint: Lint, visits: list[Visit], demand: _Demand) -> Iterator[Finding]:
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
        targets = [callee for callee in callees(lint, step, around.audience) if callee.workflow in parts]
        if harm := lint.harm(callee.audience for callee in targets):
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


def _variables(lint: Lint, visit: Visit) -> Iterator[tuple[Finding, Audience]]:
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
        if key in lint.resolver.definitions(kinds.SECRET) and all(each.text != key for each in around.variables):
            secrets = lint.resolver.resolve(kinds.SECRET, key).receivers
            finding = STEP_ENV_CONFLICT.at(
                value.key_span,
                f"{quote(key)} is also a team secret, so the step fails",
                "Rename the variable. To get the secret, list it under `requires.env` instead.",
                related=[Note(secret.span, "declared here") for secret in list(secrets)[:10]],
            )
            yield from ((finding, around.audience & audience) for audience in secrets.values())
