"""The report for people: each finding under its source line, then one line on the scope."""

from collections.abc import Iterable, Iterator, Sequence

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.details import COLOURS, MOST_CONTEXTS, affected, gaps, location, scope_line, shown
from teamlint.report.terminal import bold, log_safe, width
from teamlint.wording import joined

_MOST_RELATED = 4
_MOST_IN_FULL = 3  # of one rule in one file
_MOST_REPEATS = 5
_UNCOMPARED = "not compared: with nothing to compare with, the rules about a change did not run (--base, --staged)"


def render(report: Report, *, verbose: bool = False) -> str:
    """The report as text, with colour codes that the caller strips where they are unwanted."""
    results = shown(report, verbose)
    blocks = [
        "\n".join(finding_lines(result, report.scope, verbose, repeat_notes(result, repeats)))
        for result, repeats in (((each, []) for each in results) if verbose else folded(results))
    ]
    if verbose and (unchecked := [*gaps(report.scope), *[_UNCOMPARED] * _is_uncompared(report.scope)]):
        blocks.append("\n".join(map(log_safe, unchecked)))
    return "\n\n".join([*blocks, scope_line(report, verbose=verbose)]) + "\n"


def _is_uncompared(scope: Scope) -> bool:
    """Where a comparison was asked for and could not be made, the gaps say so already."""
    return not scope.compared and not any("to compare with" in what for what in scope.not_checked)


def folded(results: list[Result]) -> list[tuple[Result, list[Result]]]:
    """The findings to show in full, each with its repeats: those of its rule and file that bring no other advice."""
    blocks: list[tuple[Result, list[Result]]] = []
    in_full: dict[tuple[object, ...], dict[tuple[object, ...], list[Result]]] = {}
    for result in results:
        by_advice = in_full.setdefault((result.level, result.rule, result.place.path, result.commit), {})
        advice = result.help, result.contexts, result.related
        if advice in by_advice or len(by_advice) == _MOST_IN_FULL:
            by_advice.get(advice, next(reversed(by_advice.values()))).append(result)
        else:
            blocks.append((result, by_advice.setdefault(advice, [])))
    return blocks


def repeat_notes(first: Result, repeats: Sequence[Result]) -> Iterator[tuple[str, str]]:
    by_message: dict[str, list[Result]] = {}
    for result in repeats:
        by_message.setdefault(result.message, []).append(result)
    for message, results in list(by_message.items())[:_MOST_REPEATS]:
        places = [f"{each.place.start.line}:{each.place.start.column}" for each in results if each.place.start]
        where = f"at {joined(places, most=_MOST_REPEATS)}" if places else ""
        yield "also", ": ".join(filter(None, [where, message if message != first.message or not where else ""]))
    if hidden := sum(map(len, list(by_message.values())[_MOST_REPEATS:])):
        yield "also", f"{hidden:,} more in this file (-v lists them)"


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
    if not verbose and (hidden := len(result.related[_MOST_RELATED:])):
        yield "see", f"{hidden:,} more (-v lists them)"
    yield "help", result.help
    if result.fix:
        yield "fix", "--fix" if result.fix == "safe" else "--fix --unsafe-fixes, which changes what members receive"


def _frame(text: str) -> str:
    return bold(text, "blue")
