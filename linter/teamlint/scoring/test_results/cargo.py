"""`cargo test`. Its binaries and doc tests add up to one result."""

import re
from collections.abc import Iterator
from posixpath import dirname, join

from teamlint.scoring.test_results.result import COUNT, SECONDS, RunnerResult, lines_like

_LINES = lines_like(
    r" ++(?P<built>Finished) ",
    r" ++Running (?:unittests )?(?P<root>\S{1,500}\.rs) \((?P<binary>[^()\n]++)\)$",
    rf"(?P<start>running {COUNT} tests?)$",
    r"test (?P<test>\S++)(?: - .{1,500})? \.\.\. (?P<verdict>ok|FAILED)$",
    rf"test result: (?:ok|FAILED)\. (?P<passed>{COUNT}) passed; (?P<failed>{COUNT}) failed; {COUNT} ignored"
    rf"(?:; {COUNT} measured)?(?:; (?P<filtered>{COUNT}) filtered out)?(?:; finished in (?P<time>{SECONDS})s)?$",
    r"error: could not compile `[^`\n]++`(?P<target>.*)",
    r"(?P<stopped>(?:test \S++ \.\.\. )?error: (?:doc)?test failed, to rerun pass .*)",
    rf"(?P<recap>error: {COUNT} targets? failed:)$",
)


def results(text: str) -> Iterator[RunnerResult]:
    result, roots, started, saw_failure = RunnerResult("cargo"), list[str](), None, False
    for line in _LINES.finditer(text):
        if line["built"] or (line["target"] is not None and (result.passed or result.failed)):
            yield from _ended(result, started)
            result, roots, started = RunnerResult("cargo"), [], None
        if line["root"]:
            # In a workspace every crate has a `src/lib.rs`, and only the binary's name tells them apart.
            crate = re.split(r"[/\\]", line["binary"])[-1].rpartition("-")[0]
            root = line["root"].replace("\\", "/")
            roots = [root, f"{crate}/{root}", f"{crate.replace('_', '-')}/{root}"]
        elif line["start"]:
            started = line
        elif line["verdict"]:
            (result.passing if line["verdict"] == "ok" else result.failing).add(f"::{line['test']}")
            result.exercised.update(_files_of(line["test"], roots) if line["verdict"] == "ok" else ())
        elif line["passed"]:
            result.close(line).add_time(line["time"])
            result.passed += int(line["passed"])
            result.failed += int(line["failed"])
            result.filtered |= bool(int(line["filtered"] or 0))
            roots, started = [], None
        elif line["target"] is not None:
            is_test = bool(re.search(r"\btest\b", line["target"]))
            result.may_be_a_build = not is_test and (result.may_be_a_build or not result.errored)
            result.close(line).errored = 1
        elif line["recap"] and saw_failure:
            saw_failure = False
        elif line["stopped"] or line["recap"]:  # of `--no-fail-fast`, where `| tail` may leave only what passed
            saw_failure = bool(line["stopped"])
            result.errored += bool(started) or not result.fails
            result.forget_partial_failures()
            yield result.close(line)
            result, roots, started = RunnerResult("cargo"), [], None
    yield from _ended(result, started)


def _ended(result: RunnerResult, started: re.Match[str] | None) -> Iterator[RunnerResult]:
    if started and not result.fails:
        yield RunnerResult("cargo", finished=False).close(started)
    elif result.end:
        yield result


def _files_of(test: str, roots: list[str]) -> Iterator[str]:
    """Where `cart::tests::sum` may be written. A doc test is named by its file."""
    if test.endswith(".rs"):
        yield test
        return
    module = "/".join(test.split("::")[:-1]).removesuffix("tests").removesuffix("test").rstrip("/")
    for root in roots:
        yield root
        if module:
            yield from (join(dirname(root), module + ending) for ending in (".rs", "/mod.rs"))
