"""Removing what no lease needs any more. Attempts, labels and reasoning stay for good."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path

from teamlint.scoring.leases.attempts import (
    ATTEMPT_ID,
    SOURCE_HASH,
    Attempt,
    EntryRequest,
    all_entries,
    is_live,
    marker_path,
    members_of,
    read_attempts,
    read_request,
    request_path,
)
from teamlint.scoring.leases.entries import WINDOW, Backlog, requested_at
from teamlint.scoring.leases.lease import rubric_path
from teamlint.scoring.store.files import names_in, read_json, remove, write_json
from teamlint.scoring.store.home import Home


def raw_path(home: Home, attempt_id: str) -> Path:
    return home.path("scores", "raw", f"{attempt_id}.txt")


def sweep(home: Home, backlog: Backlog, active: dict[str, list[Attempt]], now: datetime) -> None:
    """Removes unused rubrics, output, requests and markers, under the lock. `active` has each entry's attempts."""
    _sweep_rubrics_and_raw(home, active)
    for entry, attempts in active.items():
        request = read_request(home, entry)
        if request and request == backlog.requests.get(entry) and _is_done(backlog, entry, request, now):
            remove(request_path(home, entry))
            request = None
        if not request and not any(is_live(each, now) for each in attempts):
            remove(marker_path(home, entry))


def stale_evidence(home: Home, live_ids: set[str]) -> list[Path]:
    """The evidence folders of no live lease. They are listed under the lock, so none is just being taken."""
    folder = home.path("scores", "evidence")
    names = [name for name in names_in(folder) if ATTEMPT_ID.fullmatch(name.partition(".tmp-")[0])]
    return [folder / name for name in names if name.partition(".")[0] not in live_ids]


def _is_done(backlog: Backlog, entry: str, request: EntryRequest, now: datetime) -> bool:
    if entry in backlog.entries:
        return backlog.state(entry, now) not in ("open", "leased")
    return entry in backlog.labelled or requested_at(request) + WINDOW <= now


def _sweep_rubrics_and_raw(home: Home, active: dict[str, list[Attempt]]) -> None:
    hashes = list(filter(SOURCE_HASH.fullmatch, names_in(home.path("scores", "rubrics"), ".json")))
    outputs = list(filter(ATTEMPT_ID.fullmatch, names_in(home.path("scores", "raw"), ".txt")))
    users = _users(home, {*hashes, *outputs}, active)
    for source_hash in set(hashes) - set(users):
        remove(rubric_path(home, source_hash))
    for id in outputs:
        newest = (read_attempts(home, entry)[-1:] for entry in users.get(id, ()))
        if all(each["attempt"] != id for each in chain.from_iterable(newest)):
            remove(raw_path(home, id))


def _users(home: Home, names: set[str], active: dict[str, list[Attempt]]) -> dict[str, list[str]]:
    """For each rubric's hash and attempt id, entries that use it. Remembered, since a search may read every attempt."""
    path = home.path("cache", "users.json")
    remembered = read_json(path, "users") or {}
    users = {name: remembered[name] for name in names if name in remembered}
    attempts = chain(*active.values(), _every_attempt(home))
    while len(users) < len(names) and (attempt := next(attempts, None)):
        for name in names & {attempt["attempt"], attempt["rubric"]["sourceHash"]}:
            users.setdefault(name, members_of(attempt))
    if users != remembered:
        write_json(path, users)
    return users


def _every_attempt(home: Home) -> Iterator[Attempt]:
    for entry in all_entries(home):
        yield from read_attempts(home, entry)
