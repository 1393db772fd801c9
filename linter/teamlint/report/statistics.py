"""`--statistics`: how many findings each rule has."""

from collections import Counter
from typing import Any

from teamlint.engine.results import Report
from teamlint.findings import LEVELS
from teamlint.language import Language
from teamlint.report import json as json_report
from teamlint.report.details import COLOURS, scope_line
from teamlint.report.terminal import bold, log_json, log_safe, padded, width


def rows(report: Report) -> list[dict[str, Any]]:
    """The worst level first, and in it the commonest rule."""
    counts = Counter((result.level, result.rule) for result in report.results)
    files = Counter(key for key, _ in {((result.level, result.rule), result.place.path) for result in report.results})
    ordered = sorted(counts, key=lambda key: (LEVELS.index(key[0]), -counts[key], key[1]))
    return [
        {"rule": rule, "level": level, "count": counts[level, rule], "files": files[level, rule]}
        for level, rule in ordered
    ]


def render(report: Report, *, as_json: bool, language: Language) -> str:
    found = rows(report)
    if as_json:
        return log_json(json_report.document(report) | {"statistics": found})
    digits, letters = (max((width(log_safe(str(row[key]))) for row in found), default=0) for key in ("count", "rule"))
    places = [language.say("in {files}", files=language.counted(row["files"], "file")) for row in found]
    cells = max(map(width, places), default=0)
    lines = []
    for row, place in zip(found, places, strict=True):
        translated = language.rules.get(row["rule"])
        lines.append(
            f"{row['count']:{digits}}  {bold(row['level'], COLOURS[row['level']])}  "
            f"{padded(log_safe(row['rule']), letters)}  "
            + (f"{padded(place, cells)}  {translated.summary}\n" if translated else f"{place}\n")
        )
    return "".join([*lines, "\n" * bool(lines), scope_line(report, verbose=True, language=language), "\n"])
