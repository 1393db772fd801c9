"""Aliases that give a tool no model, and model names that were meant as aliases."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience, singles_of
from teamlint.resolve.contexts import NOBODY
from teamlint.rules.context import Harm, RuleContext
from teamlint.rules.model_uses import ModelSetting, ModelUses, Use
from teamlint.rules.rule import Rule, check
from teamlint.syntax.look_alikes import in_ascii
from teamlint.syntax.nodes import Node
from teamlint.syntax.unicode import describe
from teamlint.team.aliases import TOOL_MODEL_NAMES, Alias
from teamlint.team.tools import Tool
from teamlint.team.workflows import Step
from teamlint.wording import did_you_mean, joined, one_typo_apart, quote

ALIAS_UNMAPPED = Rule("alias-unmapped", "fail", "models", "No tool that would use an alias has a model for it.")
ALIAS_PARTLY_MAPPED = Rule("alias-partly-mapped", "warn", "models", "An alias has a model for only some tools.")
ALIAS_NEAR_MISS = Rule("alias-near-miss", "warn", "models", "A model name is one typo away from an alias.")

_MOST_RELATED = 5


class _Gap(NamedTuple):
    """Tools that one definition of an alias, or the lack of any, leaves without a model."""

    use: Use
    alias: Alias | None
    audience: Audience
    tools: tuple[Tool, ...]
    is_total: bool  # no tool gets a model, from this alias or in any other way

    @property
    def review_fails(self) -> bool:
        reviewed = self.use.reviewed_on
        return bool(reviewed) and self.audience.includes(NOBODY) and _unmapped(self.alias, reviewed) == reviewed


class MappingGap(NamedTuple):
    is_total: bool
    harm: Harm
    tool_ids: list[str]
    definitions: list[Alias]  # that lack those tools
    some_get_none: bool  # some of those harmed get no definition at all
    uses: set[Use]


@check(ALIAS_UNMAPPED, ALIAS_PARTLY_MAPPED)
def unmapped_aliases(ctx: RuleContext) -> Iterator[Finding]:
    aliases = ctx.team.aliases
    if aliases.broken:
        ctx.could_not_check(f"whether aliases have a model, since {aliases.broken[0].path} does not load")
        return
    gaps, uses, clean = AliasGaps(ctx), ModelUses(ctx), ctx.scanner.clean
    manifests = ctx.team.manifests
    files = filter(None, (*aliases.files, manifests.roles_file, manifests.projects_file, manifests.members_file))
    shared = (*(file.root for file in files), *ctx.team.tree.children("models"), *ctx.team.tools.values())
    same_team = clean.recall(_token, shared, ctx.settings.tools, ctx.resolver.contexts.everyone)
    for item in uses.items:
        own = uses.all_read(item)
        yield from clean.unless_found_clean(_unmapped_in(ctx, gaps, uses.subjects_in(item)), own and (same_team, own))


def _token(*inputs: Hashable) -> object:
    """Recalled, it stands for these inputs, and is quicker to compare."""
    return object()


def _unmapped_in(ctx: RuleContext, gaps: "AliasGaps", subjects: Iterable[ModelSetting]) -> Iterator[Finding]:
    for subject in subjects:
        if subject.model.string in ctx.team.aliases.names:
            uses = list(subject.uses)
            for verdict in gaps.verdicts(subject.model.text, tuple(dict.fromkeys(use for use, _ in uses))):
                steps = dict.fromkeys(step for use, step in uses if step and step.id and use in verdict.uses)
                yield _finding(ctx, subject, verdict, steps)


def _finding(ctx: RuleContext, subject: ModelSetting, verdict: MappingGap, steps: Iterable[Step]) -> Finding:
    name, ids, definitions = subject.model.text, verdict.tool_ids, verdict.definitions
    maps_nothing = not any(alias.models for alias in definitions)
    tools = "any tool" if maps_nothing and len(ids) > 5 and verdict.is_total else joined(ids, "or", most=4)
    there = "" if verdict.is_total else " there"
    message = f"{subject.noun} uses the alias {quote(name)}, which has no model for {tools}, so {subject.effect}{there}"

    related = [Note(alias.span, _as_defined(ctx, alias)) for alias in definitions[:_MOST_RELATED]]
    if verdict.some_get_none:
        elsewhere = (item for item in ctx.resolver.definitions(kinds.ALIAS).get(name, []) if item not in definitions)
        related += [
            Note(item.span, "defined here, for other members only") for item in islice(elsewhere, _MOST_RELATED)
        ]
    related += [Note(step.node["id"].span, f"the step {quote(step.path)} relies on it") for step in steps]
    return (ALIAS_UNMAPPED if verdict.is_total else ALIAS_PARTLY_MAPPED).at(
        subject.model.span,
        message,
        _advice(ctx, name, verdict),
        level=verdict.harm.level,
        contexts=verdict.harm.contexts,
        related=related[:_MOST_RELATED],
    )


def _advice(ctx: RuleContext, name: str, verdict: MappingGap) -> str:
    tools = [ctx.team.tools[id] for id in verdict.tool_ids]
    entry = f"{min(tools, key=lambda tool: bool(tool.alias_fallback)).base}: <model>"
    paths = list(dict.fromkeys(alias.path for alias in verdict.definitions))
    if not verdict.some_get_none:
        return f"Add {quote(entry)} to {quote(name)} in {joined(paths, most=2)}, or name a model here."
    also = f" and in {joined(paths, most=2)}" if paths else ""
    return f"Define {quote(f'{name}: {{ {entry} }}')} in models/aliases.yaml{also}, or name a model here."


def _as_defined(ctx: RuleContext, alias: Alias) -> str:
    mapped = [id for id in alias.node.entries if id in ctx.team.tools and alias.option_for(ctx.team.tools[id])]
    note = (
        f"{quote(alias.name)} maps only {joined(mapped)} here" if mapped else f"{quote(alias.name)} maps no tool here"
    )
    definitions = ctx.resolver.definitions(kinds.ALIAS)[alias.name]
    replaces = alias.namespace and definitions[0].namespace is None
    return f"{note}, and replaces the root's whole" if replaces else note


@check(ALIAS_NEAR_MISS)
def mistyped_aliases(ctx: RuleContext) -> Iterator[Finding]:
    for model, alias in near_aliases(ctx):
        message = f"{quote(model.text)} is not an alias, so tools get it as a model name"
        help = did_you_mean(model.text, alias, noun="the alias", more=retyping(model.text))
        yield ALIAS_NEAR_MISS.at(model.span, message, help)


def near_aliases(ctx: RuleContext) -> Iterator[tuple[Node, str]]:
    """Each `model` that teamai would resolve but for a slip, with the alias that it means."""
    names = ctx.team.aliases.names
    if not all(file.root for file in ctx.team.aliases.broken):
        return  # any name may be an alias of a file that does not parse
    # A name that an alias maps to is a real model, however much it looks like an alias.
    models = {*TOOL_MODEL_NAMES, *(model for alias in ctx.team.aliases.items for model in alias.models)}

    @cache
    def meant(written: str) -> str | None:
        narrow = in_ascii(written)
        return next((name for name in sorted(names) if name == narrow or one_typo_apart(narrow, name)), None)

    for subject in ModelUses(ctx).subjects():
        written = subject.model.string
        if written and written not in names and written not in models and (alias := meant(written)):
            if any(fault.span == subject.model.span for fault in ctx.team.documents[subject.model.path].faults):
                continue
            yield subject.model, alias


def retyping(name: str) -> str:
    """A sentence to end a help with, if the name has a character that only looks like ASCII."""
    odd = next((char for char in name if in_ascii(char) != char), None)
    return f" Type it again: it has {describe(odd)}." if odd else ""


class AliasGaps:
    def __init__(self, ctx: RuleContext) -> None:
        self._ctx = ctx
        # A team has many agents, steps and scorers, but few distinct ways to use an alias.
        self.verdicts = cache(self._verdicts)
        self._outcomes = cache(self._find_outcomes)
        # A clash keeps all aliases from loading. That is reported once, as the clash.
        self._held = 0
        for name in ctx.resolver.definitions(kinds.ALIAS):
            self._held |= singles_of(ctx.resolver.resolve(kinds.ALIAS, name).clashes)

    def _verdicts(self, name: str, uses: tuple[Use, ...]) -> list[MappingGap]:
        gaps = [gap for use in uses for gap in self._gaps(name, use)]
        total = [gap for gap in gaps if gap.is_total]
        harm = self._ctx.harm((gap.audience for gap in total), review_fails=any(gap.review_fails for gap in total))
        verdicts = [_verdict(total, harm, is_total=True)] if harm else []
        reported = 0
        for gap in total:
            reported |= gap.audience.singles
        partial = [
            gap._replace(audience=others)
            for gap in gaps
            if not gap.is_total and (others := gap.audience.without(reported))
        ]
        serious = list(filter(self._is_serious, partial))
        if serious or (partial and not harm):
            contexts = self._ctx.labels(*(gap.audience for gap in serious or partial))
            verdicts.append(_verdict(serious or partial, Harm("warn" if serious else "info", contexts), is_total=False))
        return verdicts

    def _is_serious(self, gap: _Gap) -> bool:
        """Only the team can say that it really uses a tool. An alias that serves none is worth a warning anyway."""
        if gap.use.pinned:
            return True
        if chosen := self._ctx.settings.tools:
            return any(tool.id in chosen for tool in gap.tools)
        return not (gap.alias and gap.alias.models)

    def _gaps(self, name: str, use: Use) -> Iterator[_Gap]:
        before = self._outcomes(use.behind, use.audience) if use.behind else [(None, use.audience)]
        for agents_alias, audience in before:
            tools = _unmapped(agents_alias, use.tools)
            optional = use.optional or len(tools) < len(use.tools)
            for alias, who in [(agents_alias, audience)] if use.behind == name else self._outcomes(name, audience):
                if missing := _unmapped(alias, tools):
                    yield _Gap(use, alias, who, missing, len(missing) == len(tools) and not optional)

    def _find_outcomes(self, name: str, members: Audience) -> list[tuple[Alias | None, Audience]]:
        """Each definition of an alias with those of `members` who get it, and those who get none."""
        resolution = self._ctx.resolver.resolve(kinds.ALIAS, name)
        members = members.without(self._held)
        hardest = min(members.needs, key=int.bit_count, default=members.allowed)
        return [
            (item if isinstance(item, Alias) else None, both)
            for item, who in [*resolution.receivers.items(), (None, resolution.lacking)]
            if who.allowed & hardest and (both := members & who)
        ]


def _unmapped(alias: Alias | None, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    return tuple(tool for tool in tools if not alias.option_for(tool)) if alias else tools


def _verdict(gaps: list[_Gap], harm: Harm, *, is_total: bool) -> MappingGap:
    ids = dict.fromkeys(tool.id for gap in gaps for tool in gap.tools)
    definitions = dict.fromkeys(gap.alias for gap in gaps if gap.alias)
    some_get_none = not all(gap.alias for gap in gaps)
    return MappingGap(is_total, harm, list(ids), list(definitions), some_get_none, {gap.use for gap in gaps})
