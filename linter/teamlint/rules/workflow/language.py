"""The checks of the workflow language, each of which gathers the findings of several modules."""

from collections.abc import Hashable, Iterator

from teamlint.findings import Finding
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import check
from teamlint.rules.workflow import (
    arguments,
    calls,
    catalog,
    control,
    expressions,
    names,
    runs,
    scope,
    scoring,
    types,
    workspaces,
)
from teamlint.rules.workflow.steps import UNKNOWN_STEP
from teamlint.syntax.nodes import Node
from teamlint.team.workflows import BUILT_INS


@check(
    *(catalog.INVALID_EXPRESSION, catalog.INVALID_TEMPLATE, catalog.TEMPLATE_IN_COMMAND, catalog.MISTYPED_TEMPLATE),
    *(catalog.UNKNOWN_VALUE, UNKNOWN_STEP, catalog.STEP_OUT_OF_REACH, catalog.UNDECLARED_OUTPUT),
    *(catalog.TYPE_MISMATCH, catalog.IMPOSSIBLE_COMPARISON, catalog.FALSE_CONDITION, catalog.UNUSED_INPUT),
    *(catalog.INVALID_TYPE, catalog.INVALID_END, catalog.INVALID_LOOP, catalog.INVALID_SESSION, catalog.INVALID_LIMIT),
    *(catalog.INPUT_MISMATCH, catalog.INVALID_CALL),
    *(catalog.INVALID_WORKSPACE, catalog.INVALID_DELIVERY, catalog.INEFFECTIVE_ROLE),
)
def each_workflow(ctx: RuleContext) -> Iterator[Finding]:
    in_prompt_files = []
    for workflow in ctx.team.workflows:
        visible = scope.Scope(ctx, workflow)
        yield from ctx.scanner.clean.unless_found_clean(_findings(visible), _all_read(visible))
        in_prompt_files += visible.file_findings
    yield from expressions.prompt_file_findings(ctx, in_prompt_files)


def _findings(visible: scope.Scope) -> Iterator[Finding]:
    yield from types.declaration_findings(visible.workflow)
    yield from expressions.read_findings(visible)
    yield from control.control_findings(visible)
    yield from arguments.argument_findings(visible)
    for step in visible.workflow.steps:
        yield from workspaces.workspace_findings(step)


def _all_read(visible: scope.Scope) -> Hashable:
    """What decides whether `_findings` finds anything. None if it also reads other files, or may note a gap."""
    ctx, workflow = visible.ctx, visible.workflow
    for step in workflow.steps:
        if step.text_file or (step.callee and (step.callee in BUILT_INS or _has_alias(step.node["with"]))):
            return None
    callees = [tuple(calls.callees(ctx, step, visible.audience)) for step in workflow.steps if step.callee]
    return _findings, workflow, calls.is_well_formed(ctx, workflow), ctx.resolver.contexts.combinable, *callees


def _has_alias(node: Node) -> bool:
    return node.is_alias or any(map(_has_alias, (*node.entries.values(), *node.items)))


@check(
    *(catalog.INVALID_WORKSPACE, catalog.INVALID_DELIVERY, catalog.INEFFECTIVE_ROLE, catalog.INVALID_SESSION),
    *(catalog.SANDBOX_CONFLICT, catalog.STEP_ENV_CONFLICT, catalog.REPEATED_GENERATOR),
)
def whole_runs(ctx: RuleContext) -> Iterator[Finding]:
    visits = list(calls.visits(ctx))
    yield from runs.role_findings(ctx, visits)
    yield from runs.run_findings(ctx, visits)
    yield from runs.generator_findings(ctx)


@check(catalog.WORKFLOW_ALIAS_CLASH, catalog.UNSAFE_SCORING_WORKFLOW, catalog.SKIPPED_WORKFLOW_FOLDER)
def workflow_names(ctx: RuleContext) -> Iterator[Finding]:
    yield from names.alias_findings(ctx)
    yield from scoring.scoring_findings(ctx)
    yield from names.folder_findings(ctx)
