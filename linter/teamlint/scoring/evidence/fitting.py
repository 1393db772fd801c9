"""Fitting the evidence into the prompt: what matters most is served first, and every loss is recorded."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from teamlint.scoring.evidence.cutting import cut_middle, cut_patch, cut_record, share, units
from teamlint.scoring.store.json import Json

LIMIT = 200_000

_SUMMARY = "evidence.json"
_SUMMARY_WHEN_SHORT = 30_000
_LEAST = 1_000  # of a file, or nothing of it


class Rank(IntEnum):
    WORK = 0  # the diff, the outputs and the transcripts
    CHANGED = 1  # changed files, and logs
    UNCHANGED = 2


class Section(NamedTuple):
    path: str
    title: str
    size: int  # of its text
    rank: Rank
    place: int = 0  # within its rank, for when not all can be shown

    @property
    def cost(self) -> int:
        return units(_section(self.title, "")) + self.size


def fit(
    sections: Sequence[Section], read: Callable[[str], str], summary: Callable[[list[Json]], str]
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


def _shortened(sections: Sequence[Section], read: Callable[[str], str], room: int) -> tuple[str, list[Json]]:
    allowed: dict[Section, int] = {}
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
