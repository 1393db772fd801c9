"""Runs and their labels as text."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from teamlint.report.columns import columns
from teamlint.report.logs import log_line
from teamlint.scoring.labels.label import label_version
from teamlint.scoring.labels.store import read_scope, reasoning_path
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.runs.standing import Standing
from teamlint.scoring.scope import describe
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json


def listing_rows(shown: Sequence[Standing]) -> list[list[str]]:
    """A row for each run, and one more for each further label."""
    rows = [["Run", "Workflow", "Status", "Started (UTC)", "Tokens", "Scoring", "Labels"]]
    for each in shown:
        run, work = each.run, each.tokens["input"] + each.tokens["output"]
        scoring = each.scoring["inputTokens"] + each.scoring["outputTokens"]
        cells = [run.id, run.name, run.status, _minute(run.created_at), f"{work:,}", f"{scoring:,.0f}"]
        verdicts = [f"{_name(one)} {_verdict(label)}" for one, labels in each.passes for label in labels]
        for verdict in verdicts or ["none"]:
            rows.append([*cells, verdict])
            cells = [""] * len(cells)
    return rows


def run_text(home: Home, shown: Standing) -> str:
    run, tokens, scoring = shown.run, shown.tokens, shown.scoring
    lines = [f"{run.id}  {run.name}, {run.status}; last updated {_minute(run.updated_at, ' UTC')}", ""]
    for each, labels in shown.passes:
        lines += _pass_lines(home, run, each, labels)
    if not shown.passes:
        lines.append("No step has ended yet.")
    cached = f", {tokens['cachedInput']:,} cached" if tokens["cachedInput"] else ""
    spent = f"{scoring['inputTokens']:,.0f} in, {scoring['outputTokens']:,.0f} out; {scoring['judged']:,} judged"
    totals = [
        ["Run's tokens", f"{tokens['input']:,} in, {tokens['output']:,} out{cached}"],
        ["Scoring's tokens", spent],
    ]
    return "".join(f"{log_line(line)}\n" for line in lines) + "\n" + columns(totals)


def _pass_lines(home: Home, run: Run, each: Pass, labels: Sequence[Json]) -> Iterator[str]:
    commits = f"{each.range.start[:8]}..{each.range.end[:8]}" if each.range else None
    yield "  ".join(filter(None, (_name(each), each.outcome, each.text("tool"), each.text("model"), commits)))
    for label in labels:
        yield f"  {_verdict(label)}"
        version = label_version(label)
        if scope := read_scope(home, version):
            yield f"    {describe(scope)}"
        if not label["passed"] and (reasoning := reasoning_path(home, version)).exists():
            yield f"    Reasoning: {reasoning}"
    definition = run.definition(each.step) if run.is_judgeable(each) else None
    labelled = {label["scorer"] for label in labels}
    for name in definition.scorers if definition else ():
        if name not in labelled:
            yield f"  {name}: no label{'' if run.pin(name) else ', since the run has no pin of it'}"


def _name(each: Pass) -> str:
    return f"{each.step}#{each.number}"


def _verdict(label: Json) -> str:
    by_hand = ", by hand" if label["judge"]["kind"] == "human" else ""
    return f"{label['scorer']}: {label['label']} ({'passed' if label['passed'] else 'not passed'}{by_hand})"


def _minute(moment: datetime, zone: str = "") -> str:
    return "unknown" if moment == clock.LONG_AGO else f"{moment:%Y-%m-%d %H:%M}{zone}"
