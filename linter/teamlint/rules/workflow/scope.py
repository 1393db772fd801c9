"""What the expressions of one workflow can see."""

from teamlint.findings import Finding
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Lint
from teamlint.rules.workflow.hints import has_mistyped
from teamlint.rules.workflow.order import Order
from teamlint.rules.workflow.step_types import step_type
from teamlint.rules.workflow.types import UNKNOWN, Type, declared
from teamlint.team.workflows import Flow, Step, Workflow


class Scope:
    def __init__(self, lint: Lint, workflow: Workflow) -> None:
        self.lint = lint
        self.workflow = workflow
        self.audience = lint.resolver.audience(workflow)
        self.file_findings: list[tuple[Finding, Audience]] = []  # in prompt files, which workflows may share
        self.read_inputs: set[str] = set()
        self.inputs = declared(workflow.node["inputs"])
        if "inputs" not in workflow.node:
            self.inputs = UNKNOWN if has_mistyped(workflow.node, "inputs") else Type("object")
        self._orders: dict[Flow, Order] = {}
        self._step_types: dict[Step, Type] = {}

    def order(self, flow: Flow) -> Order:
        if flow not in self._orders:
            self._orders[flow] = Order(flow)
        return self._orders[flow]

    def type_of(self, step: Step) -> Type:
        if step not in self._step_types:
            self._step_types[step] = step_type(step)
        return self._step_types[step]
