"""Every result in one log, whichever runners wrote it."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from teamlint.scoring.store.json import Json
from teamlint.scoring.testing.aftermath import add_late_failures
from teamlint.scoring.testing.coverage import covered_files
from teamlint.scoring.testing.result import Result
from teamlint.scoring.testing.runners import cargo, go, jest, junit, mocha, node, pytest, vitest

Redact = Callable[[str], str]

_RUNNERS = (pytest, go, cargo, jest, vitest, mocha, node)
_TAIL_LINES, _TAIL_CHARACTERS = 20, 2000


class Log(NamedTuple):
    results: list[Result]  # in the order of the text
    coverage: set[str] | None  # of a report that has no run beside it


def read_log(text: str) -> Log:
    """`text` is plain text."""
    documents = list(junit.documents(text))
    outside = _blanked(text, [(start, result.end) for start, result in documents])
    results = [result for _, result in documents]
    results += [result for runner in _RUNNERS for result in runner.results(outside)]
    results.sort(key=lambda result: result.end)
    rows = list(covered_files(outside))
    if not results:
        return Log([], {file for _, file, was_run in rows if was_run} if rows else None)
    ends = [result.end for result in results]
    for position, file, was_run in rows:
        # Some runners print coverage before their summary and some after.
        after = bisect_left(ends, position)
        before_is_nearer = after == len(ends) or (after and position - ends[after - 1] < ends[after] - position)
        if was_run:
            results[after - bool(before_is_nearer)].exercised.add(file)
    add_late_failures(outside, results)
    return Log(results, None)


def as_json(result: Result, own_text: str, redact: Redact) -> Json:
    """`own_text` ends with the summary. It is redacted whole, since half a secret cannot be recognised."""
    tail = redact(own_text).strip("\n")[-_TAIL_CHARACTERS:]
    return {
        "framework": result.framework,
        "passed": result.passed,
        "failed": result.failed,
        "errored": result.errored,
        "duration_s": result.duration_s,
        "raw_tail": "\n".join(tail.split("\n")[-_TAIL_LINES:]),
    }


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """What tests printed is inside the XML too, and must not be read as results. Positions stay."""
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], "~" * (end - start)]
        position = end
    return "".join([*parts, text[position:]])
