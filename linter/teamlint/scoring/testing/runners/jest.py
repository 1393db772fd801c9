"""Jest's default reporter."""

from collections.abc import Iterator

from teamlint.scoring.testing.result import COUNT, SECONDS, Result, lines_like, seconds, tally

_COUNTS = rf"(?:{COUNT} [a-z]++, ){{0,6}}(?:{COUNT} of )?{COUNT} total"
_LINES = lines_like(
    r" ?(?P<verdict>PASS|FAIL) ++(?:\S++ ++)?(?P<file>\S{1,500}\.[cm]?[jt]sx?)(?: \(.{1,60}\))?$",
    r"  ● (?P<broken>Test suite failed to run)$",
    r"(?P<threshold>Jest: .{0,300}threshold)",
    rf"(?:Test Suites: ++(?P<suites>{_COUNTS})\n)?Tests: ++(?P<tests>{_COUNTS})$(?:\nSnapshots: .*)?"
    rf"(?:\nTime: ++(?P<time>{SECONDS}) ?(?P<unit>m?s).*)?(?P<scope>\nRan all test suites.*)?",
    r"(?P<empty>No tests found, exiting with code [01])$",
)


def results(text: str) -> Iterator[Result]:
    result, file, broken, under_threshold = Result("jest"), "", set[str](), False
    for line in _LINES.finditer(text):
        if line["file"]:
            file = line["file"]
            (result.passing if line["verdict"] == "PASS" else result.failing).add(file)
        elif line["broken"]:
            broken.add(file)
        elif line["threshold"]:
            under_threshold = True
        else:
            tests = tally(line["tests"] or "")
            result.passed, result.failed = tests.get("passed", 0), tests.get("failed", 0)
            failed_suites = tally(line["suites"]).get("failed", 0) if line["suites"] else len(result.failing)
            result.errored = len(broken) if result.failed else failed_suites or int(under_threshold)
            result.filtered = "with tests matching" in (line["scope"] or "")
            result.exercised |= result.passing
            result.add_time(seconds(line["time"], line["unit"]))
            yield result.close(line)
            result, file, broken, under_threshold = Result("jest"), "", set(), False
