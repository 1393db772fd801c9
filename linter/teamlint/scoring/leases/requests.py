"""Asking for one pass to be judged, whatever its sampling, owner, age or earlier labels."""

from collections.abc import Sequence

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels import journal
from teamlint.scoring.leases.attempts import entry_id, mark_active, request_path, requested_entries, requested_path
from teamlint.scoring.leases.entries import pinned_rubric
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Pass, Run, Subject
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import present, table_at
from teamlint.wording import joined, listed, quote


def find_pass(run: Run, step: str, number: int | None) -> Pass:
    """A step's succeeded pass of that number, or without one its highest."""
    judgeable = list(filter(run.is_judgeable, run.passes))
    passes = {each.number: each for each in reversed(judgeable) if each.step == step}
    if not passes:
        steps = dict.fromkeys(each.step for each in judgeable)
        advice = f"These have one: {listed(steps)}." if steps else "None of its steps has one."
        raise ScoringError(
            "step_not_found", f"The run {run.id} has no succeeded pass of a step {quote(step)}. {advice}"
        )
    if number is not None and number not in passes:
        advice = f"Use {joined(map(str, sorted(passes)), 'or', 20)}."
        raise ScoringError("pass_not_found", f"The step {quote(step)} has no succeeded pass {number}. {advice}")
    return passes[number or max(passes)]


def rubric_for(setup: Setup, run: Run, name: str) -> Rubric:
    """The run's own pin, else the scorer as the member has it now."""
    try:
        return pinned_rubric(run, name) or setup.rubric(name)
    except ScoringError as error:
        if pinned := [each for each in table_at(run.record, "scorers") if each != name]:
            raise ScoringError(error.code, f"{error} The run has pinned {listed(pinned)}.") from None
        raise


def request(home: Home, subject: Subject, rubrics: Sequence[Rubric], *, batch: bool) -> list[str]:
    """Reopens these entries, and returns their ids."""
    ids = [entry_id(rubric.name, subject) for rubric in rubrics]
    with journal.locked(home):
        shared = present(subject=subject.json, requestedAt=clock.stamp(clock.now()), batch=batch or None)
        records = {
            request_path(home, id): {"entry": id, "scorer": rubric.name, "pin": rubric.pin.json, **shared}
            for id, rubric in zip(ids, rubrics, strict=True)
        }
        for id in ids:
            mark_active(home, id)
        ever = sorted({*requested_entries(home, subject.run_id), *ids})
        journal.commit(home, [], {**records, requested_path(home, subject.run_id): {"entries": ever}})
    return ids
