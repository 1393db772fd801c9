"""Labels with what this machine knows about each, as `labels list` shows them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.labels.label import label_id, label_version, merge_key, scored_at
from teamlint.scoring.labels.store import pending_labels, read_scope, reasoning_path
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, parse, present


class Filter(NamedTuple):
    """What is None or empty lets every label through."""

    runs: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    number: int | None = None
    scorers: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    judge: str | None = None
    passed: bool | None = None
    since: datetime | None = None

    def admits(self, label: Json) -> bool:
        subject = label["subject"]
        among = (
            (self.runs, subject.get("runId")),
            (self.steps, subject.get("step")),
            (self.scorers, label["scorer"]),
            (self.values, label["label"]),
        )
        equal = (
            (self.number, subject.get("pass")),
            (self.judge, label["judge"]["kind"]),
            (self.passed, label["passed"]),
        )
        return (
            all(not wanted or value in wanted for wanted, value in among)
            and all(wanted is None or value == wanted for wanted, value in equal)
            and (self.since is None or scored_at(label) >= self.since)
        )


@dataclass
class Listed:
    """What is kept beside a label is looked up only when asked for, since a list can be long."""

    home: Home
    label: Json
    member: str | None  # who published it
    is_pending: bool

    @cached_property
    def version(self) -> str:
        return label_version(self.label)

    @property
    def reasoning(self) -> Path | None:
        path = reasoning_path(self.home, self.version)
        return path if os.path.exists(path) else None

    @property
    def scope(self) -> Json | None:
        return read_scope(self.home, self.version)

    @property
    def json(self) -> Json:
        # A published label may have keys of these names, which must not pass for what this machine knows.
        own = {
            "labelId": label_id(self.label),
            "labelVersion": self.version,
            "member": self.member,
            "pending": self.is_pending,
            "reasoning": str(path) if (path := self.reasoning) else None,
            "scope": self.scope,
        }
        label = parse(compact(self.label)) if self.member else self.label  # Python would print 1e999 as `Infinity`
        return {key: value for key, value in label.items() if key not in own} | present(**own)


def with_details(home: Home, labels: Iterable[tuple[str | None, Json]]) -> list[Listed]:
    """Each label comes with the member who published it, or None for one of this machine's."""
    pending = {merge_key(label): label for label in pending_labels(home)}
    return [Listed(home, label, by, by is None and pending.get(merge_key(label)) == label) for by, label in labels]
