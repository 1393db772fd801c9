"""Where the parts of a YAML value are written, and how to write others in their place."""

import json
import re

from teamlint.source.edits import Edit, applied
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.nodes import Node

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")  # an anchor and a tag
# Text to teamai, but booleans to the tools that read the same files as YAML 1.1.
_OLD_BOOLEANS = ("y", "n", "yes", "no", "on", "off")


def _value_start(node: Node, text: str) -> int:
    properties = _PROPERTIES.match(text, node.start, node.end)
    return properties.end() if properties else node.start


def locate(node: Node, text: str, start: int, end: int) -> tuple[int, int] | None:
    """Where a part of a scalar's value stands in the file's text. None if it is not written out there."""
    if node.is_alias:
        return None
    first = _value_start(node, text)
    if node.style in ("|", ">"):
        first = text.find("\n", first, node.end) + 1 or node.end
    part = re.compile(f"(?={re.escape(node.text[start:end])})")
    in_value = [found.start() for found in part.finditer(node.text)]
    written = [found.start() for found in part.finditer(text, first, node.end)]
    if len(written) != len(in_value) or (node.style == '"' and "\\" in node.text[start:end]):
        return None
    at = written[in_value.index(start)]
    return at, at + end - start


def edits_in(node: Node, text: str, changes: list[Edit]) -> list[Edit]:
    """The edits to a file's text that make these changes to one scalar's value."""
    value = applied(node.text, changes)
    edits = [
        Edit(*place, _escaped(change.text, node.style))
        for change in changes
        if (place := locate(node, text, change.start, change.end))
    ]
    fits = node.style or (_keeps_type(value) and all(_is_word(change.text) for change in changes))
    return edits if fits and len(edits) == len(changes) else [written_out(node, text, value)]


def written_out(node: Node, text: str, value: str) -> Edit:
    """A value in place of a whole scalar or alias. An anchor stays."""
    start = node.start if node.is_alias else _value_start(node, text)
    end = start + len(text[start : node.end].rstrip())
    return Edit(start, end, _quoted(value) if node.style else as_yaml(value))


def as_yaml(value: str) -> str:
    """Text as a YAML scalar, with quotes only if it needs them."""
    return value if _is_word(value) and _keeps_type(value) else _quoted(value)


def _is_word(text: str) -> bool:
    return re.fullmatch(r"\w[\w./-]*", text) is not None


def _keeps_type(value: str) -> bool:
    """Whether every parser reads it as text without quotes."""
    return value.lower() not in _OLD_BOOLEANS and CORE.plain(value)[0] == FRONTMATTER.plain(value)[0] == "string"


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _escaped(text: str, style: str) -> str:
    return _quoted(text)[1:-1] if style == '"' else text.replace("'", "''") if style == "'" else text
