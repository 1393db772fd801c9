"""Lines with which a run fails after its summary has said that every test passed."""

from bisect import bisect_right
from collections.abc import Sequence

from teamlint.scoring.testing.result import Result, lines_like

# Each group is named after the runner that prints it.
_LINES = lines_like(
    r"(?P<pytest>!++ _pytest\.outcomes\.Exit|pytest\.PytestUnraisableExceptionWarning: )",
    r"(?P<jest>Error: Jest: Got error running globalTeardown)",
    r"(?P<mocha>\S{0,500}/mocha/lib/runner\.js:[0-9]++\n *+throw err;$)",
    # Vitest, c8 and nyc; coverage.py
    r"(?P<any>ERROR: Coverage for \w++ \([0-9.]++%\) does not meet |Coverage failure: total of )",
)


def add_late_failures(text: str, results: Sequence[Result]) -> None:
    """`results` are in the order of the text. Such a line counts against the run before it."""
    ends = [result.end for result in results]
    for line in _LINES.finditer(text):
        if before := bisect_right(ends, line.start()):
            result = results[before - 1]
            if line.lastgroup in ("any", result.framework) and result.passes:
                result.errored = 1
                result.end = text.index("\n", line.end())  # so that its tail shows why
