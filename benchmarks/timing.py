"""Times whole processes in turn, so that a busy moment slows them all alike."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.programs import Done, NotMeasured, Program, last_words

_STOPWATCH = (sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py")))
_MOST_RUNS = 21


class Job(NamedTuple):
    program: Program
    team: str
    folder: Path
    paths: list[str]
    data: Path | None = None  # the scoring runtime's data folder
    reset: Callable[[], None] = lambda: None  # untimed, before each run


class Run(NamedTuple):
    wall: float
    cpu: float
    memory: float


class Result(NamedTuple):
    job: Job
    runs: list[Run]
    note: str  # what it read, or why there are no runs

    @property
    def median(self) -> Run:
        return Run(*(median(values) for values in zip(*self.runs, strict=True)))


def measure(jobs: list[Job], home: Path) -> list[Result]:
    results = [_warm_up(job, home) for job in jobs]
    for _ in range(_MOST_RUNS):
        for index, (result, status) in enumerate(results):
            if status is not None and _wants_more(result.runs):
                try:
                    result.runs.append(_time(result.job, home, status))
                except NotMeasured as reason:
                    results[index] = Result(result.job, [], str(reason)), None
    return [result for result, _ in results]


def _wants_more(runs: list[Run]) -> bool:
    """A job gets 8 seconds, and up to 40 for its first three runs, so that the whole takes minutes."""
    return sum(run.wall for run in runs) < (40 if len(runs) < 3 else 8)


def _warm_up(job: Job, home: Path) -> tuple[Result, int | None]:
    """Checks that the program reads the team. This also fills the caches and compiles bytecode."""
    try:
        done = _start([str(job.program.executable), *job.program.proof_arguments.split()], job, home)
    except OSError as error:
        return Result(job, [], f"it did not start: {error.strerror}"), None
    try:
        return Result(job, [], job.program.proof(done, job.paths)), done.returncode
    except NotMeasured as reason:
        return Result(job, [], str(reason)), None
    except (ValueError, KeyError):
        return Result(job, [], f"it gave no report: {last_words(done)}"), None


def _time(job: Job, home: Path, expected_status: int) -> Run:
    done = _start([*_STOPWATCH, str(job.program.executable), *job.program.arguments.split()], job, home)
    done.check_returncode()
    status, *figures = done.stdout.split()
    if int(status) != expected_status:
        raise NotMeasured(f"a timed run exited {status}, and the first run {expected_status}")
    return Run(*map(float, figures))


def environment(home: Path) -> dict[str, str]:
    """An empty home holds no settings and no opt-in to telemetry."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LC_ALL": "C.UTF-8", "DO_NOT_TRACK": "1"}


def _start(command: list[str], job: Job, home: Path) -> Done:
    env = environment(home)
    env |= {"TEAMLINT_HOME": str(job.data)} if job.data else {}
    job.reset()
    return subprocess.run(
        command, cwd=job.folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
