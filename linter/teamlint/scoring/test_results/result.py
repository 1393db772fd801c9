"""What one run of a test runner reported."""

import re
from dataclasses import dataclass, field

# Bounded, so that no log can hold a number that `int` or JSON refuses.
COUNT = r"[0-9]{1,12}"
SECONDS = r"[0-9]{1,12}(?:\.[0-9]{1,12})?"


@dataclass
class RunnerResult:
    """The counts and the names that one run reported."""

    framework: str
    passed: int = 0
    failed: int = 0
    errored: int = 0
    duration_s: float | None = None
    end: int = 0  # of its summary, in the plain text
    summary: str = ""
    finished: bool = True  # else it was seen to start, and has no summary
    may_be_a_build: bool = False  # a build that runs no tests prints the same
    filtered: bool = False  # some tests of its files were left out
    # Names are files, Go packages, or `file::test`.
    passing: set[str] = field(default_factory=set)
    failing: set[str] = field(default_factory=set)
    exercised: set[str] = field(default_factory=set)  # files with a test that passed, or with coverage
    packages: set[str] = field(default_factory=set)  # likewise for Go

    @property
    def fails(self) -> bool:
        return bool(self.failed or self.errored)

    @property
    def passes(self) -> bool:
        return bool(self.passed) and not self.fails

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.errored

    def add_time(self, seconds: str | float | None) -> None:
        if seconds is not None:
            self.duration_s = round((self.duration_s or 0) + float(seconds), 6)

    def forget_partial_failures(self) -> None:
        """Drops the names of failures if `| tail` left only some: running those again is not running them all."""
        if len(self.failing) < self.failed + self.errored:
            self.failing = set()

    def close(self, summary: re.Match[str]) -> "RunnerResult":
        self.end, self.summary = summary.end(), summary[0].strip()
        return self


def lines_like(*patterns: str) -> re.Pattern[str]:
    """A pattern that matches any of these at the start of a line of plain text. `$` is the end of the line."""
    return re.compile("\n(?:" + "|".join(patterns) + ")", re.MULTILINE)


def tally(text: str) -> dict[str, int]:
    """The counts in `1 failed, 3 passed`, by word."""
    return {word: int(count) for count, word in re.findall(rf"({COUNT}) ([a-z]+)", text)}


def seconds(amount: str | None, unit: str | None) -> float | None:
    return None if amount is None else float(amount) * {"ms": 0.001, "m": 60, "h": 3600}.get(unit or "s", 1)
