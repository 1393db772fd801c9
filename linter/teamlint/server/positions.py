"""Offsets in a file's text, and the lines and columns by which an editor names them."""

import re
from bisect import bisect_right

from lsprotocol import types as lsp

BOM = "\ufeff"

# For each of the protocol's encodings, Python's codec and the bytes of one unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """For one text. Offsets leave out a BOM, which an editor counts if it has sent one."""

    def __init__(self, text: str, encoding: str) -> None:
        self._text = text
        self._bom = int(text.startswith(BOM))
        self._codec, self._unit = _UNITS[encoding]
        self._starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]

    def position(self, offset: int) -> lsp.Position:
        offset = min(offset + self._bom, len(self._text))
        line = bisect_right(self._starts, offset) - 1
        return lsp.Position(line, len(self._encoded(self._text[self._starts[line] : offset])) // self._unit)

    def range(self, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(start), self.position(end))

    def offset(self, position: lsp.Position) -> int:
        return max(0, self.index(position) - self._bom)

    def index(self, position: lsp.Position) -> int:
        """Into the text with its BOM. Past the end of a line means that end, and inside a character its start."""
        start, end, *_ = *self._starts[position.line : position.line + 2], len(self._text), len(self._text)
        before = self._encoded(self._text[start:end].rstrip("\r\n"))[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))

    def _encoded(self, text: str) -> bytes:
        return text.encode(self._codec, "replace")
