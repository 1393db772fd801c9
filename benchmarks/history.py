"""A data folder after months of scoring: runs, and five labels with their attempts for each."""

import json
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from teamlint.scoring.labels.label import label_id, label_version, new_label
from teamlint.scoring.labels.store import log_path
from teamlint.scoring.leases.attempts import active_entries, attempt_path, entry_id
from teamlint.scoring.rubrics import Pin, Rubric, read_rubric
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.runs.store import run_path
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, digest

RUNS = 10_000

_SPAN = timedelta(days=140)  # so a tenth of the runs lie in the 14-day window
_SCORERS = {"plan": ["clear"], "fix": ["tidy", "tested"]}
_LABELLED = (("plan", 1), ("fix", 1), ("fix", 2))
_PROSE = "Read the change, and weigh what it does against what was asked for. "
_USAGE = {"inputTokens": 18_250, "outputTokens": 310}
_JUDGE = {"tool": "claude", "isolation": "verified", "access": "read"}


def generate(folder: Path, runs: int = RUNS) -> list[str]:
    """Returns the runs' ids, oldest first. The newest run alone has a pass without labels."""
    home, now = Home(folder), clock.now()
    rubrics = {name: _rubric(name) for names in _SCORERS.values() for name in names}
    ids, lines = [f"r{number:016x}" for number in range(runs)], []
    for number, id in enumerate(ids):
        at = now - _SPAN * (runs - number) / runs
        _write(run_path(home, id), _run(id, at, home.install_id, rubrics, fixes=3 if id == ids[-1] else 2))
        for label in _labels(id, at, rubrics):
            attempt = _attempt(label)
            _write(attempt_path(home, attempt["entry"], attempt["attempt"]), attempt)
            lines.append(json.dumps(label, separators=(",", ":")) + "\n")
    log_path(home).write_text("".join(lines), encoding="utf-8")
    for pin in (rubric.pin for rubric in rubrics.values()):
        kept = {"sourceHash": pin.source_hash, "content": pin.content}
        _write(home.path("scores", "rubrics", f"{pin.source_hash}.json"), kept)
    return ids


def forget_leases(folder: Path) -> None:
    for entry in active_entries(home := Home(folder)):
        shutil.rmtree(home.path("scores", "attempts", entry))


def forget_cache(folder: Path) -> None:
    shutil.rmtree(Home(folder).path("cache"), ignore_errors=True)


def _write(path: Path, value: Json) -> None:
    """Unsynced, or 60,000 files would take minutes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")


def _rubric(name: str) -> Rubric:
    labels = "  - {value: ok, score: 1, description: It is.}\n  - {value: poor, score: 0, description: It is not.}\n"
    text = f"---\nlabels:\n{labels}passingScore: 1\nsamplingRate: 100\n---\nIs the work {name}? {_PROSE * 10}\n"
    return read_rubric(name, Pin.freeze(text, f"scorers/{name}.md"))


def _run(id: str, at: datetime, install_id: str, rubrics: dict[str, Rubric], fixes: int) -> Json:
    def work(number: int) -> Json:
        return {
            "pass": number,
            "installId": install_id,
            "tool": "claude",
            "outputs": {"summary": _PROSE * 4, "files": [f"src/module_{each}.py" for each in range(5)]},
            "tokens": {"input": 84_000, "output": 2_900, "cachedInput": 61_000},
        }

    steps = [{"id": id, "prompt": _PROSE * 5, "scorers": {"names": names}} for id, names in _SCORERS.items()]
    earlier = [{"outcome": "success", **work(number)} for number in range(1, fixes)]
    return {
        "schemaVersion": "v1alpha1",
        "id": id,
        "name": "bugfix",
        "revision": 9,
        "status": "succeeded",
        "createdAt": clock.stamp(at - timedelta(minutes=15)),
        "updatedAt": clock.stamp(at),
        "definition": {"schemaVersion": "v1alpha1", "name": "bugfix", "description": _PROSE, "steps": steps},
        "scorers": {name: rubric.pin.json for name, rubric in rubrics.items()},
        "steps": [
            {"id": "plan", "status": "succeeded", **work(1)},
            {"id": "fix", "status": "succeeded", **work(fixes), "passes": earlier},
        ],
        "settledAttempts": [],
    }


def _labels(id: str, at: datetime, rubrics: dict[str, Rubric]) -> Iterator[Json]:
    judge = {"kind": "model", **_JUDGE, "usage": _USAGE}
    for step, number in _LABELLED:
        for name in _SCORERS[step]:
            yield new_label(rubrics[name], "ok", Subject(id, step, number), judge, at, None)


def _attempt(label: Json) -> Json:
    entry = entry_id(label["scorer"], Subject.of(label["subject"]))
    return {
        "status": "succeeded",
        "attempt": f"a{digest(entry)[:8]}",
        "entry": entry,
        **{key: label[key] for key in ("scorer", "subject", "rubric")},
        "driver": {"kind": "ci", "machine": "bench", "workspace": ""},
        "judge": {**_JUDGE, "by": "tool_default"},
        **dict.fromkeys(("leasedAt", "expiresAt", "settledAt"), label["scoredAt"]),
        "usage": _USAGE,
        "labelId": label_id(label),
        "verdict": {"label": "ok", "score": 1, "passed": True, "version": label_version(label)},
    }
