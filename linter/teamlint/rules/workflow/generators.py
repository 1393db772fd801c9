"""A step that generates a workflow must run only once, whoever calls its file."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note
from teamlint.rules.lint import Lint
from teamlint.rules.workflow.calls import callees
from teamlint.rules.workflow.catalog import REPEATED_GENERATOR
from teamlint.rules.workflow.order import Order
from teamlint.rules.workflow.types import workflow_fields
from teamlint.syntax.nodes import Node
from teamlint.team.workflows import Step, Workflow

_HELP = "Generate the workflow once, outside every loop and `for_each`."


def generator_findings(lint: Lint) -> Iterator[Finding]:
    workflows = lint.team.workflows
    reached = {each: fields[0] for each in workflows for step in each.steps if (fields := workflow_fields(step))}
    if not reached:
        return
    calls = {step: callees(lint, step, lint.resolver.audience(each)) for each in workflows for step in each.steps}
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
            if targets and (harm := lint.harm([callee.audience for callee in targets], review_fails=True)):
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
