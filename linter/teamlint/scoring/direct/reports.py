"""The reports of `judge range` and `judge session`. Each is drawn from the JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.report import github, junit
from teamlint.report.markdown import code, sentence
from teamlint.report.terminal import columns, log_json, log_line, log_safe
from teamlint.scoring.judges.call import tokens
from teamlint.scoring.labels import scope
from teamlint.scoring.store.json import Json
from teamlint.wording import counted, joined

_LONGEST_REASONING = 4_000


class _Row(NamedTuple):
    """One scorer's outcome."""

    result: str  # `pass`, `FAIL` or `ERROR`
    scorer: str
    label: str
    judge: str
    subject: str  # of a session
    detail: str  # the scope, or why there is no label
    reasoning: str = ""
    reasoning_path: str = ""


def render(name: str, document: Json) -> str:
    if name == "json":
        return log_json({"version": 1, **document})
    return {"text": _text, "markdown": _markdown, "junit": _junit, "github": _github}[name](document, _rows(document))


def _rows(document: Json) -> list[_Row]:
    def subject(each: Json) -> str:
        own = each.get("subject", {})
        return f"session:{own['platform']}:{own['sessionId']}" if "platform" in own else each.get("path", "")

    rows = []
    for label in document["labels"]:
        judge, models = label["judge"], label["judge"].get("model", {})
        by = (
            f"by {judge['tool']} {models.get('reported') or models.get('requested', '')}".rstrip()
            if "tool" in judge
            else "by its check"
        )
        by += " (reused)" * ("reused" in label) + ", CHECK NOT RUN" * ("notRun" in label["scope"])
        outcome = "pass" if label["passed"] else "FAIL", label["scorer"], label["label"]
        rows.append(
            _Row(
                *outcome,
                by,
                subject(label),
                scope.describe(label["scope"]),
                label.get("reasoningText", ""),
                label["reasoning"],
            )
        )
    return rows + [
        _Row("ERROR", each["scorer"], "not judged", "", subject(each), each["message"]) for each in document["errors"]
    ]


def _title(document: Json) -> str:
    if not (changes := document.get("range")):
        return counted(document["sessions"], "session")
    size = f"{counted(changes['commits'], 'commit')}, {counted(changes['files'], 'file')}"
    return f"{changes['given']} ({changes['from'][:7]}..{changes['to'][:7]}): {size}"


def _tally(document: Json, rows: list[_Row]) -> str:
    missing = f", {len(document['errors'])} not judged" if document["errors"] else ""
    spend = f"; {counted(tokens(document['usage']), 'token')}" if document.get("usage") else ""
    where = f" as the run {document['subject']['runId']}" if "subject" in document else ""
    stored = (
        f"; stored{where}, {'published' if document['published'] else 'not published'}"
        if "published" in document
        else ""
    )
    return f"{sum(row.result == 'pass' for row in rows)} of {len(rows)} passed{missing}{spend}{stored}"


def _text(document: Json, rows: list[_Row]) -> str:
    lines = [log_line(_title(document)), ""]
    table = columns([list(filter(None, (*row[:3], row.judge, row.subject))) for row in rows]).split("\n")
    for line, row in zip(table, rows, strict=False):
        details = [] if row.result == "ERROR" else [f"scope: {row.detail}"]
        details += [f"reasoning: {row.reasoning_path}"] * (row.result == "FAIL")
        details += (f"> {each}" for each in row.reasoning.splitlines())
        lines += [line, *(f"  {log_safe(each)}".rstrip() for each in details)]
    return "\n".join([*lines, "", _tally(document, rows), ""])


def _markdown(document: Json, rows: list[_Row]) -> str:
    def item(row: _Row) -> Iterator[str]:
        result = {"pass": "pass", "FAIL": "**fail**", "ERROR": "**not judged**"}[row.result]
        label = f": {code(row.label)}, {code(row.judge)}" if row.judge else ""
        yield f"- {result} {code(row.scorer)}{label}" + (f" on {code(row.subject)}" if row.subject else "")
        yield f"  - {sentence(row.detail)}"
        yield from (
            f"  - > {sentence(line)}" for line in row.reasoning[:_LONGEST_REASONING].splitlines() if line.strip()
        )

    worst_first = sorted(rows, key=lambda row: row.result == "pass")
    listed = "\n".join(line for row in worst_first for line in item(row))
    return f"### Scorers\n\n{code(_title(document))}\n\n{_tally(document, rows)}.\n\n{listed}\n"


def _headline(row: _Row) -> str:
    return " ".join(filter(None, (f"{row.scorer}: {row.label}", row.judge, row.subject)))


def _junit(document: Json, rows: list[_Row]) -> str:
    kinds = {"pass": "system-out", "FAIL": "failure", "ERROR": "error"}
    return junit.suite(
        [
            junit.case(
                "teamlint.judge",
                f"{row.scorer} {row.subject}".strip(),
                kinds[row.result],
                _headline(row),
                [row.detail, *row.reasoning.splitlines()],
            )
            for row in rows
        ]
    )


def _github(document: Json, rows: list[_Row]) -> str:
    def level(row: _Row) -> str:
        return "error" if row.result != "pass" else "warning" if "NOT RUN" in row.judge else "notice"

    commands = [
        github.command(
            level(row), {"title": f"teamlint {row.scorer}"}, [_headline(row), row.detail, *row.reasoning.splitlines()]
        )
        for row in rows
    ]
    return "".join(f"{line}\n" for line in (*commands, log_line(f"{_title(document)}; {_tally(document, rows)}")))


def preview_text(document: Json) -> str:
    """The prompts of `--dry-run`, and then their sizes."""
    blocks, sizes = [], []
    for each in document["prompts"]:
        part = f", part {each['part']} of {each['parts']}" * (each["parts"] > 1)
        size = f"{each['bytes']:,} bytes, about {each['bytes'] // 4:,} tokens"
        judge = " ".join(each["judge"].values()) if each["judge"] else "no judge is set up"
        sizes.append(log_line(f"{joined(each['scorers'])}{part} ({judge}): {size}"))
        lines = ("\t".join(map(log_line, line.split("\t"))) for line in each["prompt"].split("\n"))
        blocks += [f"===== {sizes[-1]}", "\n".join(lines)]
    return "\n".join([*blocks, *sizes, "Nothing was sent.", ""])
