"""What a shell command does, as far as tests go. Nothing is ever run."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from teamlint.scoring.test_results.test_files import is_test

_TOKEN = re.compile(
    r"""\#[^\n]*+|[0-9&]?>>?&?|<<?-?|[;&|()\n]|(?:[^\s;&|()<>'"\\]|\\.|'[^']*+'?|"(?:[^"\\]|\\.)*+"?)++""", re.DOTALL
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


class ShellCommand(NamedTuple):
    """A command line: whether it runs tests or shows files, and which files it writes."""

    kind: Literal["tests", "shows", "other"]
    invocation: Invocation | None  # None in a recorded log
    writes: set[str]
    words: set[str]
    is_alone: bool = False  # one test command and nothing else, so that the exit status is its own


def read_command(text: str) -> ShellCommand:
    invocations, writes, words, folder, only_shows = [], set[str](), set[str](), "", True
    programs = 0
    for simple, redirected in _simple_commands(text, _DEEPEST_SHELL):
        words.update(simple)
        writes.update(redirected, _reports(simple))
        names = [_program(word) for word in simple]
        start = next((at for at, name in enumerate(names) if not _WRAPPERS.fullmatch(name)), len(simple))
        program, arguments = names[start] if start < len(simple) else "", simple[start + 1 :]
        programs += bool(simple) and program != "cd"
        if program == "cd" and arguments:
            folder = posixpath.normpath(posixpath.join(folder, arguments[-1]))[-500:]
        elif program == "tee":
            writes.update(arguments)
        elif program and (invocation := _invocation(simple[start], arguments, folder)):
            invocations.append(invocation)
        elif simple and not _ONLY_SHOWS.fullmatch(program):
            only_shows = False
    if len(invocations) == 1:
        is_cut = bool(writes or words & {"tail", "head", "grep"})
        return ShellCommand("tests", invocations[0]._replace(is_cut=is_cut), writes, words, programs == 1)
    return ShellCommand(
        "tests" if invocations else "shows" if only_shows else "other", Invocation("", (text,)), writes, words
    )


def _simple_commands(text: str, depth: int) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each, and the files that it is redirected to."""
    words: list[str] = []
    files: list[str] = []
    tokens = iter([*_TOKEN.findall(_HERE_DOCUMENT.sub(r"\2", text).replace("\\\n", " ")), ";", ";"])
    for token in tokens:
        if token in ";&|()\n":
            if depth and len(words) > 2 and re.fullmatch(r"-l?c|-Command", words[-2]) and "sh" in words[-3]:
                yield from _simple_commands(words[-1], depth - 1)
                words = []
            yield words, files
            words, files = [], []
        elif re.fullmatch(r"[0-9&]?>>?&?|<<?-?", token):
            target = _unquoted(next(tokens))
            if ">" in token and not token.endswith("&") and target != "/dev/null":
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
