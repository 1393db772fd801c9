"""Edits for the faults of shape that have one right answer."""

import re
from collections.abc import Collection

from teamlint.findings import Fix, Span
from teamlint.syntax.nodes import Node
from teamlint.wording import near_miss

BOOLEAN_WORDS = {
    **dict.fromkeys(("yes", "y", "on", "true"), "true"),
    **dict.fromkeys(("no", "n", "off", "false"), "false"),
}
PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"

_LEAST_LIKENESS = 0.8
_MOST_KEYS_COMPARED = 100


def rename_key(mapping: Node, key: str, known: Collection[str], *, safe: bool) -> Fix | None:
    """Only if the key resembles one known key, which is absent and which no other key resembles."""
    meant = _resembled(key, known)
    if len(meant) != 1 or meant[0] in mapping or len(mapping.entries) > _MOST_KEYS_COMPARED:
        return None
    if any(meant[0] in _resembled(other, known) for other in mapping.entries if other != key and other not in known):
        return None
    span = _bare_text(mapping[key].key)
    return span and Fix(span, meant[0], safe)


def retype(node: Node, types: Collection[str]) -> Fix | None:
    """For a scalar that was written as another type than the one that it plainly stands for."""
    if _bare_text(node) is None:
        return None
    if node.type == "string" and "boolean" in types and node.text.lower() in BOOLEAN_WORDS:
        return Fix(node.span, BOOLEAN_WORDS[node.text.lower()])
    if node.type == "string" and {"number", "integer"} & set(types) and re.fullmatch(PLAIN_NUMBER, node.text):
        return Fix(node.span, node.text)
    if node.type in ("number", "boolean", "date") and list(types) == ["string"]:
        return Fix(node.span, f'"{node.text}"')
    return None


def _resembled(key: str, known: Collection[str]) -> list[str]:
    from difflib import get_close_matches

    close = get_close_matches(key[:100], list(known), len(known) or 1, _LEAST_LIKENESS)
    return [name for name in known if name in close or near_miss(key, [name])]


def _bare_text(node: Node | None) -> Span | None:
    """A scalar's text inside its quotes. None if it has an anchor, a tag or an escape, or is an alias."""
    if not node or node.is_alias or not node.text:
        return None
    quotes = 1 if node.style in ("'", '"') else 0
    if node.end - node.start != len(node.text) + 2 * quotes:
        return None
    return Span(node.path, node.start + quotes, node.end - quotes)
