"""What a pass's command output proves about its tests."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from teamlint import leaks
from teamlint.scoring.store.json import Json
from teamlint.scoring.testing.commands import Command, read_command
from teamlint.scoring.testing.history import Attempt, still_counting
from teamlint.scoring.testing.logs import Redact, as_json, read_log
from teamlint.scoring.testing.plain_text import plain_text
from teamlint.scoring.testing.relevance import reaches_the_change
from teamlint.scoring.testing.result import Result

# How a shell, `set -x`, npm and GitHub Actions show a command in a log.
_ECHOED = re.compile(r"\n(?:[$+>]|##\[group\]Run) (\S.{0,2000})")
# How Claude Code, and the reader of Codex's transcripts, mark a command that failed.
_FAILED = re.compile(r"\n?(?:Exit code|\[exit status) [1-9]")
_RECORDED = Command("tests", None, set(), set())


class CommandOutput(NamedTuple):
    text: str
    command: str | None = None  # None for a recorded log
    name: str | None = None


def assess(
    outputs: Sequence[CommandOutput], changed: Sequence[str], repo_paths: Iterable[str], redact: Redact = leaks.redact
) -> Json:
    """`outputs` are in the order in which they were made. The results are those that still count."""
    standing = still_counting(_attempts(outputs))
    known = [each for each in standing if each.result.finished]
    passing = [each for each in known if each.result.passes]
    unknown = len(known) < len(standing)
    strength: int | None
    if any(each.result.fails for each in known):
        strength = 1
    elif passing:
        strength = 3 if reaches_the_change(passing, changed, repo_paths) else 2
    else:
        strength = None if unknown else int(bool(known))
    return {
        "results": [as_json(each.result, each.text, redact) for each in known],
        "test_evidence_strength": strength,
        "test_framework_unknown": unknown,
    }


def every_result(log: str, redact: Redact = leaks.redact) -> Json:
    """`{results, test_framework_unknown}` for a log, with the runs that later ones replace."""
    attempts = list(_attempts([CommandOutput(log)]))
    results = [as_json(each.result, each.text, redact) for each in attempts if each.result.finished]
    return {"results": results, "test_framework_unknown": not results or len(results) < len(attempts)}


def _attempts(outputs: Sequence[CommandOutput]) -> Iterator[Attempt]:
    last: Result | None = None
    for source, (text, command, typed) in enumerate(_sections(outputs)):
        results, coverage = read_log(text)
        if coverage is not None and last:
            last.exercised |= coverage
        results = [each for each in results if command.kind == "tests" or not each.may_be_a_build]
        results = [each for each in results if not _was_typed(each, typed)]
        if results and command.is_alone and _FAILED.match(text) and all(each.passes for each in results):
            results[-1].errored = 1
        start = 0
        for last in results:
            yield Attempt(last, command.invocation, source, text[start : last.end])
            start = last.end
        if not results and command.kind == "tests" and (coverage is None or command is not _RECORDED):
            yield Attempt(Result("", finished=False), command.invocation, source, "")


def _sections(outputs: Sequence[CommandOutput]) -> Iterator[tuple[str, Command, str]]:
    """Plain text, the command that made it, and what the agent typed."""
    writers: dict[str, Command] = {}  # of files that hold a test command's output
    for output in outputs:
        if output.command is None:
            yield from ((text, command, "") for text, command in _by_echoed_command(plain_text(output.text)))
            continue
        command = read_command(output.command)
        for file in command.writes:
            writers.pop(file, None)
        if command.kind == "tests":
            writers |= dict.fromkeys(command.writes, command)
        elif command.kind == "shows":
            if not (shown := sorted(file for file in command.words if file in writers)):
                continue
            # Looking at part of that file says nothing unless a summary is in it.
            command = writers[shown[0]]._replace(kind="other", is_alone=False)
        typed = _words(re.sub(r"\\[nt]", " ", output.command))
        yield _without_typed_lines(plain_text(output.text), command), command, typed


def _by_echoed_command(text: str) -> Iterator[tuple[str, Command]]:
    start, command = 0, Command("other", None, set(), set())
    for echo in _ECHOED.finditer(text):
        if (following := read_command(echo[1])).kind == "tests":
            section = text[start : echo.start() + 1]
            if re.search(r"\n[^\n>]", section):  # else one command only called the next
                yield section, command
            start, command = echo.end(), following
    yield text[start:], command if start else _RECORDED


def _without_typed_lines(text: str, command: Command) -> str:
    """As in `pytest -q; echo "tests/test_cart.py ."`."""
    typed = {line for word in command.words for line in re.split(r"\n|\\n", word) if " " in line}
    return "\n".join([line for line in text.split("\n") if line not in typed]) if typed else text


def _was_typed(result: Result, typed: str) -> bool:
    """As in `python -c "print('5 passed in 0.1s')"`."""
    return bool(typed and result.summary) and _words(result.summary.partition("\n")[0]).strip("= ") in typed


def _words(text: str) -> str:
    return " ".join(text.split())
