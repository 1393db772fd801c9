"""Keeping a judge's votes in the team repo, and replaying them with no model."""

import json
from collections.abc import Mapping

from teamlint.fixing.writing import replace_file
from teamlint.scoring.calibration.statistics import Ballot
from teamlint.scoring.calibration.suites import require_labels, stop_on, team_rubric
from teamlint.scoring.calibration.team_files import writable_path
from teamlint.scoring.calibration.trials import Trial, result_of, rubric_json
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, encoded, present
from teamlint.team.calibration import Suite
from teamlint.team.recordings import Recording, fingerprint
from teamlint.wording import joined, quote

_VERSION = 1


def record(setup: Setup, suite: Suite, trial: Trial, rubric_fingerprint: str, note: str | None) -> Json:
    """Neither reasoning nor the text of an error goes into the repo."""
    about = present(recordedAt=clock.stamp(clock.now()), note=note)
    head = {
        "version": _VERSION,
        **about,
        "rubric": rubric_json(trial.rubric) | {"fingerprint": rubric_fingerprint},
        "judge": trial.judge,
        "evidence": trial.evidence,
    }
    cases = {
        each.case: {"fingerprint": fingerprint(suite.evidence[each.case]), "votes": each.votes}
        for each in trial.ballots
    }
    # A line for each case keeps a diff readable.
    text = f'{{\n{_lines(head, "  ")},\n  "cases": {{\n{_lines(cases, "    ")}\n  }}\n}}\n'
    replace_file(writable_path(setup, suite.recording_path), encoded(text))
    return {"path": suite.recording_path, **about, "replayed": False}


def replay(setup: Setup, suite: Suite, thresholds: Mapping[str, float]) -> Json:
    recording = Recording(suite)
    if not recording.exists:
        advice = f"Make it with {quote(f'teamlint calibrate {suite.scorer} --record')}, and commit it."
        raise ScoringError("recording_not_found", f"There is no {quote(recording.path)} to replay. {advice}")
    stop_on(suite.tree, recording.faults)
    data = recording.root.data
    about = present(path=recording.path, recordedAt=data["recordedAt"], note=data.get("note"), replayed=True)
    # As recorded, since a checkout with other line ends hashes differently.
    named = {"rubric": present(path=data["rubric"]["path"], sourceHash=data["rubric"].get("sourceHash"))}
    if (changes := recording.changes()) or not recording.scorer:
        reason = f"Since these answers were recorded, {joined(changes)}. {recording.remedy}"
        return {"status": "stale", "reason": reason, **named, "judge": data["judge"], "recording": about}
    rubric = team_rubric(setup, recording.scorer)
    require_labels(suite, rubric)
    ballots = [Ballot(case.name, case.label, tuple(data["cases"][case.name]["votes"])) for case in suite.cases]
    trial = Trial(rubric, data["judge"], data.get("evidence"), ballots)
    return result_of(suite, trial, thresholds) | named | {"recording": about}


def _lines(fields: Json, indent: str) -> str:
    pairs = ([json.dumps(each, ensure_ascii=False) for each in pair] for pair in fields.items())
    return ",\n".join(f"{indent}{key}: {value}" for key, value in pairs)
