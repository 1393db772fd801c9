"""How often a model's label is the one that a person gave."""

from collections.abc import Collection, Sequence

from teamlint.scoring.reporting.marks import Mark, best, grouped
from teamlint.scoring.reporting.rates import share
from teamlint.scoring.store.json import Json


def agreement(labels: Collection[Mark]) -> list[Json]:
    """A row for each scorer with hand labels. Only labels of one rubric version answer the same question."""
    by_hand = best((mark for mark in labels if not mark.model), _question).values()
    by_model = best((mark for mark in labels if mark.model), _question)
    return [
        _row(scorer, [(mark, by_model[_question(mark)]) for mark in marks if _question(mark) in by_model], len(marks))
        for scorer, marks in sorted(grouped(by_hand, lambda mark: mark.scorer).items())
    ]


def _question(mark: Mark) -> object:
    return mark.scorer, mark.version, mark.subject


def _row(scorer: str, pairs: Sequence[tuple[Mark, Mark]], hand_labels: int) -> Json:
    same = sum(hand.label["label"] == model.label["label"] for hand, model in pairs)
    return {
        "scorer": scorer,
        **share(same, len(pairs), "agreed"),
        "falsePasses": sum(model.passed and not hand.passed for hand, model in pairs),
        "falseFails": sum(hand.passed and not model.passed for hand, model in pairs),
        "unpaired": hand_labels - len(pairs),
    }
