"""`teamlint judge`."""

import gc
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import (
    PATH,
    Subcommands,
    TeamOptions,
    emit_json,
    interrupted_by_signals,
    json_flag,
    judge_flags,
    team_options,
)
from teamlint.errors import CannotRun
from teamlint.machine.judges import API_TOOLS, VERIFIED
from teamlint.machine.programs import JUDGES
from teamlint.report.terminal import columns, log_line, log_safe
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.judges.call import JudgeOptions, tokens
from teamlint.scoring.judges.cli.launcher import executable_of, installed, refuse_odd_names
from teamlint.scoring.judges.verify.run import Verdict, models_to_verify, verify
from teamlint.scoring.judges.verify.trial import FAILED, NOT_RUN
from teamlint.scoring.labels import scope
from teamlint.scoring.labels.publish import try_to_publish
from teamlint.scoring.leases.drain import Drain, Unjudged
from teamlint.scoring.ranges import (
    BranchChanges,
    RangeJudge,
    RangeResults,
    RangeVerdict,
    chosen_rubrics,
    open_team,
    resolve_range,
)
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store.json import Json, present
from teamlint.wording import counted, joined, listed, quote, suggestion

_STOPS = {
    "budget": "Stopped at the token budget.",
    "judge": "Stopped, since the judge keeps failing.",
    "interrupt": "Interrupted. The leases are released.",
}


@click.group(cls=Subcommands, no_args_is_help=False)
def judge() -> None:
    """Judge work on this machine, and verify that judges are confined."""


@judge.command("range")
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
@judge_flags
@click.option("--repo", metavar="PATH", type=PATH, default=".", help="The repo to judge. The default is this one.")
@click.option("--log", "logs", metavar="FILE", type=PATH, multiple=True, help="The output of tests. Repeatable.")
@click.option("--reasoning", is_flag=True, help="Show the judge's reasoning, which may quote your code.")
@team_options
@json_flag
def judge_range(
    where: TeamOptions,
    given: str,
    more_scorers: tuple[str, ...],
    scorers: tuple[str, ...],
    judge_options: JudgeOptions,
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
        results = RangeJudge(setup, changes, judge_options).run(rubrics, logs)
    for error in results.errors:
        output = f" Its output: {error['output']}" if "output" in error else ""
        warn(f"{quote(error['scorer'])} was not judged. {error['message']}{output}")
    if as_json:
        emit_json(_document(changes, results, reasoning))
    else:
        emit(_range_text(changes, results, reasoning))
    return results.status


def _document(changes: BranchChanges, results: RangeResults, with_reasoning: bool) -> Json:
    labels = [each.label | ({"reasoningText": each.reasoning} if with_reasoning else {}) for each in results.judged]
    return present(ok=not results.status, range=changes.json, labels=labels, errors=results.errors, usage=results.usage)


def _range_text(changes: BranchChanges, results: RangeResults, with_reasoning: bool) -> str:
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


def _details(judged: RangeVerdict, with_reasoning: bool) -> list[str]:
    lines = [f"scope: {scope.describe(judged.label['scope'])}"]
    if not judged.label["passed"]:
        lines.append(f"reasoning: {judged.label['reasoning']}")
    return lines + ([f"> {line}" for line in judged.reasoning.splitlines()] if with_reasoning else [])


@judge.command("drain")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 32), default=1, help="Calls at a time. The default is 1.")
@click.option("--max-tokens", metavar="N", type=click.IntRange(0), help="Start no call once this many are spent.")
@judge_flags
@json_flag
@team_options
def drain_work(
    where: TeamOptions, judge_options: JudgeOptions, jobs: int, max_tokens: int | None, as_json: bool
) -> int:
    """Judge all open work on this machine, and publish the labels.

    Exits 0 whatever the labels say, 1 if some work could not be judged, and 2 if no judge could be used.
    """
    gc.enable()
    with interrupted_by_signals(), where.setup() as setup:
        drain = Drain(setup, judge_options, jobs, max_tokens)
        progress = _Progress(drain)
        drain.run(progress.show)
        is_interrupted = drain.stopped_by == "interrupt"
        published = bool(drain.verdicts) and not is_interrupted and try_to_publish(setup).published
    stopped_by = None if drain.stopped_by == "budget" and not drain.left["open"] else drain.stopped_by
    if as_json:
        unjudged, left = [each.json for each in drain.unjudged], None if is_interrupted else drain.left
        outcome = {"labels": drain.verdicts, "unjudged": unjudged, "usage": drain.usage or {}, "left": left}
        emit_json(outcome | {"stoppedBy": stopped_by, "published": published})
    else:
        emit(" ".join(filter(None, [*_drain_summary(drain, published), _STOPS.get(stopped_by or "")])) + "\n")
    if is_interrupted:
        return 130
    codes = {each.code for each in drain.unjudged} - {"evidence_empty"}
    no_judge = not drain.verdicts and codes <= {"judge_tool_unavailable", "judge_model_unavailable"}
    return 0 if not codes else 2 if no_judge else 1


