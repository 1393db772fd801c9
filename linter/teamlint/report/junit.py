"""JUnit XML: a test case for each finding, a skipped one for each gap, and one for the scope."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.concise import headline
from teamlint.report.details import gaps, location, notes, shown, verdict
from teamlint.report.terminal import escape_log_commands, inert


def render(report: Report, *, verbose: bool = False) -> str:
    cases = [_finding(result, report.scope) for result in shown(report, verbose)]
    cases += map(_gap, gaps(report.scope))
    cases.append(_scope(verdict(report, verbose)))
    return suite(cases)


def case(classname: str, name: str, kind: str, headline: str, details: list[str]) -> Element:
    """`kind` is `failure`, `error`, or for a case that passes, `system-out`."""
    element = Element("testcase", classname=classname, name=_text(name))
    body = SubElement(element, kind, {} if kind == "system-out" else {"message": _text(headline)})
    body.text = "\n".join(map(_text, (headline, *details)))
    return element


def suite(cases: list[Element]) -> str:
    _tell_apart(cases)
    totals = {
        "name": "teamlint",
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
        "skipped": str(sum(case.find("skipped") is not None for case in cases)),
    }
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals).extend(cases)
    indent(root)
    # As ASCII, it is the UTF-8 that it claims to be in any locale.
    body = tostring(root, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{escape_log_commands(body, "&#35;")}\n'


def _finding(result: Result, scope: Scope) -> Element:
    name = f"{result.level}[{result.rule}] {location(result.place)}"
    case = Element("testcase", classname=f"teamlint.{_text(result.check)}", name=_text(name))
    case.set("file", _text(result.place.path))
    if result.place.start:
        case.set("line", str(result.place.start.line))
    if result.level == "fail":
        body = SubElement(case, "failure", type=_text(result.rule), message=_text(result.message))
    else:
        body = SubElement(case, "system-out")
    body.text = "\n".join(map(_text, (headline(result), *notes(result, scope))))
    return case


def _gap(gap: str) -> Element:
    case = Element("testcase", classname="teamlint.scope", name=_text(gap))
    SubElement(case, "skipped", message=_text(gap))
    return case


def _scope(line: str) -> Element:
    """Also keeps a clean run from looking like a run with no tests, which some servers treat as an error."""
    case = Element("testcase", classname="teamlint.scope", name="the lint ran")
    SubElement(case, "system-out").text = _text(line)
    return case


def _tell_apart(cases: list[Element]) -> None:
    """GitLab keeps only one of the cases that share a name."""
    seen: Counter[str] = Counter()
    for case in cases:
        name = case.attrib["name"]
        seen[name] += 1
        if seen[name] > 1:
            case.set("name", f"{name} ({seen[name]})")


def _text(text: str) -> str:
    # XML forbids two more characters than a terminal minds. GitLab and Jenkins obey `[[ATTACHMENT|path]]`.
    legal = inert(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
    return re.sub(r"\[(?=\[(?:ATTACHMENT|PROPERTY))", r"\\x5b", legal)
