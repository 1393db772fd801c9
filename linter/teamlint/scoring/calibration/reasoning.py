"""Why the judge voted as it did, kept on this machine until the scorer's next calibration."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from teamlint.report.terminal import inert
from teamlint.scoring.calibration.asking import Asked
from teamlint.scoring.calibration.panel import name_of
from teamlint.scoring.judges.launch import Answer
from teamlint.scoring.store.files import write_file
from teamlint.scoring.store.home import Home

_LONGEST_NAME = 190


def keep_reasoning(home: Home, scorer: str, by_variant: Sequence[Asked]) -> Path:
    path = home.path("calibration", "reasoning", f"{scorer[:_LONGEST_NAME]}.md")
    lines = (line for asked in by_variant for paragraph in _paragraphs(asked) for line in (*paragraph.splitlines(), ""))
    write_file(path, "\n".join(map(inert, lines)))
    return path


def _paragraphs(asked: Asked) -> Iterator[str]:
    rubric, judge, with_tests = asked[0][0].variant
    yield f"# {name_of(judge)} on {rubric.pin.relative_path}{'' if with_tests else ', without test evidence'}"
    for question, replies in asked:
        yield f"## {question.case.name}, known as {question.case.label}"
        for reply in replies:
            yield "{label}: {reasoning}".format(**reply.answer) if isinstance(reply, Answer) else f"ERRORED: {reply}"
