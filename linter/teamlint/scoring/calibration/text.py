"""Calibration results, for a person."""

from collections import Counter
from collections.abc import Iterator, Sequence

from teamlint.report.terminal import columns, log_line
from teamlint.scoring.store.json import Json
from teamlint.wording import counted, joined

_INDENT = "  "
_SEEN = {
    "diff": "a diff",
    "repoFiles": "repo files",
    "transcripts": "transcripts",
    "outputs": "outputs",
    "logs": "logs",
}
_AUTHORS = {"same": "of the judge's family", "other": "of another family", "unknown": "family unknown"}
_LABELLERS = {"person": "hand-labelled", "model": "model-labelled"}


def results_text(results: Sequence[Json]) -> str:
    blocks = [block for result in results for block in _blocks(result) if block]
    return "\n".join([*blocks, "These results are unpublished, and none of them is stored as a label.\n"])


def _blocks(result: Json) -> Iterator[str]:
    name = result["scorer"]
    if "reason" in result:
        yield _line(f"{name}: {result['status'].upper()}. {result['reason']}")
    elif "families" in result:
        yield from _panel(result)
    elif comparison := result.get("comparison"):
        yield from _measurement(f"{name}, first variant", comparison["first"])
        yield from _measurement(f"{name}, second variant", comparison["second"])
        yield from _comparison(name, comparison)
    else:
        yield from _measurement(name, result)
    if "reasoningPath" in result:
        yield _line(f"The judge's reasoning is in {result['reasoningPath']}")


def _measurement(title: str, result: Json) -> Iterator[str]:
    about = [["rubric", _rubric(result["rubric"])], ["judge", _judge(result["judge"])], *_scope(result["scope"])]
    if recording := result.get("recording"):
        made = f"replayed from {recording['path']} of {recording['recordedAt'][:10]}; no model was asked"
        about.append(["answers", made if recording["replayed"] else f"recorded in {recording['path']}"])
        about += [["prompt", "STALE: teamlint sends another now. Record again."]] * ("promptChanged" in recording)
        about += [["note", recording["note"]]] if "note" in recording else []
    yield _line(f"{title}: {_verdict(result)}") + columns(about, indent=_INDENT)
    yield columns(list(_figures(result["metrics"], result["scope"]["repeats"])), right=(1,), indent=_INDENT)
    yield _confusion(result["metrics"])
    missed = [[each["case"], each["known"], _given(each)] for each in result["cases"] if each["outcome"] != "correct"]
    yield columns([["missed", "known", "judged"], *missed], indent=_INDENT) if missed else ""
    yield _failures(result["failures"])
    yield _gates(result["gates"])


def _verdict(result: Json) -> str:
    gates, errored = result["gates"], result["metrics"]["errored"]
    missed = {gate["threshold"] for gate in gates if not gate["met"]}
    thresholds = counted(len({gate["threshold"] for gate in gates}), "threshold")
    if errored["count"] == errored["total"]:
        return "FAILED. No call was answered."
    if not gates:
        return "nothing was gated, since `calibration/thresholds.yaml` sets no threshold for it."
    return f"FAILED. It misses {len(missed)} of {thresholds}." if missed else f"passed {thresholds}."


def _rubric(rubric: Json) -> str:
    return f"{rubric['path']} {rubric.get('sourceHash', '')[:12]}"


def _judge(judge: Json) -> str:
    reported = [model for model in judge.get("reportedModels", []) if model != judge.get("model")]
    parts = [
        judge["tool"],
        judge.get("model", "its default model") + (f" (answered by {joined(reported)})" if reported else ""),
        f"{judge['effort']} effort" if "effort" in judge else None,
        f"{judge['isolation']} isolation" if "isolation" in judge else None,
    ]
    return ", ".join(filter(None, parts))


def _scope(scope: Json) -> list[list[str]]:
    labelled = joined(f"{count:,} {_LABELLERS[who]}" for who, count in scope["labelledBy"].items() if count)
    authors = ", ".join(f"{_AUTHORS[key]} in {count:,}" for key, count in scope["authorFamily"].items() if count)
    rows = [["cases", f"{labelled}, with {counted(scope['repeats'], 'call')} each"], ["author", authors]]
    if (evidence := scope["evidence"]) is None:
        return [*rows, ["saw", "not recorded"]]
    saw = [f"{_SEEN.get(kind, kind)} in {count:,}" for kind, count in evidence["saw"].items() if count]
    lacks = [f"{gap} in {count:,}" for gap, count in evidence["gaps"].items()]
    lacks += [f"text cut in {evidence['cut']:,}"] if evidence["cut"] else []
    tests = evidence["testsRan"]
    return [
        *rows,
        ["saw", f"{', '.join(saw)}; {', '.join(lacks) or 'nothing cut or missing'}"],
        ["tests", "withheld" if tests is None else f"seen to run in {counted(tests, 'case')}"],
    ]


