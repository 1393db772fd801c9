"""The report in a terminal."""

from collections.abc import Callable, Iterator, Sequence

from teamlint.report.terminal import bold, columns, inert, log_line, width
from teamlint.scoring.reporting import phrases
from teamlint.scoring.reporting.sources import grouped
from teamlint.scoring.store.json import Json
from teamlint.wording import counted, listed

_INDENT = "  "
_WIDEST_NAME, _MOST_ROWS, _LATEST_PERIODS = 44, 30, 4
_FIGURES = ("Passed", "Rate", "95% interval")


def as_text(report: Json) -> str:
    """The report with styles, which `emit` removes where they are not wanted."""
    body = _sections(report) if report["verdicts"] else [_empty(report)]
    notes = [phrases.sources(report), *(f"Gap: {gap['message']}" for gap in report["gaps"])]
    return "\n".join([*filter(None, body), _lines(*notes, indent="")])


def _empty(report: Json) -> str:
    advice = phrases.filters(report) or "`teamlint runs record` takes in work, and `teamlint judge drain` judges it."
    return _lines(f"{phrases.why_empty(report)} {advice}", indent="")


def _sections(report: Json) -> Iterator[str]:
    summary = f"{counted(report['verdicts'], 'verdict')}, {phrases.span(report)}. {phrases.filters(report)}"
    unit = "A verdict is one scorer's label on one pass or session. A hand label counts in place of a model's."
    yield _lines(summary.strip(), unit, indent="")
    yield _heading("Scorers", "verdicts that passed") + _rates(report["scorers"]) + _by_stage(report["scorers"])
    if report["weighted"]:
        yield _heading("Weighted total", "the weighted mean of those rates") + _weighted(report["weighted"])
    yield _over_time(report)
    yield _heading("Rubric versions", "oldest first; work that two versions judged counts in both") + _rates(
        report["rubrics"], "Version", phrases.version
    )
    yield _heading("Steps", "verdicts; a loop's items are one step") + _rates(report["steps"], "Step", phrases.step)
    if report["models"]:
        yield _heading("Judge models", "each judge's own labels, overruled or not") + _rates(
            report["models"], "Model", phrases.judge
        )
    yield _heading("Agreement", "work with a hand label and a model's, under one rubric version") + _agreement(report)
    if report["spend"]["calls"]:
        yield _heading("Spend", "judge calls that gave labels; a batch is one call") + _spend(report["spend"])
    if report["disagreements"]["total"]:
        yield _entries("Disagreements", report["disagreements"])
    yield _entries("Did not pass", report["failing"])


def _by_stage(scorers: Sequence[Json]) -> str:
    counts = ", ".join(f"{_clipped(row['scorer'])} {row['byStage']:,}" for row in scorers if row["byStage"])
    return _lines(counts and f"Failed by a stage, with no judge asked: {counts}.")


def _rates(rows: Sequence[Json], title: str | None = None, name: Callable[[Json], str] | None = None) -> str:
    head = ["Scorer", *([title] if title else []), *_FIGURES]
    body = [[row["scorer"], *([name(row)] if name else []), *_figures(row), _caution(row)] for row in rows]
    return _table(head, body, names=len(head) - len(_FIGURES))


def _figures(row: Json, counted_as: str = "passed") -> list[str]:
    return [f"{row[counted_as]:,}/{row['total']:,}", phrases.rate(row), phrases.interval(row)]


def _caution(row: Json) -> str:
    return "small sample" if phrases.is_few(row) else ""


def _over_time(report: Json) -> str:
    starts = sorted({point["start"] for row in report["scorers"] for point in row["overTime"]})
    if len(starts) < 2:
        return ""
    period, shown = report["period"], starts[-_LATEST_PERIODS:]
    rows = [
        {"scorer": row["scorer"], **at} for row in report["scorers"] for at in row["overTime"] if at["start"] in shown
    ]
    note = f"the latest {len(shown)} of {len(starts)} {period}s; --html and --json have all"
    return _heading("Over time", f"verdicts by {period}" if shown == starts else note) + _rates(
        rows, "Week of" if period == "week" else period.title(), lambda row: phrases.period_name(row["start"], period)
    )


