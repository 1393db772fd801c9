"""`node --test`, with the TAP or the spec reporter."""

from collections.abc import Iterator

from teamlint.scoring.testing.result import COUNT, SECONDS, Result, lines_like, seconds

_LINES = lines_like(
    rf"(?:ok {COUNT} -|✔) (?P<file>\S{{1,500}}\.[cm]?[jt]s)(?: \({SECONDS}ms\))?$",
    rf"(?:[#ℹ] tests {COUNT}\n)?(?:[#ℹ] suites {COUNT}\n)?[#ℹ] pass (?P<passed>{COUNT})\n[#ℹ] fail (?P<failed>{COUNT})$"
    rf"(?:\n[#ℹ] cancelled (?P<cancelled>{COUNT}))?(?:\n[#ℹ] skipped {COUNT})?"
    rf"(?:\n[#ℹ] todo (?P<todo>{COUNT}))?(?:\n[#ℹ] duration_ms (?P<time>{SECONDS})[0-9]*+)?",
)
# A suite whose body or `after` hook throws is in none of the counts. A `todo` test may fail.
_UNCOUNTED = lines_like(
    rf"not ok {COUNT} - (?!.* # TODO\b)",
    rf"✖ .* \({SECONDS}ms\)$",
    r"[#ℹ] Error: .* generated asynchronous activity after the test ended",
)


def results(text: str) -> Iterator[Result]:
    result, start = Result("node"), 0
    for line in _LINES.finditer(text):
        if line["file"]:
            result.exercised.add(line["file"])
        elif line["passed"]:
            result.passed, result.failed = int(line["passed"]), int(line["failed"])
            result.errored = int(line["cancelled"] or 0)
            lists_failures = text.startswith("\n\n✖ failing tests:", line.end()) and not int(line["todo"] or 0)
            if lists_failures or _UNCOUNTED.search(text, start, line.end()):
                result.errored += not result.fails
            result.add_time(seconds(line["time"], "ms"))
            yield result.close(line)
            result, start = Result("node"), line.end()
