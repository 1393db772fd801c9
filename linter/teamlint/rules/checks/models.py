"""Aliases that give a tool no model, and model names that were meant as aliases."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience
from teamlint.resolve.contexts import NOBODY
from teamlint.rules.lint import Harm, Lint
from teamlint.rules.model_uses import ModelUses, Subject, Use
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.aliases import TOOL_MODEL_NAMES, Alias
from teamlint.team.tools import Tool
from teamlint.wording import joined, one_typo_apart, quote

ALIAS_UNMAPPED = Rule("alias-unmapped", "fail", "models", "No tool that would use an alias has a model for it.")
ALIAS_PARTLY_MAPPED = Rule("alias-partly-mapped", "warn", "models", "An alias has a model for only some tools.")
ALIAS_NEAR_MISS = Rule("alias-near-miss", "warn", "models", "A model name is one typo away from an alias.")

_MOST_RELATED = 10


class _Gap(NamedTuple):
    """Tools that one definition of an alias, or the lack of any, leaves without a model."""

    use: Use
    alias: Alias | None
    audience: Audience
    tools: tuple[Tool, ...]

    @property
    def is_total(self) -> bool:
        return len(self.tools) == len(self.use.tools)

    @property
    def review_fails(self) -> bool:
        reviewed = self.use.reviewed_on
        return bool(reviewed) and not (self.alias and any(map(self.alias.option_for, reviewed)))


@check(ALIAS_UNMAPPED, ALIAS_PARTLY_MAPPED)
def unmapped_aliases(lint: Lint) -> Iterator[Finding]:
    aliases = lint.team.aliases
    if aliases.broken:
        lint.could_not_check(f"whether aliases have a model, since {aliases.broken[0].path} does not load")
        return
    uses = ModelUses(lint)
    held = _without_aliases(lint)

    @cache
    def lacking(name: str, tools: tuple[Tool, ...]) -> list[tuple[Alias | None, Audience, tuple[Tool, ...]]]:
        return [
            (alias, audience.without(held), missing)
            for alias, audience in uses.outcomes(name)
            if (missing := tuple(tool for tool in tools if not (alias and alias.option_for(tool))))
        ]

    for subject in uses.subjects():
        if subject.model.string in aliases.names:
            gaps = [
                _Gap(use, alias, affected, missing)
                for use in subject.uses
                for alias, audience, missing in lacking(subject.model.text, use.tools)
                if (affected := use.audience & audience)
            ]
            yield from _judge(lint, subject, gaps)


def _without_aliases(lint: Lint) -> int:
    """Contexts for which a clash keeps all aliases from loading. That is reported once, as the clash."""
    held = 0
    for name in lint.resolver.definitions(kinds.ALIAS):
        for clash in lint.resolver.resolve(kinds.ALIAS, name).clashes:
            held |= clash.singles
    return held


def _judge(lint: Lint, subject: Subject, gaps: list[_Gap]) -> Iterator[Finding]:
    total = [gap for gap in gaps if gap.is_total and not gap.use.optional]
    review_fails = any(gap.review_fails and gap.audience.includes(NOBODY) for gap in total)
    if harm := lint.harm((gap.audience for gap in total), review_fails=review_fails):
        yield _finding(lint, ALIAS_UNMAPPED, subject, total, harm)
    # Only --tools says that the team really uses a tool. An alias that serves nobody is worth a warning anyway.
    partial = [gap for gap in gaps if not gap.is_total or gap.use.optional]
    serious = partial if lint.settings.tools else [gap for gap in partial if gap.is_total]
    if serious or (partial and not harm):
        contexts = lint.labels(*(gap.audience for gap in serious or partial))
        yield _finding(
            lint,
            ALIAS_PARTLY_MAPPED,
            subject,
            serious or partial,
            Harm("warn" if serious else "info", contexts),
        )


def _finding(lint: Lint, rule: Rule, subject: Subject, gaps: list[_Gap], harm: Harm) -> Finding:
    name = subject.model.text
    ids = list(dict.fromkeys(tool.id for tools in dict.fromkeys(gap.tools for gap in gaps) for tool in tools))
    definitions = list(dict.fromkeys(gap.alias for gap in gaps if gap.alias))
    tools = joined(ids, "or", most=4)
    if not definitions and len(ids) > 5 and rule is ALIAS_UNMAPPED:
        tools = "any tool"
    there = " there" if rule is ALIAS_PARTLY_MAPPED else ""
    message = f"{subject.noun} uses the alias {quote(name)}, which has no model for {tools}, so {subject.effect}{there}"

    related = [Note(alias.span, _as_defined(lint, alias)) for alias in definitions]
    elsewhere = [] if all(gap.alias for gap in gaps) else lint.resolver.definitions(kinds.ALIAS).get(name, [])
    related += [
        Note(item.span, "defined here, for other members only") for item in elsewhere if item not in definitions
    ]
    steps = dict.fromkeys(
        gap.use.step for gap in gaps if gap.use.step and gap.use.step.node["model"] is not subject.model
    )
    related += [Note(step.node["id"].span, f"the step {quote(step.path)} relies on it") for step in steps if step.id]

    if definitions and all(gap.alias for gap in gaps):
        help = f"Add {quote(f'{ids[0]}: <model>')} to {quote(name)} in {definitions[0].path}, or name a model here."
    else:
        help = f"Define {quote(f'{name}: {{ {ids[0]}: <model> }}')} in models/aliases.yaml, or name a model here."
    return rule.at(
        subject.model.span,
        message,
        help,
        level=harm.level,
        contexts=harm.contexts,
        related=related[:_MOST_RELATED],
    )


def _as_defined(lint: Lint, alias: Alias) -> str:
    mapped = [id for id in alias.node.entries if id in lint.team.tools and alias.option_for(lint.team.tools[id])]
    note = (
        f"{quote(alias.name)} maps only {joined(mapped)} here" if mapped else f"{quote(alias.name)} maps no tool here"
    )
    definitions = lint.resolver.definitions(kinds.ALIAS)[alias.name]
    replaces = alias.namespace and definitions[0].namespace is None
    return f"{note}, and replaces the root's whole" if replaces else note


@check(ALIAS_NEAR_MISS)
def mistyped_aliases(lint: Lint) -> Iterator[Finding]:
    names = lint.team.aliases.names
    # A name that an alias maps to is a real model, however much it looks like an alias.
    models = {*TOOL_MODEL_NAMES, *(model for alias in lint.team.aliases.items for model in alias.models)}

    @cache
    def meant(written: str) -> str | None:
        return next((name for name in sorted(names) if one_typo_apart(written, name)), None)

    for subject in ModelUses(lint).subjects():
        written = subject.model.string
        if written and written not in names and written not in models and (alias := meant(written)):
            message = f"{quote(written)} is not an alias, so tools get it as a model name"
            yield ALIAS_NEAR_MISS.at(subject.model.span, message, f"Did you mean the alias {quote(alias)}?")
