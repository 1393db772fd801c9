"""`teamlint runs list`."""

from collections.abc import Sequence

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import columns, log_safe
from teamlint.scoring.reporting.runs import listing_rows, standings
from teamlint.scoring.runs.store import Summary, newest_first, read_runs
from teamlint.wording import listed, quote


@click.command("list")
@click.option("--workflow", metavar="NAME", help="Only the runs of this workflow.")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=20, help="List this many; 20.")
@click.option("--all", "every", is_flag=True, help="List every run.")
@team_options
@json_flag
def command(where: Where, workflow: str | None, limit: int, every: bool, as_json: bool) -> int:
    """List the newest runs, with the labels of their passes."""
    home = where.home()
    stored = newest_first(home)
    matching = [each.id for each in stored if workflow in (None, each.workflow)]
    shown = standings(home, list(read_runs(home, matching if every else matching[:limit])))
    if as_json:
        emit_json({"runs": [each.json for each in shown], "total": len(matching)})
    elif not shown:
        emit(log_safe(_why_none(stored, workflow)) + "\n")
    else:
        rest = f"\nThe newest {len(shown):,} of {len(matching):,} runs. Give --limit N or --all for more.\n"
        emit(columns(listing_rows(shown), right=(4, 5)) + (rest if len(shown) < len(matching) else ""))
    return 0


def _why_none(stored: Sequence[Summary], workflow: str | None) -> str:
    if stored and workflow is not None:
        return f"No run of {quote(workflow)}. There are runs of {listed(sorted({each.workflow for each in stored}))}."
    return "No runs yet. Add one with `teamlint runs import` or `teamlint runs record`."
