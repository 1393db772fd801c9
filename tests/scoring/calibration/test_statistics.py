"""The figures, against scikit-learn and SciPy."""

import math
import random
import warnings

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, recall_score

from teamlint.scoring.calibration.statistics import Ballot, compare, gates, mcnemar, measure
from teamlint.scoring.rubrics import Pin, read_rubric
from teamlint.syntax.schema import load_schema

# Not in score order, and with uneven steps.
SCORES = {"fair": 4, "best": 100, "awful": -1, "good": 5}
ORDER = ["best", "good", "fair", "awful"]
THRESHOLDS = load_schema("calibration-thresholds")["definitions"]["thresholds"]["properties"]


def rubric(scores=SCORES):
    labels = "".join(f"  - {{value: {value}, score: {score}, description: So.}}\n" for value, score in scores.items())
    return read_rubric("graded", Pin.freeze(f"---\nlabels:\n{labels}passingScore: 5\n---\nGrade it.\n"))


def ballots(*rows):
    return [Ballot(f"c{at}", known, tuple(votes)) for at, (known, *votes) in enumerate(rows)]


def random_rows(seed):
    rng = random.Random(seed)
    labels, repeats, skill = rng.sample(ORDER, rng.randint(1, 4)), rng.choice([1, 2, 3, 5, 8]), rng.random()
    knowns = rng.choices(labels, k=rng.randint(1, 40))
    return [(k, *(k if rng.random() < skill else rng.choice([*ORDER, None]) for _ in range(repeats))) for k in knowns]


def winner(votes):
    names, counts = np.unique([vote or "errored" for vote in votes], return_counts=True)
    return ("tied" if sum(counts == counts.max()) > 1 else str(names[counts.argmax()])), counts.max() / len(votes)


def near(reference):
    return None if math.isnan(reference) else pytest.approx(reference, abs=1e-12)


DEGENERATE = [
    [("best", "best")],
    [("best", "awful")],
    [("best", None)],
    [("best", "best")] * 5,
    [("best", "best"), ("awful", "awful")],
    [("best", "awful"), ("awful", "best")],
    [("best", "best"), ("awful", "best"), ("awful", "best")],
    [("best", None, None), ("awful", None, None)],
    [("best", "best", "good"), ("awful", "awful", None)],
]


@pytest.mark.parametrize("rows", [*DEGENERATE, *map(random_rows, range(60))])
def test_figures_match_the_references(rows):
    metrics = measure(rubric(), ballots(*rows))
    known = [row[0] for row in rows]
    judged, shares = zip(*(winner(row[1:]) for row in rows), strict=True)
    correct = np.array(known) == np.array(judged)
    with warnings.catch_warnings(action="ignore"):
        assert metrics["kappa"] == near(cohen_kappa_score(known, judged))
        recalls = recall_score(known, judged, labels=ORDER, average=None, zero_division=np.nan)
        table = confusion_matrix(known, judged, labels=[*ORDER, "tied", "errored"])[:4]
    assert metrics["accuracy"]["rate"] == near(accuracy_score(known, judged))
    interval = binomtest(int(correct.sum()), len(rows)).proportion_ci(method="wilson")
    assert metrics["accuracy"]["interval"] == [near(interval.low), near(interval.high)]
    assert [(label, each["rate"]) for label, each in metrics["recall"].items()] == [
        (label, near(recall)) for label, recall in zip(ORDER, recalls, strict=True)
    ]
    ours = [[*row["labels"].values(), row["tied"], row["errored"]] for row in metrics["confusion"].values()]
    assert ours == table.tolist()
    assert metrics["withinOne"]["count"] == np.triu(np.tril(table[:, :4], 1), -1).sum()
    if len(rows[0]) == 2:
        assert metrics["calibrationError"] is None
    else:
        right, confident = calibration_curve(correct, shares, n_bins=97, pos_label=True, strategy="uniform")
        weights = np.unique(shares, return_counts=True)[1]
        assert metrics["calibrationError"] == near(np.average(abs(right - confident), weights=weights))


