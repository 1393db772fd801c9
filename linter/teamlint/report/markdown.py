"""Markdown: escaping text from a repo, and the report for a job's summary or a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.details import affected, gaps, location, shown, verdict, worst_first
from teamlint.report.terminal import log_safe

# Forges link addresses, mentions and references after parsing, so a backslash does not stop them. Code does.
_LINKABLE = r"@|://|www\.|[#!%&$]\d|GH-\d|:[\w+-]+:"
_PUNCTUATION = r"[\\`*_\[\]<>|~&$#{}]"
_BLOCK_MARKER = r"^(\d*)((?<=\d)[.)]|(?<!\d)[-+=:/])"


def code(text: str) -> str:
    """Text as a code span. A pipe goes between two spans, where its escape works both in and outside a table."""
    return r"\|".join(part and _span(part) for part in log_safe(text).split("|")) or "` `"


def plain(text: str) -> str:
    """Text as prose. A word that a forge would turn into a link or a mention is set as code."""
    words = log_safe(text).strip().split(" ")
    escaped = " ".join(code(word) if re.search(_LINKABLE, word, re.I) else _escaped(word) for word in words)
    return re.sub(_BLOCK_MARKER, r"\1\\\2", escaped)


def sentence(text: str) -> str:
    """A finding's message or help, whose `quoted` parts become code."""
    parts = re.split(r"`([^`]+)`(?!`)", log_safe(text))
    return "".join(code(part) if index % 2 else _between_quotes(part) for index, part in enumerate(parts))


def _between_quotes(text: str) -> str:
    if not text.strip():
        return text and " "
    markdown = plain(text)
    # Two spans that touch would share one longer fence.
    before = text[0] == " " or markdown.startswith("`")
    after = text[-1] == " " or markdown.endswith("`")
    return " " * before + markdown + " " * after


def _escaped(word: str) -> str:
    return re.sub(_PUNCTUATION, r"\\\g<0>", word)


def _span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"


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
