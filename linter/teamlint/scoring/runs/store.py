"""The run records in the data folder, and a cached index of them, so that finding a few runs parses only those.

The index is never trusted over the files: losing or damaging it costs one slow call.
"""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.errors import reason_of
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.runs.model import RUN_ID, Run
from teamlint.scoring.store.files import read_bytes, read_json, write_file
from teamlint.scoring.store.home import Home
from teamlint.wording import listed, quote

_LAYOUT = 1
_SECOND = 10**9
_FINE_TICK, _COARSE_TICK = _SECOND // 20, 2 * _SECOND

_MOST_NAMED = 10


class IndexedRun(NamedTuple):
    """What the index holds of a run."""

    id: str
    workflow: str
    status: str
    created_at: float  # seconds since 1970
    updated_at: float
    identity: str | None = None  # changes with the file; None while the file is too new for that


def summaries(home: Home, folder: Path, read: Callable[[str], Run | None]) -> list[IndexedRun]:
    """Every run's entry in the index, in no order. `read` is called for each file that is new, changed or damaged."""
    path = home.path("cache", "runs")
    cached, kept, found = _load(path), {}, []
    started = time.time_ns()
    for id, state in _files(folder):
        identity = f"{id} {state.st_mtime_ns} {state.st_ctime_ns} {state.st_size} {state.st_ino}"
        if fields := cached.get(identity):
            kept[identity] = fields
        elif run := read(id):
            fields = [run.name, run.status, run.created_at.timestamp(), run.updated_at.timestamp()]
            if _is_settled(state, started):
                kept[identity] = fields
        else:
            continue
        name, status, created_at, updated_at = fields
        found.append(IndexedRun(id, name, status, created_at, updated_at, identity if identity in kept else None))
    if kept != cached:
        _save(home, path, kept)
    return found


def _files(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(".json"):
                    try:
                        yield entry.name.removesuffix(".json"), entry.stat()
                    except FileNotFoundError:
                        continue  # removed meanwhile
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        message = f"{quote(str(error.filename or folder))} cannot be read: {reason_of(error)}."
        raise ScoringError("storage_failed", f"{message} Fix that, and run it again.") from error


def _is_settled(state: os.stat_result, now: int) -> bool:
    """Whether a file is old enough to cache: a second edit within one tick of the clock leaves the same times."""
    return now - state.st_ctime_ns > (_FINE_TICK if state.st_ctime_ns % _SECOND else _COARSE_TICK)


def _load(path: Path) -> dict[str, list[Any]]:
    with suppress(ScoringError):
        seal, _, body = (read_bytes(path) or b"").partition(b"\n")
        if seal == _seal(body):
            cached: dict[str, list[Any]] = json.loads(body)
            return cached
    return {}


def _save(home: Home, path: Path, cached: dict[str, list[Any]]) -> None:
    """Writes the index, with no lock: whichever caller writes last, each entry is true of the file that it names."""
    body = json.dumps(cached, separators=(",", ":")).encode()
    with suppress(ScoringError):
        home.prepare()
        write_file(path, _seal(body) + b"\n" + body)


def _seal(body: bytes) -> bytes:
    return b"%d %08x" % (_LAYOUT, zlib.crc32(body))


def run_path(home: Home, run_id: str) -> Path:
    return home.path("workflows", "runs", f"{run_id}.json")


def read_run(home: Home, run_id: str) -> Run | None:
    record = read_json(run_path(home, run_id), "run") if RUN_ID.fullmatch(run_id) else None
    if record and record["id"] != run_id:
        warn(f"{quote(str(run_path(home, run_id)))} is left out, since it holds the run {quote(record['id'])}.")
        return None
    return Run(record) if record else None


def require_run(home: Home, run_id: str) -> Run:
    if run := read_run(home, run_id):
        return run
    newest = [each.id for each in newest_first(home)[:_MOST_NAMED]]
    advice = f"The newest are {listed(newest)}." if newest else "Add one with `teamlint runs import` or `runs record`."
    raise ScoringError("run_not_found", f"There is no run {quote(run_id)} here. {advice}")


def read_runs(home: Home, run_ids: Iterable[str]) -> Iterator[Run]:
    return filter(None, (read_run(home, id) for id in run_ids))


def recent_runs(home: Home, since: datetime) -> list[IndexedRun]:
    """The runs that are running, or were updated after `since`."""
    limit = since.timestamp()
    return sorted(each for each in _summaries(home) if each.status == "running" or each.updated_at > limit)


def newest_first(home: Home) -> list[IndexedRun]:
    """Every run, by when it was created."""
    return sorted(_summaries(home), key=lambda each: (-each.created_at, each.id))


def refresh_index(home: Home) -> None:
    """Updates the index after many runs were stored, so that the next driver need not read them all."""
    _summaries(home)


def _summaries(home: Home) -> list[IndexedRun]:
    return summaries(home, _folder(home), lambda id: read_run(home, id))


def _folder(home: Home) -> Path:
    return home.path("workflows", "runs")
