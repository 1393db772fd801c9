"""What a rule is, and what it is given."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from teamlint.findings import Finding, Fix, Level, Note, Span, Transition
from teamlint.rules.context import RuleContext, Scan

CHANGE_CATEGORIES = ("breaking", "risk")  # their rules compare two revisions
CATEGORIES = (
    *("structure", "naming", "duplicates", "format", "leaks", "scorers"),
    *("workflows", "models", "safety", "sessions", "relations"),
    *CHANGE_CATEGORIES,
)


class Rule(NamedTuple):
    """One kind of finding."""

    id: str
    level: Level  # the worst that it reports
    check: str  # teamai's category, or several between spaces: the first is the usual one
    summary: str
    strict_only: bool = False
    refuses: bool = False  # where it fails, teamai itself refuses the workflow, hook or server

    @property
    def categories(self) -> list[str]:
        return self.check.split()

    @property
    def compares(self) -> bool:
        return self.check in CHANGE_CATEGORIES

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
        review_fails: bool = False,
        root_cause: str = "",
        transition: Transition | None = None,
    ) -> Finding:
        level, category = level or self.level, check or self.categories[0]
        notes = tuple(related)
        return Finding(
            self.id, level, category, span, message, help, contexts, notes, fix, review_fails, root_cause, transition
        )


Generator = Callable[[RuleContext], Iterator[Finding]]


class Check(NamedTuple):
    """A generator of findings, with the rules that it may report and the scans that it reads. It changes nothing."""

    rules: tuple[Rule, ...]
    run: Generator
    scans: tuple[Scan[Any, Any], ...] = ()


def check(*rules: Rule, scans: Iterable[Scan[Any, Any]] = ()) -> Callable[[Generator], Check]:
    return lambda run: Check(rules, run, tuple(scans))
