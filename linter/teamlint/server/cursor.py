"""Where a cursor stands in YAML that is only half typed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint.syntax.dialects import CORE
from teamlint.syntax.frontmatter import find_block
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml

Route = tuple[str | None, ...]  # keys from the root down, with None for an item of a list

_WORD = re.compile(r"""[^\s\[\]{},:"'#]*+""")
_MARK = "TeamlintCursor"
_CLOSERS = {"[": "]", "{": "}"}


class Cursor(NamedTuple):
    """The word around a cursor, and the place that it has in the document."""

    start: int
    end: int
    route: Route  # to the value that the word is, or to the mapping that it is a key of
    nodes: tuple[Node, ...]  # along the route, from the root
    may_be_key: bool
    may_be_value: bool
    has_colon: bool


def cursor_at(text: str, offset: int, *, is_markdown: bool) -> Cursor | None:
    """The word is swapped for a mark, and the text is repaired until the real parser finds that."""
    first, last = _frontmatter(text) if is_markdown else (0, len(text))
    if not first <= offset <= last:
        return None
    line_start = text.rfind("\n", 0, offset) + 1
    start, end = offset - _word_length(text[line_start:offset][::-1]), offset + _word_length(text[offset:last])
    has_colon = text.startswith(":", end)
    starts_entry = re.fullmatch(r"(?: |- )*+", text[line_start:start]) and not has_colon
    line = text[line_start:start] + (f"{_MARK}: " if starts_entry else _MARK)
    above, (rest, _, below) = text[first:line_start], text[end:last].partition("\n")
    outline = _outline(above, line) + line + ": " * has_colon
    for repaired in (
        f"{above}{line}{rest}\n{below}",
        f"{above}{_closed(line + rest.rstrip())}\n{below}",
        _closed(outline),
    ):
        if isinstance(root := parse_yaml("", repaired, CORE), Node):
            for route, nodes in walk(root):
                if _MARK in nodes[-1]:
                    is_alone = len(nodes[-1].entries) == 1 and bool(starts_entry)
                    return Cursor(start, end, route, nodes, True, is_alone, has_colon)
                if nodes[-1].text == _MARK:
                    return Cursor(start, end, route, nodes, False, True, has_colon)
            return None  # in a comment, or in running text
    return None


def walk(root: Node) -> Iterator[tuple[Route, tuple[Node, ...]]]:
    """Each value with the way to it. What an alias stands for comes once, at its anchor."""
    pending: list[tuple[Route, tuple[Node, ...]]] = [((), (root,))]
    for route, nodes in pending:
        yield route, nodes
        if not nodes[-1].is_alias:
            children = [*nodes[-1].entries.items(), *((None, item) for item in nodes[-1].items)]
            pending += [((*route, key), (*nodes, child)) for key, child in children]


def _frontmatter(text: str) -> tuple[int, int]:
    """While it is not closed, all that follows its first line."""
    if block := find_block(text):
        return block.start, block.closing - 1
    opening = re.match(r"---[ \t]*\r?\n", text)
    return (opening.end(), len(text)) if opening else (0, -1)


def _word_length(text: str) -> int:
    word = _WORD.match(text)
    return word.end() if word else 0


def _outline(above: str, line: str) -> str:
    """Of the lines above, only those that this one is nested in."""
    kept = []
    depth = _depth(line)
    for other in reversed(above.split("\n")):
        if other.strip() and not other.lstrip().startswith("#") and _depth(other) < depth:
            kept.append(other + "\n")
            depth = _depth(other)
    return "".join(reversed(kept))


def _depth(line: str) -> float:
    """A list's dashes may stand right under its key."""
    text = line.lstrip(" ")
    return len(line) - len(text) + text.startswith("-") / 2


def _closed(text: str) -> str:
    """With the quote and the brackets that it leaves open."""
    owed = []
    for found in re.finditer(r"""(?<![^\s\[{,])(["']).*?(\1|$)|(?<!\S)#.*|[\[\]{}]""", text, re.MULTILINE):
        if found[1] and not found[2]:
            owed.append(found[1])
        elif found[0] in _CLOSERS:
            owed.append(_CLOSERS[found[0]])
        elif owed and found[0] == owed[-1]:
            owed.pop()
    return text + "".join(reversed(owed))
