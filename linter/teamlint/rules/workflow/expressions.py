"""Checking each expression and template of a workflow against what its place allows."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Level, Span
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow import catalog
from teamlint.rules.workflow.calls import is_well_formed
from teamlint.rules.workflow.scope import BARE_KEYS, ExpressionSite, Scope, sites
from teamlint.rules.workflow.type_checker import Reader
from teamlint.rules.workflow.types import STRING, UNKNOWN, Type, has_mistyped
from teamlint.syntax.expressions import Braces, Expression, Part, is_always_false, scan
from teamlint.team.workflows import BUILT_INS, path_parts
from teamlint.wording import did_you_mean, listed, near_miss, quote, suggestion

_STEP_OUTPUTS = "steps.<id>.outputs"
_READABLE = {
    "model": ("inputs", "item", _STEP_OUTPUTS),
    "confined": ("inputs", "item", _STEP_OUTPUTS),
    "branch": ("inputs", _STEP_OUTPUTS),
    "writes": ("inputs",),
    "max_parallel": ("inputs",),
    "role": ("item",),
}
_FOLDER_VARIABLE = "TEAMAI_WORKFLOW_DIR"
_NAME = "[A-Za-z0-9_-]++"
_INPUT_MENTION = re.compile(rf"inputs?\.({_NAME})")
_LONE_PATH = re.compile(rf"\s*+({_NAME})(?:\.({_NAME})[\w.\[\]-]*+)?\s*+")


def read_findings(scope: Scope) -> Iterator[Finding]:
    ctx, workflow = scope.ctx, scope.workflow
    mentions: dict[str, ExpressionSite] = {}
    for site in sites(ctx, workflow):
        reader = Reader(scope, site)
        if site.key in BARE_KEYS:
            _bare(reader)
        elif site.key == "command":
            _command(reader)
        else:
            template_type(reader)
            _confined_prompt(reader)
        if site.is_file and reader.findings:
            scope.file_findings += [(finding, _readers(scope, site)) for finding in reader.findings]
        else:
            yield from reader.findings
        if reader.findings:  # what is broken may have been meant to read an input
            scope.read_inputs.update(_INPUT_MENTION.findall(site.text))
        elif "{{" in site.text:
            mentions |= dict.fromkeys(_INPUT_MENTION.findall(site.text), site)
    yield from _unused_inputs(scope, mentions)


def _readers(scope: Scope, site: ExpressionSite) -> Audience:
    """The members for whom the step reads this copy of its prompt file."""
    if scope.workflow.folder:
        return scope.audience
    name = "/".join((path_parts(site.node.text) or [])[1:])
    receivers = scope.ctx.resolver.resolve(kinds.PROMPT, name).receivers
    return next(scope.audience & audience for item, audience in receivers.items() if item.path == site.path)


def prompt_file_findings(ctx: RuleContext, found: list[tuple[Finding, Audience]]) -> Iterator[Finding]:
    """One finding for a fault in a prompt file, however many steps share the file."""
    shared: dict[tuple[str, Span, str], list[tuple[Finding, Audience]]] = {}
    for finding, audience in found:
        if audience:
            shared.setdefault((finding.rule, finding.span, finding.message), []).append((finding, audience))
    for uses in shared.values():
        first = uses[0][0]
        if harm := ctx.harm([audience for _, audience in uses], review_fails=True):
            yield first._replace(
                level=harm.level if first.level == "fail" else first.level,
                contexts=first.contexts or harm.contexts,
                related=tuple(note for finding, _ in uses[:10] for note in finding.related),
            )


def _unused_inputs(scope: Scope, mentions: dict[str, ExpressionSite]) -> Iterator[Finding]:
    ctx, workflow = scope.ctx, scope.workflow
    unused = [name for name, type in scope.inputs.fields.items() if type.is_known and name not in scope.read_inputs]
    # teamai's own commands take the inputs of its workflows straight from the run.
    if not unused or workflow.name in BUILT_INS or not is_well_formed(ctx, workflow):
        return
    if any(step.text_file and not ctx.resolver.text_files(workflow, step) for step in workflow.steps):
        return
    for name in unused:
        help = f"Read it as {quote('{{ inputs.' + name + ' }}')}, or remove it."
        if site := mentions.get(name):
            help = f"A `{site.key}` mentions it, but not in a form that teamai fills in. {help}"
        message = f"nothing reads the input {quote(name)}"
        yield catalog.UNUSED_INPUT.at(workflow.node["inputs"][name].key_span, message, help)


def _bare(reader: Reader) -> None:
    site = reader.site
    if site.tag:
        reader.scope.read_inputs.update(_INPUT_MENTION.findall(site.tag))
        message = f"YAML takes {quote(site.tag)} for a tag, and leaves it out of the expression"
        span = Span(site.path, site.node.start, site.node.start + len(site.tag))
        level: Level = "warn" if site.tag == "!" and site.text else "fail"
        reader.findings.append(catalog.INVALID_EXPRESSION.at(span, message, "Put the value in quotes.", level=level))
        return
    if site.node.type == "string":
        expression = reader.parse(0, len(site.text))
    else:
        expression = Expression(site.node.type, 0, len(site.text), str(site.node.data).lower())
    if expression is None:
        return
    if site.key == "outputs" and not (expression.kind == "path" and expression.parts[0].text == "steps"):
        help = "Write one path, such as `steps.build.outputs.version`."
        reader.report(catalog.INVALID_EXPRESSION, expression, "an output must be a path into a step", help)
        return
    type = reader.type_of(expression)
    if site.key == "for_each":
        reader.expect("array", type, expression, "`for_each` takes a list")
    elif site.key == "if" and not reader.findings and is_always_false(expression):
        message = "the condition is always false, which teamai refuses"
        reader.report(catalog.FALSE_CONDITION, expression, message, "Remove the step, or make it depend on an input.")


def _command(reader: Reader) -> None:
    for braces in scan(reader.site.text, has_item=reader.site.has_item, honours_escapes=False):
        if braces.is_template:
            inside = reader.site.text[braces.start : braces.end].strip()
            setting = quote('env: { VALUE: "{{ ' + inside + ' }}" }')
            message = "teamai fills in no template in a `command`, and refuses the workflow"
            help = f'Add {setting} to the step, and write `"$VALUE"` here.'
            reader.report(catalog.TEMPLATE_IN_COMMAND, _with_braces(braces), message, help)


def _confined_prompt(reader: Reader) -> None:
    site = reader.site
    is_confined = site.key == "prompt" and site.step and site.step.workspace == "confined"
    if is_confined and (start := site.text.find(_FOLDER_VARIABLE)) >= 0:
        at = Part(_FOLDER_VARIABLE, start, start + len(_FOLDER_VARIABLE))
        message = "a confined prompt can read only its own directory, not the workflow's folder"
        reader.report(catalog.INVALID_WORKSPACE, at, message, "Have a command copy the files there first.", "warn")


def _with_braces(braces: Braces) -> Braces:
    return braces._replace(start=braces.start - 2, end=braces.end + 2)


def template_type(reader: Reader) -> Type:
    """Checks the site's templates. Text that is exactly one template has the type of its value."""
    site = reader.site
    type, around, last = STRING, [], 0
    for braces in scan(site.text, has_item=site.has_item):
        if not braces.is_template:
            _literal(reader, braces)
            continue
        outer = _with_braces(braces)
        around.append(site.text[last : outer.start])
        last = outer.end
        type = _template(reader, braces)
    around.append(site.text[last:])
    if not any(finding.level == "fail" for finding in reader.findings):
        _whole_value(reader, around)
    return type if around == ["", ""] else STRING


