"""`teamlint labels case`."""

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import log_line
from teamlint.scoring.labels import journal
from teamlint.scoring.runs.store import require_run
from teamlint.wording import counted, listed, quote


@click.command("case")
@click.option("--run", "run_id", metavar="ID", required=True, help="The run.")
@click.option("--step", metavar="PATH", required=True, help="The step, as `runs show` names it.")
@click.option("--pass", "number", metavar="N", type=click.IntRange(1), help="The default is the last that succeeded.")
@click.option("--scorer", metavar="NAME", required=True, help="The scorer for which the pass has a hand label.")
@click.option("--name", metavar="NAME", help="The case's name. The default is made of the run, step and pass.")
@team_options
@json_flag
def command(
    where: Where, run_id: str, step: str, number: int | None, scorer: str, name: str | None, as_json: bool
) -> int:
    """Turn a hand-labelled pass into a calibration case.

    Its evidence is redacted and written to calibration/SCORER/NAME/ in the team repo. Nothing is committed.
    """
    from teamlint.scoring.calibration.cases import add_case
    from teamlint.scoring.leases.requests import find_pass

    with where.setup() as setup:
        journal.complete(setup.home)
        run = require_run(setup.home, run_id)
        case = add_case(setup, run, find_pass(run, step, number), scorer, name)
    if as_json:
        about = {"scorer": scorer, "case": case.name, "path": case.path, "label": case.label}
        emit_json({**about, "files": case.files, "leftOut": case.left_out})
        return 0
    lines = [
        f"Added {case.path}/ with {counted(len(case.files), 'file')}, known as {quote(case.label)}.",
        case.left_out and f"Left out {listed(case.left_out, most=5)}, which a team repo cannot safely hold.",
        "Known secrets are redacted. Read the files before you commit them: the whole team will get them.",
        case.outdates_recording and f"The recording is now stale. Run `teamlint calibrate {scorer} --record`.",
    ]
    emit("".join(f"{log_line(line)}\n" for line in lines if isinstance(line, str)))
    return 0
