"""Edits of one text, and offsets before and after them. A list of edits is sorted, and none touches the next."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BRACKETS = "\"'[]"


class Edit(NamedTuple):
    """Text in place of a range of code points."""

    start: int
    end: int
    text: str


def applied(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = list[str](), 0
    for start, end, new in sorted(edits):
        pieces += (text[done:start], new)
        done = end
    return "".join([*pieces, text[done:]])


def touch(first: Edit, second: Edit) -> bool:
    return first.start <= second.end and second.start <= first.end


def _growth(edit: Edit) -> int:
    return len(edit.text) - (edit.end - edit.start)


def without_repeat(text: str, edit: Edit) -> list[Edit]:
    """An edit that only adds quotes or brackets, as two insertions. Those repeat no value, which may be a secret."""
    old = text[edit.start : edit.end]
    opening, found, closing = edit.text.partition(old) if old else ("", "", "")
    if found and opening and closing and not (opening + closing).strip(_BRACKETS):
        return [Edit(edit.start, edit.start, opening), Edit(edit.end, edit.end, closing)]
    if edit.text and old[1:-1] == edit.text and old[0] in _BRACKETS:
        return [Edit(edit.start, edit.start + 1, ""), Edit(edit.end - 1, edit.end, "")]
    return [edit]


def offset_after(offset: int, edits: Sequence[Edit]) -> int:
    """Where an offset is once the edits are made. One inside an edit goes to that edit's start."""
    shift = 0
    for edit in edits:
        if offset < edit.end or offset == edit.start:
            return min(offset, edit.start) + shift
        shift += _growth(edit)
    return offset + shift


def in_result(edits: Sequence[Edit]) -> Iterable[Edit]:
    """Each edit, with the range that its text has once all are made."""
    shift = 0
    for edit in edits:
        yield Edit(edit.start + shift, edit.start + shift + len(edit.text), edit.text)
        shift += _growth(edit)


def combined(edits: Sequence[Edit], later: Edit) -> tuple[Edit, list[Edit]]:
    """An edit of the result of `edits`, as one of the first text. Also those of `edits` that it takes the place of."""
    placed = list(zip(edits, in_result(edits), strict=True))
    met = [(edit, now) for edit, now in placed if touch(now, later)]
    shift = sum(_growth(edit) for edit, now in placed if now.end < later.start)
    start, end, text = later
    if met:
        first, last = met[0][1], met[-1][1]
        text = (
            first.text[: max(0, start - first.start)] + text + (last.text[end - last.start :] if end < last.end else "")
        )
        start, end = min(start, first.start), max(end, last.end)
    replaced = [edit for edit, _ in met]
    return Edit(start - shift, end - shift - sum(_growth(edit) for edit in replaced), text), replaced