def _figures(metrics: Json, repeats: int) -> Iterator[list[str]]:
    low, high = metrics["accuracy"]["interval"]
    yield ["accuracy", *_rate(metrics["accuracy"], "case", f"; 95% interval {low:.1%} to {high:.1%}")]
    yield ["within one label", *_rate(metrics["withinOne"], "case")]
    for name, key, cases in (("false pass", "falsePass", "failing case"), ("false fail", "falseFail", "passing case")):
        undecided = metrics[key]["undecided"]
        yield [name, *_rate(metrics[key], cases, f", counting {undecided:,} with no label" if undecided else "")]
    yield ["Cohen's kappa", _number(metrics["kappa"])]
    if repeats > 1:
        yield ["calibration error", _number(metrics["calibrationError"])]
    yield ["ERRORED", *_rate(metrics["errored"], "call")]


def _rate(rate: Json, noun: str, more: str = "") -> list[str]:
    return [_percent(rate["rate"]), f"{rate['count']:,} of {counted(rate['total'], noun)}{more}"]


def _percent(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.1%}"


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _confusion(metrics: Json) -> str:
    table = metrics["confusion"]
    others = [key for key in ("tied", "errored") if any(row[key] for row in table.values())]
    rows = [["known \\ judged", *table, *map(str.upper, others), "recall"]]
    for label, row in table.items():
        counts = [*row["labels"].values(), *(row[key] for key in others)]
        rows.append([label, *map(str, counts), _percent(metrics["recall"][label]["rate"])])
    return columns(rows, right=range(1, len(rows[0])), indent=_INDENT)


def _given(case: Json) -> str:
    given: str = case["label"] or case["outcome"].upper()
    votes = Counter(sorted(vote or "ERRORED" for vote in case["votes"]))
    tally = ", ".join(f"{count} {vote}" for vote, count in votes.most_common())
    return f"{given} ({tally})" if len(votes) > 1 else given


def _failures(failures: Sequence[Json]) -> str:
    return "".join(_INDENT + _line(f"{counted(each['calls'], 'call')} failed: {each['message']}") for each in failures)


def _gates(gates: Sequence[Json]) -> str:
    rows = [["threshold", "limit", "measured", ""]]
    for gate in gates:
        name = gate["threshold"] + (f" of {gate['label']}" if "label" in gate else "")
        rows.append([name, str(gate["limit"]), _number(gate["value"]), "met" if gate["met"] else "MISSED"])
    return columns(rows, right=(1, 2), indent=_INDENT) if gates else ""


def _comparison(name: str, comparison: Json) -> Iterator[str]:
    points = f"{100 * comparison['accuracyChange']:+.1f} points"
    counts = [
        ["both correct", str(comparison["bothCorrect"])],
        ["only the first", str(comparison["onlyFirstCorrect"])],
        ["only the second", str(comparison["onlySecondCorrect"])],
        ["neither", str(comparison["neitherCorrect"])],
    ]
    title = f"{name}, second against first: accuracy {points}, p = {comparison['pValue']:.3g} by McNemar's exact test."
    yield _line(title) + columns(counts, right=(1,), indent=_INDENT)
    pairs = zip(comparison["first"]["cases"], comparison["second"]["cases"], strict=True)
    rows = [[a["case"], a["known"], _given(a), _given(b)] for a, b in pairs if a["case"] in comparison["differing"]]
    yield columns([["differs", "known", "first", "second"], *rows], indent=_INDENT) if rows else ""


def _panel(result: Json) -> Iterator[str]:
    families, total = result["families"], result["scope"]["cases"]
    drifting = joined(each["family"] for each in families if each["drift"])
    verdict = f"DRIFT in {drifting}." if drifting else f"all {len(families)} families agree with every known answer."
    about = [["rubric", _rubric(result["rubric"])], *_scope(result["scope"])]
    about += [["not asked", f"{name}, of no known family"] for name in result["leftOut"]]
    yield _line(f"{result['scorer']}: {verdict} Thresholds do not apply to a panel.") + columns(about, indent=_INDENT)
    rows = [["family", "agrees", "judge"]]
    for family in families:
        head = [family["family"], f"{total - len(family['drift']):,} of {total:,}"]
        rows += [[*(["", ""] if at else head), _judge(judge)] for at, judge in enumerate(family["judges"])]
    yield columns(rows, right=(1,), indent=_INDENT)
    drifted = [
        [same[0]["case"], same[0]["known"], *map(_given, same)]
        for same in zip(*(family["cases"] for family in families), strict=True)
        if any(each["outcome"] != "correct" for each in same)
    ]
    head = ["drift", "known", *(family["family"] for family in families)]
    yield columns([head, *drifted], indent=_INDENT) if drifted else ""
    yield _failures([failure for family in families for failure in family["failures"]])


def _line(text: str) -> str:
    return log_line(text) + "\n"
