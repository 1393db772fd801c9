"""What a rule is, and what it is given."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from teamlint.findings import Finding, Fix, Level, Note, Span
from teamlint.rules.context import RuleContext

CATEGORIES = (
    *("structure", "naming", "duplicates", "format", "leaks", "scorers"),
    *("workflows", "models", "safety", "sessions", "relations"),
)


class Rule(NamedTuple):
    id: str
    level: Level  # the worst that it reports
    check: str  # teamai's category, or several between spaces: the first is the usual one
    summary: str
    strict_only: bool = False

    @property
    def categories(self) -> list[str]:
        return self.check.split()

    def at(
        self,
        span: Span,
        message: str,
        help: str,
        *,
        level: Level | None = None,
        contexts: tuple[str, ...] = (),
        related: Iterable[Note] = (),
        check: str | None = None,
        fix: Fix | None = None,
    ) -> Finding:
        category = check or self.categories[0]
        return Finding(self.id, level or self.level, category, span, message, help, contexts, tuple(related), fix)


Generator = Callable[[RuleContext], Iterator[Finding]]


class Check(NamedTuple):
    """A generator of findings, with the rules that it may report."""

    rules: tuple[Rule, ...]
    run: Generator
    runs_last: bool
    start: Callable[[RuleContext], None] | None = None  # called before any check runs


def check(
    *rules: Rule, runs_last: bool = False, start: Callable[[RuleContext], None] | None = None
) -> Callable[[Generator], Check]:
    return lambda run: Check(rules, run, runs_last, start)
