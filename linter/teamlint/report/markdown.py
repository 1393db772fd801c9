"""Markdown, for a job's summary or a comment on a pull request."""

from collections.abc import Iterable, Iterator

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.details import affected, gaps, location, shown, verdict, worst_first
from teamlint.report.markup import code, plain, sentence

# Together they stay under the 65,536 characters of a GitHub comment.
_ROOM_FOR_FINDINGS = 52_000
_ROOM_FOR_GAPS = 8_000


def render(report: Report, *, verbose: bool = False) -> str:
    blocks = ["## teamlint", plain(verdict(report, verbose))]
    if results := worst_first(shown(report, verbose)):
        items = ("\n".join(_finding(result, report.scope)) for result in results)
        blocks += _fitted(items, len(results), _ROOM_FOR_FINDINGS)
    if unchecked := list(gaps(report.scope)):
        blocks.append("### Left out of this run")
        blocks += _fitted((f"- {sentence(gap)}" for gap in unchecked), len(unchecked), _ROOM_FOR_GAPS)
    return "\n\n".join(blocks) + "\n"


def _finding(result: Result, scope: Scope) -> Iterator[str]:
    yield f"- **{result.level}** {code(location(result.place))}: {sentence(result.message)} ({code(result.rule)})"
    if who := affected(result, scope):
        yield f"  - Affects {plain(who)}."
    for place, message in result.related:
        yield f"  - See {code(location(place))}: {sentence(message)}"
    if result.help:
        yield f"  - {sentence(result.help)}"


def _fitted(items: Iterable[str], count: int, room: int) -> Iterator[str]:
    kept = []
    for item in items:
        room -= len(item) + 1
        if room < 0:
            break
        kept.append(item)
    if kept:
        yield "\n".join(kept)
    if len(kept) < count:
        yield f"{count - len(kept):,} more did not fit here. `teamlint check -v` lists them all."
