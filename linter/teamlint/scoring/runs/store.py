"""The run records in the data folder."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.runs.index import Summary, summaries
from teamlint.scoring.runs.model import RUN_ID, Run
from teamlint.scoring.store.files import read_json
from teamlint.scoring.store.home import Home
from teamlint.wording import listed, quote

_MOST_NAMED = 10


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


def recent_runs(home: Home, since: datetime) -> list[Summary]:
    """Those that are running, or were updated after `since`."""
    limit = since.timestamp()
    return sorted(each for each in _summaries(home) if each.status == "running" or each.updated_at > limit)


def newest_first(home: Home) -> list[Summary]:
    """Every run, by when it was created."""
    return sorted(_summaries(home), key=lambda each: (-each.created_at, each.id))


def refresh_index(home: Home) -> None:
    """After storing many runs, so that the next driver need not read them all."""
    _summaries(home)


def _summaries(home: Home) -> list[Summary]:
    return summaries(home, _folder(home), lambda id: read_run(home, id))


def _folder(home: Home) -> Path:
    return home.path("workflows", "runs")
