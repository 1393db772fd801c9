"""A workflow's expressions: where they stand, what they can see, and which steps run before which."""

from collections.abc import Iterator
from functools import cached_property

from teamlint.findings import Finding, Note, Span
from teamlint.resolve.audience import Audience, bits
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow.types import UNKNOWN, Type, declared, has_mistyped, leaves, step_type
from teamlint.syntax.expressions import Offsets
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document
from teamlint.team.workflows import Flow, Step, Workflow, reference

BARE_KEYS = ("if", "for_each", "while", "break", "outputs")


class ExpressionSite:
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


def sites(ctx: RuleContext, workflow: Workflow) -> Iterator[ExpressionSite]:
    document = ctx.team.documents[workflow.path]
    for flow in workflow.flows:
        outputs = () if flow.node["outputs"].is_alias else flow.node["outputs"].entries.values()
        for key, node in [("while", flow.node["loop"]["while"]), *(("outputs", each) for each in outputs)]:
            if _may_hold_code(key, node):
                yield ExpressionSite(key, node, document, flow)
        for step in flow.steps:
            for key, node in _scalars(step):
                if _may_hold_code(key, node) or (key == "prompt" and step.workspace == "confined"):
                    yield ExpressionSite(key, node, document, flow, step)
            for path in ctx.resolver.text_files(workflow, step) if step.text_file else ():
                if path != workflow.path:
                    key = "prompt" if "prompt_file" in step.node else "answer"
                    yield ExpressionSite(key, step.text_file, ctx.team.documents[path], flow, step)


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


class Order:
    """The order in which a list of steps runs.

    A step is *sound* if its `needs`, and theirs, are valid. Nothing is claimed about any other.
    """

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.bit = {step: 1 << index for index, step in enumerate(flow.steps)}
        self.needs = {
            step: [flow.by_id[need.text] for need in step.needs if need.text in flow.by_id] for step in flow.steps
        }
        self._needed_by: dict[Step, list[Step]] = {step: [] for step in flow.steps}
        for step, needs in self.needs.items():
            for need in needs:
                self._needed_by[need].append(step)
        self.ancestors: dict[Step, int] = {}  # of the sound steps, in an order in which they can run
        waiting = {step: len(needs) + (not self._has_valid_needs(step)) for step, needs in self.needs.items()}
        ready = [step for step, count in waiting.items() if not count]
        for step in ready:
            self.ancestors[step] = self._closure(self.needs[step], self.ancestors)
            for later in self._needed_by[step]:
                waiting[later] -= 1
                if not waiting[later]:
                    ready.append(later)

    def may_precede(self, first: Step, second: Step) -> bool:
        return second not in self.ancestors or bool(self.ancestors[second] & self.bit[first])

    def may_read(self, reader: Step, target: Step) -> bool:
        """An ancestor, or the previous pass of a later step in the same loop."""
        if self.may_precede(target, reader):
            return True
        both = self.bit[reader] | self.bit[target]
        loops = [self.ranges.get(step, both) for step in self._flow.steps if "loop" in step.node]
        return self.may_precede(reader, target) and any(loop & both == both for loop in loops)

    def steps(self, mask: int) -> Iterator[Step]:
        return (self._flow.steps[bit.bit_length() - 1] for bit in bits(mask))

    def back_to(self, owner: Step) -> Step | None:
        return self._flow.by_id.get(reference(owner.node["loop"]["back_to"]) or "")

    @cached_property
    def ranges(self) -> dict[Step, int]:
        """The steps that each valid loop repeats, by its owner."""
        starts = {step: start for step in self.ancestors if (start := self.back_to(step))}
        later: dict[Step, int] = {}
        for step in reversed(self.ancestors) if starts else ():
            later[step] = self._closure([each for each in self._needed_by[step] if each in later], later)
        return {
            owner: self.ancestors[owner] & later[start] | self.bit[owner] | self.bit[start]
            for owner, start in starts.items()
            if start is owner or self.may_precede(start, owner)
        }

    def _closure(self, steps: list[Step], beyond: dict[Step, int]) -> int:
        mask = 0
        for step in steps:
            mask |= self.bit[step] | beyond[step]
        return mask

    def _has_valid_needs(self, step: Step) -> bool:
        written = step.node["needs"]
        if written.type == "list":
            return len(written.items) == len(self.needs[step])
        return not written and step is self._flow.steps[0]


class Scope:
    def __init__(self, ctx: RuleContext, workflow: Workflow) -> None:
        self.ctx = ctx
        self.workflow = workflow
        self.audience = ctx.resolver.audience(workflow)
        self.file_findings: list[tuple[Finding, Audience]] = []  # in prompt files, which workflows may share
        self.read_inputs: set[str] = set()
        self._orders: dict[Flow, Order] = {}
        self._step_types: dict[Step, Type] = {}

    @cached_property
    def inputs(self) -> Type:
        node = self.workflow.node
        if "inputs" in node:
            return declared(node["inputs"])
        return UNKNOWN if has_mistyped(node, "inputs") else Type("object")

    def order(self, flow: Flow) -> Order:
        if flow not in self._orders:
            self._orders[flow] = Order(flow)
        return self._orders[flow]

    def type_of(self, step: Step) -> Type:
        if step not in self._step_types:
            self._step_types[step] = step_type(step)
        return self._step_types[step]
