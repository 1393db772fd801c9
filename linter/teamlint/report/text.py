"""The report for people: each finding under its source line, then one line on the scope."""

from collections.abc import Iterable, Iterator

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.details import COLOURS, MOST_CONTEXTS, affected, gaps, location, scope_line
from teamlint.report.terminal import bold, log_safe, width

_MOST_RELATED = 4


def render(report: Report, *, verbose: bool = False) -> str:
    """The report as text, with colour codes that the caller strips where they are unwanted."""
    blocks = [
        "\n".join(finding_lines(result, report.scope, verbose))
        for result in report.results
        if verbose or result.level != "info"
    ]
    if verbose and (unchecked := list(gaps(report.scope))):
        blocks.append("\n".join(map(log_safe, unchecked)))
    return "\n\n".join([*blocks, scope_line(report, verbose=verbose)]) + "\n"


def finding_lines(
    result: Result, scope: Scope, verbose: bool = False, notes: Iterable[tuple[str, str]] = ()
) -> Iterator[str]:
    """One finding. `notes` are further lines below it, each with its label."""
    colour = COLOURS[result.level]
    number = str(result.place.start.line) if result.place.start else " "
    margin = " " * len(number)
    yield bold(f"{result.level}[{result.rule}]", colour) + bold(f": {log_safe(result.message)}")
    yield f"{margin}{_frame('-->')} {log_safe(location(result.place))}"
    if result.excerpt:
        text, start, end = result.excerpt
        indent = width(log_safe(text[:start]))
        carets = "^" * max(1, width(log_safe(text[:end])) - indent)
        yield f"{_frame(f'{number} |')} {log_safe(text)}".rstrip()
        yield f"{margin} {_frame('|')} {' ' * indent}{bold(carets, colour)}"
    for label, note in (*_notes(result, scope, verbose), *notes):
        yield f"{margin} {_frame('=')} {bold(label + ':')} {log_safe(note)}"


def _notes(result: Result, scope: Scope, verbose: bool) -> Iterator[tuple[str, str]]:
    if who := affected(result, scope, most=None if verbose else MOST_CONTEXTS):
        yield "affects", who
    for place, message in result.related[: None if verbose else _MOST_RELATED]:
        yield "see", f"{location(place)}: {message}"
    yield "help", result.help
    if result.fix:
        yield "fix", "--fix" if result.fix == "safe" else "--fix --unsafe-fixes, which changes what members receive"


def _frame(text: str) -> str:
    return bold(text, "blue")
