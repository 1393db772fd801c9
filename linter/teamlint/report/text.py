"""The report for people: each finding under its source line, then one line on the scope."""

from collections.abc import Iterator

from click import style

from teamlint.report.terminal import inert, width
from teamlint.rules.results import Place, Report, Result, Scope
from teamlint.wording import counted

_COLOURS = {"fail": "red", "warn": "yellow", "info": "cyan"}
_SOURCES = {"worktree": "in the working tree", "staged": "as staged"}
_MOST_CONTEXTS = 6
_MOST_RELATED = 4


def render(report: Report, *, verbose: bool = False) -> str:
    """With colour codes, which the caller strips where they are unwanted."""
    blocks = [
        "\n".join(_finding(result, report.scope, verbose))
        for result in report.results
        if verbose or result.level != "info"
    ]
    if verbose and (gaps := list(_gaps(report.scope))):
        blocks.append("\n".join(gaps))
    return "\n\n".join([*blocks, scope_line(report, verbose=verbose)]) + "\n"


def scope_line(report: Report, *, verbose: bool) -> str:
    scope, counts = report.scope, report.counts
    found = [style(f"{count} {level}", fg=_COLOURS[level], bold=True) for level, count in counts.items() if count]
    verdict = ", ".join(found) or style("No findings", fg="green", bold=True)
    source = _SOURCES.get(scope.source) or f"on {inert(report.branch or '')}"
    checked = f"Checked {counted(scope.files, 'file')} {source}"
    if scope.contexts:
        checked += f", for {counted(scope.contexts, 'context')}"
    if scope.contexts > 2:
        checked += " and their combinations"
    gaps = [
        f"only what is new since {inert(scope.base)} is listed" if scope.base else "",
        f"{scope.suppressed} suppressed" if scope.suppressed else "",
        f"{counted(len(scope.skipped), 'file')} skipped" if scope.skipped else "",
        f"{counted(len(scope.not_checked), 'thing')} not checked" if scope.not_checked else "",
    ]
    has_hidden = not verbose and (counts["info"] or scope.skipped or scope.not_checked)
    return f"{verdict}. {'; '.join(filter(None, [checked, *gaps]))}{' (-v lists more)' if has_hidden else ''}."


def location(place: Place) -> str:
    return inert(place.path) + (f":{place.start.line}:{place.start.column}" if place.start else "")


def _finding(result: Result, scope: Scope, verbose: bool) -> Iterator[str]:
    colour = _COLOURS[result.level]
    number = str(result.place.start.line) if result.place.start else " "
    margin = " " * len(number)
    yield style(f"{result.level}[{result.rule}]", fg=colour, bold=True) + style(f": {inert(result.message)}", bold=True)
    yield f"{margin}{_frame('-->')} {location(result.place)}"
    if result.excerpt:
        text, start, end = result.excerpt
        indent = width(inert(text[:start]))
        carets = "^" * max(1, width(inert(text[:end])) - indent)
        yield f"{_frame(f'{number} |')} {inert(text)}".rstrip()
        yield f"{margin} {_frame('|')} {' ' * indent}{style(carets, fg=colour, bold=True)}"
    for label, note in _notes(result, scope, verbose):
        yield f"{margin} {_frame('=')} {style(label + ':', bold=True)} {inert(note)}"


def _notes(result: Result, scope: Scope, verbose: bool) -> Iterator[tuple[str, str]]:
    if result.contexts and scope.contexts > 1:
        everyone = sum(" + " not in label for label in result.contexts) == scope.contexts
        shown = (
            result.contexts
            if verbose or len(result.contexts) <= _MOST_CONTEXTS + 1
            else result.contexts[:_MOST_CONTEXTS]
        )
        more = f", and {len(result.contexts) - len(shown):,} more" if len(shown) < len(result.contexts) else ""
        yield "affects", "every member" if everyone else ", ".join(shown) + more
    for place, message in result.related[: None if verbose else _MOST_RELATED]:
        yield "see", f"{location(place)}: {message}"
    yield "help", result.help
    if result.fix:
        yield "fix", "--fix" if result.fix == "safe" else "--fix --unsafe-fixes, which changes what members receive"


def _gaps(scope: Scope) -> Iterator[str]:
    for path, reason in scope.skipped.items():
        yield f"{style('skipped:', bold=True)} {inert(path)} ({reason})"
    for what in scope.not_checked:
        yield f"{style('not checked:', bold=True)} {inert(what)}"


def _frame(text: str) -> str:
    return style(text, fg="blue", bold=True)
