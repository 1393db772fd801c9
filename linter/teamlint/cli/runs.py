"""`teamlint runs`. What only one command needs is imported in it, to keep `runs list` quick."""

import json
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from json import detect_encoding  # PowerShell saves a log as UTF-16
from pathlib import Path
from typing import Any

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import PATH, Subcommands, TeamOptions, emit_json, json_flag, task_option, team_options
from teamlint.errors import CannotRun, reason_of
from teamlint.report.terminal import columns, log_json, log_safe
from teamlint.scoring.errors import warn
from teamlint.scoring.reporting.runs import listing_rows, run_text, summarise
from teamlint.scoring.runs.model import OUTCOMES, Run
from teamlint.scoring.runs.store import IndexedRun, newest_first, read_runs, refresh_index, require_run
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, parse, present
from teamlint.wording import joined, listed, quote

_MOST_ROWS = 20
_IMPORT_RESULTS = {
    "added": "added",
    "updated": "updated",
    "unchanged": "unchanged",
    "older": "older than the stored run",
}

_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)
_COUNT = click.IntRange(min=0)
# As GitHub's `job.status` and GitLab's `CI_JOB_STATUS` spell them.
_CI_OUTCOMES = {"failure": "failed", "canceled": "cancelled"}

_KNOWN_RUNNERS = "pytest, go test, cargo test, Jest, Vitest, Mocha, node --test and JUnit XML"


@click.group(cls=Subcommands, no_args_is_help=False)
def runs() -> None:
    """Record finished agent work, and see how it was judged."""


@runs.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@team_options
@json_flag
def import_runs(files: tuple[Path, ...], where: TeamOptions, as_json: bool) -> int:
    """Take in teamai's run records, to be judged here.

    A folder stands for its `.json` files. Import a run again when it has grown: an older revision never replaces a
    newer one. Exits 2 if a file is refused; the others are still imported.
    """
    from teamlint.scoring.runs.importer import NotImported, import_file

    home = where.home()
    imported, refused = [], []
    cautions: dict[str, list[str]] = defaultdict(list)
    for path in _files_in(files):
        try:
            run, result = import_file(home, path)
        except NotImported as error:
            refused.append({"file": str(path), "message": f"{quote(str(path))} is not imported, since {error}"})
            warn(refused[-1]["message"])
            continue
        facts = {"runId": run.id, "workflow": run.name, "revision": run.record["revision"], "result": result}
        imported.append({"file": str(path), **facts})
        for caution in _cautions(run) if result in ("added", "updated") else ():
            cautions[caution].append(run.id)
    refresh_index(home)
    for caution, run_ids in cautions.items():
        warn(f"{joined(dict.fromkeys(run_ids), most=2)}: {caution}")
    if as_json:
        emit_json({"runs": imported, "refused": refused})
    else:
        emit(_imported_text(imported))
    return 2 if refused else 0


