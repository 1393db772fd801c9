"""Checking the trail against itself, its noted head and the labels in the store."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring import transaction
from teamlint.scoring.audit import trail
from teamlint.scoring.audit.chain import TORN, Chain, Remark, is_json, numbered_lines
from teamlint.scoring.audit.records import START, Head
from teamlint.scoring.labels.label import label_version, subject_name
from teamlint.scoring.labels.store import log_path, outbox_files, read_label
from teamlint.scoring.store.files import read_bytes
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json
from teamlint.wording import quote


class Verification(NamedTuple):
    head: Head | None
    records: int
    labels: int
    faults: list[Remark]
    notes: list[Remark]


class _Snapshot(NamedTuple):
    trail: bytes
    noted: Head | None
    log: bytes
    outbox: dict[Path, bytes]


def verify(home: Home, kept_head: str | None = None) -> Verification:
    """`kept_head` is a hash that was printed earlier. The chain may have grown since."""
    seen = _snapshot(home)
    chain = Chain(trail.trail_path(home), seen.trail)
    remarks = list(chain.remarks(seen.noted or START))
    if seen.noted is None and (seen.trail.strip() or os.path.exists(trail.head_path(home))):
        message = "The note of where the trail ends is missing or damaged, so its last records could be gone."
        remarks.append(Remark("head-missing", message, trail.head_path(home)))
    if kept_head and all(record.hash != kept_head for record in chain.records.values()):
        message = "No record has the hash given with --head. The trail was rewritten or cut, or is another store's."
        remarks.append(Remark("head-mismatch", message, trail.trail_path(home)))

    chained = {record.label: line for line, record in chain.records.items() if record.label}
    stored: set[str] = set()
    for path, line, text in _stored_lines(home, seen):
        if not (label := read_label(text)):
            remarks.append(_no_label(path, line, text))
        elif (version := label_version(label)) not in stored:
            stored.add(version)
            remarks += [] if version in chained else [_unaccounted(path, line, label)]
    for version, line in chained.items():
        if version not in stored:
            message = f"The label {version[:12]} of this record is in neither the log nor the outbox."
            remarks.append(Remark("vanished", message, trail.trail_path(home), line))

    faults, notes = [each for each in remarks if each.is_fault], [each for each in remarks if not each.is_fault]
    return Verification(chain.head, len(chain.records), len(stored), faults, notes)


def _snapshot(home: Home) -> _Snapshot:
    """Of one moment, and after any unfinished change. The slow part comes after the locks."""
    if not os.path.exists(home.root):
        return _Snapshot(b"", None, b"", {})
    with transaction.locked(home), trail.locked(home):
        outbox = {path: read_bytes(path) or b"" for path in outbox_files(home)}
        records, log = read_bytes(trail.trail_path(home)), read_bytes(log_path(home))
        return _Snapshot(records or b"", trail.read_head(home), log or b"", outbox)


def _stored_lines(home: Home, seen: _Snapshot) -> Iterator[tuple[Path, int | None, bytes]]:
    log = log_path(home)
    yield from ((log, number, line) for number, line in numbered_lines(seen.log))
    yield from ((path, None, data) for path, data in seen.outbox.items())


def _no_label(path: Path, line: int | None, text: bytes) -> Remark:
    """Only an append can be torn: other files are written whole."""
    if line and not is_json(text):
        return Remark(TORN, "This line is torn, as by a crash, and counts as no label.", path, line)
    return Remark("unaccounted", f"This {'line' if line else 'file'} holds no label that teamlint wrote.", path, line)


def _unaccounted(path: Path, line: int | None, label: Json) -> Remark:
    named = f"{quote(label['label'])} by {quote(label['scorer'])} on {quote(subject_name(label))}"
    return Remark("unaccounted", f"No record accounts for the label {named}.", path, line)
