"""Walks the fields of an indented record, in YAML or printed JSON, without parsing the file."""

from collections.abc import Iterator

from teamlint.leaks.model import Document, regex

_REACH = 20_000
_INDENT = r"( *+)(?:- ++)?"
_FIELD = r"[\"']?([\w-]++)[\"']? *+:"


def sibling_fields(document: Document, position: int) -> Iterator[int]:
    """Where the other fields start, if the field at the position opens its line."""
    text, indent = document.text, document.line_before(position)
    if not regex(_INDENT).fullmatch(indent) or not (own := regex(_FIELD).match(text, position)):
        return
    yield from _walk(text, _lines_after(text, position), len(indent), own[1], is_upward=False)
    if "-" not in indent:
        yield from _walk(text, _lines_before(text, position - len(indent)), len(indent), own[1], is_upward=True)


def _walk(text: str, lines: Iterator[int], column: int, own_name: str, *, is_upward: bool) -> Iterator[int]:
    for start in lines:
        if not (line := regex(_INDENT + r"(?=[^\s#])").match(text, start)):
            continue  # blank, or a comment
        depth, is_item = len(line[1]), "-" in line[0]
        if depth > column or (depth == column and (is_item or text[line.end()] in "]}")):
            continue  # inside another field
        field = regex(_FIELD).match(text, line.end())
        if not field or field[1] == own_name or len(line[0]) != column or (is_item and not is_upward):
            return
        yield line.end()
        if is_item:
            return


def _lines_after(text: str, position: int) -> Iterator[int]:
    limit = position + _REACH
    while position := text.find("\n", position, limit) + 1:
        yield position


def _lines_before(text: str, start: int) -> Iterator[int]:
    limit = max(0, start - _REACH)
    while start > limit:
        start = text.rfind("\n", limit, start - 1) + 1
        if start or not limit:
            yield start
