"""The labels that the report lists one by one: failures and disagreements."""

from collections.abc import Callable, Collection, Iterable, Sequence
from heapq import nlargest

from teamlint.scoring.labels import scope
from teamlint.scoring.labels.label import label_version, stage_of
from teamlint.scoring.labels.store import read_reasoning, read_scope
from teamlint.scoring.reporting.origins import Origins
from teamlint.scoring.reporting.sources import Rating, best, grouped, work_of
from teamlint.scoring.store.json import Json


class Entries:
    """Lists of the newest labels, of known keys only: a key of a later teamai's could hold reasoning."""

    def __init__(self, origins: Origins, labels: Iterable[Rating], limit: int, *, with_reasoning: bool) -> None:
        self._origins, self._limit, self._with_reasoning = origins, limit, with_reasoning
        self._judged = grouped((rating for rating in labels if not rating.by_hand), work_of)

    def failing(self, verdicts: Iterable[Rating]) -> Json:
        return self._newest([rating for rating in verdicts if not rating.passed], self._overruled)

    def disagreements(self, pairs: Iterable[tuple[Rating, Rating]]) -> Json:
        """The hand labels whose model gave another label, or the same with another result."""
        differing = {
            hand.source: (hand, model)
            for hand, model in pairs
            if (hand.label["label"], hand.passed) != (model.label["label"], model.passed)
        }
        return self._newest([hand for hand, _ in differing.values()], lambda hand: differing[hand.source][1:])

    def _overruled(self, rating: Rating) -> Collection[Rating]:
        others = self._judged.get(work_of(rating), ()) if rating.by_hand else ()
        return best(others, lambda other: other.model).values()

    def _newest(self, ratings: Sequence[Rating], overruled: Callable[[Rating], Iterable[Rating]]) -> Json:
        entries = [
            {
                "scorer": rating.scorer,
                "source": rating.label["source"],
                "subject": rating.subject.json,
                **self._origins.place(rating.label),
                **self._said(rating),
                "overrules": list(map(self._said, overruled(rating))),
            }
            for rating in nlargest(self._limit, ratings, key=lambda rating: rating.scored)
        ]
        return {"total": len(ratings), "labels": entries}

    def _said(self, rating: Rating) -> Json:
        home, label = self._origins.home, rating.label
        kept = read_scope(home, label_version(label))
        said = {
            "label": label["label"],
            "passed": rating.passed,
            "sourceHash": label["rubric"]["sourceHash"],
            "byHand": rating.by_hand,
            "stage": stage_of(label),
            "tool": rating.model and rating.model.tool,
            "model": rating.model and rating.model.name,
            "scoredAt": label["scoredAt"],
            "member": rating.member,
            "scope": scope.describe(kept) if kept else None,
        }
        return said | {"reasoning": read_reasoning(home, label)} if self._with_reasoning else said
