"""`node --test`, with the TAP or the spec reporter."""

import re
from collections.abc import Iterator

from teamlint.scoring.testing.result import COUNT, SECONDS, Result, lines_like, seconds

_LINES = lines_like(
    rf"(?:ok {COUNT} -|✔) (?P<file>\S{{1,500}}\.[cm]?[jt]s)(?: \({SECONDS}ms\))?$",
    rf"(?:[#ℹ] tests {COUNT}\n)?(?:[#ℹ] suites {COUNT}\n)?[#ℹ] pass (?P<passed>{COUNT})\n[#ℹ] fail (?P<failed>{COUNT})$"
    rf"(?:\n[#ℹ] cancelled (?P<cancelled>{COUNT}))?(?:\n[#ℹ] (?:skipped|todo) {COUNT}){{0,2}}"
    rf"(?:\n[#ℹ] duration_ms (?P<time>{SECONDS})[0-9]*+)?",
)
_FAILED_HOOK = re.compile(r"\n *+failureType: 'hookFailed'")


def results(text: str) -> Iterator[Result]:
    result, start = Result("node"), 0
    for line in _LINES.finditer(text):
        if line["file"]:
            result.exercised.add(line["file"])
        elif line["passed"]:
            result.passed, result.failed = int(line["passed"]), int(line["failed"])
            result.errored = int(line["cancelled"] or 0)
            # A suite whose `after` hook throws is in none of the counts.
            if text.startswith("\n\n✖ failing tests:", line.end()) or _FAILED_HOOK.search(text, start, line.end()):
                result.errored += not result.fails
            result.add_time(seconds(line["time"], "ms"))
            yield result.close(line)
            result, start = Result("node"), line.end()
