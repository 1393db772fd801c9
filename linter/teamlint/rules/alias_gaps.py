"""For one alias and the ways in which it is used: who is left without a model, and on which tools."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlint.resolve.audience import Audience, singles_of
from teamlint.resolve.contexts import NOBODY
from teamlint.rules.lint import Harm, Lint
from teamlint.rules.model_uses import Use
from teamlint.team import kinds
from teamlint.team.aliases import Alias
from teamlint.team.tools import Tool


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


class Verdict(NamedTuple):
    is_total: bool
    harm: Harm
    tool_ids: list[str]
    definitions: list[Alias]  # that lack those tools
    some_get_none: bool  # some of those harmed get no definition at all
    uses: set[Use]


class AliasGaps:
    def __init__(self, lint: Lint) -> None:
        self._lint = lint
        # A team has many agents, steps and scorers, but few distinct ways to use an alias.
        self.verdicts = cache(self._verdicts)
        self._outcomes = cache(self._find_outcomes)
        # A clash keeps all aliases from loading. That is reported once, as the clash.
        self._held = 0
        for name in lint.resolver.definitions(kinds.ALIAS):
            self._held |= singles_of(lint.resolver.resolve(kinds.ALIAS, name).clashes)

    def _verdicts(self, name: str, uses: tuple[Use, ...]) -> list[Verdict]:
        gaps = [gap for use in uses for gap in self._gaps(name, use)]
        total = [gap for gap in gaps if gap.is_total]
        harm = self._lint.harm((gap.audience for gap in total), review_fails=any(gap.review_fails for gap in total))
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
            contexts = self._lint.labels(*(gap.audience for gap in serious or partial))
            verdicts.append(_verdict(serious or partial, Harm("warn" if serious else "info", contexts), is_total=False))
        return verdicts

    def _is_serious(self, gap: _Gap) -> bool:
        """Only the team can say that it really uses a tool. An alias that serves none is worth a warning anyway."""
        if gap.use.pinned:
            return True
        if chosen := self._lint.settings.tools:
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
        resolution = self._lint.resolver.resolve(kinds.ALIAS, name)
        members = members.without(self._held)
        hardest = min(members.needs, key=int.bit_count, default=members.allowed)
        return [
            (item if isinstance(item, Alias) else None, both)
            for item, who in [*resolution.receivers.items(), (None, resolution.lacking)]
            if who.allowed & hardest and (both := members & who)
        ]


def _unmapped(alias: Alias | None, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    return tuple(tool for tool in tools if not alias.option_for(tool)) if alias else tools


def _verdict(gaps: list[_Gap], harm: Harm, *, is_total: bool) -> Verdict:
    ids = dict.fromkeys(tool.id for gap in gaps for tool in gap.tools)
    definitions = dict.fromkeys(gap.alias for gap in gaps if gap.alias)
    some_get_none = not all(gap.alias for gap in gaps)
    return Verdict(is_total, harm, list(ids), list(definitions), some_get_none, {gap.use for gap in gaps})