def _files_in(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        # A folder that holds no record is passed on, to be refused.
        yield from sorted(path.glob("[!.]*.json")) or [path]


def _cautions(run: Run) -> Iterator[str]:
    from teamlint.scoring.leases.entries import WINDOW
    from teamlint.scoring.runs.importer import pin_faults

    yield from pin_faults(run)
    if run.updated_at + WINDOW <= clock.now():
        is_dated = run.updated_at != clock.LONG_AGO
        cause = f"The last update is over {WINDOW.days} days old" if is_dated else "There is no valid `updatedAt`"
        yield f"{cause}, so no pass is offered to judges. Ask for one with `teamlint score --run`."


def _imported_text(imported: Sequence[Json]) -> str:
    if len(imported) > _MOST_ROWS:
        counts = Counter(each["result"] for each in imported)
        words = (f"{count:,} {_IMPORT_RESULTS[result]}" for result, count in counts.items())
        return f"{len(imported):,} runs: {joined(words)}.\n"
    return columns([[each["runId"], each["workflow"], _IMPORT_RESULTS[each["result"]]] for each in imported])


@runs.command("record")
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
@click.option("--repo", metavar="PATH", type=PATH, help="Their git repo. The default is the current folder's.")
@click.option("--keep-diff/--no-keep-diff", default=True, help="Keep the redacted diff, so that the checkout may go.")
@task_option("What the agent was asked. The default is the step's prompt.")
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
def record(
    where: TeamOptions,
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
    from teamlint.scoring.record import StepResult, keyed_run_id, record_pass, scorers_of

    _check_naming(workflow, run_id, key)
    work = StepResult(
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
    """The value of --outputs. No message quotes its text, which may hold a secret."""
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


@runs.command("list")
@click.option("--workflow", metavar="NAME", help="Only the runs of this workflow.")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=20, help="List this many; 20.")
@click.option("--all", "every", is_flag=True, help="List every run.")
@team_options
@json_flag
def list_runs(where: TeamOptions, workflow: str | None, limit: int, every: bool, as_json: bool) -> int:
    """List the newest runs, with the labels of their passes."""
    home = where.home()
    stored = newest_first(home)
    matching = [each.id for each in stored if workflow in (None, each.workflow)]
    shown = summarise(home, list(read_runs(home, matching if every else matching[:limit])))
    if as_json:
        emit_json({"runs": [each.json for each in shown], "total": len(matching)})
    elif not shown:
        emit(log_safe(_why_none(stored, workflow)) + "\n")
    else:
        rest = f"\nThe newest {len(shown):,} of {len(matching):,} runs. Give --limit N or --all for more.\n"
        emit(columns(listing_rows(shown), right=(4, 5)) + (rest if len(shown) < len(matching) else ""))
    return 0


def _why_none(stored: Sequence[IndexedRun], workflow: str | None) -> str:
    if stored and workflow is not None:
        return f"No run of {quote(workflow)}. There are runs of {listed(sorted({each.workflow for each in stored}))}."
    return "No runs yet. Add one with `teamlint runs import` or `teamlint runs record`."


@runs.command("show")
@click.argument("run_id", metavar="RUN")
@team_options
@json_flag
def show(run_id: str, where: TeamOptions, as_json: bool) -> int:
    """Show a run's passes, their labels, and what each verdict rests on."""
    home = where.home()
    (shown,) = summarise(home, [require_run(home, run_id)])
    if as_json:
        emit_json(shown.json)
    else:
        emit(run_text(home, shown))
    return 0


@runs.command("tests")
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
@json_flag
def show_tests(file: str, as_json: bool) -> int:
    """Show the test results in a log. `-` reads standard input.

    Exits 0 whenever the log can be read, whether or not its tests passed.
    """
    from teamlint.scoring.redaction import redactor
    from teamlint.scoring.test_results.strength import every_result

    data = _read_log(file)
    found = every_result(data.decode(detect_encoding(data), "replace"), redactor(None))
    if as_json:
        emit(log_json(found), for_program=True)
    else:
        emit(_results_table(found))
    return 0


def _read_log(file: str) -> bytes:
    if file == "-" and sys.stdin is None:
        raise CannotRun("Standard input is closed. Give the log's path.")
    try:
        return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise CannotRun(f"{quote(file)} cannot be read: {reason_of(error)}. Give a log file, or `-`.") from error


def _results_table(found: Json) -> str:
    if not found["results"]:
        return f"No test summary was recognised. teamlint reads {_KNOWN_RUNNERS}.\n"
    rows = [["Framework", "Passed", "Failed", "Errored", "Time"]]
    for each in found["results"]:
        time = "-" if each["duration_s"] is None else f"{each['duration_s']:,.2f} s"
        rows.append([each["framework"], *(f"{each[key]:,}" for key in ("passed", "failed", "errored")), time])
    note = "The log also holds a test run whose summary is missing or not recognised.\n"
    return columns(rows, right=(1, 2, 3, 4)) + (note if found["test_framework_unknown"] else "")
