"""GitLab's Code Quality report. It is a bare array, with no place for the scope."""

from typing import Any

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.details import affected, shown
from teamlint.report.terminal import log_json, log_safe

_SEVERITIES = {"fail": "critical", "warn": "minor", "info": "info"}


def render(report: Report, *, verbose: bool = False) -> str:
    return log_json([_issue(result, report.scope) for result in shown(report, verbose)])


def _issue(result: Result, scope: Scope) -> dict[str, Any]:
    path, start, end = result.place
    who = affected(result, scope)
    # GitLab does not display `check_name`.
    description = f"{result.rule}: {result.message}{who and f' (affects {who})'}. {result.help}"
    return {
        "description": log_safe(description.rstrip()),
        "check_name": result.rule,
        "fingerprint": result.fingerprint,
        "severity": _SEVERITIES[result.level],
        "location": {
            # A name that is not UTF-8 would make a strict parser refuse the whole report.
            "path": path.encode("utf-8", "backslashreplace").decode(),
            "lines": {"begin": start.line if start else 1, "end": end.line if end else 1},
        },
    }
