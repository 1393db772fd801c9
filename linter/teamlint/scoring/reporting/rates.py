"""The tables of pass rates. No row pools scorers, since their labels on one pass are not separate samples."""

from collections import Counter
from collections.abc import Collection, Sequence

from teamlint.scoring.intervals import wilson
from teamlint.scoring.reporting.marks import Mark, best, grouped
from teamlint.scoring.reporting.periods import start_of
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json


def share(count: int, total: int, counted_as: str = "passed") -> Json:
    ends = wilson(count, total)
    return {
        counted_as: count,
        "total": total,
        "rate": count / total if total else None,
        "interval": ends and list(ends),
    }


def by_scorer(verdicts: Collection[Mark], period: str) -> list[Json]:
    return [
        {
            "scorer": scorer,
            "byHand": sum(not mark.model for mark in marks),
            "values": [
                {"label": value, "passed": passed, "count": count}
                for (value, passed), count in Counter(
                    (mark.label["label"], mark.passed) for mark in marks
                ).most_common()
            ],
            **_figures(marks, period),
        }
        for scorer, marks in sorted(grouped(verdicts, lambda mark: mark.scorer).items())
    ]


def by_rubric(labels: Collection[Mark], period: str) -> list[Json]:
    """Work that was judged under two versions counts in both. A scorer's versions come in order of first use."""
    verdicts = best(labels, lambda mark: (mark.scorer, mark.version, mark.subject)).values()
    used = grouped(labels, lambda mark: (mark.scorer, mark.version))
    rows = [
        {
            "scorer": scorer,
            "sourceHash": version,
            "firstScoredAt": clock.stamp(min(mark.scored for mark in used[scorer, version])),
            **_figures(marks, period),
        }
        for (scorer, version), marks in grouped(verdicts, lambda mark: (mark.scorer, mark.version)).items()
    ]
    return sorted(rows, key=lambda row: (row["scorer"], row["firstScoredAt"], row["sourceHash"]))


def by_step(verdicts: Collection[Mark], period: str) -> list[Json]:
    rows = [
        {"scorer": scorer, "step": step, **_figures(marks, period)}
        for (scorer, step), marks in grouped(verdicts, lambda mark: (mark.scorer, mark.step)).items()
    ]
    return sorted(rows, key=lambda row: (row["scorer"], -row["total"], row["step"] or ""))


def by_model(labels: Collection[Mark], period: str) -> list[Json]:
    """What each judge said itself, whether or not a hand label has overruled it."""
    verdicts = best(labels, lambda mark: (mark.scorer, mark.subject, mark.model)).values()
    rows: list[Json] = [
        {"scorer": scorer, "tool": model.tool, "model": model.name, **_figures(marks, period)}
        for (scorer, model), marks in grouped(verdicts, lambda mark: (mark.scorer, mark.model)).items()
        if model
    ]
    return sorted(rows, key=lambda row: (row["scorer"], -row["total"], row["tool"], row["model"] or ""))


def _figures(marks: Sequence[Mark], period: str) -> Json:
    totals, passed = Counter[str](), Counter[str]()
    for day, same_day in grouped(marks, lambda mark: mark.dated.date()).items():
        start = start_of(day, period).isoformat()
        totals[start] += len(same_day)
        passed[start] += sum(mark.passed for mark in same_day)
    over_time = [{"start": start, **share(passed[start], totals[start])} for start in sorted(totals)]
    return share(passed.total(), totals.total()) | {"overTime": over_time}
