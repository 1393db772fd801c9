"""`teamlint score`: teamai's driver protocol. Every outcome is one line of JSON, a mistyped flag included."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from typing import Any

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import TeamOptions, check_flag, interrupted_by_signals, judge_flags, team_options
from teamlint.errors import CannotRun, reason_of
from teamlint.report.terminal import log_json
from teamlint.scoring import protocol
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.call import JudgeOptions
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.json import Json, parse, why_unfit


class _Enveloped(click.Command):
    """A command whose result, or any error, is printed as the protocol's envelope."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            ctx.exit(_refuse(_misuse(error.format_message())))

    def invoke(self, ctx: click.Context) -> int:
        try:
            data = super().invoke(ctx)
        except ScoringError as error:
            return _refuse(error)
        except CannotRun as error:  # such as a role that the team lacks
            return _refuse(ScoringError("invalid_arguments", str(error)))
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            return _refuse(ScoringError("storage_failed", f"{reason_of(error)}{place}. Fix that, and run it again."))
        except Exception as error:
            if os.environ.get("TEAMLINT_DEBUG"):
                raise
            message = f"Internal error ({type(error).__name__}). Please report it; TEAMLINT_DEBUG=1 shows where."
            return _refuse(ScoringError("internal_error", message))
        emit(log_json({"data": data}), for_program=True)
        return 0


@click.command(cls=_Enveloped)
@click.option("--next", "wants_next", is_flag=True, help="Take a lease on open work, or renew those in hand.")
@click.option("--lease", "ref", metavar="REF", help="Judge this lease here, or with --submit settle it.")
@click.option("--submit", is_flag=True, help="The payload holds your own judge's outcome.")
@click.option("--json", "text", metavar="TEXT", help="The payload.")
@click.option("--stdin", "from_stdin", is_flag=True, help="Read the payload from standard input.")
@click.option("--run", "run_id", metavar="ID", help="Judge a pass of this run now.")
@click.option("--step", metavar="PATH", help="The step of --run.")
@click.option("--pass", "number", metavar="N", help="The pass. The default is the highest that succeeded.")
@click.option("--scorer", "scorers", metavar="NAME", multiple=True, help="A scorer for --run. Repeatable.")
@click.option("--batch", is_flag=True, help="Judge these scorers in one call, where they share a model.")
@click.option("--queue", is_flag=True, help="Leave the work of --run to any driver's --next.")
@click.argument("more_scorers", metavar="", nargs=-1)
@judge_flags
@check_flag
@team_options
def score(
    where: TeamOptions,
    judge_options: JudgeOptions,
    wants_next: bool,
    ref: str | None,
    submit: bool,
    text: str | None,
    from_stdin: bool,
    run_id: str | None,
    step: str | None,
    number: str | None,
    scorers: tuple[str, ...],
    more_scorers: tuple[str, ...],
    batch: bool,
    queue: bool,
) -> Any:
    """Lease, judge and settle scoring work, with the flags and JSON of `teamai score`.

    Prints one line: {"data": …} with exit status 0, or {"error": {"code", "message"}} with 1.
    """
    if more_scorers and not scorers:
        raise _misuse("There is an argument without a flag.")
    for_evidence = (
        judge_options._replace(prompt_budget=None, max_parts=None, run_checks=None) if wants_next else judge_options
    )
    if for_evidence != JudgeOptions() and (wants_next or submit or queue):
        raise _misuse("--tool, --model and their like are for judging here, not for --next, --submit or --queue.")
    act: Callable[[Setup], Json]
    if (run_id, step, number) != (None, None, None) or scorers or batch or queue:
        if wants_next or ref is not None or submit or text is not None or from_stdin:
            raise _misuse("--run and its flags do not go with --next, --lease, --submit or a payload.")
        if not run_id or not step or not scorers:
            raise _misuse("Give all of --run, --step and --scorer.")
        asked = (run_id, step, _pass_number(number), scorers + more_scorers, batch, None if queue else judge_options)
        act = lambda setup: protocol.on_demand(setup, *asked)  # noqa: E731
    elif wants_next == (ref is not None) or (wants_next and submit):
        raise _misuse("Give one of --next, --lease REF and --run ID. --submit goes with --lease.")
    else:
        act = _driver_call(where, ref, submit, _payload(text, from_stdin, _shape(ref, submit)), judge_options)
    with interrupted_by_signals(), where.setup() as setup:
        return act(setup)


def _shape(ref: str | None, submit: bool) -> str:
    return "next" if ref is None else "submit" if submit else "lease"


def _driver_call(
    where: TeamOptions, ref: str | None, submit: bool, payload: Json, judge_options: JudgeOptions
) -> Callable[[Setup], Json]:
    if ref is None:
        return lambda setup: protocol.next_lease(setup, payload, _submit_command(where), judge_options)
    if submit:
        return lambda setup: protocol.submit_lease(setup, ref, payload)
    return lambda setup: protocol.judge_here(setup, ref, payload, judge_options)


def _submit_command(where: TeamOptions) -> str:
    words = ["teamlint", "score", "--lease", "REF", "--submit", "--stdin"]
    words += ["--team", os.path.abspath(where.team)] if where.team else []
    for flag, ids in (("--role", where.roles), ("--project", where.projects)):
        words += [word for id in ids for word in (flag, id)]
    return shlex.join(words)


def _pass_number(text: str | None) -> int | None:
    if text is not None and not re.fullmatch(r"0*[1-9][0-9]{0,14}", text):
        raise ScoringError("invalid_pass", "--pass takes a whole number from 1.")
    return None if text is None else int(text)


def _payload(text: str | None, from_stdin: bool, shape: str) -> Json:
    if from_stdin == (text is not None):
        raise ScoringError("invalid_json", "Give the payload with one of --json TEXT and --stdin.")
    source = text if text is not None else sys.stdin.buffer.read() if sys.stdin else b""
    try:
        payload: Json = parse(source)
    except ValueError as error:
        cause = "it is blank" if not source.strip() else "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise ScoringError("invalid_json", f"The payload is not JSON: {cause}.") from None
    if fault := why_unfit(shape, payload):
        raise ScoringError("invalid_json", f"The payload has the wrong shape: {fault}.")
    return payload


def _misuse(message: str) -> ScoringError:
    return ScoringError("invalid_arguments", f"{message} See `teamlint score --help`.")


def _refuse(error: ScoringError) -> int:
    emit(log_json({"error": {"code": error.code, "message": str(error), **error.details}}), for_program=True)
    return 1
