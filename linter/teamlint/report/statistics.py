"""`--statistics`: how many findings each rule has."""

from collections import Counter
from typing import Any

from teamlint.engine.results import Report
from teamlint.findings import LEVELS
from teamlint.report import json as json_report
from teamlint.report.details import COLOURS, scope_line
from teamlint.report.terminal import bold, log_json, log_safe
from teamlint.wording import counted


def rows(report: Report) -> list[dict[str, Any]]:
    """The worst level first, and in it the commonest rule."""
    counts = Counter((result.level, result.rule) for result in report.results)
    files = Counter(key for key, _ in {((result.level, result.rule), result.place.path) for result in report.results})
    ordered = sorted(counts, key=lambda key: (LEVELS.index(key[0]), -counts[key], key[1]))
    return [
        {"rule": rule, "level": level, "count": counts[level, rule], "files": files[level, rule]}
        for level, rule in ordered
    ]


def render(report: Report, *, as_json: bool) -> str:
    found = rows(report)
    if as_json:
        return log_json(json_report.document(report) | {"statistics": found})
    digits, letters = (max((len(str(row[key])) for row in found), default=0) for key in ("count", "rule"))
    lines = [
        f"{row['count']:{digits}}  {bold(row['level'], COLOURS[row['level']])}  "
        f"{log_safe(row['rule']):{letters}}  in {counted(row['files'], 'file')}\n"
        for row in found
    ]
    return "".join([*lines, "\n" * bool(lines), scope_line(report, verbose=True), "\n"])
