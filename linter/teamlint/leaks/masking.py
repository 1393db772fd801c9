"""The masker, which keeps secrets out of the linter's reports, scoring's evidence and what a judge prints."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from teamlint.leaks.model import HostPolicy

MASK = "[redacted]"
# A shorter value, such as `x` or `ollama`, also occurs inside ordinary words.
SHORTEST_DISTINCTIVE = 8

_BACKSLASHES = r"\\{0,7}+"  # each layer of JSON doubles them, and three are allowed for
_WORD_START = r"(?:(?<!\w)|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4}))"
_NAMED_ESCAPES = {
    "\n": rf"(?:\r|{_BACKSLASHES}r|%0D)?(?:\n|{_BACKSLASHES}n|%0A)",
    "\r": f"{_BACKSLASHES}r",
    "\t": f"{_BACKSLASHES}t",
    " ": r"\+",
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "'": "&apos;",
}


class Span(NamedTuple):
    """A part of a text to hide. It becomes `<REDACTED:tag>`, or MASK if it has no tag."""

    start: int
    end: int
    tag: str = ""


class _Search(NamedTuple):
    anchor: str  # occurs in every match, so most texts need no pattern compiled
    pattern: str
    tag: str


class Masker:
    """Hides secrets whose values are known, even where nothing in the text marks them as secrets."""

    def __init__(self, searches: Iterable[_Search]) -> None:
        self._searches = tuple(searches)

    @classmethod
    def escaped(cls, tags: Mapping[str, str]) -> "Masker":
        """A masker of these values, each with its tag, however JSON, a URL, XML or Windows has escaped them.

        A value that is too short to be distinctive counts only as a whole word.
        """
        return cls(_in_any_escape(value, tag) for value, tag in tags.items())

    def __call__(self, text: str) -> str:
        return mask_spans(text, self.spans(text))

    def spans(self, text: str) -> list[Span]:
        """Where the values occur, longest first. They may overlap."""
        found = [
            Span(*match.span(), tag)
            for anchor, pattern, tag in self._searches
            if anchor in text
            for match in re.finditer(pattern, text, re.ASCII)
        ]
        return sorted(found, key=lambda span: span.start - span.end)


def verbatim_masker(values: Collection[str]) -> Callable[[str], str]:
    """Masks these values as they are spelt, longest first. Fingerprints hash its output, so that must stay as it is."""
    if not values:
        return str
    from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

    patterns = [value.encode("utf-8", "surrogatepass") for value in values]
    automaton = BytesAhoCorasick(patterns, MatchKind.LeftmostLongest, Implementation.NoncontiguousNFA)

    def mask(text: str) -> str:
        data = text.encode("utf-8", "surrogatepass")
        bounds = [
            0,
            *(at for _, start, end in automaton.find_matches_as_indexes(data) for at in (start, end)),
            len(data),
        ]
        kept = (data[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
        return MASK.encode().join(kept).decode("utf-8", "surrogatepass")

    return mask


def redact(text: str) -> str:
    """The text with each credential that the scan finds replaced by MASK. Addresses stay."""
    from teamlint.leaks.scan import find_leaks  # which a run without findings never needs

    return mask_spans(text, [Span(leak.start, leak.end) for leak in find_leaks(text, "", HostPolicy(are_sought=False))])


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    """The text with the spans hidden. Those that overlap become one marker, with the tag of the first given."""
    joined: list[tuple[int, int, tuple[int, str]]] = []
    for rank, (start, end, tag) in sorted(enumerate(spans), key=lambda each: each[1].start):
        if joined and start < joined[-1][1]:
            first, last, best = joined.pop()
            joined.append((first, max(last, end), min(best, (rank, tag))))
        else:
            joined.append((start, end, (rank, tag)))
    parts, position = [], 0
    for start, end, (_, tag) in joined:
        parts += [text[position:start], f"<REDACTED:{tag}>" if tag else MASK]
        position = end
    return "".join([*parts, text[position:]])


def _in_any_escape(value: str, tag: str) -> _Search:
    anchor = max(re.findall("[A-Za-z0-9]*", value), key=len)  # no escape changes these
    escaped = "".join(map(_spellings, re.findall(r"(?s)[A-Za-z0-9]+|\\+|.", value)))
    pattern = f"(?:{re.escape(value)}|{escaped})"
    return _Search(anchor, pattern if len(value) >= SHORTEST_DISTINCTIVE else rf"{_WORD_START}{pattern}(?!\w)", tag)


def _spellings(piece: str) -> str:
    """A pattern for every escape of a run of letters and digits, a run of backslashes, or any other character."""
    if piece.isascii() and piece.isalnum():
        return piece
    if piece[0] == "\\":
        return rf"(?:\\{{{len(piece)},{8 * len(piece)}}}+|(?i:%5C){{{len(piece)}}})"
    utf16 = piece.encode("utf-16-be", "surrogatepass")
    escapes = (
        "".join(f"{_BACKSLASHES}u{unit}" for unit in utf16.hex(" ", 2).split()),
        "".join(f"%{byte:02x}" for byte in utf16.decode("utf-16-be", "replace").encode()),
        f"&#(?:{ord(piece)}|x{ord(piece):x});",
    )
    named = f"{_NAMED_ESCAPES[piece]}|" if piece in _NAMED_ESCAPES else ""
    # Atomic, since the ways to match would multiply from one character to the next.
    return f"(?>{named}(?i:{'|'.join(escapes)})|{_BACKSLASHES}{re.escape(piece)})"
