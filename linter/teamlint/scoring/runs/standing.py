"""How runs stand: the label that counts for each pass, and what the work and its scoring cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from teamlint.scoring.judges.usage import TOKENS
from teamlint.scoring.labels.label import standing, subject_of
from teamlint.scoring.labels.store import local_labels
from teamlint.scoring.leases.attempts import attempts_on
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, mapping
from teamlint.scoring.subjects import Subject

_TOKENS = ("input", "output", "cachedInput")


class Standing(NamedTuple):
    run: Run
    passes: list[tuple[Pass, list[Json]]]  # each with its labels, by scorer
    tokens: Json  # the work's own
    scoring: Json

    @property
    def json(self) -> Json:
        return {
            "runId": self.run.id,
            "workflow": self.run.name,
            "status": self.run.status,
            "createdAt": _stamp(self.run.created_at),
            "updatedAt": _stamp(self.run.updated_at),
            "passes": [
                {"step": each.step, "pass": each.number, "outcome": each.outcome, "labels": list(map(_brief, labels))}
                for each, labels in self.passes
            ],
            "tokens": self.tokens,
            "scoring": self.scoring,
        }


def standings(home: Home, runs: Sequence[Run]) -> list[Standing]:
    by_run = defaultdict(list)
    for label in local_labels(home, {run.id for run in runs}):
        if subject := subject_of(label):
            by_run[subject.run_id].append(label)
    return [_standing(home, run, by_run[run.id]) for run in runs]


def _standing(home: Home, run: Run, labels: list[Json]) -> Standing:
    counting: dict[Subject | None, list[Json]] = defaultdict(list)
    for label in sorted(standing(labels), key=lambda each: each["scorer"]):
        counting[subject_of(label)].append(label)
    passes = [(each, counting[run.subject(each)]) for each in run.passes]
    return Standing(run, passes, _spent(run), _scoring(home, run, labels))


def _scoring(home: Home, run: Run, labels: list[Json]) -> Json:
    """Over every attempt, with or without a label. For a run that teamai has published, over its models' labels."""
    if run.record.get("publication") is None:
        calls = attempts_on(home, run)
        judged = sum(each["status"] == "succeeded" for each in calls)
    else:
        calls = [label["judge"] for label in labels if label["judge"]["kind"] == "model"]
        judged = len(calls)
    return {"judged": judged} | {key: sum(each.get("usage", {}).get(key, 0) for each in calls) for key in TOKENS}


def _brief(label: Json) -> Json:
    return {key: label[key] for key in ("scorer", "label", "passed")}


def _stamp(moment: datetime) -> str | None:
    return None if moment == clock.LONG_AGO else clock.stamp(moment)


def _spent(run: Run) -> Json:
    """A step that has tokens beside its children's is taken to repeat theirs."""
    total: Counter[str] = Counter()
    for each in run.passes:
        if (tokens := _tokens(each)) and not any(map(_tokens, run.children(each))):
            total.update(tokens)
    return {kind: total[kind] for kind in _TOKENS}


def _tokens(each: Pass) -> dict[str, int]:
    counts = {kind: mapping(each.fields.get("tokens")).get(kind) for kind in _TOKENS}
    return {kind: int(count) for kind, count in counts.items() if isinstance(count, int | float) and 0 < count < 2**53}
