"""`teamlint judge range`."""

import gc
from pathlib import Path

import click

from teamlint.cli.judge_options import interrupted_by_signals, wish_options
from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import columns, log_line, log_safe
from teamlint.scoring.errors import warn
from teamlint.scoring.judges.call import Wishes
from teamlint.scoring.judges.usage import tokens
from teamlint.scoring.labels import scope
from teamlint.scoring.ranges import Judged, Range, RangeJudging, Results, chosen_rubrics, open_team, resolve_range
from teamlint.scoring.store.json import Json, present
from teamlint.wording import counted, quote

_PATH = click.Path(path_type=Path, readable=False)


@click.command("range")
@click.argument("given", metavar="A..B")
@click.argument("more_scorers", metavar="", nargs=-1)
@click.option(
    "--scorer",
    "scorers",
    metavar="NAME",
    multiple=True,
    required=True,
    help="A scorer of the team, or the path of a rubric file. Several may follow.",
)
@wish_options
@click.option("--repo", metavar="PATH", type=_PATH, default=".", help="The repo to judge. The default is this one.")
@click.option("--log", "logs", metavar="FILE", type=_PATH, multiple=True, help="The output of tests. Repeatable.")
@click.option("--reasoning", is_flag=True, help="Show the judge's reasoning, which may quote your code.")
@team_options
@json_flag
def command(
    where: Where,
    given: str,
    more_scorers: tuple[str, ...],
    scorers: tuple[str, ...],
    wishes: Wishes,
    repo: Path,
    logs: tuple[Path, ...],
    reasoning: bool,
    as_json: bool,
) -> int:
    """Judge the changes that B has made since it left A, as in a pull request.

    Exits 1 if a label does not pass, and 2 if a scorer could not be judged. No label is stored or published.
    """
    gc.enable()
    changes, scorers = resolve_range(repo, given), (*scorers, *more_scorers)
    opening = open_team(lambda team: where._replace(team=team).setup(), where.team, changes.repository.top, scorers)
    with interrupted_by_signals(), opening as setup:
        rubrics = chosen_rubrics(setup, scorers, changes)
        results = RangeJudging(setup, changes, wishes).run(rubrics, logs)
    for error in results.errors:
        output = f" Its output: {error['output']}" if "output" in error else ""
        warn(f"{quote(error['scorer'])} was not judged. {error['message']}{output}")
    if as_json:
        emit_json(_document(changes, results, reasoning))
    else:
        emit(_text(changes, results, reasoning))
    return results.status


def _document(changes: Range, results: Results, with_reasoning: bool) -> Json:
    labels = [each.label | ({"reasoningText": each.reasoning} if with_reasoning else {}) for each in results.judged]
    return present(ok=not results.status, range=changes.json, labels=labels, errors=results.errors, usage=results.usage)


def _text(changes: Range, results: Results, with_reasoning: bool) -> str:
    size = f"{counted(changes.commits, 'commit')}, {counted(len(changes.paths), 'file')}"
    lines = [log_line(f"{changes.given} ({changes.start[:7]}..{changes.end[:7]}): {size}"), ""]
    unjudged = [["ERROR", error["scorer"], "not judged"] for error in results.errors]
    rows = columns([*(_row(each.label) for each in results.judged), *unjudged]).split("\n")
    for row, judged in zip(rows, results.judged, strict=False):
        lines += [row, *(f"  {log_safe(line)}".rstrip() for line in _details(judged, with_reasoning))]
    lines += rows[len(results.judged) :]
    passed = sum(each.label["passed"] for each in results.judged)
    spend = f"; {counted(tokens(results.usage), 'token')}" if results.usage else ""
    missing = f", {len(unjudged)} not judged" if unjudged else ""
    return "\n".join([*lines, f"{passed} of {len(results.judged) + len(unjudged)} passed{missing}{spend}\n"])


def _row(label: Json) -> list[str]:
    models = label["judge"].get("model", {})
    judge = f"by {label['judge']['tool']} {models.get('reported') or models.get('requested', '')}"
    return ["pass" if label["passed"] else "FAIL", label["scorer"], label["label"], judge]


def _details(judged: Judged, with_reasoning: bool) -> list[str]:
    lines = [f"scope: {scope.describe(judged.label['scope'])}"]
    if not judged.label["passed"]:
        lines.append(f"reasoning: {judged.label['reasoning']}")
    return lines + ([f"> {line}" for line in judged.reasoning.splitlines()] if with_reasoning else [])
