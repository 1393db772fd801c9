"""Labels as the report counts them: which are one and the same, which of several counts, and on which date."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from typing import NamedTuple, TypeVar

from teamlint.scoring.labels.label import scored_at
from teamlint.scoring.store.json import Json

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

_ITEM_INDEX = re.compile(r"\[[0-9]+\]")


class Model(NamedTuple):
    tool: str
    name: str | None  # None for a tool's default, of which the label says nothing


class Mark(NamedTuple):
    """A label, with what the tables group it by."""

    label: Json
    member: str | None  # who published it
    scorer: str
    version: str  # of the rubric
    subject: tuple[object, ...]
    model: Model | None  # None for a hand label
    passed: bool
    scored: datetime
    dated: datetime  # where it falls in time; see `current`

    @classmethod
    def of(cls, label: Json, member: str | None = None) -> "Mark":
        about, judge, scored = label["subject"], label["judge"], scored_at(label)
        subject: tuple[object, ...]
        if label["source"] == "workflow":
            subject = about["runId"], about["step"], about["pass"]
        else:
            subject = about["platform"], about["sessionId"]
        names = judge.get("model", {})
        model = (
            Model(judge["tool"], names.get("reported") or names.get("requested")) if judge["kind"] == "model" else None
        )
        version = label["rubric"]["sourceHash"]
        return cls(label, member, label["scorer"], version, subject, model, label["passed"], scored, scored)

    @property
    def step(self) -> str | None:
        """The items of a loop are one step. None for a session."""
        return _ITEM_INDEX.sub("[]", self.label["subject"]["step"]) if self.label["source"] == "workflow" else None


def distinct(marks: Iterable[Mark]) -> list[Mark]:
    """Every version of every label, once. The first copy is kept, and learns from a later one who published it."""
    found: dict[object, Mark] = {}
    for mark in marks:
        key = mark.scorer, mark.version, mark.subject, mark.model, mark.scored
        if (first := found.setdefault(key, mark)).member is None and mark.member is not None:
            found[key] = first._replace(member=mark.member)
    return list(found.values())


def current(marks: Iterable[Mark]) -> list[Mark]:
    """Without labels that their judge has since replaced.

    A hand label takes the date of the model's label for the same work, so that a correction moves nothing in time.
    """
    kept = best(marks, lambda mark: (mark.scorer, mark.version, mark.subject, mark.model)).values()
    judged = models_verdicts(kept)
    return [
        mark._replace(dated=other.scored) if not mark.model and (other := judged.get(work_of(mark))) else mark
        for mark in kept
    ]


def work_of(mark: Mark) -> tuple[str, object]:
    return mark.scorer, mark.subject


def models_verdicts(marks: Iterable[Mark]) -> dict[tuple[str, object], Mark]:
    return best((mark for mark in marks if mark.model), work_of)


def best(marks: Iterable[Mark], key: Callable[[Mark], Key]) -> dict[Key, Mark]:
    """The one that counts for each key: a hand label over a model's, then the newest, then the first."""
    found: dict[Key, Mark] = {}
    for mark in marks:
        other = found.setdefault(at := key(mark), mark)
        if other is not mark and (not mark.model, mark.scored) > (not other.model, other.scored):
            found[at] = mark
    return found


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups: dict[Key, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
