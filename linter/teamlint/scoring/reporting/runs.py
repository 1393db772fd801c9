"""`runs list` and `runs show`: the label that counts for each pass, and what the work and its scoring cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from teamlint.report.terminal import columns, log_line
from teamlint.scoring.judges.call import TOKENS
from teamlint.scoring.labels.label import (
    Label,
    Standing,
    judge_kind,
    judge_name,
    label_version,
    stage_of,
    standings,
    subject_of,
)
from teamlint.scoring.labels.scope import describe
from teamlint.scoring.labels.store import local_labels, read_scope, reasoning_path
from teamlint.scoring.leases.attempts import attempts_on
from teamlint.scoring.runs.model import Pass, Run, Subject
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, present, table_at

_TOKENS = ("input", "output", "cachedInput")


class RunSummary(NamedTuple):
    """A run, with its labels and its costs."""

    run: Run
    passes: list[tuple[Pass, list[Standing]]]  # each with its labels, by scorer
    tokens: Json  # the work's own
    scoring: Json

    @property
    def json(self) -> Json:
        return {
            "runId": self.run.id,
            "workflow": self.run.name,
            "status": self.run.status,
            "createdAt": _stamp(self.run.created_at),
            "updatedAt": _stamp(self.run.updated_at),
            "passes": [
                {"step": each.step, "pass": each.number, "outcome": each.outcome, "labels": list(map(_brief, labels))}
                for each, labels in self.passes
            ],
            "tokens": self.tokens,
            "scoring": self.scoring,
        }


def summarise(home: Home, runs: Sequence[Run]) -> list[RunSummary]:
    by_run = defaultdict(list)
    for label in local_labels(home, {run.id for run in runs}):
        if subject := subject_of(label):
            by_run[subject.run_id].append(label)
    return [_summary(home, run, by_run[run.id]) for run in runs]


def _summary(home: Home, run: Run, labels: list[Label]) -> RunSummary:
    counting: dict[Subject | None, list[Standing]] = defaultdict(list)
    for standing in sorted(standings(labels), key=lambda each: each.label["scorer"]):
        counting[subject_of(standing.label)].append(standing)
    passes = [(each, counting[run.subject(each)]) for each in run.passes]
    return RunSummary(run, passes, _spent(run), _scoring(home, run, labels))


def _scoring(home: Home, run: Run, labels: list[Label]) -> Json:
    """What scoring cost, over every attempt. For a run that was not judged by leases here, over its models' labels."""
    if run.record.get("publication") is None and (attempts := attempts_on(home, run)):
        usages = [each.get("usage", {}) for each in attempts]
        judged = sum(each["status"] == "succeeded" for each in attempts)
    else:
        usages = [label["judge"].get("usage", {}) for label in labels if judge_kind(label) == "model"]
        judged = len(usages)
    return {"judged": judged} | {key: sum(usage.get(key, 0) for usage in usages) for key in TOKENS}


def _brief(standing: Standing) -> Json:
    def said(label: Label) -> Json:
        return present(label=label["label"], passed=label["passed"], stage=stage_of(label))

    overrules = [said(each) | {"judge": judge_name(each)} for each in standing.overrules]
    return present(scorer=standing.label["scorer"], **said(standing.label), overrules=overrules or None)


def _stamp(moment: datetime) -> str | None:
    return None if moment == clock.LONG_AGO else clock.stamp(moment)


def _spent(run: Run) -> Json:
    """The work's own tokens. A step that has tokens beside its children's is taken to repeat theirs."""
    total: Counter[str] = Counter()
    for each in run.passes:
        if (tokens := _tokens(each)) and not any(map(_tokens, run.children(each))):
            total.update(tokens)
    return {kind: total[kind] for kind in _TOKENS}


def _tokens(each: Pass) -> dict[str, int]:
    counts = {kind: table_at(each.fields, "tokens").get(kind) for kind in _TOKENS}
    return {kind: int(count) for kind, count in counts.items() if isinstance(count, int | float) and 0 < count < 2**53}


def listing_rows(shown: Sequence[RunSummary]) -> list[list[str]]:
    """A row for each run, and one more for each further label."""
    rows = [["Run", "Workflow", "Status", "Started (UTC)", "Tokens", "Scoring", "Labels"]]
    for each in shown:
        run, work = each.run, each.tokens["input"] + each.tokens["output"]
        scoring = each.scoring["inputTokens"] + each.scoring["outputTokens"]
        cells = [run.id, run.name, run.status, _minute(run.created_at), f"{work:,}", f"{scoring:,.0f}"]
        verdicts = [
            "; ".join([f"{_name(one)} {_verdict(label)}", *map(_said, overrules)])
            for one, labels in each.passes
            for label, overrules in labels
        ]
        for verdict in verdicts or ["none"]:
            rows.append([*cells, verdict])
            cells = [""] * len(cells)
    return rows


def run_text(home: Home, shown: RunSummary) -> str:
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


def _pass_lines(home: Home, run: Run, each: Pass, labels: Sequence[Standing]) -> Iterator[str]:
    commits = f"{each.range.start[:8]}..{each.range.end[:8]}" if each.range else None
    yield "  ".join(filter(None, (_name(each), each.outcome, each.text("tool"), each.text("model"), commits)))
    for label, overrules in labels:
        yield f"  {_verdict(label)}"
        yield from _grounds(home, label, "    ", with_reasoning=not label["passed"])
        for other in overrules:
            yield f"    {_said(other)}"
            yield from _grounds(home, other, "      ", with_reasoning=True)
    definition = run.definition(each.step) if run.is_judgeable(each) else None
    labelled = {label["scorer"] for label, _ in labels}
    for name in definition.scorers if definition else ():
        if name not in labelled:
            yield f"  {name}: no label{'' if run.pin(name) else ', since the run has no pin of it'}"


def _grounds(home: Home, label: Label, indent: str, *, with_reasoning: bool) -> Iterator[str]:
    version = label_version(label)
    if scope := read_scope(home, version):
        yield f"{indent}{describe(scope)}"
    if with_reasoning and (reasoning := reasoning_path(home, version)).exists():
        yield f"{indent}Reasoning: {reasoning}"


def _name(each: Pass) -> str:
    return f"{each.step}#{each.number}"


def _verdict(label: Label) -> str:
    by = {"human": ", by hand", "stage": f", by the {judge_name(label)}", "model": ""}[judge_kind(label)]
    return f"{label['scorer']}: {label['label']} ({_result(label)}{by})"


def _said(label: Label) -> str:
    return f"{judge_name(label)} said {label['label']} ({_result(label)})"


def _result(label: Label) -> str:
    return "passed" if label["passed"] else "not passed"


def _minute(moment: datetime, zone: str = "") -> str:
    return "unknown" if moment == clock.LONG_AGO else f"{moment:%Y-%m-%d %H:%M}{zone}"