def _template(reader: Reader, braces: Braces) -> Type:
    site = reader.site
    expression = reader.parse(braces.start, braces.end)
    if expression is None:
        return UNKNOWN
    if site.step and site.key == "prompt" and expression.kind == "path" and expression.value.startswith("with."):
        name, given = expression.parts[1], site.step.node["with"]
        if name.text not in given and not has_mistyped(site.step.node, "with"):
            help = suggestion(name.text, given.entries, "Add it to the step's `with`.")
            reader.report(catalog.UNKNOWN_VALUE, name, f"the step's `with` has no {quote(name.text)}", help)
        return UNKNOWN
    if readable := _READABLE.get(site.key):
        help = f"Read only {listed(readable, 'or')} there."
        if site.key in ("branch", "max_parallel") and expression.kind != "path":
            return reader.report(catalog.INVALID_TEMPLATE, expression, f"`{site.key}` takes only a plain path", help)
        for path in expression.walk():
            if path.kind == "path" and _source(path) not in readable:
                message = f"`{site.key}` cannot read {quote(path.value)}"
                return reader.report(catalog.INVALID_TEMPLATE, path, message, help)
    type = reader.type_of(expression)
    if site.key == "max_parallel":
        reader.expect("number", type, expression, "`max_parallel` takes a number")
    return type


def _source(path: Expression) -> str:
    names = [part.text for part in path.parts[:3]]
    return _STEP_OUTPUTS if names[0] == "steps" and names[2:] == ["outputs"] else names[0]


def _whole_value(reader: Reader, around: list[str]) -> None:
    """`around` is the text before, between and after the templates."""
    site = reader.site
    if site.key == "model" and any("{{" in text or any(map(str.isspace, text)) for text in around):
        message = "outside its templates, a `model` can hold no space and no `{{`"
        help = "Write a name, or a template such as `{{ inputs.model }}`."
    elif site.key == "max_parallel" and around != ["", ""]:
        message = "`max_parallel` must be a number, or one template that reads an input"
        help = "Write a number, or `{{ inputs.name }}` alone."
    elif site.key == "role" and len(around) == 1:
        message = "a `role` can be a template only where there is an `item` to read"
        help = "Write a role's id, or read `item` in a step with `for_each`."
    else:
        return
    reader.findings.clear()  # a mistyped root, which this finding covers
    reader.report(catalog.INVALID_TEMPLATE, Part(site.text, 0, len(site.text)), message, help)


def _literal(reader: Reader, braces: Braces) -> None:
    """Braces that teamai leaves alone, though they hold little else than one of this workflow's names."""
    scope, site = reader.scope, reader.site
    if not (found := _LONE_PATH.fullmatch(site.text, braces.start, braces.end)):
        return
    root, name, written = found[1], found[2], found[0].strip()
    if name and near_miss(root, ["inputs"]):
        meant = "inputs" + written[len(root) :]
    elif name and near_miss(root, ["steps"]) and any(name in flow.by_id for flow in scope.workflow.flows):
        meant = "steps" + written[len(root) :]
    elif root in scope.inputs.fields:
        meant, name = f"inputs.{written}", root
    elif site.key == "prompt" and site.step and root in site.step.node["with"]:
        meant = f"with.{written}"
    else:
        return
    scope.read_inputs.add(name or "")
    reader.report(
        catalog.MISTYPED_TEMPLATE,
        Part(written, found.start(1), found.start(1) + len(written)),
        f"{quote(written)} is not a template, so it stays in the text as written",
        did_you_mean(written, meant, more=" To keep the braces, write `\\{{`."),
    )
