"""`go test`: plain, `-v` and `-json`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from teamlint.scoring.store.json import parse
from teamlint.scoring.test_results.result import SECONDS, RunnerResult, lines_like

_TEST = rf" *+--- (?P<verdict>PASS|FAIL|SKIP): (?P<test>\S++) \({SECONDS}s\)$"
_PACKAGE = (
    r"(?P<status>ok|FAIL|\?)[ \t]++(?P<package>\S++)[ \t]++"
    rf"(?:(?P<time>{SECONDS})s|\(cached\)|\[(?:no test files|(?:build|setup) failed)\])"
    r"(?P<notes>[ \t]++(?:coverage: |\[no tests to run\]).*)?$"
)
_LINES = lines_like(_TEST, _PACKAGE, r'(?P<event>\{"(?:Time|Action)":.*)')
_EVENT_LINE = re.compile(f"{_TEST}|{_PACKAGE}")


def results(text: str) -> Iterator[RunnerResult]:
    result, packages = RunnerResult("go"), set[str]()
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)  # with -json, by package, since packages interleave
    last = None
    for found in _LINES.finditer(text):
        owner, line = _event(found["event"]) if found["event"] else ("", found)
        if not line:
            continue
        last = found
        if line["test"]:
            if verdicts[owner].get(line["test"]) != "FAIL":  # -count repeats a test
                verdicts[owner][line["test"]] = line["verdict"]
            continue
        if line["package"] in packages or (result.fails and text.startswith("\nFAIL\n", result.end)):
            yield result
            result, packages = RunnerResult("go"), set()
        packages.add(line["package"])
        _add_package(result.close(found), line, verdicts.pop(owner, {}))
    if packages:
        # With `| tail`, this line can be all that is left of a package that failed.
        result.errored += not result.fails and text.startswith("\nFAIL\n", result.end)
        yield result
    if verdicts and last:
        failed = sum(verdict == "FAIL" for tests in verdicts.values() for verdict in tests.values())
        yield RunnerResult("go", failed=failed, finished=bool(failed)).close(last)


def _event(line: str) -> tuple[str, re.Match[str] | None]:
    try:
        event = parse(line)
    except ValueError:
        return "", None
    return str(event.get("Package")), _EVENT_LINE.match(str(event.get("Output")))


def _add_package(result: RunnerResult, line: re.Match[str], verdicts: dict[str, str]) -> None:
    package, notes = line["package"], line["notes"] or ""
    # A test with subtests counts only if it fails while none of them does.
    parents = {test.rpartition("/")[0] for test in verdicts}
    failed_parents = {test.rpartition("/")[0] for test, verdict in verdicts.items() if verdict == "FAIL"}
    passed = {test for test, verdict in verdicts.items() if verdict == "PASS"} - parents
    failed = {test for test, verdict in verdicts.items() if verdict == "FAIL"} - failed_parents
    result.add_time(line["time"])
    result.passed += len(passed)
    result.failed += len(failed)
    result.passing |= {f"{package}::{test}" for test in passed}
    result.failing |= {f"{package}::{test}" for test in failed}
    if line["status"] == "FAIL" and not failed:
        result.errored += 1
        result.failing.add(package)
    elif line["status"] == "ok" and "no tests to run" not in notes and (passed or not verdicts):
        result.passed += not verdicts  # without -v, a package is all that can be counted
        result.passing.add(package)
        if "coverage: 0.0%" not in notes:
            result.packages.add(package)
