"""The values that `with` and `defaults.inputs` give, against the inputs that take them."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience
from teamlint.rules.workflow.calls import callees
from teamlint.rules.workflow.catalog import INPUT_MISMATCH, INVALID_CALL, TYPE_MISMATCH
from teamlint.rules.workflow.expressions import template_type
from teamlint.rules.workflow.scope import ExpressionSite, Scope
from teamlint.rules.workflow.type_checker import Reader
from teamlint.rules.workflow.types import UNKNOWN, Type, declared, has_mistyped, workflow_fields
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema_messages import describe
from teamlint.team.workflows import Step, Workflow, reference
from teamlint.wording import listed, nearest, quote, shortlist, suggestion

_KINDS = {"list": "array", "mapping": "object"}


def argument_findings(scope: Scope) -> Iterator[Finding]:
    yield from _defaults(scope)
    for step in scope.workflow.steps:
        if step.kind == "workflow" and not step.flow.is_finally:
            yield from _named(scope, step) if step.callee else _generated(step)


def _defaults(scope: Scope) -> Iterator[Finding]:
    for name, value in scope.workflow.node["defaults"]["inputs"].entries.items() if scope.inputs.is_known else ():
        if name in scope.inputs.fields:
            yield from _misfits(scope, None, value, scope.inputs.fields[name], name)
        else:
            help = suggestion(name, shortlist(name, scope.inputs.fields), "Declare it under `inputs`, or remove it.")
            yield INPUT_MISMATCH.at(value.key_span, f"there is no input {quote(name)} to take this default", help)


def _named(scope: Scope, step: Step) -> Iterator[Finding]:
    """One finding for a fault that several definitions of the target share."""
    ctx = scope.ctx
    shared: dict[Finding, dict[Workflow, Audience]] = {}
    for callee, audience in callees(ctx, step, scope.audience):
        for finding in _call(scope, step, callee):
            shared.setdefault(finding, {})[callee] = audience
    for finding, targets in shared.items():
        if harm := ctx.harm(targets.values(), review_fails=finding.rule != TYPE_MISMATCH.id):
            related = [Note(each.node["name"].span, "the workflow that it runs") for each in targets]
            level = harm.level if finding.level == "fail" else finding.level
            yield finding._replace(level=level, contexts=harm.contexts, related=tuple(related[:10]))
    if step.callee == "teamai-benchmark" and step.callee not in ctx.resolver.definitions(kinds.WORKFLOW):
        yield _has_finally(step)


def _has_finally(step: Step) -> Finding:
    message = f"{quote(step.callee or '')} has `finally`, so no step can run it"
    return INVALID_CALL.at(step.node["workflow"].span, message, "Start it on its own, or move its `finally` here.")


def _call(scope: Scope, step: Step, callee: Workflow) -> Iterator[Finding]:
    name, given = quote(callee.name), step.node["with"]
    if "finally" in callee.node:
        yield _has_finally(step)
    if step.workspace == "read-only" and "workspace" in callee.node:
        message = f"the step is read-only, but {name} asks for a working copy"
        yield INVALID_CALL.at(step.node["workspace"].span, message, "Remove `workspace`, or write `workspace: new`.")
    if given.is_alias or (given and not given.entries) or has_mistyped(step.node, "with"):
        return
    inputs = declared(callee.node["inputs"]).fields
    omitted = [each for each in inputs if each not in given]
    missing = [each for each in omitted if each not in callee.node["defaults"]["inputs"]]
    for key, value in given.entries.items():
        if key in inputs:
            yield from _misfits(scope, step, value, inputs[key], key)
            continue
        help = f"Remove it. Its inputs are {listed(inputs)}." if inputs else "Remove it, or declare it there."
        if meant := nearest(key, shortlist(key, omitted)):
            help = suggestion(key, [meant], help)
            missing = [each for each in missing if each != meant]
        yield INPUT_MISMATCH.at(value.key_span, f"{name} has no input {quote(key)}", help)
    if missing:
        message = f"the step runs {name} without {listed(missing)}, which it must be given"
        help = "Pass a value under `with`, or give that workflow one under `defaults.inputs`."
        yield INPUT_MISMATCH.at(step.node["workflow"].span, message, help)


def _misfits(scope: Scope, step: Step | None, value: Node, wanted: Type, name: str) -> Iterator[Finding]:
    """The strings of a step's `with` are templates, and those of `defaults.inputs` are not."""
    if value.is_alias and step:
        scope.ctx.could_not_check("YAML aliases inside `with`, which teamai may or may not expand")
    if value.is_alias or not wanted.is_known:
        return
    must = f"{quote(name)} must be {wanted.noun}"
    if step and "{{" in value.text:
        document = scope.ctx.team.documents[scope.workflow.path]
        actual = template_type(Reader(scope, ExpressionSite("with", value, document, step.flow, step)))
        yield from _template_misfits(value, actual, wanted, name)
    elif _KINDS.get(value.type, value.type) != wanted.kind or value.data is None:
        help = "Put it in quotes." if wanted.kind == "string" and value.text else f"Give it {wanted.noun}."
        yield TYPE_MISMATCH.at(value.span, f"{must}, but is {describe(value)}", help)
    elif wanted.options and value.text not in wanted.options:
        help = suggestion(value.text, wanted.options, "Use one of those.")
        yield TYPE_MISMATCH.at(value.span, f"{must}, but is {quote(value.text)}", help)
    elif missing := [field for field in wanted.fields if field not in value]:
        yield TYPE_MISMATCH.at(value.key_span, f"{quote(name)} lacks {listed(missing)}", "Give every field a value.")
    else:
        for index, item in enumerate(value.items):
            yield from _misfits(scope, step, item, wanted.item or UNKNOWN, f"{name}[{index}]")
        for field, type in wanted.fields.items():
            yield from _misfits(scope, step, value[field], type, f"{name}.{field}")


def _template_misfits(value: Node, actual: Type, wanted: Type, name: str, in_list: bool = False) -> Iterator[Finding]:
    if not actual.is_known or not wanted.is_known:
        return
    disjoint = actual.options and wanted.options and set(actual.options).isdisjoint(wanted.options)
    if actual.kind != wanted.kind or disjoint:
        message = f"{quote(name)} must be {wanted.noun}, but the template gives {actual.noun}"
        help = "Read a value of that type. A template keeps its type only with no text around it."
        yield TYPE_MISMATCH.at(value.span, message, help, level="warn" if in_list else "fail")  # it may be empty
    elif actual.item and wanted.item:
        yield from _template_misfits(value, actual.item, wanted.item, f"{name}[0]", in_list=True)
    else:
        for field in (field for field in wanted.fields if field in actual.fields):
            yield from _template_misfits(value, actual.fields[field], wanted.fields[field], f"{name}.{field}", in_list)


def _generated(step: Step) -> Iterator[Finding]:
    written = step.node["workflow"]["from"]
    if not (source := step.flow.by_id.get(reference(written) or "")):
        return
    name = quote(source.id or "")
    if not workflow_fields(source):
        help = "Give that step `output: { definition: workflow }`."
        yield INVALID_CALL.at(written.span, f"the step {name} generates no workflow", help)
    elif all(need.text != source.id for need in step.needs):
        message = f"the step runs the workflow that {name} generates, but does not need it directly"
        yield INVALID_CALL.at(written.span, message, f"Add {name} to `needs`.")
