"""Markdown text: its relative links, its code, and the markers that a merge left in it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from teamlint.findings import Cause

MARKDOWN_ENDINGS = (".md", ".markdown", ".mdc", ".mdx")

_DESTINATION = r"(<[^<>\n]*+>|(?:[^\s()\\]|\\.|\([^\s()]*+\))++)"
_TITLE = r"""(?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\)))?+[ \t]*+"""
_INLINE = rf"\]\([ \t]*+{_DESTINATION}{_TITLE}\)"
_DEFINITION = rf"\n {{0,3}}\[(?!\^)[^\[\]\n]++\]:[ \t]*+{_DESTINATION}{_TITLE}(?=\r?\n|\Z)"
_FENCE = r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+|~{3,}+)(.*)"
_LIST_ITEM = r"[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]++"
_LONGEST_LABEL = 1000


class Link(NamedTuple):
    target: str  # decoded, without its anchor or query
    start: int
    end: int


def relative_links(text: str) -> Iterator[Link]:
    """The relative links, with those shown as code, since telling them apart is slow: see `code_finder`."""
    matches, may_define, inline = [], False, re.compile(_INLINE).match
    at = text.find("]")  # finding one character is several times as fast as letting a pattern search
    while at >= 0:
        match = inline(text, at)
        matches += [match] if match else []
        may_define = may_define or text.startswith("]:", at)
        at = text.find("]", match.end() if match else at + 1)
    for match in matches + (_used_definitions(text) if may_define else []):
        written = match[1].removeprefix("<").removesuffix(">")
        if written.startswith(("#", "/", "http:", "https:")) or re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", written):
            continue
        if match[0][0] == "]" and not _has_label(text, match.start(), written):
            continue
        if target := link_target(written):
            yield Link(target, *match.span(1))


def _used_definitions(text: str) -> list[re.Match[str]]:
    """Without a reference to it, `[Status]: pending` is just a line of text."""
    definitions = [*re.finditer(_DEFINITION, text)]
    references = re.findall(r"\[([^\[\]]++)\](?![:(])|\]\[([^\[\]]++)\]", text) if definitions else []
    labels = {" ".join((short or full).lower().split()) for short, full in references}
    return [each for each in definitions if " ".join(each[0].strip()[1:].partition("]")[0].lower().split()) in labels]


def _has_label(text: str, closing: int, target: str) -> bool:
    opening = text.rfind("[", max(0, closing - _LONGEST_LABEL), closing)
    before = text[opening - 1 : opening]
    # As in `handlers[name](event.data)`.
    if before.isalnum() and text[opening - 1 : closing].isascii() and "/" not in target and ".md" not in target:
        return False
    return opening >= 0 and "\\" not in (text[opening - 1 : opening], text[closing - 1])


def link_target(written: str) -> str:
    """The path in a link's destination, or in a part of one."""
    if "\\" in written:
        written = re.sub(r"\\([^\w\s]|_)", r"\1", written)
    if "&" in written:
        from html import unescape

        written = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), written)
    target = written.partition("#")[0].partition("?")[0]
    if "%" not in target:
        return target
    from urllib.parse import unquote

    return unquote(target)


def code_finder(text: str) -> Callable[[int], bool]:
    """Tells whether an offset lies in a code block, a code span or an HTML comment."""
    bounds: list[int] = []
    prose_start = 0
    for start, end, _ in [*_code_blocks(text), (len(text), len(text), "")]:
        bounds += _inline_bounds(text, prose_start, start)
        bounds += (start, end)
        prose_start = end
    return lambda offset: bisect_right(bounds, offset) % 2 == 1


def language_finder(text: str) -> Callable[[int], str | None]:
    """Tells the language of the code block at an offset: empty if it names none, and None outside any."""
    lines = list(_code_blocks(text))

    def language(offset: int) -> str | None:
        index = bisect_right(lines, offset, key=lambda line: line[0]) - 1
        return lines[index][2] if index >= 0 and offset < lines[index][1] else None

    return language


def _code_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each line of fenced or indented code, with its language."""
    language = ""
    fence, margin, may_indent, end = "", 0, True, 0
    for line in text.split("\n"):
        start, end = end, end + len(line) + 1
        marker = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
        if fence:
            fence = "" if marker and marker[1].startswith(fence) and not marker[2].strip() else fence
            yield start, end, language
        elif marker and "`" not in marker[2]:
            fence, language = marker[1], marker[2].strip().partition(" ")[0].lower()
            yield start, end, language
        elif not line.strip():
            may_indent = True
        elif may_indent and line.expandtabs(4).startswith(" " * (margin + 4)):
            yield start, end, ""
        else:
            if item := re.match(_LIST_ITEM, line):
                margin = len(item[0].expandtabs(4))
            elif may_indent and not line[0].isspace():
                margin = 0
            may_indent = False


def _inline_bounds(text: str, start: int, end: int) -> Iterator[int]:
    marks = list(re.compile(r"`+|<!--|-->|\n[ \t\r]*+(?=\n)").finditer(text, start, end))
    # For each mark, the index of the one that closes it. A code span ends within its paragraph.
    closers: dict[int, int] = {}
    next_run: dict[str, int] = {}
    comment_end = None
    for index in reversed(range(len(marks))):
        mark = marks[index][0]
        if mark[0] == "\n":
            next_run = {}
        elif mark == "-->":
            comment_end = index
        elif (closer := comment_end if mark == "<!--" else next_run.get(mark)) is not None:
            closers[index] = closer
        if mark[0] == "`":
            next_run[mark] = index
    index = 0
    while index < len(marks):
        if index in closers:
            yield from (marks[index].start(), marks[closers[index]].end())
        index = closers.get(index, index) + 1


MERGE_MARKER = Cause("a merge conflict marker was left in the file", "Finish resolving the conflict.")

# Prompts describe a common format for edits with the same lines, under these labels.
_MARKER = r"(?m)^(?:<{7}|>{7}) (?!(?:SEARCH|REPLACE|ORIGINAL|UPDATED)\b)"


def first_marker(text: str, *, is_markdown: bool) -> tuple[int, int] | None:
    """The first marker of a merge conflict.

    Markdown may show one as code. A line of `=` alone underlines a heading, so it does not count.
    """
    is_code = code_finder(text) if is_markdown else None
    starts = (found.start() for found in re.finditer(_MARKER, text))
    return next(((start, start + 7) for start in starts if not (is_code and is_code(start))), None)
