"""The evidence as a prompt's sections, within a limit. What matters most is served first."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from teamlint.scoring.evidence.truncate import cut_middle, cut_record, share, units
from teamlint.scoring.store.json import Json

SUMMARY = "evidence.json"

SUMMARY_WHEN_SHORT = 30_000
_LEAST = 1_000  # of a file, or nothing of it


class Rank(IntEnum):
    """The order in which sections get room."""

    WORK = 0  # the diff, or a session's transcript, which is split and never cut
    TASK = 1  # and the commit messages
    RECORD = 2  # the outputs and the transcripts
    BACKGROUND = 3  # the code around the changes, and logs


class Section(NamedTuple):
    title: str
    text: str
    rank: Rank

    @property
    def cost(self) -> int:
        return units(_section(self.title, self.text))


class Fitted(NamedTuple):
    text: str
    titles: list[str]  # of the sections that it holds, whole or in part
    cuts: list[Json]


def fit(sections: Sequence[Section], summary: Callable[[list[Json]], str], limit: int) -> Fitted:
    """The sections after `evidence.json`, all within the limit. `summary` is that file, given the cuts."""
    first = _section(SUMMARY, summary([]))
    if units(first) + sum(each.cost for each in sections) <= limit:
        text = first + "".join(_section(title, text) for title, text, _ in sections)
        return Fitted(text, [each.title for each in sections], [])
    spare = limit - sum(each.cost for each in sections if each.rank is Rank.WORK)
    most = max(min(SUMMARY_WHEN_SHORT, spare // 2), spare - sum(it.cost for it in sections if it.rank is not Rank.WORK))
    # The summary lists the cuts, which depend on the room that the summary leaves.
    reserved = 0
    while units(first) > reserved < most:
        reserved = min(units(first) + 200, most)
        rest = _shortened(sections, limit - reserved)
        first = _section(SUMMARY, summary(rest.cuts))
    if units(first) > reserved:
        rest.cuts.append({"what": "prompt", "path": SUMMARY, "count": 1})
        first = _section(SUMMARY, cut_middle(summary(rest.cuts), reserved - units(_section(SUMMARY, "")))[0])
    return rest._replace(text=first + rest.text)


def _shortened(sections: Sequence[Section], room: int) -> Fitted:
    allowed: dict[int, int] = {}
    for rank in Rank:
        own = [at for at, each in enumerate(sections) if each.rank == rank]
        parts = share([sections[at].cost for at in own], room, _LEAST)
        allowed |= dict(zip(own, parts, strict=True))
        room = room - sum(parts) if all(parts) else 0
    shown: list[tuple[str, str]] = []
    losses: dict[str, list[int]] = {}
    for at, each in enumerate(sections):
        size = units(each.text)
        limit, lost = size if allowed[at] == each.cost else allowed[at] - units(_section(each.title, "")), max(size, 1)
        if limit >= min(size, _LEAST // 4):
            text, lost = cut_middle(each.text, limit)
            shown.append((each.title, text))
        losses.setdefault("repo/" if each.title.startswith("repo/") else each.title, []).append(lost)
    cuts = [
        record | ({"changed": True} if path == "repo/" else {})
        for path, lost_units in losses.items()
        for record in cut_record("prompt", path, lost_units)
    ]
    return Fitted("".join(_section(*each) for each in shown), [title for title, _ in shown], cuts)


def _section(title: str, text: str) -> str:
    return f"## {title}\n{text}\n" if text.endswith("\n") else f"## {title}\n{text}\n\n"
