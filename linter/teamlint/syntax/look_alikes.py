"""Characters that pass for YAML's punctuation or for ASCII letters. Editors and input methods put them in."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from teamlint.findings import Cause, Span
from teamlint.syntax.nodes import Node

ODD_SPACE = Cause(
    "this is a non-breaking or wide space, which YAML reads as text", "Replace it with an ordinary space."
)
WIDE_COLON = Cause("a full-width colon does not end a key", "Replace it with `:` and a space.")
CURLY_QUOTES = Cause("curly quotes do not quote a value, and become part of it", "Use straight quotes, or none.")

_SPACES = "\u00a0\u3000\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f"
_SUSPECTS = f"：“‘”’{_SPACES}"
_KEY = r"[A-Za-z_][A-Za-z0-9_.-]*+"
# The forms that keep YAML from parsing, each with what was meant.
_MISTYPED = (
    (f"([{_SPACES}])", " ", ODD_SPACE),
    (r"(?m)(?:^[ -]*+|[{,] *+)[\w.-]++ ?(：)", ": ", WIDE_COLON),
    (r"(?:[:,\[-] |\[)([“‘])[^\n\"“‘”’]*+[”’]", '"', CURLY_QUOTES),
)
# Where a value of several words is read by a program, and where even one word is prose.
_CODE_KEYS = ("command", "value", "if", "matcher")
_PROSE_KEYS = ("description", "instructions", "prompt", "title")
# What NFKC leaves as it is: Cyrillic and Greek letters, dashes, and the Chinese full stop.
_TWINS = str.maketrans(
    "аеіјорсѕухһԁАВЕІКМНОРСЅТХ" "οαινΑΒΕΗΙΚΜΝΟΡΤΧ" "\u2010\u2012\u2013\u2014\u2212。",
    "aeijopcsyxhdABEIKMHOPCSTX" "oaivABEHIKMNOPTX" "-----.",
)  # fmt: skip


class LookAlike(NamedTuple):
    span: Span  # the character
    scalar: Span  # the key or value that it became part of
    message: str
    help: str
    is_certain: bool  # otherwise it may be prose, and only explains another finding


def in_ascii(name: str) -> str:
    """The name with each full-width or look-alike character as the one that it passes for."""
    return name if name.isascii() else normalize("NFKC", name).translate(_TWINS)


def may_hold_look_alikes(text: str) -> bool:
    return not text.isascii() and any(char in text for char in _SUSPECTS)


def look_alikes(root: Node, text: str) -> Iterator[LookAlike]:
    """The look-alike characters in YAML that parses all the same. `text` is the whole file."""
    pending = [root] if may_hold_look_alikes(text[root.start : root.end]) else []
    while pending:
        node = pending.pop()
        in_key = node.key and _in_scalar(node.key, text, is_key=True)
        if found := in_key or _in_scalar(node, text, is_key=False):
            yield found
        if not node.is_alias:
            pending += (*node.items, *node.entries.values())


def _in_scalar(node: Node, text: str, *, is_key: bool) -> LookAlike | None:
    value = node.text
    if node.style or node.is_alias or value.isascii():
        return None
    owner = node.key.text if node.key else ""
    bare = value.strip(_SUSPECTS)
    is_code = owner in _CODE_KEYS or bare.endswith("}") or (bare != "" and " " not in bare and owner not in _PROSE_KEYS)
    is_certain = is_key or (is_code and bare.isascii())
    if pair := re.match(f"(?:{_KEY} ?(：)|(?:{_KEY}:|-)([{_SPACES}]))", value):
        char, words, is_certain = pair[1] or pair[2], WIDE_COLON if pair[1] else ODD_SPACE, is_key
    elif value[0] in "“‘" and value[-1] in "”’":
        char, words = value[0], CURLY_QUOTES
    elif value[0] in _SPACES or value[-1] in _SPACES:
        char, words = value[0] if value[0] in _SPACES else value[-1], ODD_SPACE
    elif gap := re.search(f"[{_SPACES}]", value):
        char, words = gap[0], ODD_SPACE
        is_certain = owner == "command" and re.search("['\"]", value) is None
    else:
        return None
    at = max(text.find(char, node.start, node.end), node.start)
    return LookAlike(Span(node.path, at, at + 1), Span(node.path, node.start, node.end), *words, is_certain)


def retyped(text: str) -> Iterator[tuple[str, list[int], Cause]]:
    """The text as it was meant, with the offsets and the words for each kind of look-alike in it."""
    for pattern, meant, words in _MISTYPED if may_hold_look_alikes(text) else ():
        pieces: list[str] = []
        places, end = [], 0
        for found in re.finditer(pattern, text):
            places.append(found.start(1))
            rest = text[found.end(1) : found.end() - 1] + meant if words is CURLY_QUOTES else ""
            pieces += (text[end : found.start(1)], meant, rest)
            end = found.end()
        if places:
            yield "".join(pieces) + text[end:], places, words
