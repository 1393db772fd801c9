"""Invisible characters that a double-quoted YAML text spells as escapes."""

import re
from collections.abc import Iterator

from teamlint.syntax.invisible import Hidden, hidden_runs
from teamlint.syntax.nodes import Node

_CHARACTER = r"(?s)\\u([0-9a-fA-F]{4})|\\U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|\\.|."
# A program has reasons to name such a character, and an escape is the open way to do so.
_FOR_PROGRAMS = ("command", "args", "env")


def escaped_runs(root: Node, text: str) -> Iterator[tuple[Hidden, str]]:
    """Each run by its place in `text`, with the characters that it stands for."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_alias:
            continue
        pending += node.items
        pending += [value for key, value in node.entries.items() if key not in _FOR_PROGRAMS]
        if node.style == '"' and not node.text.isascii():
            written = list(re.compile(_CHARACTER).finditer(text, node.start, node.end))
            meant = "".join(chr(int(code, 16)) if (code := each[1] or each[2]) else each[0][0] for each in written)
            for start, end, deceives in hidden_runs(meant):
                if any(len(each[0]) > 1 for each in written[start:end]):
                    yield Hidden(written[start].start(), written[end - 1].end(), deceives), meant[start:end]
