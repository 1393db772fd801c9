"""Finding a known value, however JSON, a URL, XML or Windows has escaped its characters."""

import re
from collections.abc import Iterator

from teamlint.leaks.model import regex
from teamlint.scoring.secret_values import SHORTEST_GUESSED
from teamlint.scoring.store.json import encoded

_BACKSLASHES = r"\\{0,7}+"  # each layer of JSON doubles them, and three are allowed for
_WORD_START = r"(?:(?<!\w)|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4}))"
_NAMED = {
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


class KnownValue:
    def __init__(self, value: str) -> None:
        # No escape changes these, so most texts need no pattern.
        self._anchor = max(regex("[A-Za-z0-9]*").findall(value), key=len)
        escaped = "".join(map(_spellings, re.findall(r"(?s)[A-Za-z0-9]+|\\+|.", value)))
        spelled = f"(?:{re.escape(value)}|{escaped})"
        self._pattern = spelled if len(value) >= SHORTEST_GUESSED else rf"{_WORD_START}{spelled}(?!\w)"

    def places_in(self, text: str) -> Iterator[tuple[int, int]]:
        """A short value counts only as a whole word."""
        if self._anchor in text:
            yield from (match.span() for match in regex(self._pattern).finditer(text))


def _spellings(piece: str) -> str:
    """Of a run of letters and digits, a run of backslashes, or any other character."""
    if piece.isascii() and piece.isalnum():
        return piece
    if piece[0] == "\\":
        return rf"(?:\\{{{len(piece)},{8 * len(piece)}}}+|(?i:%5C){{{len(piece)}}})"
    in_json = piece.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escapes = (
        "".join(f"{_BACKSLASHES}u{unit}" for unit in in_json),
        "".join(f"%{byte:02x}" for byte in encoded(piece)),
        f"&#(?:{ord(piece)}|x{ord(piece):x});",
    )
    named = f"{_NAMED[piece]}|" if piece in _NAMED else ""
    # Atomic, since the ways to match would multiply from one character to the next.
    return f"(?>{named}(?i:{'|'.join(escapes)})|{_BACKSLASHES}{re.escape(piece)})"
