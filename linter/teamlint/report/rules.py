"""The rules, as `teamlint rules` prints them and as `docs/reference/rules.md` holds them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from teamlint.engine.config import Config
from teamlint.engine.registry import all_rules, explanations
from teamlint.language import ENGLISH, Language
from teamlint.leaks.masking import redact
from teamlint.report.terminal import log_safe, padded
from teamlint.rules.rule import Rule
from teamlint.wording import listed, quote

_INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from the Markdown files in linter/teamlint/rules/. -->

`teamlint rules RULE` prints each entry of this page. A rule's level is the worst that it reports: a fault
that hurts only a combination of roles and projects is a warning. Each example assumes a valid `teamai.yaml`
unless it shows one. A rule of the categories `breaking` and `risk` is about a change, and needs
[a revision to compare with](../guide/review-a-push.md#is-it-breaking-or-risky), which its example shows as *Before*.
"""


class Entry(NamedTuple):
    rule: Rule
    explanation: str


def built_in() -> dict[str, Entry]:
    return {id: Entry(rule, explanations()[id]) for id, rule in all_rules().items()}


def of_config(config: Config) -> Iterator[Entry]:
    """A team's house and plugin rules."""
    for house in config.house_rules:
        where = f" in {listed(house.paths, 'or', None)}" if house.paths else ""
        demand = f"A house rule from `.teamlint.yaml`. Each {house.kind.noun}{where} must fit this schema:"
        schema = [f"    {line}" for line in json.dumps(house.schema, indent=2, ensure_ascii=False).split("\n")]
        yield _custom(house.rule, demand, "", *schema, *(["", f"Help: {house.help}"] if house.help else []))
    for rule in (rule for check in config.plugin_checks for rule in check.rules):
        yield _custom(rule, f"A rule of the plugin {quote(rule.id.partition('/')[0])}, which `.teamlint.yaml` names.")


def _custom(rule: Rule, *lines: str) -> Entry:
    explanation = redact("\n".join(map(log_safe, lines)))
    return Entry(rule._replace(id=log_safe(rule.id), summary=log_safe(redact(rule.summary))), explanation)


def profile(rule: Rule) -> str:
    """The smallest profile that runs the rule."""
    return "strict" if rule.strict_only else "fast" if rule.level == "fail" else "standard"


def listing(entries: Sequence[Entry], language: Language) -> str:
    column, strict = max(map(len, all_rules())), language.say(" (strict)")
    return "".join(
        f"{padded(rule.id, column)}  {rule.level:4}  {_summary(rule, language)}{strict * rule.strict_only}\n"
        for rule, _ in entries
    )


def page(entry: Entry, language: Language = ENGLISH) -> str:
    rule, say = entry.rule, language.say
    summary = _summary(rule, language)
    summary += "" if summary.endswith((".", "!", "?", "。")) else "."
    facts = {"level": rule.level, "profile": profile(rule), "category": rule.categories[0]}
    parts = [say("{summary} Level `{level}`, profile `{profile}`, category `{category}`.", summary=summary, **facts)]
    if translated := language.rules.get(rule.id):
        parts += [f"{say('remedy')}: {translated.remedy}", say("The details and examples are in English:")]
    return "\n\n".join([f"## {rule.id}", *parts, entry.explanation]) + "\n"


def _summary(rule: Rule, language: Language) -> str:
    return language.rules.get(rule.id, rule).summary


def as_json(entry: Entry) -> dict[str, Any]:
    rule = entry.rule
    return {
        "rule": rule.id,
        "level": rule.level,
        "checks": rule.categories,
        "profile": profile(rule),
        "summary": rule.summary,
        "documentation": entry.explanation,
    }


def manual() -> str:
    rules = all_rules().values()
    rows = "".join(f"| [{rule.id}](#{rule.id}) | {rule.level} | {profile(rule)} | {rule.summary} |\n" for rule in rules)
    table = f"| Rule | Level | Profile | Finds |\n|---|---|---|---|\n{rows}"
    return "\n".join([_INTRODUCTION, table, *map(page, built_in().values())])
