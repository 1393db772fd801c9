"""`teamlint labels publish`."""

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import log_safe
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.git import BRANCH
from teamlint.scoring.labels.publish import Published, publish
from teamlint.scoring.labels.store import outbox_files
from teamlint.wording import counted

member_option = click.option(
    "--member", metavar="NAME", help="Publish as this member. The default is TEAMLINT_MEMBER, else teamai's username."
)


@click.command("publish")
@member_option
@team_options
@json_flag
def command(where: Where, member: str | None, as_json: bool) -> int:
    """Send the pending labels to the team.

    They go to the branch teamai-reports of origin. Reasoning stays on this machine, and your checkout is left alone.
    """
    with where.setup() as setup:
        try:
            outcome = publish(setup, member, needs_origin=True)
        except ScoringError as error:
            if pending := len(outbox_files(setup.home)):
                raise ScoringError(error.code, f"{error} {_still_pending(pending)}") from error
            raise
    if as_json:
        emit_json(outcome.json)
    else:
        emit(summary(outcome))
    return 0


def summary(outcome: Published) -> str:
    sentences = [
        f"Published {counted(outcome.count, 'label')} to {BRANCH}." if outcome.count else "",
        f"Not published: {log_safe(outcome.why_not)}" if outcome.why_not else "",
        _still_pending(outcome.pending) if outcome.pending else "",
    ]
    return (" ".join(filter(None, sentences)) or "No label is pending.") + "\n"


def _still_pending(count: int) -> str:
    return f"{counted(count, 'label')} {'is' if count == 1 else 'are'} still pending."
