"""What the formats all say about a run. Each escapes it in its own way."""

from collections.abc import Iterator

from teamlint.engine.results import Place, Report, Result, Scope
from teamlint.findings import LEVELS, Level
from teamlint.report.terminal import bold, inert, unstyled
from teamlint.wording import counted, joined

COLOURS = {"fail": "red", "warn": "yellow", "info": "cyan"}
MOST_CONTEXTS = 6

_SOURCES = {"worktree": "in the working tree", "staged": "as staged"}


def shown(report: Report, verbose: bool) -> list[Result]:
    return [result for result in report.results if verbose or result.level != "info"]


def worst_first(results: list[Result]) -> list[Result]:
    """The order for a report that may be cut short."""
    return sorted(results, key=lambda result: LEVELS.index(result.level))


def tally(report: Report, mildest: Level = "info") -> str:
    """The number of findings at each level, as in `2 fail, 1 warn`."""
    counts = [(level, report.counts[level]) for level in LEVELS[: LEVELS.index(mildest) + 1]]
    return ", ".join(bold(f"{count} {level}", COLOURS[level]) for level, count in counts if count)


def scope_line(report: Report, *, verbose: bool) -> str:
    scope, counts = report.scope, report.counts
    verdict = tally(report) or bold("No findings", "green")
    if scope.elsewhere is not None:
        hidden = ", ".join(
            bold(f"{count} {level}", COLOURS[level]) for level, count in scope.elsewhere.items() if count
        )
        verdict += f" for {joined(map(inert, scope.only), most=3)}; --only hides {hidden or 'nothing'} elsewhere"
    source = _SOURCES.get(scope.source) or f"on {inert(report.branch or '')}"
    checked = f"Checked {counted(scope.files, 'file')} {source}"
    if scope.contexts:
        checked += f", for {counted(scope.contexts, 'context')}"
    if scope.contexts > 2:
        checked += " and their combinations"
    gaps = [
        f"{counted(scope.commits, 'commit')} scanned for leaks" if scope.commits else "",
        f"only what is new since {inert(scope.base)} is listed" if scope.base else "",
        f"{scope.suppressed} suppressed" if scope.suppressed else "",
        f"{counted(len(scope.skipped), 'file')} skipped" if scope.skipped else "",
        f"{counted(len(scope.not_checked), 'thing')} not checked" if scope.not_checked else "",
    ]
    has_hidden = not verbose and (counts["info"] or scope.skipped or scope.not_checked)
    return f"{verdict}. {'; '.join(filter(None, [checked, *gaps]))}{' (-v lists more)' if has_hidden else ''}."


def location(place: Place) -> str:
    return inert(place.path) + (f":{place.start.line}:{place.start.column}" if place.start else "")


def verdict(report: Report, verbose: bool) -> str:
    return unstyled(scope_line(report, verbose=verbose))


def affected(result: Result, scope: Scope, most: int | None = MOST_CONTEXTS) -> str:
    """Who is hurt. Empty where that says nothing."""
    if not result.contexts or scope.contexts < 2:
        return ""
    if sum(" + " not in label for label in result.contexts) == scope.contexts:
        return "every member"
    return joined(result.contexts, most=most)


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
