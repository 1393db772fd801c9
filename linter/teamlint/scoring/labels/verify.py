"""`labels verify`: checks the audit trail against itself, its noted head and the labels in the store."""

import os
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.report.terminal import columns, log_safe
from teamlint.scoring import audit
from teamlint.scoring.audit import START, Head, Record, read_record
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.label import Label, label_version, work_judged
from teamlint.scoring.labels.store import log_path, outbox_files, read_label
from teamlint.scoring.store.files import read_bytes
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, parse, present
from teamlint.wording import counted, quote

TORN = "torn"

_MOST_SHOWN = 30


class AuditFinding(NamedTuple):
    """Something amiss in the trail or among the labels."""

    kind: str
    message: str
    path: Path
    line: int | None = None

    @property
    def is_fault(self) -> bool:
        """Whether it counts against the store. A crash can tear a line, and loses nothing by it."""
        return self.kind != TORN

    @property
    def json(self) -> Json:
        return present(kind=self.kind, message=self.message, path=str(self.path), line=self.line)


class Chain:
    """The trail's file, read into intact records and broken lines."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._path = path
        self.records: dict[int, Record] = {}  # the intact ones, by line
        self._broken: dict[int, list[tuple[int, bytes]]] = defaultdict(list)  # by the record that they follow
        seq = 0
        for number, line in numbered_lines(data):
            if record := read_record(line):
                self.records[number], seq = record, record.seq
            else:
                self._broken[seq].append((number, line))

    @property
    def head(self) -> Head | None:
        return max((record.head for record in self.records.values()), default=None)

    def findings(self, noted: Head) -> Iterator[AuditFinding]:
        """What was done to the records. `noted` is a place that the chain is known to have reached."""
        lines: dict[int, int] = {}  # by record
        previous = 0
        for line, record in self.records.items():
            if record.seq in lines:
                yield self._finding(
                    "repeated", f"Record {record.seq} is there again, after line {lines[record.seq]}.", line
                )
                continue
            if record.seq < previous:
                yield self._finding("reordered", f"Record {record.seq} comes after record {previous}.", line)
            lines[record.seq], previous = line, record.seq
        yield from self._rewritten(lines, noted)
        present = sorted(lines)
        end = max([noted.seq, *present]) + 1
        for before, after in zip([0, *present], [*present, end], strict=True):
            yield from self._between(before, after, lines.get(after))

    def _rewritten(self, lines: dict[int, int], noted: Head) -> Iterator[AuditFinding]:
        """Records that match their own hash, but not the one that was taken from them."""
        claims = [Head(self.records[line].seq - 1, self.records[line].prev) for line in lines.values()]
        for seq in sorted({claim.seq for claim in (*claims, noted) if self._contradicts(claim, lines)}):
            yield self._finding("edited", f"Record {seq or 1} was edited, and given a new hash.", lines.get(seq or 1))

    def _contradicts(self, claim: Head, lines: dict[int, int]) -> bool:
        if claim.seq == 0:
            return claim != START
        return claim.seq in lines and self.records[lines[claim.seq]].hash != claim.hash

    def _between(self, before: int, after: int, next_line: int | None) -> Iterator[AuditFinding]:
        """Findings between two intact records.

        A broken line is a missing record if there is one, and otherwise a write that was cut short, which never
        counted.
        """
        broken = self._broken.get(before, [])
        missing = range(before + 1, after)
        likeliest = sorted(broken, key=lambda each: not is_json(each[1]))
        for seq, (number, line) in zip(missing, sorted(likeliest[: len(missing)]), strict=False):
            yield self._finding(
                "edited", f"Record {seq} {'was edited' if is_json(line) else 'is torn or damaged'}.", number
            )
        for number, line in likeliest[len(missing) :]:
            if is_json(line):
                yield self._finding("edited", "This line is no record of the chain.", number)
            else:
                yield self._finding(TORN, "This record is torn, as by a crash. The chain goes on without it.", number)
        if gone := missing[len(broken) :]:
            which = f"Record {gone[0]} was" if len(gone) == 1 else f"Records {gone[0]} to {gone[-1]} were"
            yield self._finding("removed", f"{which} removed{'' if next_line else ' from the end'}.", next_line)

    def _finding(self, kind: str, message: str, line: int | None) -> AuditFinding:
        return AuditFinding(kind, message, self._path, line)


def numbered_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    lines = enumerate(data.removeprefix(BOM_UTF8).split(b"\n"), 1)
    return ((number, line) for number, line in lines if line.strip())


def is_json(line: bytes) -> bool:
    try:
        parse(line)
    except ValueError:
        return False
    return True


class Verification(NamedTuple):
    """The outcome of `labels verify`."""

    head: Head | None
    records: int
    labels: int
    faults: list[AuditFinding]
    notes: list[AuditFinding]


class _Snapshot(NamedTuple):
    records: bytes
    noted: Head | None
    log: bytes
    outbox: dict[Path, bytes]


def verify(home: Home, kept_head: str | None = None) -> Verification:
    """Checks the store. `kept_head` is a hash that was printed earlier; the chain may have grown since."""
    seen = _snapshot(home)
    chain = Chain(audit.trail_path(home), seen.records)
    findings = list(chain.findings(seen.noted or START))
    if seen.noted is None and (seen.records.strip() or os.path.exists(audit.head_path(home))):
        message = "The note of where the trail ends is missing or damaged, so its last records could be gone."
        findings.append(AuditFinding("head-missing", message, audit.head_path(home)))
    if kept_head and all(record.hash != kept_head for record in chain.records.values()):
        message = "No record has the hash given with --head. The trail was rewritten or cut, or is another store's."
        findings.append(AuditFinding("head-mismatch", message, audit.trail_path(home)))

    chained = {record.label: line for line, record in chain.records.items() if record.label}
    stored: set[str] = set()
    for path, line, text in _stored_lines(home, seen):
        if not (label := read_label(text)):
            findings.append(_no_label(path, line, text))
        elif (version := label_version(label)) not in stored:
            stored.add(version)
            findings += [] if version in chained else [_unaccounted(path, line, label)]
    for version, line in chained.items():
        if version not in stored:
            message = f"The label {version[:12]} of this record is in neither the log nor the outbox."
            findings.append(AuditFinding("vanished", message, audit.trail_path(home), line))

    faults, notes = [each for each in findings if each.is_fault], [each for each in findings if not each.is_fault]
    return Verification(chain.head, len(chain.records), len(stored), faults, notes)


def _snapshot(home: Home) -> _Snapshot:
    """The files at one moment, after any unfinished change. The slow part comes after the locks."""
    if not os.path.exists(home.root):
        return _Snapshot(b"", None, b"", {})
    with journal.locked(home), audit.locked(home):
        outbox = {path: read_bytes(path) or b"" for path in outbox_files(home)}
        records, log = read_bytes(audit.trail_path(home)), read_bytes(log_path(home))
        return _Snapshot(records or b"", audit.read_head(home), log or b"", outbox)


def _stored_lines(home: Home, seen: _Snapshot) -> Iterator[tuple[Path, int | None, bytes]]:
    log = log_path(home)
    yield from ((log, number, line) for number, line in numbered_lines(seen.log))
    yield from ((path, None, data) for path, data in seen.outbox.items())


def _no_label(path: Path, line: int | None, text: bytes) -> AuditFinding:
    """The finding for text that is no label. Only an append can be torn: other files are written whole."""
    if line and not is_json(text):
        return AuditFinding(TORN, "This line is torn, as by a crash, and counts as no label.", path, line)
    return AuditFinding(
        "unaccounted", f"This {'line' if line else 'file'} holds no label that teamlint wrote.", path, line
    )


def _unaccounted(path: Path, line: int | None, label: Label) -> AuditFinding:
    named = f"{quote(label['label'])} by {quote(label['scorer'])} on {quote(str(work_judged(label)))}"
    return AuditFinding("unaccounted", f"No record accounts for the label {named}.", path, line)


def verification_text(home: Home, found: Verification, *, has_kept_head: bool) -> str:
    findings, folder = [*found.faults, *found.notes], log_safe(str(home.root))
    if not findings and not found.head:
        return f"Nothing to verify: there is no audit trail and no label in {folder}.\n"
    text = columns([[each.kind, _place(home, each), each.message] for each in findings[:_MOST_SHOWN]])
    if len(findings) > _MOST_SHOWN:
        text += f"… and {len(findings) - _MOST_SHOWN:,} more, which --json lists.\n"
    checked = f"{counted(found.records, 'record')} and {counted(found.labels, 'label')} in {folder}"
    text += "\n" if text else ""
    if found.faults:
        return f"{text}{counted(len(found.faults), 'fault')} among {checked}.\n" + _head_line(found)
    held = " The trail holds the head that you gave." if has_kept_head else ""
    return f"{text}No fault among {checked}.{held}\n" + _head_line(found)


def _head_line(found: Verification) -> str:
    return f"Head: {found.head.hash}\n" if found.head else ""


def _place(home: Home, finding: AuditFinding) -> str:
    return finding.path.relative_to(home.root).as_posix() + (f":{finding.line}" if finding.line else "")