def _weighted(total: Json) -> str:
    figure = f"None: no labels for {listed(total['missing'])}" if total["missing"] else phrases.percent(total["rate"])
    shares = ", ".join(f"{part['scorer']} {phrases.percent(part['share'])}" for part in total["parts"])
    others = f" Not weighted: {', '.join(total['unweighted'])}." if total["unweighted"] else ""
    return _lines(f"{figure} (range {phrases.between(total['range'])})", f"Weights: {shares}.{others}")


def _agreement(report: Json) -> str:
    if not (rows := report["agreement"]):
        return _lines("No hand labels. `teamlint labels review` asks for them.")
    head = ["Scorer", "Same label", *_FIGURES[1:], "False passes", "False fails", "Unpaired"]
    counts = ("falsePasses", "falseFails", "unpaired")
    body = [
        [row["scorer"], *_figures(row, "agreed"), *(f"{row[key]:,}" for key in counts), _caution(row)] for row in rows
    ]
    return _table(head, body)


def _spend(spend: Json) -> str:
    named = [(phrases.judge(row), row) for row in spend["models"]]
    body = [
        [
            name,
            f"{row['calls']:,}",
            *(phrases.tokens(row, key) for key in ("inputTokens", "outputTokens")),
            phrases.costs(row),
        ]
        for name, row in ([*named, ("All", spend)] if len(named) > 1 else named)
    ]
    return _table(["Model", "Calls", "Tokens in", "Tokens out", "Cost"], body) + _lines(phrases.unreported_spend(spend))


def _entries(title: str, found: Json) -> str:
    entries, total = found["labels"], found["total"]
    if not entries:
        return _heading(title, f"{total:,}" if total else "none")
    which = "newest first" if len(entries) == total else f"the newest {len(entries):,} of {total:,}; --limit shows more"
    rows = [
        [
            entry["scoredAt"][:10],
            *map(_clipped, (entry["scorer"], entry["label"])),
            phrases.subject(entry),
            f"by {phrases.labelled_by(entry)}",
        ]
        for entry in entries
    ]
    text = _heading(title, which)
    for line, entry in zip(columns(rows, indent=_INDENT).splitlines(keepends=True), entries, strict=True):
        text += line + _lines(phrases.origin(entry), *_grounds(entry), indent=_INDENT * 2)
        for other in entry["overrules"]:
            text += _lines(phrases.said(other), indent=_INDENT * 2) + _lines(*_grounds(other), indent=_INDENT * 3)
    return text


def _grounds(entry: Json) -> Iterator[str | None]:
    yield entry["scope"]
    if "reasoning" in entry and not entry["byHand"]:
        yield from (f"> {line}" for line in (entry["reasoning"] or "(no reasoning on this machine)").splitlines())


def _table(head: list[str], body: list[list[str]], names: int = 1) -> str:
    """A table whose first `names` columns hold names. The very first is written once for each run of rows."""
    rows = [head]
    for group in grouped(body[:_MOST_ROWS], lambda row: row[0]).values():
        for at, row in enumerate(group):
            first = "" if at and names > 1 else row[0]
            rows.append([*map(_clipped, [first, *row[1:names]]), *row[names:]])
    more = f"and {len(body) - _MOST_ROWS:,} more; narrow it with --scorer, or use --json" if body[_MOST_ROWS:] else ""
    return columns(rows, right=range(names, len(head)), indent=_INDENT) + _lines(more)


def _clipped(name: str) -> str:
    """A long name without its middle, since such names tend to differ at an end."""
    if width(name := inert(name)) <= _WIDEST_NAME:
        return name
    shorter = (f"{name[:kept]}…{name[-kept:]}" for kept in range(_WIDEST_NAME // 2, 0, -1))
    return next(each for each in shorter if width(each) <= _WIDEST_NAME)


def _heading(title: str, note: str) -> str:
    return f"{bold(title)} ({note})\n"


def _lines(*lines: str | None, indent: str = _INDENT) -> str:
    return "".join(f"{indent}{log_line(line)}\n" for line in lines if line)
