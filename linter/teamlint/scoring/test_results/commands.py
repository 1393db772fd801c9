"""What a shell command does, as far as tests go. Nothing is ever run."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from teamlint.scoring.test_results.edits import edited_by
from teamlint.scoring.test_results.pipes import FILTERS, Filter, filter_of
from teamlint.scoring.test_results.test_files import is_test, language_of

_TOKEN = re.compile(
    r"""\#[^\n]*+|[0-9&]?>>?[&|]?|<<?-?|\|[|&]|[;&|()\n]|(?:[^\s;&|()<>'"\\]|\\.|'[^']*+'?|"(?:[^"\\]|\\.)*+"?)++""",
    re.DOTALL,
)
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *+['"]?(\w++)['"]?([^\n]*+)(?s:.*?)(?:\n\t*+\1$|\Z)""", re.MULTILINE)
_WRAPPERS = re.compile(
    r"\w+=.*|-.*|[0-9.]+[smh]?|env|time|timeout|sudo|nice|nohup|exec|xvfb-run|do|then|else|if|!|\{"
    r"|npx|bunx|uvx?|poetry|pipenv|pdm|hatch|bundle|run|c8|nyc|cross-env|coverage|python[0-9.]*|py|(?:ba|z)?sh",
    re.DOTALL,
)
_RUNNERS = re.compile(r"py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|jasmine|rspec|phpunit|ctest|bats|gotestsum")
_HAS_TASKS = re.compile(
    r"go|cargo|npm|pnpm|yarn|bun|deno|make|just|task|mvnw?|gradlew?|sbt|dotnet|swift|mix|rake|rails|bazel|flutter"
    r"|dart|zig|turbo|nx|playwright|composer|manage\.py"
)
_TEST_TASK = re.compile(r"(?:[\w:-]{0,80}[:_-])?(?:tests?|nextest)(?:[:_-][\w:-]*)?")
_TEST_SCRIPT = re.compile(r"(?:run[_-]?)?tests?(?:\.\w+)?")
_RUNS_NOTHING = {"--version", "--help", "-h", "--collect-only", "--co", "--no-run", "--listTests", "--list", "-list"}
_ONLY_SHOWS = re.compile(
    r"echo|printf|cat|bat|head|tail|less|more|nl|tac|tee|[ef]?grep|rg|sed|awk|cut|sort|uniq|wc|tr|jq|xmllint|diff"
    r"|git|gh|curl|wget|ls|find|xargs|cd|pwd|sleep|true|false|test|\[|for|done|fi|\}|type|Get-Content|Write-Output"
)
_NAME_FILTERS = {"-k", "-m", "-t", "-g", "-run", "--grep", "--testNamePattern", "--test-name-pattern"}
_REPORTS = {"--junitxml", "--junit-xml", "--outputFile", "--test-reporter-destination"}
_EXCLUSIONS = {"--ignore", "--ignore-glob", "--deselect", "--exclude", "--skip", "-skip", "--testPathIgnorePatterns"}
# Flags that change how a run looks, and not which tests it holds.
_LOOKS = re.compile(
    r"-[qvsxl]+|-r[a-zA-Z]|-n\w+|-json|-cover\w*|-race|--?(?:quiet|verbose|silent|no-?colou?r|no-header|nocapture)"
    r"|--(?:coverage|run|runInBand|no-fail-fast|disable-warnings|cov)|--"
)
_LOOKS_WITH_VALUE = re.compile(
    r"-[nRW]|--?(?:count|timeout|tb|color|maxfail|durations|reporter|test-reporter|cov-report|basetemp)"
)
# With these, one command makes several runs, and may go on after one has failed.
_MANY_RUNS = re.compile(r"tox|nox|turbo|nx|lerna|do|xargs|--workspaces|-ws|--recursive|--keep-going|.*\.(?:sh|bash)")
_MANY_RUNS_BY_FLAG = ({"pnpm", "-r"}, {"make", "-k"}, {"make", "-i"}, {"yarn", "workspaces"})
_DEEPEST_SHELL = 3


