"""From an offset in a scalar's value back to the file, through quotes, escapes, folding and indentation."""

import re

from teamlint.findings import Span
from teamlint.syntax.nodes import Node

_WRITTEN_CHARACTER = {
    "'": r"''|\S",
    '"': r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\s\S])|\S",
}
_BLANK_ESCAPES = "tnvfrN_LP"


class Offsets:
    """YAML changes only white space and escapes, so the other characters pair up one to one."""

    def __init__(self, node: Node, source: str) -> None:
        self._node = node
        start, end = node.start, node.end
        if node.style in _WRITTEN_CHARACTER:
            start, end = source.find(node.style, start) + 1, end - 1
        pattern = re.compile(_WRITTEN_CHARACTER.get(node.style, r"\S"))
        written = [found.span() for found in pattern.finditer(source, start, end) if not _is_blank(found[0])]
        read = [index for index, char in enumerate(node.text) if not char.isspace()]
        # From the end, since a tag, an anchor or a block's header may come first.
        self._places = dict(zip(reversed(read), reversed(written), strict=False))

    def span(self, start: int, end: int) -> Span:
        """The whole scalar, if the range holds only white space."""
        first = next((index for index in range(start, end) if index in self._places), None)
        if first is None:
            return self._node.span
        last = next(index for index in reversed(range(start, end)) if index in self._places)
        return Span(self._node.path, self._places[first][0], self._places[last][1])


def _is_blank(written: str) -> bool:
    if len(written) > 2:
        return chr(min(int(written[2:], 16), 0x10FFFF)).isspace()
    return len(written) == 2 and (written[1] in _BLANK_ESCAPES or written[1].isspace())
