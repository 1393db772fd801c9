"""From an offset in a scalar's value back to the file, through quotes, escapes, folding and indentation."""

import re
from array import array
from bisect import bisect_left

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
        self._starts, self._ends = array("I"), array("I")
        for found in pattern.finditer(source, start, end):
            if not _is_blank(found[0]):
                self._starts.append(found.start())
                self._ends.append(found.end())
        self._read = array("I", (index for index, char in enumerate(node.text) if not char.isspace()))
        # They pair up from the end, since a tag, an anchor or a block's header may come first.
        self._shift = len(self._starts) - len(self._read)

    def span(self, start: int, end: int) -> Span:
        """The whole scalar, if the range holds only white space."""
        first = max(bisect_left(self._read, start) + self._shift, 0)
        last = bisect_left(self._read, end) - 1 + self._shift
        if last < first:
            return self._node.span
        return Span(self._node.path, self._starts[first], self._ends[last])


def _is_blank(written: str) -> bool:
    if len(written) > 2:
        return chr(min(int(written[2:], 16), 0x10FFFF)).isspace()
    return len(written) == 2 and (written[1] in _BLANK_ESCAPES or written[1].isspace())
