"""The workflows that teamai refuses for more than their shape, which only the rules can tell."""

from teamlint.rules.lint import Lint
from teamlint.rules.registry import all_checks

# What teamai's parser rejects. A fault that shows only in a run leaves the workflow delivered.
REFUSING_RULES = frozenset(
    {
        *("duplicate-step", "false-condition", "invalid-workflow", "misplaced-step-key", "missing-needs"),
        *("step-cycle", "step-out-of-reach", "undeclared-output", "unknown-step", "unknown-value"),
        *("invalid-expression", "invalid-template", "template-in-command", "invalid-type", "invalid-end"),
        *("invalid-loop", "invalid-limit", "invalid-session", "ineffective-role", "name-mismatch"),
        *("unknown-workflow", "unknown-role", "repeated-generator"),
    }
)


def refused_workflows(lint: Lint) -> frozenset[str]:
    """Their paths. The config has no say: switching a rule off does not make teamai accept a file."""
    paths = {workflow.path for workflow in lint.team.workflows}
    checks = [check for check in all_checks() if any(r.id in REFUSING_RULES for r in check.rules)] if paths else []
    return frozenset(
        finding.span.path
        for check in checks
        for finding in check.run(lint)
        if finding.rule in REFUSING_RULES and finding.level == "fail" and finding.span.path in paths
    )
