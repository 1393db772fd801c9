"""Mocha's reporters that end in `2 passing (7ms)`."""

from collections.abc import Iterator

from teamlint.scoring.testing.result import COUNT, Result, lines_like, seconds

_LINES = lines_like(
    rf" *+(?P<passed>{COUNT}) passing \((?P<time>{COUNT})(?P<unit>ms|s|m|h)\)$"
    rf"(?:\n *+{COUNT} pending$)?(?:\n *+(?P<failed>{COUNT}) failing$)?",
    r" ?(?P<broken>Exception during run:) .*",
)


def results(text: str) -> Iterator[Result]:
    for line in _LINES.finditer(text):
        result = Result("mocha", int(line["passed"] or 0), int(line["failed"] or 0), int(bool(line["broken"])))
        result.add_time(seconds(line["time"], line["unit"]))
        yield result.close(line)