class Invocation(NamedTuple):
    """Which tests a command asks for."""

    program: str  # empty for a command that is not one known test command
    arguments: tuple[str, ...]  # those that may choose tests
    folder: str = ""
    targets: tuple[str, ...] = ()
    name_filter: str | None = None  # empty where tests are left out in some other way
    is_cut: bool = False  # as by `| tail`, so that the output may not name all that ran

    @property
    def is_whole_suite(self) -> bool:
        return set(self.arguments) <= {"test", "--test", "run", ".", "./...", "--workspace", "--all"}

    @property
    def is_one_go_package(self) -> bool:
        return (
            self.program == "go" and len(self.targets) < 2 and not re.search(r"\.\.\.|^all$|\$", "".join(self.targets))
        )


class ShellCommand(NamedTuple):
    """A command line: whether it runs tests or shows files, and which files it writes."""

    kind: Literal["tests", "shows", "other"]
    invocation: Invocation | None  # None in a recorded log
    writes: set[str]
    words: set[str]
    is_alone: bool = False  # one program and nothing else, so that the exit status is its own
    edits: tuple[tuple[int, str], ...] = ()  # each file, after the number of runs that came before its edit
    filters: tuple[Filter, ...] = ()  # between the runs and what was shown
    runs: int | None = 1  # None if the line does not tell


class _Simple(NamedTuple):
    words: list[str]
    files: list[str]  # that it is redirected to
    is_piped: bool  # it reads the output of the one before


def read_command(text: str) -> ShellCommand:
    invocations, writes, words, folder = list[Invocation](), set[str](), set[str](), ""
    programs, others, only_shows, has_many_runs = 0, 0, True, False
    edits: list[tuple[int, int, str]] = []
    filters: dict[str, list[Filter]] = {"tests": [], "shows": [], "other": []}  # by the kind of what they read
    source = "shows"
    for simple, redirected, is_piped in _simple_commands(text, _DEEPEST_SHELL):
        names = [_program(word) for word in simple]
        start = next((at for at, name in enumerate(names) if not _WRAPPERS.fullmatch(name)), len(simple))
        program, arguments = names[start] if start < len(simple) else "", simple[start + 1 :]
        programs += bool(simple) and program != "cd"
        invocation = _invocation(simple[start], arguments, folder) if program else None
        is_other = bool(simple) and not invocation and not _ONLY_SHOWS.fullmatch(program)
        if invocation or not is_piped:
            # What ends a group, or reads a file that the line wrote, passes on the output of all before it.
            passes_on = not simple or program in ("done", "fi", "}") or not writes.isdisjoint(arguments)
            is_of_tests = invocation or (passes_on and invocations)
            source = "tests" if is_of_tests else "other" if is_other or (passes_on and others) else "shows"
        if FILTERS.fullmatch(program) or (is_piped and is_other):
            filters[source].append(filter_of(program, arguments))
        edited = edited_by(simple, program, arguments, text)
        edits_files = bool(edited)
        edited = [*edited, *redirected]
        if source == "tests":  # its output goes to a log, whatever that is called
            edited = list(filter(language_of, edited))
        edits += [(len(invocations), others, posixpath.join(folder, path)) for path in edited]
        words.update(simple)
        writes.update(redirected, _reports(simple), arguments if program == "tee" else ())
        others += is_other and not edits_files
        only_shows &= not is_other
        if program == "cd" and arguments:
            folder = posixpath.normpath(posixpath.join(folder, arguments[-1]))[-500:]
        elif invocation:
            invocations.append(invocation)
            has_many_runs |= any(map(_MANY_RUNS.fullmatch, names)) or any(
                map(set(names).issuperset, _MANY_RUNS_BY_FLAG)
            )
    kind: Literal["tests", "shows", "other"] = "tests" if invocations else "shows" if only_shows else "other"
    asked = Invocation("", (text,))
    if len(invocations) == 1:
        asked = invocations[0]._replace(is_cut=bool(writes or filters[kind]))
    # Where no test command is known, the last program that neither shows nor edits is taken for the run.
    placed = tuple((runs if invocations else int(0 < others == before), path) for runs, before, path in edits)
    count = None if has_many_runs or "done" in words else len(invocations) or None
    return ShellCommand(kind, asked, writes, words, programs == 1, placed, tuple(filters[kind]), count)


