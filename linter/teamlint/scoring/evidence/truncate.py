"""Limits on evidence, in UTF-16 code units. Every loss is recorded."""

from collections.abc import Iterator, Sequence

from teamlint.scoring.store.json import Json

_NOTICE = 80  # the room left for the line that says how much is missing


def units(text: str) -> int:
    return len(text) if text.isascii() else len(_utf16(text)) // 2


def cut_middle(text: str, limit: int) -> tuple[str, int]:
    """The text within the limit, and the units that it lost."""
    if (size := units(text)) <= limit:
        return text, 0
    half = max(limit - _NOTICE, 0) // 2
    head, tail = _head(text, half), _decoded(_utf16(text[len(text) - half :])[-2 * half :])
    lost = size - units(head) - units(tail)
    return f"{head}\n{_notice(lost)}\n{tail}", lost


def cut_end(text: str, kept: int) -> tuple[str, int]:
    if (size := units(text)) <= kept:
        return text, 0
    head = _head(text, kept)
    lost = size - units(head)
    return f"{head}\n{_notice(lost)}", lost


def pieces(text: str, limit: int) -> Iterator[str]:
    """All of the text, in pieces within the limit that end at a line's end where they can."""
    at = 0
    while at < len(text):
        piece = _head(text[at : at + limit], limit)
        if at + len(piece) < len(text) and "\n" in piece:
            piece = piece[: piece.rindex("\n") + 1]
        at += len(piece) or 1
        yield piece


def share(sizes: Sequence[int], room: int, least: int) -> list[int]:
    """Each size's part of the room. Small ones stay whole and the rest get equal parts.

    A part under `least` is of no use, so when room is short the last ones get nothing.
    """
    needed = served = 0
    while served < len(sizes) and (needed := needed + min(sizes[served], least)) <= room:
        served += 1
    parts = [0] * len(sizes)
    for done, at in enumerate(sorted(range(served), key=sizes.__getitem__)):
        parts[at] = min(sizes[at], room // (served - done))
        room -= parts[at]
    return parts


def cut_record(what: str, path: str, losses: Sequence[int]) -> list[Json]:
    """The entry of `cuts` for these losses, if there are any."""
    lost = [loss for loss in losses if loss]
    return [{"what": what, "path": path, "count": len(lost), "units": sum(lost)}] if lost else []


def _notice(lost: int) -> str:
    return f"[… {lost} characters cut …]"


def _head(text: str, count: int) -> str:
    return _decoded(_utf16(text[:count])[: 2 * count])


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _decoded(data: bytes) -> str:
    """The text, without the half of a character that a cut has split."""
    return data.decode("utf-16-le", "ignore")
