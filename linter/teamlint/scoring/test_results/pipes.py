"""Whether what a pipe let through still shows the outcome of a whole run."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from teamlint.scoring.test_results.result import RunnerResult

FILTERS = re.compile(r"head|tail|[ef]?grep|rg|sed|awk|cut|sort|uniq|jq")
_LINE_COUNT = re.compile(r"(?:^| )(?:-n ?|--lines[= ]|-)([0-9]{1,9})(?: |$)")
# Summaries that count every failure. Go has one for each package, and Cargo for each binary.
_SUMS_UP = {"pytest": r" in [0-9]", "jest": "Test Suites:"}
# These do so only with the lines that follow them.
_SUMS_UP_AT_THE_END = {**_SUMS_UP, "vitest": "Test Files", "mocha": "passing", "node": "pass"}


class Filter(NamedTuple):
    """A program that shows part of its input."""

    keeps: str  # `end`, some `lines`, or `words` of lines
    most_lines: int = 0  # if it leaves a shorter input whole


def filter_of(program: str, arguments: list[str]) -> Filter:
    if program not in ("head", "tail"):
        cuts_lines = any(re.fullmatch(r"-[A-Za-z]*o[A-Za-z]*|--only-matching", each) for each in arguments)
        return Filter("words" if cuts_lines else "lines")
    count = _LINE_COUNT.search(" ".join(arguments))
    most = int(count[1]) if count else 0 if any(each.startswith("-") for each in arguments) else 10
    return Filter("end" if program == "tail" else "lines", 0 if "-n -" in " ".join(arguments) else most)


def may_hide_a_failure(filters: Sequence[Filter], text: str, result: RunnerResult, *, shows_every_run: bool) -> bool:
    """Whether failures may be missing from a result. `shows_every_run` is false if a whole run may be missing."""
    # Cargo's output starts and ends with an empty line, which an agent's tool may have trimmed.
    lines = text.strip("\n").count("\n") + 1 + 2 * (result.framework == "cargo")
    kept = {each.keeps for each in filters if lines >= each.most_lines}
    if not kept:
        return False
    summary = (_SUMS_UP_AT_THE_END if kept == {"end"} else _SUMS_UP).get(result.framework)
    return "words" in kept or not (shows_every_run and summary and re.search(summary, result.summary))
