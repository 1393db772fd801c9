"""The checks of the workflow language, each of which gathers the findings of several modules."""

from collections.abc import Iterator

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
        yield from types.declaration_findings(workflow)
        yield from expressions.read_findings(visible)
        yield from control.control_findings(visible)
        yield from arguments.argument_findings(visible)
        for step in workflow.steps:
            yield from workspaces.workspace_findings(step)
        in_prompt_files += visible.file_findings
    yield from expressions.prompt_file_findings(ctx, in_prompt_files)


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
