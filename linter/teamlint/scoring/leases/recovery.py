"""Completing a submit that reached the outbox and no further, where no journal is left to say so."""

from teamlint.scoring import transaction
from teamlint.scoring.labels.label import label_id, label_version, scored_at
from teamlint.scoring.labels.store import Verdict, pending_model_label, save
from teamlint.scoring.leases.attempts import by_path, leased_at, read_attempts, read_request, settled
from teamlint.scoring.leases.entries import requested_at
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json
from teamlint.scoring.subjects import Subject


def succeeded(attempt: Json, label: Json) -> Json:
    verdict = {key: label[key] for key in ("label", "score", "passed")} | {"version": label_version(label)}
    return settled(attempt, "succeeded", scored_at(label), labelId=label_id(label), verdict=verdict)


def adopt_orphaned_label(home: Home, attempt: Json) -> bool:
    """Under the lock. Whether the attempt, which is leased, turned out to have its label already."""
    subject = Subject.of(attempt["subject"])
    label = pending_model_label(home, attempt["scorer"], attempt["rubric"]["sourceHash"], subject)
    if not label or scored_at(label) < max(leased_at(attempt), requested_at(read_request(home, attempt["entry"]))):
        return False
    attempts = read_attempts(home, attempt["entry"])
    versions = [each["verdict"]["version"] for each in attempts if each["status"] == "succeeded"]
    if attempts[-1] != attempt or label_version(label) in versions:
        return False
    save(home, Verdict(label), again=True)
    transaction.commit(home, [], by_path(home, [succeeded(attempt, label)]))
    return True
