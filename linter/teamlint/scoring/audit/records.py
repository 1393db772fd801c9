"""One line of the trail. Its hash covers its bytes, so no edit can hide behind an equal value."""

import re
from hashlib import sha256
from typing import NamedTuple

from teamlint.scoring.store.json import Json, compact, digest

HASH = re.compile(r"[0-9a-f]{64}")

_START = re.compile(rb'\{"seq":([1-9][0-9]{0,14}),"prev":"([0-9a-f]{64})",(?:"label":"([0-9a-f]{64})",)?')
_END = re.compile(rb',"hash":"([0-9a-f]{64})"\}')
_END_LENGTH = len(',"hash":""}') + 64


class Head(NamedTuple):
    """A place in the chain."""

    seq: int
    hash: str


START = Head(0, "0" * 64)


class Record(NamedTuple):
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
    """None unless the line is a record that matches its own hash."""
    line = line.removesuffix(b"\r")
    start, end = _START.match(line), _END.fullmatch(line[-_END_LENGTH:])
    if not start or not end or sha256(line[:-_END_LENGTH] + b"}").hexdigest() != end[1].decode():
        return None
    return Record(int(start[1]), start[2].decode(), end[1].decode(), start[3].decode() if start[3] else None)
