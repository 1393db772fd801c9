"""Labels with what this machine knows about each, as `labels list` shows them."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.canon import Json, present
from teamlint.scoring.home import Home
from teamlint.scoring.labels.label import label_id, label_version, scored_at
from teamlint.scoring.labels.store import pending_labels, read_scope, reasoning_path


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


class Listed(NamedTuple):
    label: Json
    version: str
    member: str | None  # who published it
    is_pending: bool
    reasoning: Path | None
    scope: Json | None

    @property
    def json(self) -> Json:
        # A published label may have keys of these names, which must not pass for what this machine knows.
        own = {
            "labelId": label_id(self.label),
            "labelVersion": self.version,
            "member": self.member,
            "pending": self.is_pending,
            "reasoning": str(self.reasoning) if self.reasoning else None,
            "scope": self.scope,
        }
        return {key: value for key, value in self.label.items() if key not in own} | present(**own)


def with_details(home: Home, labels: Iterable[tuple[str | None, Json]]) -> list[Listed]:
    pending = {label_version(label) for label in pending_labels(home)}
    listed = []
    for member, label in labels:
        path = reasoning_path(home, version := label_version(label))
        reasoning = path if os.path.exists(path) else None
        is_pending = member is None and version in pending
        listed.append(Listed(label, version, member, is_pending, reasoning, read_scope(home, version)))
    return listed
