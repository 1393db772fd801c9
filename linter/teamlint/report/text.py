"""The report for people: each finding under its source line, then one line on the scope."""

from collections.abc import Iterable, Iterator, Sequence

from teamlint.engine.results import Report, Result, Scope
from teamlint.language import ENGLISH, Language
from teamlint.report.details import COLOURS, MOST_CONTEXTS, affected, gaps, location, scope_line, shown
from teamlint.report.terminal import bold, log_safe, width

_MOST_RELATED = 4
_MOST_IN_FULL = 3  # of one rule in one file
_MOST_REPEATS = 5


def render(report: Report, *, verbose: bool = False, language: Language = ENGLISH) -> str:
    """The report as text, with colour codes that the caller strips where they are unwanted."""
    results = shown(report, verbose)
    blocks = [
        "\n".join(finding_lines(result, report.scope, language, verbose, repeat_notes(result, repeats, language)))
        for result, repeats in (((each, []) for each in results) if verbose else folded(results))
    ]
    if verbose and (unchecked := [*gaps(report.scope, language), *_uncompared(report.scope, language)]):
        blocks.append("\n".join(map(log_safe, unchecked)))
    return "\n\n".join([*blocks, scope_line(report, verbose=verbose, language=language)]) + "\n"


def _uncompared(scope: Scope, language: Language) -> Iterator[str]:
    """Where a comparison was asked for and could not be made, the gaps say so already."""
    if not scope.compared and not any("to compare with" in what for what in scope.not_checked):
        yield language.say(
            "not compared: with nothing to compare with, the rules about a change did not run (--base, --staged)"
        )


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


def repeat_notes(first: Result, repeats: Sequence[Result], language: Language) -> Iterator[tuple[str, str]]:
    say = language.say
    by_message: dict[str, list[Result]] = {}
    for result in repeats:
        by_message.setdefault(result.message, []).append(result)
    for message, results in list(by_message.items())[:_MOST_REPEATS]:
        places = [f"{each.place.start.line}:{each.place.start.column}" for each in results if each.place.start]
        where = say("at {places}", places=language.joined(places, _MOST_REPEATS)) if places else ""
        yield say("also"), ": ".join(filter(None, [where, message if message != first.message or not where else ""]))
    if hidden := sum(map(len, list(by_message.values())[_MOST_REPEATS:])):
        yield say("also"), say("{count:,} more in this file (-v lists them)", count=hidden)


def finding_lines(
    result: Result, scope: Scope, language: Language, verbose: bool = False, notes: Iterable[tuple[str, str]] = ()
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
    for label, note in (*_notes(result, scope, language, verbose), *notes):
        yield f"{margin} {_frame('=')} {bold(label + ':')} {log_safe(note)}"


def _notes(result: Result, scope: Scope, language: Language, verbose: bool) -> Iterator[tuple[str, str]]:
    say, translated = language.say, language.rules.get(result.rule)
    if translated:
        yield say("problem"), translated.summary
    if who := affected(result, scope, None if verbose else MOST_CONTEXTS, language):
        yield say("affects"), who
    for place, message in result.related[: None if verbose else _MOST_RELATED]:
        yield say("see"), f"{location(place)}: {message}"
    if not verbose and (hidden := len(result.related[_MOST_RELATED:])):
        yield say("see"), say("{count:,} more (-v lists them)", count=hidden)
    if translated:
        yield say("remedy"), translated.remedy
    yield say("help"), result.help
    if result.fix:
        flags = "--fix" if result.fix == "safe" else say("--fix --unsafe-fixes, which changes what members receive")
        yield say("fix"), flags if result.offer else say("not tried yet: {flags}", flags=flags)
    if result.fix_held:
        yield say("fix"), say("held back, since {reason}", reason=result.fix_held)


def _frame(text: str) -> str:
    return bold(text, "blue")
