"""pytest, at any verbosity, with or without xdist."""

from collections.abc import Iterator

from teamlint.scoring.testing.result import COUNT, SECONDS, Result, lines_like, tally

_OUTCOME = (
    rf"{COUNT} (?:subtests? )?"
    r"(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|reruns?)"
)
_ANY_OUTCOME = rf"{COUNT} (?:subtests? )?[a-z-]++"  # plugins add their own
_FILE = r"[^\s:]{1,500}\.py"
_LINES = lines_like(
    r"(?P<start>=++ test session starts =++)$",
    r"(?P<failures>=++ (?:FAILURES|ERRORS) =++)$",
    rf" *+(?:=++ )?(?P<counts>no tests ran|{_OUTCOME}(?:, {_ANY_OUTCOME}){{0,12}}) in (?P<time>{SECONDS})(?:s| seconds)"
    r"(?: \([^()\n]{1,30}\))?(?: =++)?$",
    rf"(?P<listing>(?:=++ )?(?:no|{COUNT}(?:/{COUNT})?) tests? collected\b)",
    r"(?P<stopped>!++ (?:KeyboardInterrupt|Interrupted|_pytest\.outcomes\.Exit|xdist\.dsession\.Interrupted)"
    r"|INTERNALERROR>|(?:FAIL Required test coverage|ERROR: Coverage failure))",
    rf"(?P<file>{_FILE}) (?P<marks>[.FEsxXR]++)(?: ++\[[ 0-9%/]++\])?$",
    rf"(?P<test>{_FILE}::[^\s]++) (?P<verdict>PASSED|FAILED|ERROR)\b",
    rf"(?:\[gw{COUNT}\] (?:\[[ 0-9%/]++\] )?)?(?P<verdict_first>PASSED|FAILED|ERROR) (?P<named>{_FILE}(?:::\S++)?)",
)


def results(text: str) -> Iterator[Result]:
    result, started, stopped, in_failures = Result("pytest"), None, False, False
    for line in _LINES.finditer(text):
        if line["start"] or line["listing"]:
            if line["start"] and started and not in_failures:
                yield Result("pytest", finished=False).close(started)
            result, started, stopped, in_failures = Result("pytest"), line if line["start"] else None, False, False
        elif line["failures"]:
            in_failures = True
        elif line["stopped"]:
            stopped = True
        elif line["file"]:
            if "." in line["marks"]:
                _note(result, line["file"], "PASSED")
        elif not line["counts"]:
            _note(result, line["test"] or line["named"], line["verdict"] or line["verdict_first"])
        else:
            counts = tally(line["counts"].replace("subtests passed", "subtests").replace("subtests failed", "failed"))
            result.passed, result.failed = counts.get("passed", 0), counts.get("failed", 0)
            result.errored = counts.get("error", 0) + counts.get("errors", 0)
            if in_failures and not result.fails and "=" not in line[0]:
                continue  # a failing test printed this line
            result.forget_partial_failures()
            result.errored += stopped and not result.fails
            result.filtered = "deselected" in counts
            result.add_time(line["time"])
            yield result.close(line)
            result, started, stopped, in_failures = Result("pytest"), None, False, False
    if started:
        yield Result("pytest", finished=False).close(started)


def _note(result: Result, name: str, verdict: str) -> None:
    if verdict == "PASSED":
        file = name.partition("::")[0]
        result.passing |= {name, file}
        result.exercised.add(file)
    else:
        result.failing.add(name)