class _Progress:
    """Prints each outcome on standard error, so that it can go beside JSON."""

    def __init__(self, drain: Drain) -> None:
        self._drain = drain
        self._explained: set[str] = set()

    def show(self, outcome: Json | Unjudged, to_come: int) -> None:
        done = len(self._drain.verdicts) + len(self._drain.unjudged)
        if isinstance(outcome, Unjudged):
            lines = [f"not judged  {outcome.scorer}  {outcome.subject}  {outcome.code}"]
            lines += [outcome.message] * (outcome.message not in self._explained)
            self._explained.add(outcome.message)
        else:
            result, subject = "pass" if outcome["passed"] else "FAIL", Subject.of(outcome["subject"])
            lines = [f"{result}  {outcome['scorer']}: {outcome['label']}  {subject}"]
            lines += [f"scope: {scope.describe(outcome['scope'])}"] if "scope" in outcome else []
            lines += [] if outcome["passed"] else [f"reasoning: {outcome['reasoning']}"]
        if sys.stderr:
            print(f"[{done}/{done + to_come}] " + "\n    ".join(map(log_safe, lines)), file=sys.stderr, flush=True)


def _drain_summary(drain: Drain, published: bool) -> list[str]:
    if not (drain.verdicts or drain.unjudged or drain.stopped_by or any(drain.left.values())):
        return ["There is no open work."]
    failing = sum(not verdict["passed"] for verdict in drain.verdicts)
    where = "" if not drain.verdicts else ", published" if published else ", not published"
    counts_are_final = drain.stopped_by != "interrupt"
    return [
        f"{counted(len(drain.verdicts), 'label')} ({failing} not passing){where}.",
        f"{len(drain.unjudged):,} not judged." * bool(drain.unjudged),
        f"{counted(tokens(drain.usage), 'token')} spent." * bool(drain.usage),
        f"{drain.left['open']:,} still open." * (counts_are_final and bool(drain.left["open"])),
        f"{drain.left['leased']:,} held by other drivers." * (counts_are_final and bool(drain.left["leased"])),
    ]


@judge.command("verify")
@click.argument("tool", required=False)
@click.option("--model", metavar="NAME", help="Verify this model or alias, not the default and your scorers' models.")
@team_options
@json_flag
def verify_judges(where: TeamOptions, tool: str | None, model: str | None, as_json: bool) -> int:
    """Prove that a judge tool is confined, or that every installed one is.

    Runs it against a built-in model that tries to read, write and reach what it must not. It costs no tokens.
    Exits 0 if all are verified, 1 if one is not, and 2 if it could not run.
    """
    gc.enable()
    refuse_odd_names(model)
    with ExitStack() as stack:
        try:
            setup = stack.enter_context(where.setup())
        except ScoringError:
            if any(where):
                raise
            setup = None
        untrusted = (setup.clone.extent,) if setup else ()
        models, scorers = (setup.models, setup.valid_scorers) if setup else (None, [])
        wanted = models_to_verify(models, scorers, _tools(tool, untrusted), model)
    verdicts = []
    for each in wanted:
        verdicts.append(verdict := verify(*each, untrusted))
        if not as_json:
            emit(_verdict_text(verdict))
    ok = all(verdict.isolation == VERIFIED for verdict in verdicts)
    if as_json:
        emit_json({"ok": ok, "verdicts": [verdict.json for verdict in verdicts]})
    return int(not ok)


def _tools(tool: str | None, untrusted: tuple[Path, ...]) -> list[str]:
    known = (*JUDGES, *API_TOOLS)
    if tool is None:
        if tools := list(installed(untrusted)):
            return tools
        raise CannotRun(f"No judge tool is on PATH, so there is nothing to verify. Install {listed(JUDGES, 'or')}.")
    if tool not in known:
        raise CannotRun(f"{quote(tool)} is not a judge. {suggestion(tool, known, f'The judges are {listed(known)}.')}")
    if tool in JUDGES:
        executable_of(tool, untrusted)
    return [tool]


def _verdict_text(verdict: Verdict) -> str:
    with_model = f" with {verdict.model}" if verdict.model else " with its default model" * bool(verdict.checks)
    passed = f"all {len(verdict.checks)} checks passed" if verdict.isolation == VERIFIED else None
    why = verdict.reason or passed
    rows = [[FAILED, check.id, check.detail or ""] for check in verdict.checks if check.outcome == FAILED]
    untried = [check.id for check in verdict.checks if check.outcome == NOT_RUN]
    heading = log_safe(f"{verdict.tool}{with_model}: {verdict.isolation}{f' ({why})' if why else ''}")
    return f"{heading}\n{columns(rows, indent='  ')}" + (f"  not run: {joined(untried)}\n" if untried else "")