@pytest.mark.parametrize("seed", range(20))
def test_false_rates_match_the_reference_when_every_call_is_answered(seed):
    rng = random.Random(seed)
    rows = [(rng.choice(ORDER), rng.choice(ORDER)) for _ in range(rng.randint(1, 12))]
    known, judged = ([SCORES[label] >= 5 for label in column] for column in zip(*rows, strict=True))
    failing, passing = recall_score(known, judged, labels=[False, True], average=None, zero_division=np.nan)
    metrics = measure(rubric(), ballots(*rows))
    assert (metrics["falsePass"]["rate"], metrics["falseFail"]["rate"]) == (near(1 - failing), near(1 - passing))


@pytest.mark.parametrize(
    ("row", "outcome", "false_passes"),
    [
        (("awful", None), "errored", 1),
        (("awful", "awful", None, None), "errored", 1),
        (("awful", "awful", "awful", None), "correct", 0),
        (("awful", "awful", None), "tied", 1),
        (("awful", "awful", "best"), "tied", 1),
        (("awful", "awful", "fair"), "tied", 0),
        (("awful", "fair"), "wrong", 0),
    ],
)
def test_doubt_counts_as_a_false_pass(row, outcome, false_passes):
    (ballot,) = ballots(row)
    assert (ballot.outcome, measure(rubric(), [ballot])["falsePass"]["count"]) == (outcome, false_passes)


def test_labels_of_one_score_share_a_step():
    level = rubric({"top": 9, "left": 5, "right": 5, "bottom": 0})
    rows = [("top", "left"), ("top", "right"), ("left", "bottom"), ("top", "bottom")]
    assert [measure(level, ballots(row))["withinOne"]["count"] for row in rows] == [1, 1, 1, 0]


def test_mcnemar_matches_the_exact_binomial_test():
    for lost, gained in [(a, b) for a in range(9) for b in range(9) if a + b] + [(700, 760)]:
        assert mcnemar(lost, gained) == pytest.approx(binomtest(lost, lost + gained).pvalue)
    assert mcnemar(0, 0) == 1


def test_a_comparison_is_paired():
    first = ballots(("best", "best"), ("best", "best"), ("best", "good"), ("best", "good"), ("best", "fair"))
    second = ballots(("best", "best"), ("best", None), ("best", "best"), ("best", "best"), ("best", "good"))
    assert compare(first, second) == {
        "bothCorrect": 1,
        "onlyFirstCorrect": 1,
        "onlySecondCorrect": 2,
        "neitherCorrect": 1,
        "accuracyChange": 0.2,
        "pValue": 1,
        "differing": ["c1", "c2", "c3", "c4"],
    }


@pytest.mark.parametrize("name", THRESHOLDS)
def test_each_threshold_can_be_met_exactly_and_missed(name):
    rows = [(label, label, label, label) for label in ORDER] * 2
    rows += [("best", "awful", "awful", None), ("awful", "best", "best", "best"), ("good", "best", "best", "good")]
    rows += [("fair", "good", "good", "fair")]
    metrics = measure(rubric(), ballots(*rows))
    value = {
        "min-cases": 12,
        "min-accuracy": 8 / 12,
        "min-accuracy-low": metrics["accuracy"]["interval"][0],
        "min-within-one": 10 / 12,
        "min-recall": 2 / 3,
        "min-kappa": 5 / 9,
        "max-false-pass-rate": 2 / 6,
        "max-false-fail-rate": 1 / 6,
        "max-calibration-error": 9 / 36,
        "max-errored-rate": 1 / 36,
    }[name]
    stricter = value + (1e-9 if name.startswith("min-") else -1e-9)
    assert {gate["met"] for gate in gates(metrics, {name: value})} == {True}
    assert {gate["met"] for gate in gates(metrics, {name: stricter})} == {False}


def test_an_undefined_figure_meets_no_threshold():
    laxest = {"min-kappa": -1, "max-false-pass-rate": 1, "max-calibration-error": 1, "min-recall": 0}
    found = gates(measure(rubric(), ballots(("best", "best"))), laxest)
    assert [gate.get("label") for gate in found if gate["met"]] == ["best"]
    assert [gate["value"] for gate in found if not gate["met"]] == [None] * 6
