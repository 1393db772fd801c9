"""The places in a workflow that hold an expression or templates."""

from collections.abc import Iterator
from functools import cached_property

from teamlint.findings import Note, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow.types import leaves
from teamlint.syntax.expressions import Offsets
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document
from teamlint.team.workflows import Flow, Step, Workflow

BARE_KEYS = ("if", "for_each", "while", "break", "outputs")


class Site:
    """A scalar of the workflow, or the text of the prompt file that the scalar names."""

    def __init__(self, key: str, node: Node, document: Document, flow: Flow, step: Step | None = None) -> None:
        self.key = key
        self.node = node
        self.flow = flow
        self.step = step  # None for a workflow's own `outputs` and `loop`
        self._document = document
        self.is_file = document.path != node.path
        self.path = document.path
        self.text = document.text if self.is_file else node.text

    @property
    def has_item(self) -> bool:
        if self.key == "outputs":
            return False
        step = self.flow.host if self.key in BARE_KEYS else self.step
        while step and "for_each" not in step.node:
            step = step.flow.host
        return step is not None

    @property
    def tag(self) -> str:
        """The start of an unquoted value such as `!inputs.dry`, which YAML takes for a tag."""
        written = "" if self.node.style else self._document.text[self.node.start : self.node.end]
        return written.split()[0] if written.startswith("!") and not written.startswith("!!str") else ""

    @property
    def related(self) -> tuple[Note, ...]:
        if self.is_file and self.step:
            return (Note(self.node.span, f"filled in for the step `{self.step.path}`"),)
        return ()

    def span(self, start: int, end: int) -> Span:
        if self.is_file:
            return Span(self.path, start, end)
        return self._offsets.span(start, end) if self.node.type == "string" else self.node.span

    @cached_property
    def _offsets(self) -> Offsets:
        return Offsets(self.node, self._document.text)


def sites(ctx: RuleContext, workflow: Workflow) -> Iterator[Site]:
    document = ctx.team.documents[workflow.path]
    for flow in workflow.flows:
        outputs = () if flow.node["outputs"].is_alias else flow.node["outputs"].entries.values()
        for key, node in [("while", flow.node["loop"]["while"]), *(("outputs", each) for each in outputs)]:
            if _may_hold_code(key, node):
                yield Site(key, node, document, flow)
        for step in flow.steps:
            for key, node in _scalars(step):
                if _may_hold_code(key, node) or (key == "prompt" and step.workspace == "confined"):
                    yield Site(key, node, document, flow, step)
            for path in ctx.resolver.text_files(workflow, step) if step.text_file else ():
                if path != workflow.path:
                    key = "prompt" if "prompt_file" in step.node else "answer"
                    yield Site(key, step.text_file, ctx.team.documents[path], flow, step)


def _may_hold_code(key: str, node: Node) -> bool:
    if node.is_alias:
        return False
    if key in BARE_KEYS:
        return node.type == "string" or (key != "outputs" and node.type in ("number", "boolean"))
    return "{{" in node.text


def _scalars(step: Step) -> Iterator[tuple[str, Node]]:
    for key, node in step.node.entries.items():
        if node.is_alias:
            continue
        if key in ("if", "break", "command", "prompt", "answer", "model", "role"):
            yield key, node
        elif key in ("env", "with", "writes"):
            yield from ((key, leaf) for leaf in leaves(node))
        elif key in ("approve", "choose"):
            yield key, node["message"] or node
        elif key == "loop":
            yield "while", node["while"]
        elif key == "for_each":
            yield key, node["items"] or node
            yield "max_parallel", node["max_parallel"]
        elif key == "workspace":
            yield "confined", node["confined"]
            yield "branch", node["team"]["branch"]