def _simple_commands(text: str, depth: int) -> Iterator[_Simple]:
    words: list[str] = []
    files: list[str] = []
    is_piped = False
    tokens = iter([*_TOKEN.findall(_HERE_DOCUMENT.sub(r"\2", text).replace("\\\n", " ")), ";", ";"])
    for token in tokens:
        if token in (";", "&", "|", "||", "|&", "(", ")", "\n"):
            if depth and len(words) > 2 and re.fullmatch(r"-l?c|-Command", words[-2]) and "sh" in words[-3]:
                yield from _simple_commands(words[-1], depth - 1)
                words = []
            yield _Simple(words, files, is_piped)
            is_piped = token in ("|", "|&") or (is_piped and not words)
            words, files = [], []
        elif re.fullmatch(r"[0-9&]?>>?[&|]?|<<?-?", token):
            target = _unquoted(next(tokens))
            if ">" in token and not token.endswith("&") and (target != "/dev/null" or token[0] != "2"):
                files.append(target)
        elif not token.startswith("#"):
            words.append(_unquoted(token))


def _unquoted(word: str) -> str:
    return re.sub(r"""(?s)'([^']*+)'?|"((?:[^"\\]|\\.)*+)"?""", lambda part: part[1] or part[2] or "", word)


def _program(word: str) -> str:
    return word if "=" in word else re.split(r"[/\\]", word)[-1].removesuffix(".exe").removesuffix(".cmd")


def _reports(words: list[str]) -> Iterator[str]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, _, value = word.partition("=")
        if flag in _REPORTS:
            yield value or following


def _invocation(word: str, arguments: list[str], folder: str) -> Invocation | None:
    program = _program(word)
    if not _RUNS_NOTHING.isdisjoint(arguments):
        return None
    if _HAS_TASKS.fullmatch(program):
        tasks = [each for each in arguments if not each.startswith(("-", "+")) and each not in ("exec", "dlx")]
        runs = any(map(_RUNNERS.fullmatch, tasks[:1])) or any(
            map(_TEST_TASK.fullmatch, tasks[:1] if program in ("go", "cargo") else tasks)
        )
    elif program in ("node", "tsx"):
        runs = "--test" in arguments or any(map(is_test, arguments[:1]))
    else:
        is_script = word != "test" and (_TEST_SCRIPT.fullmatch(program) or is_test(program))
        runs = bool(_RUNNERS.fullmatch(program) or is_script)
    return _chosen(program, arguments, folder) if runs else None


def _chosen(program: str, arguments: list[str], folder: str) -> Invocation:
    kept, targets, name_filter = [], [], None
    remaining = iter(arguments)
    for argument in remaining:
        flag, has_value, value = argument.partition("=")
        takes_value = flag in _NAME_FILTERS or flag in _EXCLUSIONS or flag in _REPORTS
        if (takes_value or _LOOKS_WITH_VALUE.fullmatch(flag)) and not has_value:
            value = next(remaining, "")
        if flag in _NAME_FILTERS or flag in _EXCLUSIONS:
            name_filter = value if flag in _NAME_FILTERS and name_filter is None else ""
            kept += [flag, value]
        elif not (flag in _REPORTS or _LOOKS.fullmatch(flag) or _LOOKS_WITH_VALUE.fullmatch(flag)):
            kept.append(argument)
            if not argument.startswith("-") and (argument != "test" or not _HAS_TASKS.fullmatch(program)):
                targets.append(argument.removeprefix("./").rstrip("/"))
    return Invocation(program, tuple(kept), "" if folder == "." else folder, tuple(targets), name_filter)
