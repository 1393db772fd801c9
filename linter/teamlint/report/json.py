"""The JSON report: a superset of what `teamai review --branch --json` prints."""

from typing import Any

from teamlint.engine.results import Place, Report, Result
from teamlint.report.terminal import log_json

VERSION = 1


def render(report: Report, *, verbose: bool = False) -> str:
    """Lists everything, verbose or not."""
    return log_json(document(report))


def document(report: Report) -> dict[str, Any]:
    scope = report.scope
    return {
        "version": VERSION,
        "branch": report.branch,
        "ok": not report.reaches("fail"),
        "counts": report.counts,
        "findings": [_finding(result) for result in report.results],
        "scope": {
            "source": scope.source,
            "base": scope.base,
            "compared": scope.compared,
            "files": scope.files,
            "commits": scope.commits,
            "contexts": scope.contexts,
            "suppressed": scope.suppressed,
            "skipped": [{"path": path, "reason": reason} for path, reason in scope.skipped.items()],
            "notChecked": scope.not_checked,
            "only": scope.only or None,
            "elsewhere": scope.elsewhere,
        },
    }


def _finding(result: Result) -> dict[str, Any]:
    offer = result.offer
    return {
        "level": result.level,
        "check": result.check,
        "rule": result.rule,
        "message": result.message,
        "help": result.help,
        **place_data(result.place),
        "contexts": result.contexts,
        "related": [
            {"path": place.path, "line": place.start.line if place.start else None, "message": message}
            for place, message in result.related
        ],
        "fingerprint": result.fingerprint,
        "fix": result.fix,
        "edits": offer and [{**place_data(place), "text": text} for place, text in offer.edits],
        "renames": offer and [{"path": path, "newPath": new_path} for path, new_path in offer.renames],
        "fixHeld": result.fix_held,
        "commit": result.commit,
    }


def place_data(place: Place) -> dict[str, Any]:
    path, start, end = place
    return {
        "path": path,
        "line": start.line if start else None,
        "column": start.column if start else None,
        "endLine": end.line if end else None,
        "endColumn": end.column if end else None,
    }
