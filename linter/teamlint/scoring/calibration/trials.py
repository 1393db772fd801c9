"""One judge's votes on a scorer's cases, and the result that follows from them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from teamlint.scoring.calibration.gates import gates
from teamlint.scoring.calibration.statistics import Ballot, measure
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.store.json import Json, present
from teamlint.team.calibration import Suite
from teamlint.team.families import model_family


class Failure(NamedTuple):
    case: str
    code: str
    message: str


class Trial(NamedTuple):
    """`judge` and `evidence` have the shapes that the schema `calibration-recording` gives them."""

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
    """The trials differ only in their judges."""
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
