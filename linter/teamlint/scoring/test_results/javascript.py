"""Parsers for the output of Jest, Vitest, Mocha and `node --test`."""

from collections.abc import Iterator

from teamlint.scoring.test_results.result import COUNT, SECONDS, RunnerResult, lines_like, seconds, tally

_JEST_COUNTS = rf"(?:{COUNT} [a-z]++, ){{0,6}}(?:{COUNT} of )?{COUNT} total"
_JEST_LINES = lines_like(
    r" ?(?P<verdict>PASS|FAIL) ++(?:\S++ ++)?(?P<file>\S{1,500}\.[cm]?[jt]sx?)(?: \(.{1,60}\))?$",
    r"  ● (?P<broken>Test suite failed to run)$",
    r"(?P<threshold>Jest: .{0,300}threshold)",
    rf"(?:Test Suites: ++(?P<suites>{_JEST_COUNTS})\n)?Tests: ++(?P<tests>{_JEST_COUNTS})$(?:\nSnapshots: .*)?"
    rf"(?:\nTime: ++(?P<time>{SECONDS}) ?(?P<unit>m?s).*)?(?P<scope>\nRan all test suites.*)?",
    r"(?P<empty>No tests found, exiting with code [01])$",
)


def jest(text: str) -> Iterator[RunnerResult]:
    result, file, broken, under_threshold = RunnerResult("jest"), "", set[str](), False
    for line in _JEST_LINES.finditer(text):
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
            result, file, broken, under_threshold = RunnerResult("jest"), "", set(), False


_VITEST_COUNTS = rf"{COUNT} [a-z ]++(?:\| {COUNT} [a-z ]++){{0,6}}"
_VITEST_FILE = r"(?:\|[^|\n]{1,80}\| | ?[\w@/-]{1,80}  )?(?P<file>\S{1,500}\.[cm]?[jt]sx?)"
_VITEST_LINES = lines_like(
    rf" *+(?P<mark>[✓√]|FAIL ) {_VITEST_FILE}(?: ++[(>\[]|$)",
    rf"⎯++ Failed Suites (?P<broken>{COUNT}) ",
    rf"(?: *+Test Files  (?P<files>{_VITEST_COUNTS})\((?P<all_files>{COUNT})\)\n)?"
    rf" *+Tests  (?P<tests>no tests|{_VITEST_COUNTS}\({COUNT}\))$(?:\n *+Type Errors .*)?"
    rf"(?:\n *+Errors  (?P<errors>{COUNT}) errors?)?(?:\n *+Start at .*)?"
    rf"(?:\n *+Duration  (?P<time>{SECONDS})(?P<unit>m?s).*)?",
    r"(?P<empty>No test files found, exiting with code [01])$",
)


def vitest(text: str) -> Iterator[RunnerResult]:
    result, broken = RunnerResult("vitest"), 0
    for line in _VITEST_LINES.finditer(text):
        if line["file"]:
            (result.failing if line["mark"] == "FAIL " else result.passing).add(line["file"])
        elif line["broken"]:
            broken = int(line["broken"])
        else:
            tests, files = tally(line["tests"] or ""), tally(line["files"] or "")
            result.passed, result.failed = tests.get("passed", 0), tests.get("failed", 0)
            result.errored = max(broken, 0 if result.failed else files.get("failed", 0)) + int(line["errors"] or 0)
            result.finished = result.fails or sum(files.values()) >= int(line["all_files"] or 0)
            result.exercised |= result.passing
            result.add_time(seconds(line["time"], line["unit"]))
            yield result.close(line)
            result, broken = RunnerResult("vitest"), 0


_MOCHA_LINES = lines_like(
    rf" *+(?P<passed>{COUNT}) passing \((?P<time>{COUNT})(?P<unit>ms|s|m|h)\)$"
    rf"(?:\n *+{COUNT} pending$)?(?:\n *+(?P<failed>{COUNT}) failing$)?",
    r" ?(?P<broken>Exception during run:) .*",
)


def mocha(text: str) -> Iterator[RunnerResult]:
    for line in _MOCHA_LINES.finditer(text):
        result = RunnerResult("mocha", int(line["passed"] or 0), int(line["failed"] or 0), int(bool(line["broken"])))
        result.add_time(seconds(line["time"], line["unit"]))
        yield result.close(line)


_NODE_LINES = lines_like(
    rf"(?:ok {COUNT} -|✔) (?P<file>\S{{1,500}}\.[cm]?[jt]s)(?: \({SECONDS}ms\))?$",
    rf"(?:[#ℹ] tests {COUNT}\n)?(?:[#ℹ] suites {COUNT}\n)?[#ℹ] pass (?P<passed>{COUNT})\n[#ℹ] fail (?P<failed>{COUNT})$"
    rf"(?:\n[#ℹ] cancelled (?P<cancelled>{COUNT}))?(?:\n[#ℹ] skipped {COUNT})?"
    rf"(?:\n[#ℹ] todo (?P<todo>{COUNT}))?(?:\n[#ℹ] duration_ms (?P<time>{SECONDS})[0-9]*+)?",
)
# A suite whose body or `after` hook throws is in none of the counts. A `todo` test may fail.
_NODE_UNCOUNTED = lines_like(
    rf"not ok {COUNT} - (?!.* # TODO\b)",
    rf"✖ .* \({SECONDS}ms\)$",
    r"[#ℹ] Error: .* generated asynchronous activity after the test ended",
)


def node(text: str) -> Iterator[RunnerResult]:
    result, start = RunnerResult("node"), 0
    for line in _NODE_LINES.finditer(text):
        if line["file"]:
            result.exercised.add(line["file"])
        elif line["passed"]:
            result.passed, result.failed = int(line["passed"]), int(line["failed"])
            result.errored = int(line["cancelled"] or 0)
            lists_failures = text.startswith("\n\n✖ failing tests:", line.end()) and not int(line["todo"] or 0)
            if lists_failures or _NODE_UNCOUNTED.search(text, start, line.end()):
                result.errored += not result.fails
            result.add_time(seconds(line["time"], "ms"))
            yield result.close(line)
            result, start = RunnerResult("node"), line.end()
