"""Finding what was done to the trail's records."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.audit.records import START, Head, Record, read_record
from teamlint.scoring.store.json import Json, parse, present

TORN = "torn"


class Remark(NamedTuple):
    kind: str
    message: str
    path: Path
    line: int | None = None

    @property
    def is_fault(self) -> bool:
        """A crash can tear a line, and loses nothing by it."""
        return self.kind != TORN

    @property
    def json(self) -> Json:
        return present(kind=self.kind, message=self.message, path=str(self.path), line=self.line)


class Chain:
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

    def remarks(self, noted: Head) -> Iterator[Remark]:
        """`noted` is a place that the chain is known to have reached."""
        lines: dict[int, int] = {}  # by record
        previous = 0
        for line, record in self.records.items():
            if record.seq in lines:
                yield self._remark(
                    "repeated", f"Record {record.seq} is there again, after line {lines[record.seq]}.", line
                )
                continue
            if record.seq < previous:
                yield self._remark("reordered", f"Record {record.seq} comes after record {previous}.", line)
            lines[record.seq], previous = line, record.seq
        yield from self._rewritten(lines, noted)
        present = sorted(lines)
        end = max([noted.seq, *present]) + 1
        for before, after in zip([0, *present], [*present, end], strict=True):
            yield from self._between(before, after, lines.get(after))

    def _rewritten(self, lines: dict[int, int], noted: Head) -> Iterator[Remark]:
        """Records that match their own hash, but not the one that was taken from them."""
        claims = [Head(self.records[line].seq - 1, self.records[line].prev) for line in lines.values()]
        for seq in sorted({claim.seq for claim in (*claims, noted) if self._contradicts(claim, lines)}):
            yield self._remark("edited", f"Record {seq or 1} was edited, and given a new hash.", lines.get(seq or 1))

    def _contradicts(self, claim: Head, lines: dict[int, int]) -> bool:
        if claim.seq == 0:
            return claim != START
        return claim.seq in lines and self.records[lines[claim.seq]].hash != claim.hash

    def _between(self, before: int, after: int, next_line: int | None) -> Iterator[Remark]:
        """A broken line is a missing record if there is one. A write that was cut short never counted."""
        broken = self._broken.get(before, [])
        missing = range(before + 1, after)
        likeliest = sorted(broken, key=lambda each: not is_json(each[1]))
        for seq, (number, line) in zip(missing, sorted(likeliest[: len(missing)]), strict=False):
            yield self._remark(
                "edited", f"Record {seq} {'was edited' if is_json(line) else 'is torn or damaged'}.", number
            )
        for number, line in likeliest[len(missing) :]:
            if is_json(line):
                yield self._remark("edited", "This line is no record of the chain.", number)
            else:
                yield self._remark(TORN, "This record is torn, as by a crash. The chain goes on without it.", number)
        if gone := missing[len(broken) :]:
            which = f"Record {gone[0]} was" if len(gone) == 1 else f"Records {gone[0]} to {gone[-1]} were"
            yield self._remark("removed", f"{which} removed{'' if next_line else ' from the end'}.", next_line)

    def _remark(self, kind: str, message: str, line: int | None) -> Remark:
        return Remark(kind, message, self._path, line)


def numbered_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    lines = enumerate(data.removeprefix(BOM_UTF8).split(b"\n"), 1)
    return ((number, line) for number, line in lines if line.strip())


def is_json(line: bytes) -> bool:
    try:
        parse(line)
    except ValueError:
        return False
    return True
