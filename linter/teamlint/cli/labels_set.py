"""`teamlint labels set`."""

import click

from teamlint.cli.labels_publish import member_option, summary
from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import log_line
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.hand import set_label
from teamlint.scoring.labels.listing import with_details
from teamlint.scoring.labels.publish import member_name, try_to_publish
from teamlint.scoring.leases.requests import find_pass, rubric_for
from teamlint.scoring.runs.store import require_run


@click.command("set")
@click.option("--run", "run_id", metavar="ID", required=True, help="The run.")
@click.option("--step", metavar="PATH", required=True, help="The step, as `runs show` names it.")
@click.option("--pass", "number", metavar="N", type=click.IntRange(1), help="The default is the last that succeeded.")
@click.option("--scorer", metavar="NAME", required=True, help="As the run pinned it, else as you receive it now.")
@click.option("--label", "value", metavar="VALUE", required=True, help="One of the scorer's labels.")
@member_option
@team_options
@json_flag
def command(
    where: Where, run_id: str, step: str, number: int | None, scorer: str, value: str, member: str | None, as_json: bool
) -> int:
    """Label a pass by hand, and publish the label.

    It counts over a model's label, which is kept, and replaces your earlier one.
    """
    with where.setup() as setup:
        if member is not None:
            member_name(setup, member)  # a mistyped command changes nothing
        journal.complete(setup.home)
        run = require_run(setup.home, run_id)
        subject = run.subject(find_pass(run, step, number))
        label = set_label(setup.home, rubric_for(setup, run, scorer), subject, value)
        outcome = try_to_publish(setup, member)
    if as_json:
        (listed,) = with_details(setup.home, [(None, label)])
        emit_json({"label": listed.json, **outcome.json})
    else:
        verdict = f"{scorer}: {value} ({'passed' if label['passed'] else 'failed'}) for {subject}, by hand."
        emit(f"{log_line(verdict)}\n{summary(outcome)}")
    return 0
