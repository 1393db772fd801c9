"""`teamlint judge`. Each command imports its own machinery, since `teamlint --help` loads this module too."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from teamlint.cli.judge_direct import judge_range, judge_session
from teamlint.cli.output import emit
from teamlint.cli.scoring_options import (
    Subcommands,
    TeamOptions,
    check_flag,
    emit_json,
    interrupted_by_signals,
    json_flag,
    judge_flags,
    team_options,
)
from teamlint.errors import CannotRun
from teamlint.machine.judges import API_TOOLS, VERIFIED
from teamlint.machine.programs import JUDGES
from teamlint.report.terminal import columns, log_safe
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.call import JudgeOptions
from teamlint.wording import joined, listed, quote, suggestion

if TYPE_CHECKING:
    from teamlint.scoring.judges.verify.run import Verdict

_STOPS = {
    "budget": "Stopped at the token budget.",
    "judge": "Stopped, since the judge keeps failing.",
    "interrupt": "Interrupted. The leases are released.",
}


@click.group(cls=Subcommands, no_args_is_help=False)
def judge() -> None:
    """Judge work on this machine, and verify that judges are confined."""


judge.add_command(judge_range)
judge.add_command(judge_session)


@judge.command("drain")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 32), default=1, help="Calls at a time. The default is 1.")
@click.option("--max-tokens", metavar="N", type=click.IntRange(0), help="Start no call once this many are spent.")
@click.option("--retry", is_flag=True, help="Also try the work that was set aside.")
@judge_flags
@check_flag
@json_flag
@team_options
def drain_work(
    where: TeamOptions, judge_options: JudgeOptions, jobs: int, max_tokens: int | None, retry: bool, as_json: bool
) -> int:
    """Judge all open work on this machine, and publish the labels.

    Exits 0 whatever the labels say, 1 if some work could not be judged, and 2 if no judge could be used.
    """
    from teamlint.scoring.labels.publish import try_to_publish
    from teamlint.scoring.leases.drain import Drain, Progress, drain_summary

    with interrupted_by_signals(), where.setup() as setup:
        drain = Drain(setup, judge_options, jobs, max_tokens, retry=retry)
        progress = Progress(drain)
        drain.run(progress.show)
        is_interrupted = drain.stopped_by == "interrupt"
        published = bool(drain.verdicts) and not is_interrupted and try_to_publish(setup).published
    stopped_by = None if drain.stopped_by == "budget" and not drain.left["open"] else drain.stopped_by
    if as_json:
        unjudged, left = [each.json for each in drain.unjudged], None if is_interrupted else drain.left
        outcome = {"labels": drain.verdicts, "unjudged": unjudged, "usage": drain.usage or {}, "left": left}
        emit_json(outcome | {"stoppedBy": stopped_by, "published": published})
    else:
        emit(" ".join(filter(None, [*drain_summary(drain, published), _STOPS.get(stopped_by or "")])) + "\n")
    if is_interrupted:
        return 130
    codes = {each.code for each in drain.unjudged}
    no_judge = not drain.verdicts and codes <= {"judge_tool_unavailable", "judge_model_unavailable"}
    return 0 if not codes else 2 if no_judge else 1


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
    from teamlint.scoring.judges.cli.launcher import refuse_odd_names
    from teamlint.scoring.judges.verify.run import models_to_verify, verify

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
    from teamlint.scoring.judges.cli.launcher import executable_of, installed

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


def _verdict_text(verdict: "Verdict") -> str:
    from teamlint.scoring.judges.verify.trial import FAILED, NOT_RUN

    with_model = f" with {verdict.model}" if verdict.model else " with its default model" * bool(verdict.checks)
    passed = f"all {len(verdict.checks)} checks passed" if verdict.isolation == VERIFIED else None
    why = verdict.reason or passed
    rows = [[FAILED, check.id, check.detail or ""] for check in verdict.checks if check.outcome == FAILED]
    untried = [check.id for check in verdict.checks if check.outcome == NOT_RUN]
    heading = log_safe(f"{verdict.tool}{with_model}: {verdict.isolation}{f' ({why})' if why else ''}")
    return f"{heading}\n{columns(rows, indent='  ')}" + (f"  not run: {joined(untried)}\n" if untried else "")
