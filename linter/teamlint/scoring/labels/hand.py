"""A label that a person gives."""

from datetime import timedelta

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.label import Label, Session, new_label, scored_at, work_judged
from teamlint.scoring.labels.store import Verdict, local_labels
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.wording import listed, quote, suggestion

_TICK = timedelta(milliseconds=1)


def set_label(home: Home, rubric: Rubric, subject: Subject | Session, value: str) -> Label:
    """Stores a hand label, newer than all before it even if the clock has gone back. Raises `label_invalid`."""
    if value not in rubric.choices:
        cause = f"{quote(value)} is not a label of {quote(rubric.name)}, which has {listed(rubric.choices)}."
        raise ScoringError("label_invalid", f"{cause} {suggestion(value, rubric.choices, 'Give one of them.')}")
    with journal.locked(home):
        earlier = [
            scored_at(each) + _TICK
            for each in local_labels(home, [subject.run_id] if isinstance(subject, Subject) else [])
            if (each["scorer"], work_judged(each), each["judge"]["kind"]) == (rubric.name, subject, "human")
        ]
        label = new_label(rubric, value, subject, {"kind": "human"}, max([clock.now(), *earlier]), None)
        journal.commit(home, [Verdict(label)])
    return label
