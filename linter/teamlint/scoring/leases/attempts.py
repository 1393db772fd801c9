"""The stored record of each lease on each entry.

Attempts are never swept, so a marker in `scores/active/` names the few entries that may have a live lease or a
request. It is written before either.
"""

import os
import re
import socket
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired, TypedDict

from teamlint.scoring.rubrics import RubricVersion
from teamlint.scoring.runs.model import Run, Subject, SubjectRecord
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import names_in, read_json, write_file
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, canon, digest, list_at

LIFETIME = timedelta(minutes=30)

_INDEXED = "indexed"
_CLOCK_SLACK = 5  # seconds

ENTRY_ID = re.compile(r"s[0-9a-f]{13}")

ATTEMPT_ID = re.compile(r"a[0-9a-f]{8}")

SOURCE_HASH = re.compile(r"[0-9a-f]{64}")


Status = Literal["leased", "succeeded", "failed", "released"]


class AttemptVerdict(TypedDict):
    """The label that an attempt gave, and that label's version."""

    label: str
    score: float
    passed: bool
    version: str


class Attempt(TypedDict):
    """One lease on one entry, as it is stored. The attempts of a batch share their `attempt` id."""

    status: Status
    attempt: str
    entry: str
    scorer: str
    subject: SubjectRecord
    driver: dict[str, str]
    rubric: RubricVersion
    judge: Json  # `Judge.json`, with the `isolation` and `access` that were offered
    leasedAt: str
    expiresAt: str
    batch: NotRequired[list[str]]
    pid: NotRequired[int]  # of teamlint's own process, where that holds it
    usage: NotRequired[Json]
    settledAt: NotRequired[str]
    code: NotRequired[str]  # why it failed
    labelId: NotRequired[str]  # this and `verdict` once it has succeeded
    verdict: NotRequired[AttemptVerdict]


class EntryRequest(TypedDict):
    """An entry that `score --run` has asked for, as it is stored."""

    entry: str
    scorer: str
    subject: SubjectRecord
    pin: Json
    requestedAt: str
    batch: NotRequired[bool]


class Driver(NamedTuple):
    """The program that holds a lease."""

    kind: str
    machine: str
    workspace: str

    @classmethod
    def of(cls, data: Mapping[str, str]) -> "Driver":
        return cls(*(data[key] for key in cls._fields))


def attempt_path(home: Home, entry: str, attempt: str) -> Path:
    return home.path("scores", "attempts", entry, f"{attempt}.json")


def request_path(home: Home, entry: str) -> Path:
    return home.path("scores", "attempts", entry, "request.json")


def read_attempt(home: Home, entry: str, attempt: str) -> Attempt | None:
    record = read_json(attempt_path(home, entry, attempt), "attempt")
    return record if record and (record["entry"], record["attempt"]) == (entry, attempt) else None


def read_attempts(home: Home, entry: str) -> list[Attempt]:
    """An entry's attempts, oldest first."""
    ids = filter(ATTEMPT_ID.fullmatch, names_in(home.path("scores", "attempts", entry), ".json"))
    return sorted(filter(None, (read_attempt(home, entry, id) for id in ids)), key=leased_at)


def read_request(home: Home, entry: str) -> EntryRequest | None:
    request = read_json(request_path(home, entry), "request")
    return request if request and request["entry"] == entry else None


def ref_of(attempt: Attempt) -> str:
    return f"{attempt['entry']}/{attempt['attempt']}"


def members_of(attempt: Attempt) -> list[str]:
    """The entries that share its lease."""
    return attempt.get("batch") or [attempt["entry"]]


def leased_at(attempt: Attempt) -> datetime:
    return clock.instant(attempt["leasedAt"])


def is_live(attempt: Attempt, now: datetime) -> bool:
    return attempt["status"] == "leased" and clock.instant(attempt["expiresAt"]) > now


def is_orphaned(attempt: Attempt) -> bool:
    """Whether it is held by a process of teamlint's on this machine that has died."""
    drain = re.fullmatch(r"teamlint-drain-([0-9]{1,9})", attempt["driver"]["kind"])  # as the first release named it
    pid = attempt.get("pid") or (int(drain[1]) if drain else None)
    if type(pid) is not int or pid <= 0 or attempt["driver"]["machine"] != socket.gethostname():
        return False
    import psutil

    try:
        process = psutil.Process(pid)
        is_another = process.create_time() > leased_at(attempt).timestamp() + _CLOCK_SLACK
        return bool(is_another or process.status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


def live_attempts(home: Home, entries: Iterable[str], now: datetime) -> list[Attempt]:
    return [each for entry in entries for each in read_attempts(home, entry) if is_live(each, now)]


def settled(attempt: Attempt, status: Status, now: datetime) -> Attempt:
    return {**attempt, "status": status, "settledAt": clock.stamp(now)}


def by_path(home: Home, attempts: list[Attempt]) -> dict[Path, Attempt]:
    return {attempt_path(home, each["entry"], each["attempt"]): each for each in attempts}


def all_entries(home: Home) -> list[str]:
    return list(filter(ENTRY_ID.fullmatch, names_in(home.path("scores", "attempts"))))


def marker_path(home: Home, entry: str) -> Path:
    return home.path("scores", "active", entry)


def mark_active(home: Home, entry: str) -> None:
    write_file(marker_path(home, entry), "", once=True)


def active_entries(home: Home) -> list[str]:
    names = names_in(home.path("scores", "active"))
    if _INDEXED not in names:  # a new store, or one that was copied from teamai
        attempts = home.path("scores", "attempts")
        requested = [entry for entry in all_entries(home) if os.path.exists(f"{attempts}/{entry}/request.json")]
        home.prepare()
        for name in (*requested, _INDEXED):
            mark_active(home, name)
        names = sorted({*names, *requested})
    return list(filter(ENTRY_ID.fullmatch, names))


def requested_path(home: Home, run_id: str) -> Path:
    """The file that lists a run's entries that were ever requested, which its record cannot tell."""
    return home.path("scores", "requested", f"{run_id}.json")


def requested_entries(home: Home, run_id: str) -> list[str]:
    listed = list_at(read_json(requested_path(home, run_id)), "entries")
    return [id for id in listed if isinstance(id, str) and ENTRY_ID.fullmatch(id)]


def attempts_on(home: Home, run: Run) -> list[Attempt]:
    return [each for entry in set(_entries_of(home, run)) for each in read_attempts(home, entry)]


def _entries_of(home: Home, run: Run) -> Iterator[str]:
    yield from requested_entries(home, run.id)
    for each in run.passes:
        if definition := run.definition(each.step):
            yield from (entry_id(name, run.subject(each)) for name in definition.scorers)


def entry_id(scorer: str, subject: Subject) -> str:
    return "s" + digest(canon({"scorer": scorer, "subject": subject.json}))[:13]
