"""`teamlint runs show`."""

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.scoring.reporting.runs import run_text, standings
from teamlint.scoring.runs.store import require_run


@click.command("show")
@click.argument("run_id", metavar="RUN")
@team_options
@json_flag
def command(run_id: str, where: Where, as_json: bool) -> int:
    """Show a run's passes, their labels, and what each verdict rests on."""
    home = where.home()
    (shown,) = standings(home, [require_run(home, run_id)])
    if as_json:
        emit_json(shown.json)
    else:
        emit(run_text(home, shown))
    return 0
