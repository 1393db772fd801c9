"""What teamai refuses for more than its shape, which only the rules can tell.

The config has no say: switching a rule off does not make teamai accept anything.
"""

from collections.abc import Collection

from teamlint import kinds
from teamlint.engine.registry import all_checks
from teamlint.findings import Span
from teamlint.resolve.member import Members
from teamlint.rules.context import RuleContext
from teamlint.team.items import Item

# What teamai's parser rejects. A fault that shows only in a run leaves the workflow delivered.
REFUSING_RULES = frozenset(
    {
        *("duplicate-step", "false-condition", "invalid-workflow", "misplaced-step-key", "missing-needs"),
        *("step-cycle", "step-out-of-reach", "undeclared-output", "unknown-step", "unknown-value"),
        *("invalid-expression", "invalid-template", "template-in-command", "invalid-type", "invalid-end"),
        *("invalid-loop", "invalid-limit", "invalid-session", "ineffective-role", "name-mismatch"),
        *("unknown-role", "repeated-generator"),
    }
)
BARRING_RULES = frozenset({"hook-not-allowed", "server-not-allowed"})


def members_of(ctx: RuleContext, *other_versions: RuleContext) -> Members:
    """An agent that members have from elsewhere is theirs in every version, whichever config says so."""
    own_agents = {name for each in (ctx, *other_versions) for name in each.settings.extra_agents}
    return Members(ctx.resolver, _refused_workflows(ctx), _barred_entries(ctx), own_agents)


def _refused_workflows(ctx: RuleContext) -> set[str]:
    paths = {workflow.path for workflow in ctx.team.workflows}
    return paths and paths & {span.path for span in _failures(ctx, REFUSING_RULES)}


def _barred_entries(ctx: RuleContext) -> set[Item]:
    entries = [*ctx.team.items[kinds.HOOK], *ctx.team.items[kinds.SERVER]]
    spans = _failures(ctx, BARRING_RULES) if entries else set()
    values = {
        item: item.node["url" if item.node["transport"].text in ("http", "sse") else "command"] for item in entries
    }
    return {item for item, value in values.items() if value and value.span in spans}


def _failures(ctx: RuleContext, rules: Collection[str]) -> set[Span]:
    checks = (check for check in all_checks() if any(rule.id in rules for rule in check.rules))
    found = (finding for check in checks for finding in check.run(ctx))
    return {finding.span for finding in found if finding.rule in rules and finding.level == "fail"}
