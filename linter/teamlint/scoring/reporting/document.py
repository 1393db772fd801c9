"""The report as JSON. The terminal and the page show nothing that is not in it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from teamlint.scoring.intervals import CONFIDENCE
from teamlint.scoring.reporting import rates
from teamlint.scoring.reporting.agreement import agreement
from teamlint.scoring.reporting.failing import failing
from teamlint.scoring.reporting.marks import Mark, best, current, work_of
from teamlint.scoring.reporting.periods import suited_to
from teamlint.scoring.reporting.sources import Gap, Sources
from teamlint.scoring.reporting.spend import spend
from teamlint.scoring.reporting.weights import weighted_total
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json
from teamlint.wording import quote, suggestion


class Choices(NamedTuple):
    scorers: Sequence[str]
    since: datetime | None
    period: str | None
    weights: Mapping[str, float]
    limit: int
    with_reasoning: bool

    def wants(self, mark: Mark) -> bool:
        return (not self.scorers or mark.scorer in self.scorers) and (not self.since or mark.dated >= self.since)


def build_report(sources: Sources, choices: Choices) -> Json:
    labels = [mark for mark in current(sources.versions) if choices.wants(mark)]
    verdicts = best(labels, work_of).values()
    days = sorted({mark.dated.date() for mark in labels})
    period = choices.period or (suited_to(days[0], days[-1]) if days else "day")
    scorers = rates.by_scorer(verdicts, period)
    gaps = [*sources.gaps, *_without_labels(choices, {row["scorer"] for row in scorers}, sources)]
    return {
        "generatedAt": clock.stamp(clock.now()),
        "team": sources.team,
        "sources": sources.read,
        "gaps": [gap._asdict() for gap in gaps],
        "filters": {"scorers": list(choices.scorers), "since": choices.since and clock.stamp(choices.since)},
        "span": {"from": days[0].isoformat(), "to": days[-1].isoformat()} if days else None,
        "period": period,
        "confidence": CONFIDENCE,
        "verdicts": len(verdicts),
        "weighted": weighted_total(scorers, choices.weights) if choices.weights else None,
        "scorers": scorers,
        "rubrics": rates.by_rubric(labels, period),
        "steps": rates.by_step(verdicts, period),
        "models": rates.by_model(labels, period),
        "agreement": agreement(labels),
        "spend": spend(sources.versions, choices.wants),
        "failing": failing(sources.home, verdicts, choices.limit, with_reasoning=choices.with_reasoning),
    }


def _without_labels(choices: Choices, reported: set[str], sources: Sources) -> Iterator[Gap]:
    known = {mark.scorer for mark in sources.versions}
    for name in dict.fromkeys([*choices.scorers, *choices.weights]):
        if name not in reported:
            when, hint = (" in this span", "") if name in known else ("", suggestion(name, known, ""))
            effect = ", so there is no weighted total" if name in choices.weights else ""
            yield Gap("scorer_without_labels", f"The scorer {quote(name)} has no labels{when}{effect}. {hint}".strip())
