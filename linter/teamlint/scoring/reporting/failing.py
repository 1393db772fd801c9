"""The labels that did not pass, with what this machine keeps beside them."""

from collections.abc import Collection
from heapq import nlargest

from teamlint.scoring import scope
from teamlint.scoring.labels.label import label_version, subject_of
from teamlint.scoring.labels.store import read_scope, reasoning_path, reasoning_text
from teamlint.scoring.reporting.marks import Mark
from teamlint.scoring.store.files import read_bytes
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json

_SESSION_KEYS = ("platform", "sessionId")


def failing(home: Home, verdicts: Collection[Mark], limit: int, *, with_reasoning: bool) -> Json:
    failed = [mark for mark in verdicts if not mark.passed]
    newest = nlargest(limit, failed, key=lambda mark: mark.scored)
    return {"total": len(failed), "labels": [_entry(home, mark, with_reasoning) for mark in newest]}


def _entry(home: Home, mark: Mark, with_reasoning: bool) -> Json:
    """Known keys only: a key of a later teamai's could hold reasoning."""
    label, version, subject = mark.label, label_version(mark.label), subject_of(mark.label)
    entry = {
        "scorer": mark.scorer,
        "label": label["label"],
        "sourceHash": mark.version,
        "source": label["source"],
        "subject": subject.json if subject else {key: label["subject"][key] for key in _SESSION_KEYS},
        "byHand": not mark.model,
        "tool": mark.model and mark.model.tool,
        "model": mark.model and mark.model.name,
        "scoredAt": label["scoredAt"],
        "member": mark.member,
        "scope": _described(home, version),
    }
    return entry | {"reasoning": _reasoning(home, label, version)} if with_reasoning else entry


def _described(home: Home, version: str) -> str | None:
    kept = read_scope(home, version)
    return scope.describe(kept) if kept else None


def _reasoning(home: Home, label: Json, version: str) -> str | None:
    if (data := read_bytes(reasoning_path(home, version))) is None:
        return None
    heading = reasoning_text(label, "").removesuffix("\n")
    return data.decode(errors="replace").removeprefix(heading).strip()
