"""The audit trail: a hash chain of every lease, judge launch, label and publish.

A record's hash covers its bytes, so no edit can hide behind an equal value. The user chooses how much a record keeps,
and a team repo has no say.
"""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.environment import own_variables
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.store import clock, lock
from teamlint.scoring.store.files import append_line, read_bytes, write_json, writing
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, digest, parse
from teamlint.scoring.user_config import UserConfig
from teamlint.wording import listed, quote

HASH = re.compile(r"[0-9a-f]{64}")

_START = re.compile(rb'\{"seq":([1-9][0-9]{0,14}),"prev":"([0-9a-f]{64})",(?:"label":"([0-9a-f]{64})",)?')
_END = re.compile(rb',"hash":"([0-9a-f]{64})"\}')
_END_LENGTH = len(',"hash":""}') + 64

COUNTS, METADATA, PAYLOADS = LEVELS = ("counts", "metadata", "payloads")

_VARIABLE = "TEAMLINT_AUDIT_LEVEL"
_KEY = "audit-level"

_BLOCK = 8192


class Head(NamedTuple):
    """A place in the chain."""

    seq: int
    hash: str


START = Head(0, "0" * 64)


class Record(NamedTuple):
    """An intact line of the trail."""

    seq: int
    prev: str
    hash: str
    label: str | None  # the version of the label that it accounts for

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)


def sealed(after: Head, label: str | None, fields: Json) -> tuple[str, Head]:
    """The line that follows `after`, and its place."""
    body = compact({"seq": after.seq + 1, "prev": after.hash, **({"label": label} if label else {}), **fields})
    hash = digest(body)
    return f'{body[:-1]},"hash":"{hash}"}}', Head(after.seq + 1, hash)


def read_record(line: bytes) -> Record | None:
    """The record on a line, or None unless it matches its own hash."""
    line = line.removesuffix(b"\r")
    start, end = _START.match(line), _END.fullmatch(line[-_END_LENGTH:])
    if not start or not end or sha256(line[:-_END_LENGTH] + b"}").hexdigest() != end[1].decode():
        return None
    return Record(int(start[1]), start[2].decode(), end[1].decode(), start[3].decode() if start[3] else None)


def chosen_level() -> str:
    """The user's audit level. Raises `audit_level_invalid`, since a guess could keep too much, or too little."""
    if level := own_variables().get(_VARIABLE):
        return _known(level, _VARIABLE)
    config = UserConfig("audit_level_invalid")
    return _known(node.text, f"{quote(_KEY)} in {config.path}") if (node := config[_KEY]) else METADATA


def kept_at(level: str, metadata: Json, payload: Json | None) -> Json:
    """The part of an event that a record of this level holds, redacted."""
    from teamlint.scoring.redaction import redact_value, redactor

    kept = {"counts": _counts(metadata)} if level == COUNTS else {"metadata": metadata}
    if level == PAYLOADS and payload is not None:
        kept["payload"] = payload
    redact = redactor(None)
    return {name: redact_value(part, redact) for name, part in kept.items()}


def _known(level: str, source: str) -> str:
    if level not in LEVELS:
        given = quote(level) if level else "no text"
        raise ScoringError(
            "audit_level_invalid", f"{source} is {given}, not an audit level. Use {listed(LEVELS, 'or')}."
        )
    return level


def _counts(metadata: Json) -> Json:
    """The numbers in the metadata, and the lengths of its lists."""
    counts: Json = {}
    for key, value in metadata.items():
        if type(value) in (int, float):
            counts[key] = value
        elif isinstance(value, list | tuple):
            counts[key] = len(value)
        elif isinstance(value, dict) and (inner := _counts(value)):
            counts[key] = inner
    return counts


def trail_path(home: Home) -> Path:
    return home.path("audit", "trail.jsonl")


def head_path(home: Home) -> Path:
    return home.path("audit", "head.json")


def locked(home: Home) -> AbstractContextManager[None]:
    """The trail's lock. It may be taken under any other, and no other is taken under it."""
    return lock.hold(home, "audit")


def record(home: Home, event: str, metadata: Json, payload: Json | None = None) -> None:
    """Appends a `lease`, `judge` or `publish` event. Only the caller can redact the team's declared secrets."""
    append(home, event, chosen_level(), metadata, payload)


def read_head(home: Home) -> Head | None:
    """The note of where the trail ends, or None if it is absent or damaged."""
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


def append(home: Home, event: str, level: str, metadata: Json, payload: Json | None, label: str | None = None) -> None:
    """Appends any event at a given level. `label` is the version of the label that it accounts for."""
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
