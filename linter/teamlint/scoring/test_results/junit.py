"""JUnit XML, alone or inside a log."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from teamlint.scoring.test_results.result import COUNT, SECONDS, RunnerResult
from teamlint.scoring.test_results.test_files import is_test, language_of

_OPENING = re.compile(r"[\n>][ \t]*+(?=<testsuites?[\s/>])")
_TAG = re.compile(
    r"<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|<!--(?s:.*?)(?:-->|\Z)"
    r"""|<(?P<closing>/)?testsuites?(?=[\s/>])(?:[^<>"'/]|"[^"<]*+"|'[^'<]*+')*+(?P<empty>/)?(?P<suite>>)"""
)
# No document type reaches the parser, and any other entity stays text, so nothing is ever expanded.
_UNSAFE = re.compile(r"&(?!(?:lt|gt|amp|quot|apos);)|[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def documents(text: str) -> Iterator[tuple[int, RunnerResult]]:
    """The result of each document in the text, with where it starts."""
    position = 0
    while opening := _OPENING.search(text, position):
        start, position = opening.end(), _end_of_root(text, opening.end())
        try:
            result = _read(fromstring(_UNSAFE.sub("?", text[start:position]))) if position else None
        except ParseError:
            result = None
        if not result:
            # Other runners' output may follow a document that was cut off.
            yield start, RunnerResult("junit", end=start, finished=False)
            if not position:
                return
            continue
        result.end, result.summary = position, text[start:position]
        yield start, result


def _end_of_root(text: str, start: int) -> int:
    """Where a document ends, or 0 if it is never closed."""
    depth = 0
    for tag in _TAG.finditer(text, start):
        if tag["suite"]:
            depth += -1 if tag["closing"] else not tag["empty"]
            if depth <= 0:
                return tag.end()
    return 0


def _read(root: Element) -> RunnerResult:
    result = RunnerResult("junit")
    pending = [(root, False)]
    while pending:
        suite, timed = pending.pop()
        cases, inner = suite.findall("testcase"), suite.findall("testsuite") + suite.findall("testsuites")
        if not timed and (time := _time(suite)) is not None:
            result.add_time(time)
            timed = True
        pending += [(each, timed) for each in inner]
        failed, errored = result.failed, result.errored
        for case in cases:
            _add_case(result, case, suite)
            result.add_time(None if timed else _time(case))
        if not cases and not inner:
            _add_counts(result, suite)
        elif not inner and (failed, errored) == (result.failed, result.errored):
            # A suite can fail outside its cases, as in a hook.
            result.failed += _count(suite, "failures")
            result.errored += _count(suite, "errors") or len(suite.findall("error"))
    return result


def _add_case(result: RunnerResult, case: Element, suite: Element) -> None:
    name = f"{case.get('classname', '')}::{case.get('name', '')}"
    if case.find("failure") is not None:
        result.failed += 1
        result.failing.add(name)
    elif case.find("error") is not None:
        result.errored += 1
        result.failing.add(name)
    elif case.find("skipped") is None and case.get("status") not in ("notrun", "disabled", "skipped"):
        result.passed += 1
        result.passing.add(name)
        names = (case.get("file"), case.get("classname"), suite.get("file"), suite.get("name"))
        result.exercised.update(each for each in names if each and language_of(each))
        result.exercised.update(filter(is_test, _files_of_class(case.get("classname", ""))))


def _add_counts(result: RunnerResult, suite: Element) -> None:
    failed, errored = _count(suite, "failures"), _count(suite, "errors")
    skipped = _count(suite, "skipped") + _count(suite, "disabled")
    result.passed += max(0, _count(suite, "tests") - failed - errored - skipped)
    result.failed += failed
    result.errored += errored


def _files_of_class(name: str) -> list[str]:
    """Where a class may be: `tests.test_cart.TestSum` is in a module, and `shop.CartTest` in a file of its own."""
    if not re.fullmatch(r"[\w.]++", name) or language_of(name):
        return []
    path = name.replace(".", "/")
    if not path.rpartition("/")[2][:1].isupper():
        return [f"{path}.py"]
    return [f"{path.rpartition('/')[0]}.py", f"{path}.java", f"{path}.kt"]


def _count(suite: Element, name: str) -> int:
    return int(value) if re.fullmatch(COUNT, value := suite.get(name, "")) else 0


def _time(element: Element) -> str | None:
    time = element.get("time", "")
    # Surefire writes 1,234.5, and some locales 0,5.
    found = re.fullmatch(rf"({SECONDS})[0-9]*+", time.replace(",", "" if "." in time else "."))
    return found[1] if found else None
