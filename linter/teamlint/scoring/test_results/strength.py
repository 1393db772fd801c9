"""The strength of a pass's test evidence: which runs still count, and whether they reach the change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from teamlint.leaks import masking
from teamlint.scoring.store.json import Json, present
from teamlint.scoring.test_results.commands import Invocation, ShellCommand, read_command
from teamlint.scoring.test_results.edits import Work
from teamlint.scoring.test_results.parse import Redact, as_json, plain_text, read_log
from teamlint.scoring.test_results.pipes import may_hide_a_failure
from teamlint.scoring.test_results.result import RunnerResult
from teamlint.scoring.test_results.test_files import RelatedTests, is_test

# How a shell, `set -x`, npm and GitHub Actions show a command in a log.
_ECHOED = re.compile(r"\n(?:[$+>]|##\[group\]Run) (\S.{0,2000})")
# How Claude Code, and the reader of Codex's transcripts, mark a command that failed.
_FAILED = re.compile(r"\n?(?:Exit code|\[exit status) [1-9]")
_RECORDED = ShellCommand("tests", None, set(), set())

# The key that says why a passing run does not count, and its reasons.
NOT_COUNTED, EDITED, FILTERED = "pass_not_counted", "edited_afterwards", "output_filtered"

# Keeps a log of very many different runs linear. Older runs simply go on counting.
_MOST_COMPARED = 50


class CommandOutput(NamedTuple):
    """What one command printed, or one recorded log."""

    text: str
    command: str | None = None  # None for a recorded log
    name: str | None = None


class Execution(NamedTuple):
    """One run of tests, with the command that asked for it."""

    result: RunnerResult  # not `finished` where the output was not recognised
    invocation: Invocation | None
    source: int  # which command's output it is in
    text: str
    started: tuple[int, int]  # in which output's command, and after how many of its runs
    is_partial: bool = False  # a pipe may have hidden failures


def assess(
    outputs: Sequence[CommandOutput], changed: Sequence[str], repo_paths: Iterable[str], redact: Redact = masking.redact
) -> Json:
    """The results that still count, and their strength. `outputs` are in the order in which they were made."""
    repo_paths = list(repo_paths)
    counting = still_counting(_executions(outputs))
    known = [each for each in counting if each.result.finished]
    passes = [each for each in known if each.result.passes]
    edited = _last_edit(outputs, Work(changed, repo_paths)) if passes else (0, 0)
    doubts = [FILTERED if each.is_partial else EDITED if each.started < edited else None for each in passes]
    passing = [each for each, doubt in zip(passes, doubts, strict=True) if not doubt]
    unknown = len(known) < len(counting)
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
        **present(**{NOT_COUNTED: sorted(set(filter(None, doubts))) or None}),
    }


def _last_edit(outputs: Sequence[CommandOutput], work: Work) -> tuple[int, int]:
    """When the work was last edited, in the terms of `Execution.started`."""
    for number, output in reversed(list(enumerate(outputs))):
        command = read_command(output.command or "")
        if not (command.is_alone and _FAILED.match(output.text)):
            for runs_before, path in reversed(command.edits):
                if work.is_changed_by(path):
                    return number, runs_before
    return 0, 0


def every_result(log: str, redact: Redact = masking.redact) -> Json:
    """`{results, test_framework_unknown}` for a log, with the runs that later ones replace."""
    executions = list(_executions([CommandOutput(log)]))
    results = [as_json(each.result, each.text, redact) for each in executions if each.result.finished]
    return {"results": results, "test_framework_unknown": not results or len(results) < len(executions)}


def _executions(outputs: Sequence[CommandOutput]) -> Iterator[Execution]:
    last: RunnerResult | None = None
    for source, (number, text, command, typed) in enumerate(_sections(outputs)):
        results, coverage = read_log(text)
        if coverage is not None and last:
            last.exercised |= coverage
        results = [each for each in results if command.kind == "tests" or not each.may_be_a_build]
        results = [each for each in results if not _was_typed(each, typed)]
        has_failed = command.kind == "tests" and command.is_alone and _FAILED.match(text)
        if results and has_failed and all(each.passes for each in results):
            results[-1].errored = 1
        start = 0
        for place, last in enumerate(results):
            if is_partial := _is_partial(last, len(results), command, text):
                last.failing = set()  # to pass those that were shown is not to pass them all
            started = (number, place if len(results) == command.runs else 0)
            yield Execution(last, command.invocation, source, text[start : last.end], started, is_partial)
            start = last.end
        if not results and command.kind == "tests" and (coverage is None or command is not _RECORDED):
            yield Execution(RunnerResult("", finished=False), command.invocation, source, "", (number, 0))


def _is_partial(result: RunnerResult, shown: int, command: ShellCommand, text: str) -> bool:
    """Whether a pipe or a redirection may have hidden failures of this run, or a whole run beside it."""
    if command.runs and shown < command.runs and command.writes:
        return True
    if command.runs == 1 and command.invocation and command.invocation.is_one_go_package:
        return False
    return may_hide_a_failure(command.filters, text, result, shows_every_run=shown >= (command.runs or shown + 1))


def _sections(outputs: Sequence[CommandOutput]) -> Iterator[tuple[int, str, ShellCommand, str]]:
    """Plain text, after the number of the output whose command made it. Then that command, and what was typed."""
    writers: dict[str, tuple[int, ShellCommand]] = {}  # of files that hold a test command's output
    for number, output in enumerate(outputs):
        if output.command is None:
            yield from ((number, *section, "") for section in _by_echoed_command(plain_text(output.text)))
            continue
        made_by, command = number, read_command(output.command)
        for file in command.writes:
            writers.pop(file, None)
        if command.kind == "tests":
            writers |= dict.fromkeys(command.writes - {"/dev/null"}, (number, command))
        elif command.kind == "shows":
            if not (shown := sorted(file for file in command.words if file in writers)):
                continue
            # Looking at part of that file says nothing unless a summary is in it.
            made_by, writer = writers[shown[0]]
            command = writer._replace(kind="other", filters=writer.filters + command.filters)
        typed = _words(re.sub(r"\\[nt]", " ", output.command))
        yield made_by, _without_typed_lines(plain_text(output.text), command), command, typed


def _by_echoed_command(text: str) -> Iterator[tuple[str, ShellCommand]]:
    start, command = 0, ShellCommand("other", None, set(), set())
    for echo in _ECHOED.finditer(text):
        if (following := read_command(echo[1])).kind == "tests":
            section = text[start : echo.start() + 1]
            if re.search(r"\n[^\n>]", section):  # else one command only called the next
                yield section, command
            start, command = echo.end(), following
    yield text[start:], command if start else _RECORDED


def _without_typed_lines(text: str, command: ShellCommand) -> str:
    """The output without lines that the command itself holds, as in `pytest -q; echo "tests/test_cart.py ."`."""
    typed = {line for word in command.words for line in re.split(r"\n|\\n", word) if " " in line}
    return "\n".join([line for line in text.split("\n") if line not in typed]) if typed else text


def _was_typed(result: RunnerResult, typed: str) -> bool:
    """Whether the agent typed the summary, as in `python -c "print('5 passed in 0.1s')"`."""
    return bool(typed and result.summary) and _words(result.summary.partition("\n")[0]).strip("= ") in typed


def _words(text: str) -> str:
    return " ".join(text.split())


def still_counting(executions: Iterable[Execution]) -> list[Execution]:
    """The runs that no later run of the same tests has replaced."""
    counting: list[Execution] = []
    for later in executions:
        recent = counting[-_MOST_COMPARED:]
        counting[-_MOST_COMPARED:] = [earlier for earlier in recent if not _replaces(later, earlier)]
        counting.append(later)
    return counting


def _replaces(later: Execution, earlier: Execution) -> bool:
    new, old = later.result, earlier.result
    if old.fails and not (new.finished and new.total):
        return False  # skipping tests, or hiding their output, fixes nothing
    if later.is_partial and (old.fails or (old.finished and not earlier.is_partial)):
        return False
    if new.framework and old.framework and new.framework != old.framework:
        return False
    asked, asked_before = later.invocation, earlier.invocation
    if asked and later.source == earlier.source:
        return False  # one command ran both, as tox does for each Python
    if asked and asked_before:
        if not _may_be_one_folder(asked.folder, asked_before.folder):
            return False
        if (asked.program, asked.arguments) == (asked_before.program, asked_before.arguments):
            return True
    if not new.finished or not new.total:
        return False
    if not old.finished:
        return bool(old.framework or (asked and asked_before and asked.program == asked_before.program)) and (
            not asked or asked.is_whole_suite
        )
    wanted = old.failing if old.fails else old.passing
    if wanted and all(_ran(later, name) for name in wanted):
        return True
    if (wanted and new.passing and not (asked and asked.is_cut)) or _is_filtered(later):
        return False
    # No names to go by.
    if asked and asked.program:
        return asked.is_whole_suite and new.total >= old.passed + old.failed
    return new.total == old.total or not (old.passed or old.failed)


def _ran(execution: Execution, name: str) -> bool:
    result, asked = execution.result, execution.invocation
    file, _, test = name.partition("::")
    if name in result.failing or (test and name in result.passing):
        return True
    if _is_filtered(execution):
        word = asked.name_filter.strip("^$") if asked and asked.name_filter else ""
        if not (re.fullmatch(r"[\w/]+", word) and word in test):
            return False
        if asked and not asked.targets:
            return True
    targets = asked.targets if asked else ()
    if any(name == target or name.startswith((f"{target}/", f"{target}::", f"{target}[")) for target in targets):
        return True
    return file in result.passing and not any(target.startswith(f"{file}::") for target in targets)


def _is_filtered(execution: Execution) -> bool:
    return execution.result.filtered or bool(execution.invocation and execution.invocation.name_filter is not None)


def _may_be_one_folder(first: str, second: str) -> bool:
    """Whether two commands may have run in one folder. One without `cd` can be anywhere."""
    short, long = sorted((first, second), key=len)
    return not short or short == long or long.endswith(f"/{short}")


def reaches_the_change(passing: Sequence[Execution], changed: Sequence[str], repo_paths: Iterable[str]) -> bool:
    """Whether a passing run names a changed file, or a test of one."""
    repo = _RepoFiles({*repo_paths, *changed})
    named = [repo.meant_by(name, each) for each in passing for name in _files_named(each)]
    related = RelatedTests(repo.paths.union(*named))
    relevant = {*changed, *(test for path in changed if not is_test(path) for test in related.tests_of(path))}
    # A name that fits several files counts only if all of them would.
    if any(files and files <= relevant for files in named):
        return True
    go_folders = {dirname(path) for path in changed if path.endswith(".go")}
    return any(repo.folder_of(package) in go_folders for each in passing for package in each.result.packages)


def _files_named(execution: Execution) -> set[str]:
    names = set(execution.result.exercised)
    # A runner that lists no files has run those on its command line.
    if (asked := execution.invocation) and not execution.result.passing:
        files = [target.partition("::")[0] for target in asked.targets]
        if asked.name_filter is None or len(files) == 1:
            names.update(filter(is_test, files))
    return names


class _RepoFiles:
    """The repo's paths, for finding what a run's names mean."""

    def __init__(self, paths: set[str]) -> None:
        self.paths = paths
        self._by_name = defaultdict(list)
        for path in paths:
            self._by_name[basename(path)].append(path)
        self._go_folders = {dirname(path) for path in paths if path.endswith(".go")}

    def meant_by(self, name: str, execution: Execution) -> set[str]:
        """The files that a run's name may mean, from its folder or in full. A test that the repo lacks is itself."""
        name = normpath(name.removeprefix("file://").replace("\\", "/"))
        folder = execution.invocation.folder if execution.invocation else ""
        if re.match(r"/|[A-Za-z]:/", full := normpath(join(folder, name))):
            if found := next((ending for ending in _endings(full) if ending in self.paths), None):
                return {found}
        elif found := next((path for path in (full, name) if path in self.paths), None):
            return {found}
        fitting = {path for path in self._by_name.get(basename(name), ()) if path.endswith(f"/{name}")}
        return fitting or ({name} if is_test(name) else set())

    def folder_of(self, package: str) -> str | None:
        """The folder of a Go import path, which is the module's name and then the folder. A module may be nested."""
        if found := next((ending for ending in _endings(package) if ending in self._go_folders), None):
            return found
        modules = [dirname(path) for path in self._by_name.get("go.mod", ())]
        inside = {join(module, ending) for module in modules for ending in _endings(package)} & self._go_folders
        fitting = inside or self._go_folders.intersection(modules)
        return fitting.pop() if len(fitting) == 1 else None


def _endings(path: str) -> list[str]:
    """Every ending of a path, the longest first."""
    parts = path.split("/")[-64:]
    return ["/".join(parts[at:]) for at in range(len(parts))]
