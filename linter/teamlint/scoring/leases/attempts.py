"""The stored record of each lease on each entry.

Attempts are never swept, so a marker in `scores/active/` names the few entries that may have a live lease or a
request. It is written before either.
"""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.runs.model import Run, Subject
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import names_in, read_json, write_file
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, canon, digest, items, mapping

LIFETIME = timedelta(minutes=30)

_INDEXED = "indexed"

ENTRY_ID = re.compile(r"s[0-9a-f]{13}")

ATTEMPT_ID = re.compile(r"a[0-9a-f]{8}")

SOURCE_HASH = re.compile(r"[0-9a-f]{64}")


class Driver(NamedTuple):
    kind: str
    machine: str
    workspace: str

    @classmethod
    def of(cls, data: Json) -> "Driver":
        return cls(*(data[key] for key in cls._fields))


def attempt_path(home: Home, entry: str, attempt: str) -> Path:
    return home.path("scores", "attempts", entry, f"{attempt}.json")


def request_path(home: Home, entry: str) -> Path:
    return home.path("scores", "attempts", entry, "request.json")


def read_attempt(home: Home, entry: str, attempt: str) -> Json | None:
    record = read_json(attempt_path(home, entry, attempt), "attempt")
    return record if record and (record["entry"], record["attempt"]) == (entry, attempt) else None


def read_attempts(home: Home, entry: str) -> list[Json]:
    """Oldest first."""
    ids = filter(ATTEMPT_ID.fullmatch, names_in(home.path("scores", "attempts", entry), ".json"))
    return sorted(filter(None, (read_attempt(home, entry, id) for id in ids)), key=leased_at)


def read_request(home: Home, entry: str) -> Json | None:
    request = read_json(request_path(home, entry), "request")
    return request if request and request["entry"] == entry else None


def ref_of(attempt: Json) -> str:
    return f"{attempt['entry']}/{attempt['attempt']}"


def members_of(attempt: Json) -> list[str]:
    """The entries that share its lease."""
    return attempt.get("batch") or [attempt["entry"]]


def leased_at(attempt: Json) -> datetime:
    return clock.instant(attempt["leasedAt"])


def is_live(attempt: Json, now: datetime) -> bool:
    return attempt["status"] == "leased" and clock.instant(attempt["expiresAt"]) > now


def live_attempts(home: Home, entries: Iterable[str], now: datetime) -> list[Json]:
    return [each for entry in entries for each in read_attempts(home, entry) if is_live(each, now)]


def settled(attempt: Json, status: str, now: datetime, **fields: object) -> Json:
    return {**attempt, "status": status, "settledAt": clock.stamp(now), **fields}


def by_path(home: Home, attempts: list[Json]) -> dict[Path, Json]:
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
    """Lists the run's entries that were ever requested, which its record cannot tell."""
    return home.path("scores", "requested", f"{run_id}.json")


def requested_entries(home: Home, run_id: str) -> list[str]:
    listed = items(mapping(read_json(requested_path(home, run_id))).get("entries"))
    return [id for id in listed if isinstance(id, str) and ENTRY_ID.fullmatch(id)]


def attempts_on(home: Home, run: Run) -> list[Json]:
    return [each for entry in set(_entries_of(home, run)) for each in read_attempts(home, entry)]


def _entries_of(home: Home, run: Run) -> Iterator[str]:
    yield from requested_entries(home, run.id)
    for each in run.passes:
        if definition := run.definition(each.step):
            yield from (entry_id(name, run.subject(each)) for name in definition.scorers)


def entry_id(scorer: str, subject: Subject) -> str:
    return "s" + digest(canon({"scorer": scorer, "subject": subject.json}))[:13]
