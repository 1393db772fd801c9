"""pytest, at any verbosity, with or without xdist."""

import re
from collections import Counter
from collections.abc import Iterator

from teamlint.scoring.test_results.result import COUNT, SECONDS, RunnerResult, lines_like, tally

_OUTCOME = (
    rf"{COUNT} (?:subtests? )?"
    r"(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|reruns?)"
)
_ANY_OUTCOME = rf"{COUNT} (?:subtests? )?[a-z-]++"  # plugins add their own
_FILE = r"[^\s:]{1,500}\.py"
_LINES = lines_like(
    r"(?P<start>=++ test session starts =++)$",
    r"=++ (?P<section>FAILURES|ERRORS|short test summary info) =++$",
    rf" *+(?:=++ )?(?P<counts>no tests ran|{_OUTCOME}(?:, {_ANY_OUTCOME}){{0,12}}) in (?P<time>{SECONDS})(?:s| seconds)"
    r"(?: \([^()\n]{1,30}\))?(?: =++)?$",
    rf"(?P<listing>(?:=++ )?(?:no|{COUNT}(?:/{COUNT})?) tests? collected\b)",
    r"(?P<stopped>!++ (?:KeyboardInterrupt|Interrupted|_pytest\.outcomes\.Exit|xdist\.dsession\.Interrupted)"
    r"|INTERNALERROR>|FAIL Required test coverage|ERROR: Coverage failure|Tests pass, but maximum allowed warnings)",
    r"(?P<broken>ImportError while loading conftest .*)",
    rf"(?P<file>{_FILE}) (?P<marks>[.FEsxXR]++)(?: ++\[[ 0-9%/]++\])?$",
    r"(?P<progress>[.FEsxXR]++) ++\[(?P<share>[ 0-9]{3})%\]$",
    rf"(?P<test>{_FILE}::[^\s]++) (?P<verdict>PASSED|FAILED|ERROR)\b",
    rf"(?:\[gw{COUNT}\] (?:\[[ 0-9%/]++\] )?)?(?P<verdict_first>PASSED|FAILED|ERROR) (?P<named>{_FILE}(?:::\S++)?)",
)


def results(text: str) -> Iterator[RunnerResult]:
    run = _Run()
    for line in _LINES.finditer(text):
        if run.is_over_at(line):
            yield from run.without_summary()
            run = _Run()
        if line["listing"]:
            run = _Run()
        elif line["broken"]:
            yield RunnerResult("pytest", errored=1).close(line)
        elif not line["counts"]:
            run.note(line)
        elif result := run.summed_up(line):
            yield result
            run = _Run()
    yield from run.without_summary()


class _Run:
    """One pytest session, read line by line."""

    def __init__(self) -> None:
        self._result = RunnerResult("pytest")
        self._started: re.Match[str] | None = None
        self._section = ""
        self._stopped = False
        # `-qq` prints no summary, and `| head` drops it. Then the marks and the list of failures are counted.
        self._marks, self._listed = Counter[str](), Counter[str]()
        self._is_through = False
        self._last: re.Match[str] | None = None

    def is_over_at(self, line: re.Match[str]) -> bool:
        """Whether the line belongs to another run."""
        if line["counts"]:
            return bool(self._listed) and not re.search("failed|error", line["counts"])
        if self._section.isupper():
            return False  # a failing test may print a whole run of its own
        return bool(line["start"] or (line["progress"] and (self._is_through or self._listed)))

    def note(self, line: re.Match[str]) -> None:
        if line["start"]:
            self._started = line
        elif line["section"]:
            self._section = line["section"]
        elif line["stopped"]:
            self._stopped = True
        elif line["progress"]:
            self._marks.update(line["progress"])
            self._is_through, self._last = line["share"] == "100", line
        elif line["file"]:
            self._marks.update(line["marks"])
            self._last = line
            if "." in line["marks"]:
                self._passed(line["file"])
        elif (verdict := line["verdict"] or line["verdict_first"]) == "PASSED":
            self._passed(line["test"] or line["named"])
        else:
            self._result.failing.add(line["test"] or line["named"])
            if self._section.startswith("short"):
                self._listed[verdict[0]] += 1
                self._last = line

    def summed_up(self, line: re.Match[str]) -> RunnerResult | None:
        """The result that a summary line gives, or None if a failing test printed that line."""
        counts = tally(line["counts"].replace("subtests passed", "subtests").replace("subtests failed", "failed"))
        failed, errored = counts.get("failed", 0), counts.get("error", 0) + counts.get("errors", 0)
        if self._section.isupper() and not (failed or errored or "=" in line[0]):
            return None
        self._result.filtered = "deselected" in counts
        self._result.add_time(line["time"])
        return self._counted(line, counts.get("passed", 0), failed, errored)

    def without_summary(self) -> Iterator[RunnerResult]:
        seen = self._marks | self._listed
        if self._last and (self._listed or (seen["F"] or seen["E"] if self._started else self._is_through)):
            yield self._counted(self._last, seen["."], seen["F"], seen["E"])
        elif self._started:
            yield RunnerResult("pytest", finished=False).close(self._started)

    def _counted(self, line: re.Match[str], passed: int, failed: int, errored: int) -> RunnerResult:
        result = self._result
        result.passed, result.failed, result.errored = passed, failed, errored
        result.forget_partial_failures()
        result.errored += self._stopped and not result.fails
        return result.close(line)

    def _passed(self, name: str) -> None:
        file = name.partition("::")[0]
        self._result.passing |= {name, file}
        self._result.exercised.add(file)
