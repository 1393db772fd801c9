"""The lines of a file, and what a report may quote of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from teamlint.engine.results import Excerpt
from teamlint.findings import Position
from teamlint.leaks.masking import MASK

Range = tuple[int, int]

_MARGIN = 60
_LONGEST_MARK = 100
_SHORTEST_CODE = 8
# How much of a line is masked before it is cut to size, so that no cut exposes half a secret.
_MASKED_MARGIN = 4096
_SCANNED_MARGIN = 400  # enough of that, where the line has a gap to cut at


def cut_at_garbled(text: str) -> str:
    """Text that ends at its first garbled characters, which may be the label of a secret that follows."""
    return re.sub("(?s)(\ufffd++).+", r"\1…", text)


def without_codes(excerpt: Excerpt) -> Excerpt:
    """Less the long words of letters and digits around its mark."""

    def hide(word: re.Match[str]) -> str:
        is_long = len(word[0]) >= _SHORTEST_CODE or "…" in word[0]
        return MASK if is_long and re.search(r"\d", word[0]) and re.search("[A-Za-z]", word[0]) else word[0]

    text, start, end = excerpt
    before, after = (re.sub(r"[A-Za-z0-9_!@#$%^&*+~…-]++", hide, part) for part in (text[:start], text[end:]))
    return Excerpt(before + text[start:end] + after, len(before), len(before) + end - start)


def united(ranges: Iterable[Range]) -> list[Range]:
    found: list[Range] = []
    for start, end in sorted(ranges):
        if found and start < found[-1][1]:
            start, end = found[-1][0], max(found.pop()[1], end)
        found.append((start, end))
    return found


class Lines:
    """A text, by lines."""

    def __init__(self, text: str, *, is_utf8: bool) -> None:
        self.text = text
        self.is_utf8 = is_utf8
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return Position(line, offset - self._starts[line - 1] + 1)

    def trimmed(self, start: int, end: int) -> Range:
        """The span inside the text, without the line breaks that end a block."""
        end = min(end, len(self.text))
        start = min(start, end)
        if start == len(self.text) and self.text.endswith("\n"):
            start = end = len(self.text.rstrip("\r\n"))
        return start, start + len(self.text[start:end].rstrip(" \t\r\n"))

    def bounds(self, offset: int) -> Range:
        """Where the line around `offset` starts and ends, without its line break."""
        line = bisect_right(self._starts, offset)
        start = self._starts[line - 1]
        end = self._starts[line] - 1 if line < len(self._starts) else len(self.text)
        return start, end - (end > start and self.text[end - 1] == "\r")

    def plain(self, text: str) -> str:
        """Without the NULs that UTF-16 has between its characters."""
        return text if self.is_utf8 else text.replace("\0", "")


class Masked:
    """Lines with some ranges hidden. `mask` hides, in any text, the secrets that are known from elsewhere."""

    def __init__(self, lines: Lines, hidden: Sequence[Range], mask: Callable[[str], str]) -> None:
        self.lines = lines
        self.hidden = hidden
        self._mask = mask

    def hidden_in(self, start: int, end: int) -> Sequence[Range]:
        first = bisect_right(self.hidden, start, key=lambda each: each[1])
        return self.hidden[first : bisect_left(self.hidden, end, key=lambda each: each[0])]

    def text(self, start: int = 0, end: int | None = None) -> str:
        text, pieces = self.lines.text, []
        for first, last in self.hidden_in(start, len(text) if end is None else end):
            pieces += [text[start : max(start, first)], MASK]
            start = last
        return "".join([*pieces, text[start:end]])

    def excerpt(self, start: int, end: int) -> Excerpt:
        lines = self.lines
        start, end = lines.trimmed(start, end)
        line_start, line_end = lines.bounds(start)
        end = max(start, min(end, line_end, start + _MASKED_MARGIN))
        for first, last in self.hidden_in(start, end):
            start, end = max(line_start, min(start, first)), min(line_end, max(end, last))
        before = self._mask(self._reaching(start, max(line_start, start - _MASKED_MARGIN)))
        marked = self._mask(lines.plain(self.text(start, end)))
        after = self._mask(self._reaching(end, min(line_end, end + _MASKED_MARGIN))).rstrip()
        if not lines.is_utf8:  # a secret's label may be garbled, and the secret not
            before, marked, after = "…" * bool(before), cut_at_garbled(marked), "…" * bool(after)
        if len(before) > 2 * _MARGIN:
            before = "…" + before[-_MARGIN:]
        if len(marked) > _LONGEST_MARK:
            marked, after = marked[:_LONGEST_MARK], "…"
        elif len(after) > 2 * _MARGIN:
            after = after[:_MARGIN] + "…"
        return Excerpt(before + marked + after, len(before), len(before) + len(marked))

    def _reaching(self, mark: int, limit: int) -> str:
        """The text from a mark towards a limit. A long line is cut between words, which splits no token."""
        text = self.lines.text
        for reach in (_SCANNED_MARGIN, 3 * _SCANNED_MARGIN):
            if limit < mark - reach and (gap := re.compile(r"[\s,]").search(text, mark - reach, mark - reach // 2)):
                part = self.text(gap.start(), mark)
            elif limit > mark + reach and (gap := re.compile(r"[\s,]").search(text, mark + reach // 2, mark + reach)):
                part = self.text(mark, gap.end())
            else:
                continue
            if len(part.strip()) > 3 * _MARGIN:
                return part
        return self.text(*sorted((mark, limit)))
