import pytest
from scipy.stats import binomtest

from teamlint.scoring.calibration.statistics import CONFIDENCE, wilson


@pytest.mark.parametrize("total", [1, 2, 3, 10, 37, 1000, 50_000])
def test_the_interval_is_scipys(total):
    for successes in {0, 1, total // 3, total // 2, total - 1, total}:
        expected = binomtest(successes, total).proportion_ci(CONFIDENCE, method="wilson")
        assert wilson(successes, total) == pytest.approx(tuple(expected), abs=1e-12)


def test_the_ends_are_exact():
    assert {(wilson(0, total)[0], wilson(total, total)[1]) for total in range(1, 500)} == {(0, 1)}


def test_no_sample_has_no_interval():
    assert wilson(0, 0) is None


@pytest.mark.parametrize(("successes", "total"), [(3, 2), (-1, 2), (1, 0)])
def test_what_is_no_rate_is_refused(successes, total):
    with pytest.raises(ValueError, match="is no rate"):
        wilson(successes, total)
