"""Labels with what this machine knows about each, as `labels list` shows them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from teamlint.report.terminal import columns, log_safe
from teamlint.scoring.labels.label import (
    Label,
    judge_kind,
    judge_name,
    label_id,
    label_version,
    merge_key,
    scored_at,
    work_judged,
)
from teamlint.scoring.labels.scope import describe
from teamlint.scoring.labels.store import pending_labels, read_scope, reasoning_path
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, parse, present
from teamlint.wording import counted


class Filter(NamedTuple):
    """The filters of `labels list`. One that is None or empty lets every label through."""

    runs: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    number: int | None = None
    scorers: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    judge: str | None = None
    passed: bool | None = None
    since: datetime | None = None

    def admits(self, label: Label) -> bool:
        subject = label["subject"]
        among = (
            (self.runs, subject.get("runId")),
            (self.steps, subject.get("step")),
            (self.scorers, label["scorer"]),
            (self.values, label["label"]),
        )
        equal = (
            (self.number, subject.get("pass")),
            (self.judge, judge_kind(label)),
            (self.passed, label["passed"]),
        )
        return (
            all(not wanted or value in wanted for wanted, value in among)
            and all(wanted is None or value == wanted for wanted, value in equal)
            and (self.since is None or scored_at(label) >= self.since)
        )


@dataclass
class Listed:
    """A label in a list. What is kept beside it is looked up only when asked for, since a list can be long."""

    home: Home
    label: Label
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


def with_details(home: Home, labels: Iterable[tuple[str | None, Label]]) -> list[Listed]:
    """The labels as list entries. Each comes with the member who published it, or None if it is local."""
    pending = {merge_key(label): label for label in pending_labels(home)}
    return [Listed(home, label, by, by is None and pending.get(merge_key(label)) == label) for by, label in labels]


def listing_table(listed: Sequence[Listed], *, published: bool, details: bool) -> str:
    heads = ["SCORED (UTC)", "SUBJECT", "SCORER", "LABEL", "RESULT", "JUDGE", "MEMBER" if published else "STATE"]
    head, *rows = columns([heads, *map(_row, listed)]).removesuffix("\n").split("\n")
    lines = [head]
    for each, row in zip(listed, rows, strict=True):
        lines.append(row)
        if details and (scope := each.scope):
            lines.append(f"  scope: {log_safe(describe(scope))}")
        if details and (reasoning := each.reasoning):
            lines.append(f"  reasoning: {log_safe(str(reasoning))}")
    return "\n".join(lines) + "\n"


def _row(each: Listed) -> list[str]:
    label = each.label
    return [
        label["scoredAt"][:16].replace("T", " "),
        str(work_judged(label)),
        label["scorer"],
        label["label"],
        ("passed" if label["passed"] else "failed") + ", check not run" * ("notRun" in label),
        judge_name(label),
        each.member or ("pending" if each.is_pending else "published"),
    ]


def listing_summary(listed: Sequence[Listed], total: int, *, details: bool) -> str:
    failed = [each for each in listed if not each.label["passed"]]
    pending = sum(each.is_pending for each in listed)
    shown = counted(total, "label") if len(listed) == total else f"The newest {len(listed):,} of {total:,} labels"
    counts = [shown, f"{len(failed):,} failed" if failed else "", f"{pending:,} pending" if pending else ""]
    doubted = {work_judged(each.label) for each in failed}  # a hand label's failure has the model's reasoning beside it
    has_reasoning = not details and any(each.reasoning for each in listed if work_judged(each.label) in doubted)
    hint = " --details shows where the reasoning is." if has_reasoning else ""
    return f"\n{', '.join(filter(None, counts))}.{hint}\n"
