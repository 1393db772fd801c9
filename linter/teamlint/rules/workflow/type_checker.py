"""Giving an expression its type, and finding what it may not read."""

from teamlint.findings import Finding, Level, Note
from teamlint.rules.rule import Rule
from teamlint.rules.workflow import catalog
from teamlint.rules.workflow.calls import callees
from teamlint.rules.workflow.scope import BARE_KEYS, ExpressionSite, Scope
from teamlint.rules.workflow.steps import UNKNOWN_STEP
from teamlint.rules.workflow.types import BOOLEAN, NUMBER, SCALARS, STRING, UNKNOWN, Type, has_mistyped
from teamlint.syntax.expressions import EQUALITIES, FUNCTIONS, ORDERINGS, BadExpression, Braces, Expression, Part, parse
from teamlint.team.workflows import Flow, Step
from teamlint.wording import did_you_mean, listed, nearest, quote, shortlist, suggestion

_ROOTS = ("inputs", "steps", "item", "run")
_SYNONYMS = {"succeeded": "success", "failure": "failed", "error": "failed", "ok": "success", "passed": "success"}


class Reader:
    """Reads the expressions of one site, and collects their findings."""

    def __init__(self, scope: Scope, site: ExpressionSite) -> None:
        self.scope = scope
        self.site = site
        self.findings: list[Finding] = []
        self._syntax = catalog.INVALID_EXPRESSION if site.key in BARE_KEYS else catalog.INVALID_TEMPLATE

    def report(
        self,
        rule: Rule,
        at: Expression | Part | Braces | BadExpression,
        message: str,
        help: str,
        level: Level | None = None,
        contexts: tuple[str, ...] = (),
        related: tuple[Note, ...] = (),
    ) -> Type:
        """Gives the unknown type, which causes no further finding."""
        span, related = self.site.span(at.start, at.end), self.site.related + related
        self.findings.append(rule.at(span, message, help, level=level, contexts=contexts, related=related))
        return UNKNOWN

    def parse(self, start: int, end: int) -> Expression | None:
        try:
            return parse(self.site.text, start, end)
        except BadExpression as bad:
            self.report(self._syntax, bad, bad.message, bad.help)
            return None

    def type_of(self, expression: Expression, element: Type = UNKNOWN) -> Type:
        kind, operands = expression.kind, expression.operands
        if kind == "path":
            return self._path(expression)
        if kind == "element":
            return self._follow(element, expression, 0)
        if kind in FUNCTIONS:
            values = self.type_of(operands[0], element)
            if not self.expect("array", values, operands[0], f"`{kind}` takes a list"):
                values = UNKNOWN
            if kind == "length":
                return NUMBER
            self.type_of(operands[1], values.item or UNKNOWN)
            return (values if values.is_known else Type("array")) if kind == "filter" else BOOLEAN
        if not operands:
            return Type(kind)
        types = [self.type_of(operand, element) for operand in operands]
        if kind in ORDERINGS:
            for operand, type in zip(operands, types, strict=True):
                self.expect("number", type, operand, f"`{kind}` compares numbers")
        elif kind in EQUALITIES:
            self._compare(kind, operands[0], types[0], operands[1])
            self._compare(kind, operands[1], types[1], operands[0])
        return BOOLEAN

    def expect(self, kind: str, actual: Type, expression: Expression, rule: str) -> bool:
        if actual.is_known and actual.kind != kind:
            message = f"{rule}, but {quote(self._text(expression))} is {Type(actual.kind).noun}"
            help = f"Give it {Type(kind).noun}."
            if actual.kind == "array":
                help = "Compare its `length(…)`."
            elif actual.kind == "string" and rule.startswith("`length`"):
                help = "To test for empty text, compare it with `''`."
            self.report(catalog.TYPE_MISMATCH, expression, message, help)
            return False
        return True

    def _text(self, expression: Expression) -> str:
        return self.site.text[expression.start : expression.end]

    def _path(self, path: Expression) -> Type:
        root, *rest = path.parts
        if root.text == "inputs":
            self.scope.read_inputs.update([rest[0].text] if rest else self.scope.inputs.fields)
            return self._follow(self.scope.inputs, path, 1)
        if root.text == "steps":
            if len(rest) < 2 or rest[0].is_index:
                help = "Name a step and one of its fields, as in `steps.build.outcome`."
                return self.report(self._syntax, path, f"{quote(path.value)} is not a value", help)
            step = self._step(rest[0], path._replace(end=rest[0].end))
            return self._follow(self.scope.type_of(step), path, 2) if step else UNKNOWN
        if root.text == "item":
            if self.site.has_item:
                return UNKNOWN
            help = "Read it in the templates of a `for_each` step, or in the inline workflow that such a step runs."
            return self.report(catalog.UNKNOWN_VALUE, root, f"there is no `item` in this `{self.site.key}`", help)
        if root.text == "run":
            if path.value == "run.id":
                return STRING
            message = f"{quote(path.value)} is not known to exist: a run has only an `id`"
            return self.report(catalog.UNKNOWN_VALUE, path, message, "Write `run.id`.", "warn")
        if root.text == "with":
            message = "`with` can be read only in a prompt, by a template that holds nothing else"
            return self.report(self._syntax, path, message, "Write `{{ with.name }}` there, or read its source here.")
        help = suggestion(root.text, _ROOTS, f"Start a path with {listed(_ROOTS, 'or')}. Put text in single quotes.")
        if root.text in self.scope.inputs.fields or root.text in self.site.flow.by_id:
            self.scope.read_inputs.add(root.text)
            help = f"Write {quote(('steps.' if root.text in self.site.flow.by_id else 'inputs.') + path.value)}."
        elif rest:
            self.scope.read_inputs.add(rest[0].text)
        return self.report(self._syntax, root, f"an expression cannot read {quote(root.text)}", help)

    def _step(self, name: Part, at: Expression) -> Step | None:
        """Looks outwards through the inline workflows, each time from the step that hosts the last."""
        site, workflow = self.site, self.scope.workflow
        flow, reader = site.flow, site.step
        searched = [flow, workflow.final] if site.key == "outputs" and flow is workflow.top else [flow]
        while reader and name.text not in flow.by_id and flow.host:
            reader, flow = flow.host, flow.host.flow
            searched.append(flow)
        target = next((each.by_id[name.text] for each in searched if name.text in each.by_id), None)
        if target is None:
            if not any(each.has_unnamed_step for each in searched):
                self._no_such_step(name, at, searched)
        elif reader is target:
            if reader is not site.step or site.key not in ("while", "break"):
                help = "Read a step that it needs. Only its `loop.while` and `break` can read the step itself."
                self.report(catalog.STEP_OUT_OF_REACH, at, f"{quote(name.text)} is read before it has finished", help)
        elif reader and not self.scope.order(flow).may_read(reader, target):
            message = f"the step {quote(reader.path)} reads {quote(name.text)}, but does not wait for it"
            help = f"Add {quote(name.text)} to its `needs`."
            if self.scope.order(flow).may_precede(reader, target):
                help = "That step runs later. Only inside a `loop` over both can its last pass be read."
            self.report(catalog.STEP_OUT_OF_REACH, at, message, help)
        return target

    def _no_such_step(self, name: Part, at: Expression, searched: list[Flow]) -> None:
        if any(name.text in flow.by_id for flow in self.scope.workflow.flows):
            help = "Read a step of this list. An inline workflow shows its steps only through its `outputs`."
            if self.site.flow.is_finally:
                help = "A `finally` step can read only `inputs`, `run.id` and other `finally` steps."
            self.report(catalog.STEP_OUT_OF_REACH, at, f"the step {quote(name.text)} cannot be read from here", help)
        else:
            ids = shortlist(name.text, (id for flow in searched for id in flow.by_id))
            help = suggestion(name.text, ids, f"The steps here are {listed(ids)}.")
            self.report(UNKNOWN_STEP, name, f"there is no step {quote(name.text)} here", help)

    def _follow(self, type: Type, path: Expression, first: int) -> Type:
        for part in path.parts[first:]:
            if type.kind == "unknown":
                if type.step and not part.is_index:
                    self._declared_by_workflow(type.step, "outputs", part.text, part)
                return UNKNOWN
            if part.is_index and type.kind == "array":
                type = type.item or UNKNOWN
            elif part.text in type.fields:
                type = type.fields[part.text]
            else:
                owner = self.site.text[path.start : part.start].rstrip(".") or "."
                return self.report(catalog.UNKNOWN_VALUE, part, *self._why_not_in(type, owner, part))
        return type

    def _why_not_in(self, type: Type, owner: str, part: Part) -> tuple[str, str]:
        name = quote(part.text)
        if part.text in type.absent:
            return type.absent[part.text]
        if type.kind != "object" or part.is_index:
            helps = {"array": "Pick an element first, as in `[0]`.", "json": "Read it whole, or declare its fields."}
            help = helps.get(type.kind, "Read one of its fields by name." if type.fields else "End the path there.")
            return f"{quote(owner)} is {Type(type.kind).noun}, so {name} cannot be read from it", help
        fields = shortlist(part.text, type.fields)
        if type is self.scope.inputs:
            self.scope.read_inputs.add(nearest(part.text, fields) or "")
            return f"there is no input {name}", suggestion(part.text, fields, "Declare it under `inputs`.")
        return f"{quote(owner)} has no field {name}", suggestion(part.text, fields, f"It has {listed(fields)}.")

    def _compare(self, operator: str, value: Expression, type: Type, literal: Expression) -> None:
        if literal.kind not in SCALARS or value.kind not in ("path", "element"):
            return
        effect = f"so the comparison is {'never' if operator == '==' else 'always'} true"
        subject, rule = quote(value.value), catalog.IMPOSSIBLE_COMPARISON
        # teamai itself refuses a wrong `choice` or `end`, though not through an element.
        is_refused = type.step is not None and value.kind == "path"
        if type.is_known and type.kind != literal.kind:
            message = f"{subject} is {Type(type.kind).noun} and `{operator}` never converts, {effect}"
            self.report(rule, literal, message, f"Compare it with {Type(type.kind).noun}.", "warn")
        elif literal.kind != "string" or type.kind != "string":
            return
        elif type.options and literal.value not in type.options:
            meant = _SYNONYMS.get(literal.value, "")
            help = suggestion(literal.value, type.options, f"Compare it with {listed(type.options, 'or')}.")
            help = did_you_mean(literal.value, meant) if meant in type.options else help
            message = f"{subject} is never {quote(literal.value)}, {effect}"
            self.report(rule, _unquoted(literal), message, help, "fail" if is_refused else "warn")
        elif type.step and is_refused and not type.options:
            self._declared_by_workflow(type.step, "ends", literal.value, _unquoted(literal))

    def _declared_by_workflow(self, step: Step, key: str, name: str, at: Part | Expression) -> None:
        """That the workflow which `step` runs has `name` among its `outputs` or `ends`, for every member."""
        ctx = self.scope.ctx
        targets = [(each.workflow.node, each.audience) for each in callees(ctx, step, self.scope.audience)]
        if step.inline and not has_mistyped(step.inline.node, key):
            targets = [(step.inline.node, self.scope.audience)]
        lacking = [(node, audience) for node, audience in targets if name not in node[key]]
        if not lacking:
            return
        harm = ctx.harm([audience for _, audience in lacking], review_fails=True) if step.callee else None
        names = list(lacking[0][0][key].entries)
        self.report(
            catalog.UNDECLARED_OUTPUT if key == "outputs" else catalog.IMPOSSIBLE_COMPARISON,
            at,
            f"the workflow that {quote(step.path)} runs has no {key[:-1]} {quote(name)}",
            suggestion(name, names, f"Add it to the `{key}` of that workflow."),
            harm.level if harm else None,
            harm.contexts if harm else (),
            tuple(Note((node[key] or node).key_span, "the workflow that it runs") for node, _ in lacking[:10]),
        )


def _unquoted(literal: Expression) -> Expression:
    return literal._replace(start=literal.start + 1, end=literal.end - 1) if literal.value.strip() else literal
