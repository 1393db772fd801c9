"""What the formats all say about a run. Each escapes it in its own way."""

from collections.abc import Iterator, Mapping

from teamlint.engine.results import Place, Report, Result, Scope
from teamlint.findings import LEVELS, Level
from teamlint.language import ENGLISH, Language
from teamlint.report.terminal import bold, inert, unstyled

COLOURS = {"fail": "red", "warn": "yellow", "info": "cyan"}
MOST_CONTEXTS = 6


def shown(report: Report, verbose: bool) -> list[Result]:
    return [result for result in report.results if verbose or result.level != "info"]


def worst_first(results: list[Result]) -> list[Result]:
    """The order for a report that may be cut short."""
    return sorted(results, key=lambda result: LEVELS.index(result.level))


def tally(counts: Mapping[Level, int], language: Language = ENGLISH) -> str:
    """The number of findings at each level, as in `2 fail, 1 warn`."""
    say = language.say
    words = {"fail": say("fail"), "warn": say("warn"), "info": say("info")}
    return say(", ").join(bold(f"{count} {words[level]}", COLOURS[level]) for level, count in counts.items() if count)


def scope_line(report: Report, *, verbose: bool, language: Language = ENGLISH) -> str:
    scope, say, counted = report.scope, language.say, language.counted
    verdict = tally(report.counts, language) or bold(say("No findings"), "green")
    if scope.elsewhere is not None:
        only = language.joined(map(inert, scope.only), 3)
        hidden = tally(scope.elsewhere, language) or say("nothing")
        verdict += say(" for {paths}; --only hides {hidden} elsewhere", paths=only, hidden=hidden)
    sources = {"worktree": say("in the working tree"), "staged": say("as staged")}
    source = sources.get(scope.source) or say("on {branch}", branch=inert(report.branch or ""))
    checked = say("Checked {files} {source}", files=counted(scope.files, "file"), source=source)
    if scope.contexts:
        checked += say(", for {contexts}", contexts=counted(scope.contexts, "context"))
    if scope.contexts > 2:
        checked += say(" and their combinations")
    gaps = [
        say("{commits} scanned for leaks", commits=counted(scope.commits, "commit")) if scope.commits else "",
        say("only what is new since {base} is listed", base=inert(scope.base)) if scope.base else "",
        say("{count} suppressed", count=scope.suppressed) if scope.suppressed else "",
        say("{files} skipped", files=counted(len(scope.skipped), "file")) if scope.skipped else "",
        say("{things} not checked", things=counted(len(scope.not_checked), "thing")) if scope.not_checked else "",
    ]
    has_hidden = not verbose and (report.counts["info"] or scope.skipped or scope.not_checked)
    extent = say("; ").join(filter(None, [checked, *gaps])) + (say(" (-v lists more)") if has_hidden else "")
    return say("{verdict}. {extent}.", verdict=verdict, extent=extent)


def location(place: Place) -> str:
    return inert(place.path) + (f":{place.start.line}:{place.start.column}" if place.start else "")


def verdict(report: Report, verbose: bool) -> str:
    return unstyled(scope_line(report, verbose=verbose))


def affected(result: Result, scope: Scope, most: int | None = MOST_CONTEXTS, language: Language = ENGLISH) -> str:
    """Who is hurt. Empty where that says nothing."""
    if not result.contexts or scope.contexts < 2:
        return ""
    if sum(" + " not in label for label in result.contexts) == scope.contexts:
        return language.say("every member")
    return language.joined(result.contexts, most)


def notes(result: Result, scope: Scope) -> Iterator[str]:
    if who := affected(result, scope):
        yield f"affects: {who}"
    for (path, start, _), message in result.related:
        yield f"see: {path}{f':{start.line}' if start else ''}: {message}"
    if result.help:
        yield f"help: {result.help}"


def gaps(scope: Scope, language: Language = ENGLISH) -> Iterator[str]:
    for path, reason in scope.skipped.items():
        yield language.say("skipped: {path} ({reason})", path=path, reason=reason)
    for what in scope.not_checked:
        yield language.say("not checked: {what}", what=what)
