"""How well a judge's votes match the known answers.

The unit is the case, since repeats of one case are not independent. Each figure is one division of whole numbers, so
that a value which equals its threshold meets it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import comb, sqrt
from typing import NamedTuple

from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.store.json import Json, present

Vote = str | None  # None is a call that failed

CONFIDENCE = 0.95
_Z = 1.959963984540054  # the normal quantile for CONFIDENCE, on both sides


class Ballot(NamedTuple):
    """Every vote on one case."""

    case: str
    known: str
    votes: tuple[Vote, ...]

    @property
    def leaders(self) -> list[Vote]:
        counts = Counter(self.votes)
        return [vote for vote, count in counts.items() if count == max(counts.values())]

    @property
    def label(self) -> str | None:
        """The label with more votes than any other, and than there are failed calls."""
        return self.leaders[0] if len(self.leaders) == 1 else None

    @property
    def outcome(self) -> str:
        if self.label is None:
            return "errored" if len(self.leaders) == 1 else "tied"
        return "correct" if self.label == self.known else "wrong"

    @property
    def is_correct(self) -> bool:
        return self.label == self.known

    @property
    def json(self) -> Json:
        return {"case": self.case, "known": self.known, "label": self.label, "outcome": self.outcome} | {
            "votes": list(self.votes)
        }


def measure(rubric: Rubric, ballots: Sequence[Ballot]) -> Json:
    """The judge's metrics. One that is not defined is None."""
    labels = sorted(rubric.choices, key=lambda value: -rubric.choices[value].score)
    by_known = {label: [each for each in ballots if each.known == label] for label in labels}
    votes = [vote for each in ballots for vote in each.votes]
    return {
        "accuracy": rate([each.is_correct for each in ballots]),
        "withinOne": rate([_is_within_one(rubric, each) for each in ballots]),
        "recall": {label: rate([each.is_correct for each in cases]) for label, cases in by_known.items()},
        "falsePass": _misjudged(rubric, ballots, passes=False),
        "falseFail": _misjudged(rubric, ballots, passes=True),
        "kappa": kappa(ballots),
        "calibrationError": calibration_error(ballots),
        "errored": rate([vote is None for vote in votes]) | {"interval": None},
        "confusion": {label: _confusion_row(labels, cases) for label, cases in by_known.items()},
    }


def rate(outcomes: Sequence[bool]) -> Json:
    count, total = sum(outcomes), len(outcomes)
    interval = wilson(count, total)
    return {"count": count, "total": total, "rate": _share(count, total), "interval": interval and list(interval)}


def kappa(ballots: Sequence[Ballot]) -> float | None:
    """Cohen's kappa, unweighted. A case without a label disagrees."""
    total, agreed = len(ballots), sum(each.is_correct for each in ballots)
    judged = Counter(each.label for each in ballots)
    by_chance = sum(judged[each.known] for each in ballots)
    return _share(total * agreed - by_chance, total * total - by_chance)


def calibration_error(ballots: Sequence[Ballot]) -> float | None:
    """The gap between the leading vote's share and how often it is right, with a bin for each share."""
    repeats = len(ballots[0].votes) if ballots else 0
    if repeats < 2:
        return None
    gaps: defaultdict[int, int] = defaultdict(int)
    for each in ballots:
        lead = each.votes.count(each.leaders[0])
        gaps[lead] += repeats * each.is_correct - lead
    return _share(sum(map(abs, gaps.values())), repeats * len(ballots))


def compare(first: Sequence[Ballot], second: Sequence[Ballot]) -> Json:
    """The paired comparison of two variants, on the same cases in the same order."""
    pairs = list(zip(first, second, strict=True))
    right = Counter((a.is_correct, b.is_correct) for a, b in pairs)
    lost, gained = right[True, False], right[False, True]
    return {
        "bothCorrect": right[True, True],
        "onlyFirstCorrect": lost,
        "onlySecondCorrect": gained,
        "neitherCorrect": right[False, False],
        "accuracyChange": _share(gained - lost, len(pairs)),
        "pValue": mcnemar(lost, gained),
        "differing": [a.case for a, b in pairs if (a.label, a.outcome) != (b.label, b.outcome)],
    }


