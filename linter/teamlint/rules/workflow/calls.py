"""Which files a step's `workflow: name` can stand for."""

from typing import NamedTuple

from teamlint import kinds
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext
from teamlint.team.workflows import Step, Workflow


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
