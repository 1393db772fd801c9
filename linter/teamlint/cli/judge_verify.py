"""`teamlint judge verify`."""

import gc
from contextlib import ExitStack
from pathlib import Path

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.errors import CannotRun
from teamlint.machine.judge_tools import JUDGES
from teamlint.report.terminal import columns, log_safe
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.cli.running import executable_of, installed, refuse_odd_names
from teamlint.scoring.judges.models import API_TOOLS
from teamlint.scoring.judges.verify.checks import FAILED, NOT_RUN
from teamlint.scoring.judges.verify.models import models_to_verify
from teamlint.scoring.judges.verify.verifying import Verdict, verify
from teamlint.scoring.rubrics import VERIFIED
from teamlint.wording import joined, listed, quote, suggestion


@click.command("verify")
@click.argument("tool", required=False)
@click.option("--model", metavar="NAME", help="Verify this model or alias, not the default and your scorers' models.")
@team_options
@json_flag
def command(where: Where, tool: str | None, model: str | None, as_json: bool) -> int:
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
        wanted = models_to_verify(setup, _tools(tool, untrusted), model)
    verdicts = []
    for each in wanted:
        verdicts.append(verdict := verify(*each, untrusted))
        if not as_json:
            emit(_text(verdict))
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


def _text(verdict: Verdict) -> str:
    with_model = f" with {verdict.model}" if verdict.model else " with its default model" * bool(verdict.checks)
    passed = f"all {len(verdict.checks)} checks passed" if verdict.isolation == VERIFIED else None
    why = verdict.reason or passed
    rows = [[FAILED, check.id, check.detail or ""] for check in verdict.checks if check.outcome == FAILED]
    untried = [check.id for check in verdict.checks if check.outcome == NOT_RUN]
    heading = log_safe(f"{verdict.tool}{with_model}: {verdict.isolation}{f' ({why})' if why else ''}")
    return f"{heading}\n{columns(rows, indent='  ')}" + (f"  not run: {joined(untried)}\n" if untried else "")
