"""`score --run`: requesting labels for one pass, and judging them here."""

from collections.abc import Sequence

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.judges.call import Wishes
from teamlint.scoring.leases.judging import judge_lease, local_offer
from teamlint.scoring.leases.taking import Turn
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.json import Json


def judge_requested(setup: Setup, run: Run, judged: Pass, entries: Sequence[str], wishes: Wishes) -> list[Json]:
    """Returns the verdicts. A refusal has those that came before it as its detail `labels`."""
    verdicts: list[Json] = []
    try:
        authors = list(filter(None, (each.text("tool") for each in run.judged(judged))))
        offer = local_offer(setup, "teamlint-score", wishes, authors)._replace(only=entries)
        while (turn := Turn(setup, offer)).lease:
            verdicts += judge_lease(setup, turn.lease, turn.lease.judge, wishes.timeout)
        if turn.closed:
            message = f"{run.subject(judged)} has no diff, outputs or transcript, so there is nothing to judge."
            raise ScoringError("evidence_empty", message)
        for skipped in turn.skipped.values():
            raise skipped.refusal
    except ScoringError as refusal:
        if verdicts:
            refusal.details["labels"] = verdicts
        raise
    if not verdicts:
        raise ScoringError("entry_leased", "Another driver holds this work. `teamlint runs show` will have its label.")
    if (held := len(entries) - len(verdicts)) > 0:
        warn(f"Another driver holds {held} of these scorers. `teamlint runs show {run.id}` will have the labels.")
    return verdicts
