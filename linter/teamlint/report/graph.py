"""A member's workflows, and all that they refer to, as a Mermaid flowchart."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.report.members import Writer
from teamlint.report.terminal import inert
from teamlint.resolve.delivery import Delivery
from teamlint.syntax.nodes import Node
from teamlint.team.agents import Agent
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.team.workflows import Flow, Step, Workflow, prompt_name

_SHAPES = {kinds.AGENT: "([{}])", kinds.SCORER: "[/{}/]", kinds.ALIAS: "(({}))", kinds.WORKFLOW: "[[{}]]"}


def render_graph(teams: list[tuple[Delivery, Writer]]) -> str:
    lines = ["flowchart LR"]
    for index, (delivery, write) in enumerate(teams):
        drawn = _Graph(delivery, write, f"t{index}n" if len(teams) > 1 else "n").lines()
        if len(teams) > 1:
            drawn = [f"subgraph t{index}[{_label('team', write.root)}]", *_indented(drawn), "end"]
        lines += _indented(drawn)
    if any(":::lacking" in line for line in lines):
        lines.append("  classDef lacking stroke:#d33,stroke-dasharray:4")
    return "\n".join(lines) + "\n"


class _Graph:
    """Ids are made up here, so that text from the repo only ever stands inside a label."""

    def __init__(self, delivery: Delivery, write: Writer, id_prefix: str) -> None:
        self._member, self._write, self._id_prefix = delivery.member, write, id_prefix
        self._received = {(item.kind, item.name): item for item, *_ in delivery.received}
        self._workflows = delivery.workflows
        self._ids: dict[object, str] = {}
        self._nodes: list[str] = []
        self._edges: list[str] = []

    def lines(self) -> list[str]:
        workflows = self._workflows
        for workflow in workflows:
            self._id((kinds.WORKFLOW, workflow.name))
        boxes = [line for workflow in workflows for line in self._workflow(workflow)]
        return [*boxes, *self._nodes, *dict.fromkeys(self._edges)] or [f'{self._id(None)}["no workflow is received"]']

    def _id(self, thing: object) -> str:
        return self._ids.setdefault(thing, f"{self._id_prefix}{len(self._ids)}")

    def _workflow(self, workflow: Workflow) -> Iterator[str]:
        id = self._id((kinds.WORKFLOW, workflow.name))
        self._model(id, workflow.node["defaults"]["model"], "default model")
        remark = "" if (kinds.WORKFLOW, workflow.name) in self._received else ", cannot run"
        yield f"subgraph {id}[{_label('workflow', self._write.text(workflow.name), remark)}]"
        yield from _indented([*self._flow(workflow, workflow.top), *self._flow(workflow, workflow.final)])
        yield "end"

    def _flow(self, workflow: Workflow, flow: Flow) -> Iterator[str]:
        for step in flow.steps:
            id, label = self._id(step), _label("finally" if flow.is_finally else "", self._write.text(step.id or "?"))
            if step.inline:
                yield from [f"subgraph {id}[{label}]", *_indented(list(self._flow(workflow, step.inline))), "end"]
            else:
                yield f"{id}[{label}]"
            earlier = (flow.by_id[need.text] for need in step.needs if need.text in flow.by_id)
            self._edges += [f"{self._id(need)} --> {id}" for need in earlier]
            self._references(workflow, step)

    def _references(self, workflow: Workflow, step: Step) -> None:
        id = self._id(step)
        self._refer(id, kinds.WORKFLOW, step.callee, "runs")
        self._refer(id, kinds.AGENT, step.agent)
        for scorer in step.scorers:
            self._refer(id, kinds.SCORER, scorer.text)
        self._refer(id, kinds.PROMPT, prompt_name(workflow, step))
        for path in self._member.members.resolver.text_files(workflow, step) if workflow.folder else ():
            if path not in self._ids:
                self._nodes.append(f"{self._id(path)}({_label('', self._write.path(path) or '')})")
            self._edges.append(f"{id} -.-> {self._id(path)}")
        self._model(id, step.node["model"])

    def _model(self, user: str, model: Node, caption: str = "") -> None:
        if model.string in self._member.members.team.aliases.names:
            self._refer(user, kinds.ALIAS, model.string, caption)

    def _refer(self, user: str, kind: Kind, name: str | None, caption: str = "") -> None:
        if name is None:
            return
        is_drawn = (kind, name) in self._ids
        id = self._id((kind, name))
        self._edges.append(f"{user} -.->{f'|{caption}|' if caption else ''} {id}")
        if is_drawn:
            return
        item, shape = self._received.get((kind, name)), _SHAPES.get(kind, "({})")
        if item is None:
            is_built_in = name.startswith(BUILT_IN_PREFIX)
            label = _label(kind.noun, self._write.text(name), ", built in" if is_built_in else ", not received")
            self._nodes.append(id + shape.format(label) + ("" if is_built_in else ":::lacking"))
        elif kind is kinds.PROMPT:
            self._nodes.append(id + shape.format(_label("", self._write.path(item.path) or "")))
        else:
            self._nodes.append(id + shape.format(_label(kind.noun, self._write.text(name))))
            if not (isinstance(item, Agent) and item.is_markdown):
                self._model(id, item.node["model"])


def _label(noun: str, text: str, remark: str = "") -> str:
    """Spaces are escaped too: Mermaid finds `direction TB` even inside quotes."""
    escaped = "".join(char if char.isalnum() or char in "./-" else f"#{ord(char)};" for char in inert(text))
    words = f"{noun} {escaped}".strip() or "?"
    return f'"{words}{remark}"'


def _indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]
