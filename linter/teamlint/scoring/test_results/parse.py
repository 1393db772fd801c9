"""Reads every test result in one log, whichever runners wrote it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from teamlint.scoring.store.json import Json, parse
from teamlint.scoring.test_results import cargo, go, javascript, junit, pytest
from teamlint.scoring.test_results.result import COUNT, SECONDS, RunnerResult, lines_like
from teamlint.scoring.test_results.test_files import language_of

Redact = Callable[[str], str]

_RUNNERS = (
    pytest.results,
    go.results,
    cargo.results,
    javascript.jest,
    javascript.vitest,
    javascript.mocha,
    javascript.node,
)
_TAIL_LINES, _TAIL_CHARACTERS = 20, 2000


class ParsedLog(NamedTuple):
    """The results and the coverage in one log."""

    results: list[RunnerResult]  # in the order of the text
    coverage: set[str] | None  # of a report that has no run beside it


def read_log(text: str) -> ParsedLog:
    """Parses the `plain_text` of a log."""
    documents = list(junit.documents(text))
    outside = _blanked(text, [(start, result.end) for start, result in documents])
    results = [result for _, result in documents]
    results += [result for runner in _RUNNERS for result in runner(outside)]
    results.sort(key=lambda result: result.end)
    rows = list(covered_files(outside))
    if not results:
        return ParsedLog([], {file for _, file, was_run in rows if was_run} if rows else None)
    ends = [result.end for result in results]
    for position, file, was_run in rows:
        # Some runners print coverage before their summary and some after.
        after = bisect_left(ends, position)
        before_is_nearer = after == len(ends) or (after and position - ends[after - 1] < ends[after] - position)
        if was_run:
            results[after - bool(before_is_nearer)].exercised.add(file)
    add_late_failures(outside, results)
    return ParsedLog(results, None)


def as_json(result: RunnerResult, own_text: str, redact: Redact) -> Json:
    """A result with the tail of its own text, which is redacted whole, since half a secret cannot be recognised."""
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
    """The text with its XML blanked in place. What tests printed is in there too, and must not count as results."""
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], "~" * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


_CURSOR_UP = re.compile(r"\x1b\[([0-9]{0,4})[AF]")
_LINE_START = re.compile(r"\x1b\[(?:[01]?G|999D)")
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[()][0-B]|[78=>M])|[\0\x0f\ufeff]"
)
_DATE, _TIME = r"\d{4}-\d\d-\d\d[T ]", r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIX = re.compile(
    rf"""\n(?:
        (?:[^\t\n]{{1,200}}+\t[^\t\n]{{1,200}}+\t)?{_DATE}{_TIME}(?:\ \d\d[OE]\+?)?  # GitHub, `gh run view`, GitLab
      | \[(?:{_DATE})?{_TIME}\] | {_TIME}  # Jenkins, `ts`
      | \#\d{{1,4}}\ \d{{1,6}}\.\d{{1,3}}  # docker build
      | [\w.-]{{1,80}}[-_]\d{{1,3}}\ {{1,40}}\|  # docker compose
      | [\w@/.-]{{1,80}}+:test(?::[\w-]{{1,40}})?:  # Turborepo
    )(?:\ |(?=\n))""",
    re.VERBOSE,
)
_OUTPUT_KEYS = ("output", "aggregated_output", "stdout", "stderr")


def plain_text(text: str) -> str:
    """A log as a person would have seen it, without what terminals, CI and agents' tools put around it.

    Every line has a newline before and after it, which lets patterns start with a literal.
    """
    text = _unwrapped(text)
    if "\x1b" in text:
        text = _LINE_START.sub("\r", _without_redrawn_lines(text))
    text = _ESCAPE.sub("", text).replace("\r\n", "\n")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    text = _PREFIX.sub("\n", f"\n{text}\n")
    # After a carriage return, the line is written again.
    return "\n".join([line.rstrip().rpartition("\r")[2] for line in text.split("\n")])


def _unwrapped(text: str) -> str:
    """A command's output, out of the JSON object in which Codex keeps it."""
    if text.lstrip().startswith("{"):
        with suppress(ValueError):
            result = parse(text)
            if parts := [result[key] for key in _OUTPUT_KEYS if isinstance(result.get(key), str)]:
                return "\n".join(dict.fromkeys(parts))
    return text


