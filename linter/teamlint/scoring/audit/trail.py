"""Appending to the trail, and the note of where it ends."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from teamlint.scoring.audit.levels import chosen_level, kept_at
from teamlint.scoring.audit.records import HASH, START, Head, Record, read_record, sealed
from teamlint.scoring.labels.label import label_id, label_version
from teamlint.scoring.labels.store import Verdict
from teamlint.scoring.store import clock, lock
from teamlint.scoring.store.files import append_line, read_bytes, write_json, writing
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, parse, present

_BLOCK = 8192
_NAMED_IN_A_LABEL = ("scorer", "rubric", "subject", "label", "score", "passed", "judge", "scoredAt")


def trail_path(home: Home) -> Path:
    return home.path("audit", "trail.jsonl")


def head_path(home: Home) -> Path:
    return home.path("audit", "head.json")


def locked(home: Home) -> AbstractContextManager[None]:
    """It may be taken under any other lock, and no other is taken under it."""
    return lock.hold(home, "audit")


def record(home: Home, event: str, metadata: Json, payload: Json | None = None) -> None:
    """`event` is `lease`, `judge` or `publish`. Only the caller can redact the team's declared secrets."""
    _append(home, event, chosen_level(), metadata, payload)


def record_label(home: Home, verdict: Verdict, level: str) -> None:
    label = verdict.label
    metadata = {"labelId": label_id(label)} | {key: label[key] for key in _NAMED_IN_A_LABEL}
    payload = present(reasoning=verdict.reasoning, scope=verdict.scope) or None
    _append(home, "label", level, metadata, payload, label_version(label))


def read_head(home: Home) -> Head | None:
    """None if the note is absent or damaged."""
    try:
        noted = parse(read_bytes(head_path(home)) or "")
        head = Head(noted["seq"], noted["hash"])
        return head if type(head.seq) is int and 0 <= head.seq < 10**14 and HASH.fullmatch(head.hash) else None
    except (ValueError, LookupError, TypeError):
        return None


def labels_after(home: Home, seq: int) -> set[str]:
    """The versions of the labels that were recorded after that record."""
    labels = set()
    for each in _newest_first(home):
        if each.seq <= seq:
            break
        if each.label:
            labels.add(each.label)
    return labels


def _append(home: Home, event: str, level: str, metadata: Json, payload: Json | None, label: str | None = None) -> None:
    kept = kept_at(level, metadata, payload)
    with locked(home):
        noted, last = read_head(home), next((each.head for each in _newest_first(home)), START)
        # A crash leaves the note behind the file. A note that is ahead means lost records, and their gap must stay.
        after = noted if noted and noted.seq >= last.seq else last
        if noted is None:
            write_json(head_path(home), after._asdict())  # so that no crash leaves a trail without a note
        line, head = sealed(after, label, {"event": event, "at": clock.stamp(clock.now()), "level": level, **kept})
        append_line(trail_path(home), line)
        write_json(head_path(home), head._asdict())


def _newest_first(home: Home) -> Iterator[Record]:
    """The intact records. It reads no further back than the caller goes."""
    path = trail_path(home)
    if not os.path.exists(path):
        return
    with writing(path), open(path, "rb") as file:
        position, unfinished = file.seek(0, os.SEEK_END), b""
        while position:
            length = min(position, max(_BLOCK, len(unfinished)))
            position = file.seek(position - length)
            lines = (file.read(length) + unfinished).split(b"\n")
            unfinished = lines.pop(0) if position else b""
            yield from filter(None, map(read_record, reversed(lines)))
