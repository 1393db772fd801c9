"""Vitest's default, verbose and dot reporters."""

from collections.abc import Iterator

from teamlint.scoring.testing.result import COUNT, SECONDS, Result, lines_like, seconds, tally

_COUNTS = rf"{COUNT} [a-z ]++(?:\| {COUNT} [a-z ]++){{0,6}}"
_FILE = r"(?:\|[^|\n]{1,80}\| | ?[\w@/-]{1,80}  )?(?P<file>\S{1,500}\.[cm]?[jt]sx?)"
_LINES = lines_like(
    rf" *+(?P<mark>[✓√]|FAIL ) {_FILE}(?: ++[(>\[]|$)",
    rf"⎯++ Failed Suites (?P<broken>{COUNT}) ",
    rf"(?: *+Test Files  (?P<files>{_COUNTS})\((?P<all_files>{COUNT})\)\n)?"
    rf" *+Tests  (?P<tests>no tests|{_COUNTS}\({COUNT}\))$(?:\n *+Type Errors .*)?"
    rf"(?:\n *+Errors  (?P<errors>{COUNT}) errors?)?(?:\n *+Start at .*)?"
    rf"(?:\n *+Duration  (?P<time>{SECONDS})(?P<unit>m?s).*)?",
    r"(?P<empty>No test files found, exiting with code [01])$",
)


def results(text: str) -> Iterator[Result]:
    result, broken = Result("vitest"), 0
    for line in _LINES.finditer(text):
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
            result, broken = Result("vitest"), 0