def mcnemar(lost: int, gained: int) -> float:
    """The p-value of McNemar's exact test, on both sides."""
    total = lost + gained
    return min(1.0, 2 * sum(comb(total, count) for count in range(min(lost, gained) + 1)) / (1 << total))


def _share(count: int, total: int) -> float | None:
    return count / total if total else None


def _is_within_one(rubric: Rubric, ballot: Ballot) -> bool:
    """Whether the judged label is at most one step from the known one. Labels with one score share a step."""
    if ballot.label is None:
        return False
    steps = sorted({choice.score for choice in rubric.choices.values()})
    given, known = (steps.index(rubric.choices[label].score) for label in (ballot.label, ballot.known))
    return abs(given - known) <= 1


def _misjudged(rubric: Rubric, ballots: Sequence[Ballot], *, passes: bool) -> Json:
    """The error rate among the cases that should pass, or should fail.

    Doubt counts against the judge, so an outage flatters none.
    """
    cases = [each for each in ballots if rubric.passes(each.known) == passes]
    wrong = [any(vote is None or rubric.passes(vote) != passes for vote in each.leaders) for each in cases]
    undecided = sum(is_wrong and each.label is None for each, is_wrong in zip(cases, wrong, strict=True))
    return rate(wrong) | {"undecided": undecided}


def _confusion_row(labels: Sequence[str], ballots: Sequence[Ballot]) -> Json:
    given, outcomes = Counter(each.label for each in ballots), Counter(each.outcome for each in ballots)
    return {"labels": {each: given[each] for each in labels}, "tied": outcomes["tied"], "errored": outcomes["errored"]}


def gates(metrics: Json, thresholds: Mapping[str, float]) -> list[Json]:
    """Holds the metrics against each threshold, and `min-recall` against each label. What is not defined is not met."""
    accuracy = metrics["accuracy"]
    values = {
        "min-cases": accuracy["total"],
        "min-accuracy": accuracy["rate"],
        "min-accuracy-low": accuracy["interval"] and accuracy["interval"][0],
        "min-within-one": metrics["withinOne"]["rate"],
        "min-kappa": metrics["kappa"],
        "max-false-pass-rate": metrics["falsePass"]["rate"],
        "max-false-fail-rate": metrics["falseFail"]["rate"],
        "max-calibration-error": metrics["calibrationError"],
        "max-errored-rate": metrics["errored"]["rate"],
    }
    found = []
    for name, limit in thresholds.items():
        if name == "min-recall":
            found += [_gate(name, limit, recall["rate"], label) for label, recall in metrics["recall"].items()]
        else:
            found.append(_gate(name, limit, values[name]))
    return found


def _gate(name: str, limit: float, value: float | None, label: str | None = None) -> Json:
    is_met = value is not None and (value >= limit if name.startswith("min-") else value <= limit)
    return present(threshold=name, label=label) | {"limit": limit, "value": value, "met": is_met}


def wilson(successes: int, total: int) -> tuple[float, float] | None:
    """Wilson's score interval, which stays honest at 0%, at 100% and on small samples. None without a sample."""
    if not 0 <= successes <= total:
        raise ValueError(f"{successes} of {total} is no rate")
    if total == 0:
        return None
    centre = successes + _Z**2 / 2
    margin = _Z * sqrt(successes * (total - successes) / total + _Z**2 / 4)
    scale = total + _Z**2
    # Rounding must not move an end that is exact.
    return (
        0.0 if successes == 0 else (centre - margin) / scale,
        1.0 if successes == total else (centre + margin) / scale,
    )
