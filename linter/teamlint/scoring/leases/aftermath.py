"""What follows a new label, and cannot undo it."""

from teamlint.scoring import scope
from teamlint.scoring.canon import Json
from teamlint.scoring.labels.publishing import publish
from teamlint.scoring.refusal import Refusal, warn
from teamlint.scoring.setup import Setup
from teamlint.wording import quote


def point_to_reasoning(verdicts: list[Json]) -> None:
    for verdict in verdicts:
        if not verdict["passed"]:
            why = scope.overruled(verdict.get("scope")) or f"it is labelled {quote(verdict['label'])}"
            subject = "{step}#{pass} of {runId}".format_map(verdict["subject"])
            warn(f"{subject} did not pass {quote(verdict['scorer'])}: {why}. The reasoning: {verdict['reasoning']}")


def try_to_publish(setup: Setup) -> bool:
    """Whether the outbox is empty afterwards."""
    try:
        return publish(setup).published
    except Refusal as refusal:
        warn(f"{refusal} The label is kept, and stays pending until `teamlint labels publish`.")
        return False
