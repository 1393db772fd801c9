"""Limits on evidence, in UTF-16 code units. What matters most is served first, and every loss is recorded."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from teamlint.scoring.store.json import Json

_NOTICE = 80  # the room left for the line that says how much is missing
_LEAST_OF_A_PATCH = 300

LIMIT = 200_000

_SUMMARY = "evidence.json"
_SUMMARY_WHEN_SHORT = 30_000
_LEAST = 1_000  # of a file, or nothing of it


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


def cut_patch(patch: str, limit: int) -> tuple[str, int]:
    """Cuts a patch file by file, so that a lock file does not push out the change that matters."""
    if units(patch) <= limit:
        return patch, 0
    files = re.split("(?m)^(?=diff --git )", patch)
    parts = share([units(each) for each in files], limit, _LEAST_OF_A_PATCH)
    if any(each and not part for each, part in zip(files, parts, strict=True)):
        return cut_middle(patch, limit)
    cut = [cut_middle(each, part) for each, part in zip(files, parts, strict=True)]
    return "".join(text for text, _ in cut), sum(lost for _, lost in cut)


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


class Rank(IntEnum):
    """The order in which sections get room in the prompt."""

    WORK = 0  # the diff, the outputs and the transcripts
    CHANGED = 1  # changed files, and logs
    UNCHANGED = 2


class PromptSection(NamedTuple):
    """One file of the evidence, as the prompt shows it."""

    path: str
    title: str
    size: int  # of its text
    rank: Rank
    place: int = 0  # within its rank, for when not all can be shown

    @property
    def cost(self) -> int:
        return units(_section(self.title, "")) + self.size


def fit(
    sections: Sequence[PromptSection], read: Callable[[str], str], summary: Callable[[list[Json]], str]
) -> tuple[str, list[Json]]:
    """The sections after `evidence.json`, all within LIMIT, and the cuts. `summary` is that file, given the cuts."""
    first = _section(_SUMMARY, summary([]))
    if units(first) + sum(each.cost for each in sections) <= LIMIT:
        return first + "".join(_section(each.title, read(each.path)) for each in sections), []
    # The summary lists the cuts, which depend on the room that the summary leaves.
    reserved = 0
    while units(first) > reserved < _SUMMARY_WHEN_SHORT:
        reserved = min(units(first) + 200, _SUMMARY_WHEN_SHORT)
        rest, cuts = _shortened(sections, read, LIMIT - reserved)
        first = _section(_SUMMARY, summary(cuts))
    if units(first) > reserved:
        cuts.append({"what": "prompt", "path": _SUMMARY, "count": 1})
        first = _section(_SUMMARY, cut_middle(summary(cuts), reserved - units(_section(_SUMMARY, "")))[0])
    return first + rest, cuts


def _shortened(sections: Sequence[PromptSection], read: Callable[[str], str], room: int) -> tuple[str, list[Json]]:
    allowed: dict[PromptSection, int] = {}
    for rank in Rank:
        own = sorted((each for each in sections if each.rank == rank), key=lambda each: each.place)
        parts = share([each.cost for each in own], room, _LEAST)
        allowed |= dict(zip(own, parts, strict=True))
        room = room - sum(parts) if all(parts) else 0
    shown: list[str] = []
    losses: dict[tuple[str, Rank], list[int]] = {}
    for each in sections:
        limit = allowed[each] - (each.cost - each.size)
        lost = max(each.size, 1)
        if limit >= min(each.size, _LEAST // 4):
            text, lost = (cut_patch if each.path == "diff.patch" else cut_middle)(read(each.path), limit)
            shown.append(_section(each.title, text))
        losses.setdefault(("repo/" if each.path.startswith("repo/") else each.title, each.rank), []).append(lost)
    cuts = [
        record | ({"changed": rank == Rank.CHANGED} if path == "repo/" else {})
        for (path, rank), lost_units in losses.items()
        for record in cut_record("prompt", path, lost_units)
    ]
    return "".join(shown), cuts


def _section(title: str, text: str) -> str:
    return f"## {title}\n{text}\n" if text.endswith("\n") else f"## {title}\n{text}\n\n"
