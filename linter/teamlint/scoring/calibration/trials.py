"""One judge's votes on a scorer's cases: the result that follows from them, and their recording in the team repo."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from teamlint.scoring.calibration.statistics import Ballot, gates, measure
from teamlint.scoring.calibration.suites import require_labels, stop_on, team_rubric, writable_path
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.evidence import prompt
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, encoded, present
from teamlint.source.atomic import replace_file
from teamlint.team.calibration import Recording, Suite, fingerprint
from teamlint.team.tools import model_family
from teamlint.wording import joined, quote

_VERSION = 1


class Failure(NamedTuple):
    """A call that gave no vote."""

    case: str
    code: str
    message: str


class Trial(NamedTuple):
    """One judge's votes on every case. `judge` and `evidence` are as in the schema `calibration-recording`."""

    rubric: Rubric
    judge: Json
    evidence: Json | None
    ballots: Sequence[Ballot]
    failures: Sequence[Failure] = ()
    usage: Json | None = None

    @property
    def was_answered(self) -> bool:
        return any(vote is not None for each in self.ballots for vote in each.votes)


def result_of(suite: Suite, trial: Trial, thresholds: Mapping[str, float]) -> Json:
    metrics = measure(trial.rubric, trial.ballots)
    held = gates(metrics, thresholds)
    fails = not trial.was_answered or not all(gate["met"] for gate in held)
    return {
        "status": "failed" if fails else "passed" if held else "ungated",
        "rubric": rubric_json(trial.rubric),
        "judge": trial.judge,
        "scope": scope_of(suite, [trial]),
        "metrics": metrics,
        "gates": held,
        "cases": [each.json for each in trial.ballots],
        "failures": failures_json(trial.failures),
        "usage": trial.usage,
    }


def rubric_json(rubric: Rubric) -> Json:
    return present(path=rubric.pin.relative_path, sourceHash=rubric.pin.source_hash)


def scope_of(suite: Suite, trials: Sequence[Trial]) -> Json:
    """What a result rests on. The trials differ only in their judges."""
    trial, families = trials[0], {_family_of(each.judge) for each in trials}
    authors = [model_family(case.author, case.author) for case in suite.cases]
    relations = Counter(
        "unknown" if None in (each, *families) else "same" if each in families else "other" for each in authors
    )
    labellers = Counter(case.by for case in suite.cases)
    return {
        "cases": len(trial.ballots),
        "repeats": len(trial.ballots[0].votes),
        "labelledBy": {who: labellers[who] for who in ("person", "model")},
        "authorFamily": {relation: relations[relation] for relation in ("same", "other", "unknown")},
        "evidence": trial.evidence,
    }


def failures_json(failures: Sequence[Failure]) -> list[Json]:
    causes = Counter((each.code, each.message) for each in failures)
    return [{"code": code, "message": message, "calls": calls} for (code, message), calls in causes.most_common()]


def _family_of(judge: Json) -> str | None:
    reported = (model_family(model, None) for model in judge.get("reportedModels", []))
    return next(filter(None, reported), None) or model_family(judge.get("model"), judge["tool"])


def record(setup: Setup, suite: Suite, trial: Trial, rubric_fingerprint: str, note: str | None) -> Json:
    """Writes the votes into the team repo, with neither reasoning nor the text of an error."""
    about = present(recordedAt=clock.stamp(clock.now()), note=note)
    head = {
        "version": _VERSION,
        **about,
        "rubric": rubric_json(trial.rubric) | {"fingerprint": rubric_fingerprint},
        "prompt": prompt.VERSION,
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
    """The result of the recorded votes, with no model."""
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
    if data.get("prompt", 1) != prompt.VERSION:
        about["promptChanged"] = True
        cause = (
            f"{quote(recording.path)} is STALE in its prompt: it was recorded with one that teamlint no longer sends"
        )
        warn(f"{cause}, so its figures may not hold. {recording.remedy}")
    rubric = team_rubric(setup, recording.scorer)
    require_labels(suite, rubric)
    ballots = [Ballot(case.name, case.label, tuple(data["cases"][case.name]["votes"])) for case in suite.cases]
    trial = Trial(rubric, data["judge"], data.get("evidence"), ballots)
    return result_of(suite, trial, thresholds) | named | {"recording": about}


def _lines(fields: Json, indent: str) -> str:
    pairs = ([json.dumps(each, ensure_ascii=False) for each in pair] for pair in fields.items())
    return ",\n".join(f"{indent}{key}: {value}" for key, value in pairs)
