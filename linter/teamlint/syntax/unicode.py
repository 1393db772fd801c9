"""Characters that a reviewer cannot see but a model reads, as they are and as YAML's escapes."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from teamlint.syntax.nodes import Node

_SUSPECTS = (
    "[\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff9-\ufffb\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)
_OVERRIDES = "\u202d\u202e"
_EMBEDDINGS = "\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_DIRECTION_MARKS = "\u061c\u200e\u200f"
_JOINERS = "\u200c\u200d"
_WORD_BREAKS = "\u200b\u2060\u180e"
_BLACK_FLAG = "\U0001f3f4"
_FLAG_REGION = "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
# Arabic and its neighbours, the Indic scripts, Thai to Myanmar, Khmer, Mongolian, and Arabic presentation forms.
_SHAPED_SCRIPTS = "[\u0590-\u061b\u061d-\u109f\u1780-\u180d\u180f-\u18af\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = "[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# A selector follows one character. Copying often doubles it, but a longer run can spell out a message.
_MOST_SELECTORS = 2
_NEARBY = 200


class Hidden(NamedTuple):
    start: int
    end: int
    deceives: bool  # it reorders or spells out text, rather than merely taking no room


def hidden_runs(text: str) -> Iterator[Hidden]:
    """Each run of invisible characters that neither an emoji nor the script around it calls for."""
    # Led by a plain class, the search skips ahead several times faster than with `+`.
    for run in re.finditer(f"{_SUSPECTS}{_SUSPECTS}*", text):
        start, end = run.span()
        if not _is_needed(text, start, end):
            deceives = any(char in _OVERRIDES + _EMBEDDINGS or char > "\uffff" or _selects(char) for char in run[0])
            yield Hidden(start, end, deceives)


def may_hold_hidden(data: bytes) -> bool:
    """Tells several times as fast as a pattern that UTF-8 holds no suspect, as nearly all does."""
    return not data.isascii() and bool(_suspect_bytes().find_matches_as_indexes(data))


@cache
def _suspect_bytes() -> BytesAhoCorasick:
    ranges = re.findall("(.)(?:-(.))?", _SUSPECTS[1:-1])
    characters = (chr(code) for first, last in ranges for code in range(ord(first), ord(last or first) + 1))
    return BytesAhoCorasick(list({char.encode()[:3] for char in characters}), MatchKind.LeftmostFirst)


def describe(char: str) -> str:
    return f"U+{ord(char):04X} ({unicodedata.name(char, 'unassigned').lower()})"


def _selects(char: str) -> bool:
    return "\ufe00" <= char <= "\ufe0f" or char >= "\U000e0100"


def _is_needed(text: str, start: int, end: int) -> bool:
    run, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    rest = "".join(char for char in run if not _selects(char))
    if len(run) - len(rest) > _MOST_SELECTORS:
        return False
    if not rest or (before == _BLACK_FLAG and re.fullmatch(_FLAG_REGION, rest)):
        return True
    if rest == "\u200d" and _is_emoji(before) and _is_emoji(after):
        return True
    if rest == "\u200b" and text.startswith("``", end):  # the usual way to show a code fence inside another
        return True
    if len(rest) <= 2 and not rest.strip(_JOINERS + _WORD_BREAKS):
        return re.search(_SHAPED_SCRIPTS, before + after) is not None
    if not rest.strip(_EMBEDDINGS + _DIRECTION_MARKS + _JOINERS):
        line = text[max(0, start - _NEARBY) : start].rpartition("\n")[2] + text[end : end + _NEARBY].partition("\n")[0]
        return re.search(_RIGHT_TO_LEFT, line) is not None
    return False


def _is_emoji(char: str) -> bool:
    return "\U0001f000" <= char <= "\U0001faff" or "\u2190" <= char <= "\u2bff"


_WRITTEN_CHARACTER = r"(?s)\\u([0-9a-fA-F]{4})|\\U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|\\.|."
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
            written = list(re.compile(_WRITTEN_CHARACTER).finditer(text, node.start, node.end))
            meant = "".join(chr(int(code, 16)) if (code := each[1] or each[2]) else each[0][0] for each in written)
            for start, end, deceives in hidden_runs(meant):
                if any(len(each[0]) > 1 for each in written[start:end]):
                    yield Hidden(written[start].start(), written[end - 1].end(), deceives), meant[start:end]
