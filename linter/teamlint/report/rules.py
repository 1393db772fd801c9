"""The rules, as `teamlint rules` prints them and as `docs/reference/rules.md` holds them."""

from typing import Any

from teamlint.engine.registry import all_rules, explanations
from teamlint.rules.rule import Rule

_INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from the Markdown files in linter/teamlint/rules/. -->

`teamlint rules RULE` prints each entry of this page. A rule's level is the worst that it reports: a fault
that hurts only a combination of roles and projects is a warning. Each example assumes a valid `teamai.yaml`
unless it shows one. A rule of the categories `breaking` and `risk` is about a change, and needs
[a revision to compare with](../guide/review-a-push.md#is-it-breaking-or-risky), which its example shows as *Before*.
"""


def profile(rule: Rule) -> str:
    """The smallest profile that runs the rule."""
    return "strict" if rule.strict_only else "fast" if rule.level == "fail" else "standard"


def listing() -> str:
    column = max(map(len, all_rules()))
    return "".join(
        f"{rule.id:{column}}  {rule.level:4}  {rule.summary}{' (strict)' if rule.strict_only else ''}\n"
        for rule in all_rules().values()
    )


def page(rule: Rule) -> str:
    facts = f"Level `{rule.level}`, profile `{profile(rule)}`, category `{rule.categories[0]}`."
    return f"## {rule.id}\n\n{rule.summary} {facts}\n\n{explanations()[rule.id]}\n"


def as_json(rule: Rule) -> dict[str, Any]:
    return {
        "rule": rule.id,
        "level": rule.level,
        "checks": rule.categories,
        "profile": profile(rule),
        "summary": rule.summary,
        "documentation": explanations()[rule.id],
    }


def manual() -> str:
    rules = all_rules().values()
    rows = "".join(f"| [{rule.id}](#{rule.id}) | {rule.level} | {profile(rule)} | {rule.summary} |\n" for rule in rules)
    table = f"| Rule | Level | Profile | Finds |\n|---|---|---|---|\n{rows}"
    return "\n".join([_INTRODUCTION, table, *map(page, rules)])
