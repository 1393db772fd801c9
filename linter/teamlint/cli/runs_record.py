"""`teamlint runs record`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.errors import CannotRun, reason_of
from teamlint.report.terminal import log_safe
from teamlint.scoring.record import Work, keyed_run_id, record_pass, scorers_of
from teamlint.scoring.runs.model import OUTCOMES
from teamlint.scoring.store.json import parse, present
from teamlint.wording import joined, quote

_PATH = click.Path(path_type=Path, readable=False)
_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)
_COUNT = click.IntRange(min=0)
# As GitHub's `job.status` and GitLab's `CI_JOB_STATUS` spell them.
_CI_OUTCOMES = {"failure": "failed", "canceled": "cancelled"}


@click.command("record")
@click.option("--workflow", metavar="NAME", help="The team's workflow. A stored run needs none.")
@click.option("--step", metavar="PATH", required=True, help="The step, as `fix`, `build.lint` or `build[0].lint`.")
@click.option("--run", "run_id", metavar="ID", help="Add to this run. The default is a new one.")
@click.option("--key", metavar="TEXT", help="Add to the run that this text names, such as a CI build's number.")
@click.option(
    "--outcome",
    metavar="WORD",
    type=click.Choice([*OUTCOMES.values(), *_CI_OUTCOMES]),
    default="success",
    help="`success`, which is the default and alone is judged; `failed`, `skipped` or `cancelled`.",
)
@click.option("--range", metavar="A..B", help="The commits. `A...B` starts where B left A.")
@click.option("--repo", metavar="PATH", type=_PATH, help="Their git repo. The default is the current folder's.")
@click.option("--outputs", metavar="JSON|FILE", help="What the step gave, as JSON or a file of it. `-` is stdin.")
@click.option("--transcript", metavar="FILE", type=_FILE, help="Claude Code's or Codex's transcript, or plain text.")
@click.option("--session", metavar="ID", help="With --tool, the session whose transcript is in that tool's own store.")
@click.option("--log", "logs", metavar="FILE", type=_FILE, multiple=True, help="A command's output. Repeatable.")
@click.option("--tool", metavar="NAME", help="The tool that did the work.")
@click.option("--model", metavar="NAME", help="The model that did the work.")
@click.option("--skill", "skills", metavar="NAME", multiple=True, help="A skill that it used. Repeatable.")
@click.option("--input-tokens", metavar="N", type=_COUNT, help="The tokens that it read.")
@click.option("--output-tokens", metavar="N", type=_COUNT, help="The tokens that it wrote.")
@click.option("--cached-input-tokens", metavar="N", type=_COUNT, help="The tokens that it read from a cache.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the run's id.")
@team_options
@json_flag
def command(
    where: Where,
    workflow: str | None,
    run_id: str | None,
    key: str | None,
    outcome: str,
    outputs: str | None,
    input_tokens: int | None,
    output_tokens: int | None,
    cached_input_tokens: int | None,
    quiet: bool,
    as_json: bool,
    **told: Any,
) -> int:
    """Record a pass of a workflow's step, to be judged.

    A run freezes its workflow and scorers with its first pass. Recording a step again makes its next pass. Record the
    steps inside a workflow step before that step itself.
    """
    _check_naming(workflow, run_id, key)
    work = Work(
        outcome=_CI_OUTCOMES.get(outcome, outcome),
        outputs=None if outputs is None else _read_outputs(outputs),
        tokens=present(input=input_tokens, output=output_tokens, cachedInput=cached_input_tokens),
        **told,
    )
    with where.setup() as setup:
        chosen = keyed_run_id(setup.home, workflow, key) if workflow and key else run_id
        run, added = record_pass(setup, workflow, chosen, work)
    scorers = scorers_of(run, added)
    if as_json:
        emit_json({**run.subject(added).json, "workflow": run.name, "outcome": added.outcome, "scorers": scorers})
    elif quiet:
        emit(f"{run.id}\n")
    else:
        judges = f"Scorers: {joined(scorers)}." if scorers else "No scorer applies."
        emit(log_safe(f"Recorded {run.subject(added)}, {added.outcome}. {judges}") + "\n")
    return 0


def _check_naming(workflow: str | None, run_id: str | None, key: str | None) -> None:
    if "" in (run_id, key):
        raise CannotRun(
            f"{'--key' if key == '' else '--run'} is empty. Is the variable set? Leave it out for a new run."
        )
    if run_id and key:
        raise CannotRun("--run and --key each name the run. Give one of them.")
    if not workflow and not run_id:
        raise CannotRun("Give --workflow, or --run to add to a stored run.")


def _read_outputs(given: str) -> Any:
    """The text is never quoted, since it may hold a secret."""
    source = "standard input" if given == "-" else quote(given) if os.path.exists(given) else None
    try:
        if given == "-":
            return parse(sys.stdin.buffer.read() if sys.stdin else "")
        return parse(Path(given).read_bytes() if source else given)
    except OSError as error:
        raise CannotRun(f"--outputs: {source} cannot be read: {reason_of(error)}.") from error
    except json.JSONDecodeError as error:
        place = f"at line {error.lineno}, column {error.colno}"
        cause = (
            f"--outputs: {source} is not JSON {place}" if source else f"--outputs names no file, nor is it JSON {place}"
        )
        raise CannotRun(f"{cause}. Give plain text with --transcript or --log.") from error
    except ValueError as error:
        cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else str(error)
        raise CannotRun(f"--outputs cannot be read as JSON: {cause}.") from error
