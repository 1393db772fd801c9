"""The run records in the data folder."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from teamlint.scoring.files import names_in, read_json
from teamlint.scoring.home import Home
from teamlint.scoring.refusal import Refusal, warn
from teamlint.scoring.runs.model import RUN_ID, Run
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
    newest = [run.id for run in sorted(all_runs(home), key=lambda run: run.created_at, reverse=True)[:_MOST_NAMED]]
    advice = f"The newest are {listed(newest)}." if newest else "Add one with `teamlint runs import` or `runs record`."
    raise Refusal("run_not_found", f"There is no run {quote(run_id)} here. {advice}")


def all_runs(home: Home) -> Iterator[Run]:
    return filter(None, (read_run(home, id) for id in names_in(home.path("workflows", "runs"), ".json")))


def recent_runs(home: Home, since: datetime) -> list[Run]:
    """Those that are running, or were updated after `since`."""
    return [run for run in all_runs(home) if run.status == "running" or run.updated_at > since]
