"""Calls between workflows: the files that `workflow: name` can mean, and what a step inherits from its callers."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow.workspaces import is_teamless_clone
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.workflows import Flow, Step, Workflow, reference


class Callee(NamedTuple):
    workflow: Workflow
    audience: Audience  # the members for whom the step runs this file


def is_well_formed(ctx: RuleContext, workflow: Workflow) -> bool:
    return ctx.team.documents[workflow.path].is_valid


def callees(ctx: RuleContext, step: Step, audience: Audience) -> list[Callee]:
    """Among these members. A file of the wrong shape is left out, since it has its own finding."""
    if not (name := step.callee):
        return []
    return [
        Callee(item, shared)
        for item, receivers in ctx.resolver.resolve(kinds.WORKFLOW, name).receivers.items()
        if isinstance(item, Workflow) and is_well_formed(ctx, item) and (shared := receivers & audience)
    ]


# Steps visited on behalf of a caller. Only thousands of long chains of calls come near it.
_MOST_VISITS = 100_000


class Role(NamedTuple):
    node: Node
    is_own: bool  # written in the workflow that was started

    @property
    def id(self) -> str | None:
        """None for a template."""
        return None if "{{" in self.node.text else self.node.text.strip()


class Copy(NamedTuple):
    opener: Node  # the `workspace` that opened it; missing if a caller is expected to have
    role: Role | None = None
    is_own: bool = False
    has_team: bool = True
    call: Step | None = None  # the step by which the opener's file was left


class Around(NamedTuple):
    audience: Audience
    is_called: bool = False
    copy: Copy | None = None
    host_role: Role | None = None
    default_role: Role | None = None
    isolation: str = ""
    is_strict: bool = False
    variables: tuple[Node, ...] = ()  # of `requires.env`
    deliverers: tuple[Step, ...] = ()  # enclosing steps with `deliver: pr`

    @property
    def role(self) -> Role | None:
        return self.host_role or self.default_role

    @property
    def has_copy(self) -> bool:
        return bool(self.copy and self.copy.opener)

    @property
    def is_sandboxed(self) -> bool:
        return self.is_strict and self.isolation == "sandbox"

    def requiring(self, requires: Node) -> "Around":
        if not requires:
            return self
        names = {variable.text: variable for variable in (*self.variables, *requires["env"].strings)}
        return self._replace(
            isolation=self.isolation if self.is_sandboxed else requires["isolation"].text or self.isolation,
            is_strict=self.is_strict or requires["strict"].data is True,
            variables=tuple(names.values()),
        )

    def entering(self, workflow: Workflow) -> "Around":
        around, defaults = self, workflow.node["defaults"]
        if defaults["role"]:
            around = around._replace(default_role=Role(defaults["role"], not self.is_called))
        if workflow.node["workspace"] and not self.has_copy:
            around = around._replace(copy=Copy(workflow.node["workspace"], around.role, not self.is_called))
        return around.requiring(defaults["requires"])

    def inside(self, step: Step) -> "Around":
        """With the step's own keys applied."""
        node, workspace = step.node, step.workspace
        around = self.requiring(node["requires"])
        if node["role"] and step.kind in ("prompt", "workflow"):
            around = around._replace(host_role=Role(node["role"], not self.is_called))
        if workspace in ("new", "clone"):
            copy = Copy(node["workspace"], around.role, not self.is_called, not is_teamless_clone(step))
            around = around._replace(copy=copy)
        elif workspace in ("team", "confined"):
            around = around._replace(copy=None)
        elif workspace == "continue" and not self.copy:
            around = around._replace(copy=Copy(MISSING))
        if step.kind == "workflow" and reference(node["deliver"]) == "pr" and step not in self.deliverers:
            around = around._replace(deliverers=(*self.deliverers, step))
        return around


class Visit(NamedTuple):
    workflow: Workflow
    step: Step
    around: Around
    is_opaque: bool = False  # it runs a workflow whose steps are not known


def visits(ctx: RuleContext) -> Iterator[Visit]:
    """Each step as its own workflow runs it, and again wherever a caller hands something down."""
    seen: set[tuple[Workflow, Around]] = set()
    budget = _MOST_VISITS
    for started in (each for each in ctx.team.workflows if is_well_formed(ctx, each)):
        outermost = Around(ctx.resolver.audience(started)).entering(started)
        pending: list[tuple[Workflow, Flow, Around]] = [(started, started.top, outermost)]
        while pending:
            workflow, flow, outer = pending.pop()
            budget -= len(flow.steps) if outer.is_called else 0
            for step in flow.steps:
                around = outer.inside(step)
                targets = callees(ctx, step, around.audience)
                if targets and budget < 0:
                    ctx.could_not_check(f"what called workflows inherit, past the first {_MOST_VISITS:,} steps")
                    targets = []
                is_opaque = step.kind in ("workflow", None) and not step.inline and not targets
                yield Visit(workflow, step, around, is_opaque)
                if step.inline:
                    pending.append((workflow, step.inline, around))
                for callee, audience in targets if around != Around(around.audience, around.is_called) else ():
                    handed = around._replace(audience=audience, is_called=True)
                    if around.copy and around.copy.is_own and not around.copy.call:
                        handed = handed._replace(copy=around.copy._replace(call=step))
                    if (callee, handed := handed.entering(callee)) not in seen:
                        seen.add((callee, handed))
                        pending.append((callee, callee.top, handed))
