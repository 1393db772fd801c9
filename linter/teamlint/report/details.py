"""What the CI formats all say about a run. Nothing here is escaped, since each format has its own way."""

from collections.abc import Iterator

from click import unstyle

from teamlint.findings import LEVELS
from teamlint.report.text import scope_line
from teamlint.rules.results import Report, Result, Scope
from teamlint.wording import joined

_MOST_CONTEXTS = 6


def shown(report: Report, verbose: bool) -> list[Result]:
    return [result for result in report.results if verbose or result.level != "info"]


def worst_first(results: list[Result]) -> list[Result]:
    """The order for a report that may be cut short."""
    return sorted(results, key=lambda result: LEVELS.index(result.level))


def verdict(report: Report, verbose: bool) -> str:
    return unstyle(scope_line(report, verbose=verbose))


def affected(result: Result, scope: Scope) -> str:
    """Who is hurt. Empty where that says nothing."""
    if not result.contexts or scope.contexts < 2:
        return ""
    if sum(" + " not in label for label in result.contexts) == scope.contexts:
        return "every member"
    return joined(result.contexts, most=_MOST_CONTEXTS)


def notes(result: Result, scope: Scope) -> Iterator[str]:
    if who := affected(result, scope):
        yield f"affects: {who}"
    for (path, start, _), message in result.related:
        yield f"see: {path}{f':{start.line}' if start else ''}: {message}"
    if result.help:
        yield f"help: {result.help}"


def gaps(scope: Scope) -> Iterator[str]:
    for path, reason in scope.skipped.items():
        yield f"skipped: {path} ({reason})"
    for what in scope.not_checked:
        yield f"not checked: {what}"