def _without_redrawn_lines(text: str) -> str:
    """The text without lines that the cursor erased: Jest's and Vitest's running totals look like summaries."""
    first, *rest = _CURSOR_UP.split(text)
    lines = first.split("\n")
    for count, after in zip(rest[::2], rest[1::2], strict=True):
        del lines[-1 - int(count or 1) :]
        lines += after.split("\n")
    return "\n".join(lines)


_COVERAGE_ROWS = lines_like(
    # coverage.py, where a file without statements has 100%
    rf"(?P<python>\S{{1,500}}\.py) ++(?P<statements>{COUNT})(?: ++{COUNT}(?![%.0-9])){{1,3}} ++(?P<percent>{SECONDS})%",
    # go tool cover -func
    rf"(?P<go>\S{{1,500}}\.go):{COUNT}:\t++\S++\t++(?P<of_function>{SECONDS})%$",
    # Istanbul and node, which indent files below their folders
    r"(?:[#ℹ] )?(?P<indent> *+)(?P<name>[^\s|]++(?: files)?) *+\| *+(?P<of_row>"
    + SECONDS
    + r")? *+\|[ 0-9.]*+\|[ 0-9.]*+\|",
    r"SF:(?P<lcov>.++)(?:\n(?!SF:|LH:)[A-Z]++:.*+)*+\nLH:(?P<hit>" + COUNT + ")",
)
_COBERTURA = re.compile(r"<class ([^<>]*+)>")


def covered_files(text: str) -> Iterator[tuple[int, str, bool]]:
    """The rows of coverage reports: where each is, its file, and whether any of that was run."""
    folders: list[tuple[int, str]] = []
    for row in _COVERAGE_ROWS.finditer(text):
        if row["python"]:
            yield row.end(), row["python"], bool(float(row["percent"]) and int(row["statements"]))
        elif row["go"]:
            yield row.end(), f"/{row['go']}", bool(float(row["of_function"]))
        elif row["lcov"]:
            yield row.end(), row["lcov"], bool(int(row["hit"]))
        elif language_of(row["name"]):
            above = [name for indent, name in folders if indent < len(row["indent"])]
            yield row.end(), "/".join([*above, row["name"]]), bool(float(row["of_row"] or 0))
        else:
            folders = [folder for folder in folders[-50:] if folder[0] < len(row["indent"])]
            if row["name"].lower() != "all files":
                folders.append((len(row["indent"]), row["name"]))
    for tag in _COBERTURA.finditer(text):
        file, rate = re.search(r'\bfilename="([^"]++)"', tag[1]), re.search(rf'\bline-rate="({SECONDS})', tag[1])
        if file and rate:
            yield tag.end(), file[1], bool(float(rate[1]))


# Each group is named after the runner that prints it.
_LATE_FAILURES = lines_like(
    r"(?P<pytest>!++ _pytest\.outcomes\.Exit|pytest\.PytestUnraisableExceptionWarning: )",
    r"(?P<jest>Error: Jest: Got error running globalTeardown)",
    r"(?P<mocha>\S{0,500}/mocha/lib/runner\.js:[0-9]++\n *+throw err;$)",
    # Vitest, c8 and nyc; coverage.py
    r"(?P<any>ERROR: Coverage for \w++ \([0-9.]++%\) does not meet |Coverage failure: total of )",
)


def add_late_failures(text: str, results: Sequence[RunnerResult]) -> None:
    """Fails each run after whose passing summary an error follows. `results` are in the order of the text."""
    ends = [result.end for result in results]
    for line in _LATE_FAILURES.finditer(text):
        if before := bisect_right(ends, line.start()):
            result = results[before - 1]
            if line.lastgroup in ("any", result.framework) and result.passes:
                result.errored = 1
                result.end = text.index("\n", line.end())  # so that its tail shows why
