"""`labels report` as JSON. The terminal and the page show nothing that is not in it.

No row pools scorers, since their labels on one pass are not separate samples.
"""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from teamlint.scoring.calibration.statistics import CONFIDENCE, wilson
from teamlint.scoring.reporting.entries import Entries
from teamlint.scoring.reporting.sources import Rating, ReportGap, Sources, best, current, grouped, work_of
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json
from teamlint.wording import counted, quote, suggestion

_MOST_DAYS, _MOST_WEEKS = 21, 26

_UNKNOWN = (0.0, 1.0)

_Call = list[Rating]  # the labels that one answer gave

# Nothing names a label's batch, and its writer may have read the clock for each label.
_ONE_ANSWER = timedelta(seconds=2)


class ReportOptions(NamedTuple):
    """The flags of `labels report`."""

    scorers: Sequence[str]
    since: datetime | None
    period: str | None
    weights: Mapping[str, float]
    limit: int
    with_reasoning: bool

    def wants(self, rating: Rating) -> bool:
        return (not self.scorers or rating.scorer in self.scorers) and (not self.since or rating.dated >= self.since)


def build_report(sources: Sources, options: ReportOptions) -> Json:
    labels = [rating for rating in current(sources.versions) if options.wants(rating)]
    verdicts = best(labels, work_of).values()
    days = sorted({rating.dated.date() for rating in labels})
    period = options.period or (suited_to(days[0], days[-1]) if days else "day")
    scorers = by_scorer(verdicts, period)
    gaps = [
        *sources.gaps,
        *_without_labels(options, {row["scorer"] for row in scorers}, sources),
        *_unchecked(verdicts),
    ]
    pairs = _pairs(labels)
    entries = Entries(sources.origins, labels, options.limit, with_reasoning=options.with_reasoning)
    return {
        "generatedAt": clock.stamp(clock.now()),
        "team": sources.team,
        "sources": sources.read,
        "gaps": [gap._asdict() for gap in gaps],
        "filters": {"scorers": list(options.scorers), "since": options.since and clock.stamp(options.since)},
        "span": {"from": days[0].isoformat(), "to": days[-1].isoformat()} if days else None,
        "period": period,
        "confidence": CONFIDENCE,
        "verdicts": len(verdicts),
        "weighted": weighted_total(scorers, options.weights) if options.weights else None,
        "scorers": scorers,
        "rubrics": by_rubric(labels, period),
        "steps": by_step(verdicts, period),
        "models": by_model(labels, period),
        "agreement": agreement(pairs),
        "spend": spend(sources.versions, options.wants),
        "failing": entries.failing(verdicts),
        "disagreements": entries.disagreements([(hand, model) for hand, model in pairs if model]),
    }


def _without_labels(options: ReportOptions, reported: set[str], sources: Sources) -> Iterator[ReportGap]:
    known = {rating.scorer for rating in sources.versions}
    for name in dict.fromkeys([*options.scorers, *options.weights]):
        if name not in reported:
            when, hint = (" in this span", "") if name in known else ("", suggestion(name, known, ""))
            effect = ", so there is no weighted total" if name in options.weights else ""
            yield ReportGap(
                "scorer_without_labels", f"The scorer {quote(name)} has no labels{when}{effect}. {hint}".strip()
            )


def _unchecked(verdicts: Iterable[Rating]) -> Iterator[ReportGap]:
    counts = Counter(rating.scorer for rating in verdicts if rating.passed and "notRun" in rating.label)
    for name, count in sorted(counts.items()):
        message = f"The scorer {quote(name)} passed {counted(count, 'piece')} of work without its `check` being run."
        yield ReportGap("check_not_run", message)


def suited_to(first: date, last: date) -> str:
    days = (last - first).days
    return "day" if days < _MOST_DAYS else "week" if days < 7 * _MOST_WEEKS else "month"


def start_of(day: date, period: str) -> date:
    """The first day of a day's period, by which the period is known. Days are UTC, and a week starts on Monday."""
    if period == "month":
        return day.replace(day=1)
    return day - timedelta(day.weekday()) if period == "week" else day


def ordinal(day: date, period: str) -> int:
    """A period's number, which is one more for each later period."""
    if period == "month":
        return day.year * 12 + day.month
    return start_of(day, period).toordinal() // (7 if period == "week" else 1)


def share(count: int, total: int, counted_as: str = "passed") -> Json:
    ends = wilson(count, total)
    return {
        counted_as: count,
        "total": total,
        "rate": count / total if total else None,
        "interval": ends and list(ends),
    }


def by_scorer(verdicts: Collection[Rating], period: str) -> list[Json]:
    return [
        {
            "scorer": scorer,
            "byHand": sum(rating.by_hand for rating in ratings),
            "byStage": sum(rating.kind == "stage" for rating in ratings),
            "values": [
                {"label": value, "passed": passed, "count": count}
                for (value, passed), count in Counter(
                    (rating.label["label"], rating.passed) for rating in ratings
                ).most_common()
            ],
            **_figures(ratings, period),
        }
        for scorer, ratings in sorted(grouped(verdicts, lambda rating: rating.scorer).items())
    ]


def by_rubric(labels: Collection[Rating], period: str) -> list[Json]:
    """A row for each rubric version, in order of first use. Work that two versions judged counts in both."""
    verdicts = best(labels, lambda rating: (rating.scorer, rating.version, rating.subject)).values()
    used = grouped(labels, lambda rating: (rating.scorer, rating.version))
    rows = [
        {
            "scorer": scorer,
            "sourceHash": version,
            "sourceHashes": sorted({rating.label["rubric"]["sourceHash"] for rating in used[scorer, version]}),
            "firstScoredAt": clock.stamp(min(rating.scored for rating in used[scorer, version])),
            **_figures(ratings, period),
        }
        for (scorer, version), ratings in grouped(verdicts, lambda rating: (rating.scorer, rating.version)).items()
    ]
    return sorted(rows, key=lambda row: (row["scorer"], row["firstScoredAt"], row["sourceHash"]))


def by_step(verdicts: Collection[Rating], period: str) -> list[Json]:
    rows = [
        {"scorer": scorer, "step": step, **_figures(ratings, period)}
        for (scorer, step), ratings in grouped(verdicts, lambda rating: (rating.scorer, rating.step)).items()
    ]
    return sorted(rows, key=lambda row: (row["scorer"], -row["total"], row["step"] or ""))


def by_model(labels: Collection[Rating], period: str) -> list[Json]:
    """A row for what each judge said itself, whether or not a hand label has overruled it."""
    verdicts = best(labels, lambda rating: (rating.scorer, rating.subject, rating.model)).values()
    rows: list[Json] = [
        {"scorer": scorer, "tool": model.tool, "model": model.name, **_figures(ratings, period)}
        for (scorer, model), ratings in grouped(verdicts, lambda rating: (rating.scorer, rating.model)).items()
        if model
    ]
    return sorted(rows, key=lambda row: (row["scorer"], -row["total"], row["tool"], row["model"] or ""))


def _figures(ratings: Sequence[Rating], period: str) -> Json:
    totals, passed = Counter[str](), Counter[str]()
    for day, same_day in grouped(ratings, lambda rating: rating.dated.date()).items():
        start = start_of(day, period).isoformat()
        totals[start] += len(same_day)
        passed[start] += sum(rating.passed for rating in same_day)
    over_time = [{"start": start, **share(passed[start], totals[start])} for start in sorted(totals)]
    return share(passed.total(), totals.total()) | {"overTime": over_time}


def weighted_total(scorers: Sequence[Json], weights: Mapping[str, float]) -> Json:
    """The weighted mean of the pass rates. While a scorer has no labels there is none, and it could be anything.

    The range is the mean of the intervals' ends. A narrower one would have to assume that scorers are independent.
    """
    rows = {row["scorer"]: row for row in scorers}
    largest = max(weights.values())
    whole = sum(weight / largest for weight in weights.values())
    parts = [
        {
            "scorer": name,
            "weight": weight,
            "share": weight / largest / whole,
            "rate": rows[name]["rate"] if name in rows else None,
        }
        for name, weight in weights.items()
    ]
    missing = [name for name in weights if name not in rows]

    def mean(values: Mapping[str, float]) -> float:
        return sum(weight / largest * values[name] for name, weight in weights.items()) / whole

    intervals = {name: rows[name]["interval"] if name in rows else _UNKNOWN for name in weights}
    return {
        "rate": None if missing else mean({name: rows[name]["rate"] for name in weights}),
        "range": [mean({name: ends[at] for name, ends in intervals.items()}) for at in (0, 1)],
        "parts": parts,
        "missing": missing,
        "unweighted": [name for name in rows if name not in weights],
    }


def _pairs(labels: Collection[Rating]) -> list[tuple[Rating, Rating | None]]:
    """Each hand label, with the newest model's that answers the same question: one under the same rubric version."""
    by_hand = best((rating for rating in labels if rating.by_hand), _question)
    by_model = best((rating for rating in labels if rating.model), _question)
    return [(hand, by_model.get(question)) for question, hand in by_hand.items()]


def agreement(pairs: Iterable[tuple[Rating, Rating | None]]) -> list[Json]:
    """A row for each scorer with hand labels."""
    return [
        _row(scorer, [(hand, model) for hand, model in own if model], len(own))
        for scorer, own in sorted(grouped(pairs, lambda pair: pair[0].scorer).items())
    ]


def _question(rating: Rating) -> object:
    return rating.scorer, rating.version, rating.subject


def _row(scorer: str, pairs: Sequence[tuple[Rating, Rating]], hand_labels: int) -> Json:
    same = sum(hand.label["label"] == model.label["label"] for hand, model in pairs)
    return {
        "scorer": scorer,
        **share(same, len(pairs), "agreed"),
        "falsePasses": sum(model.passed and not hand.passed for hand, model in pairs),
        "falseFails": sum(hand.passed and not model.passed for hand, model in pairs),
        "unpaired": hand_labels - len(pairs),
    }


def spend(versions: Iterable[Rating], wanted: Callable[[Rating], bool]) -> Json:
    """What judging cost, replaced labels included. A batch cannot be split, so it counts whole if any is wanted."""
    calls = (call for call in _calls(rating for rating in versions if rating.model) if any(map(wanted, call)))
    by_model = {model: list(map(_usage, own)) for model, own in grouped(calls, lambda call: call[0].model).items()}
    rows: list[Json] = [
        {"tool": model.tool, "model": model.name, **_totals(own)} for model, own in by_model.items() if model
    ]
    rows.sort(key=lambda row: (-row["calls"], row["tool"], row["model"] or ""))
    return _totals([usage for own in by_model.values() for usage in own]) | {"models": rows}


def _calls(ratings: Iterable[Rating]) -> Iterator[_Call]:
    batched = []
    for rating in ratings:
        if rating.label["judge"].get("batched"):
            batched.append(rating)
        else:
            yield [rating]
    for candidates in grouped(batched, lambda rating: (rating.subject, rating.model)).values():
        call, *others = ([rating] for rating in sorted(candidates, key=lambda rating: rating.scored))
        for other in others:
            if _same_answer(call, other):
                call += other
            else:
                yield call
                call = other
        yield call


def _same_answer(call: _Call, other: _Call) -> bool:
    spent, also_spent = _usage(call), _usage(other)
    return (
        other[0].scored - call[0].scored <= _ONE_ANSWER
        and all(rating.scorer != other[0].scorer for rating in call)
        and (not spent or not also_spent or spent == also_spent)
    )


def _usage(call: _Call) -> Json:
    usage: Json = {}
    for rating in call:
        usage = usage or rating.label["judge"].get("usage", {})
    return usage


def _totals(usages: Sequence[Json]) -> Json:
    costs = grouped((usage["cost"] for usage in usages if "cost" in usage), lambda cost: cost["unit"])
    return {
        "calls": len(usages),
        "callsWithTokens": sum("inputTokens" in usage or "outputTokens" in usage for usage in usages),
        "inputTokens": _sum(usage.get("inputTokens", 0) for usage in usages),
        "outputTokens": _sum(usage.get("outputTokens", 0) for usage in usages),
        "costs": [
            {"unit": unit, "amount": _sum(cost["amount"] for cost in own), "calls": len(own)}
            for unit, own in sorted(costs.items())
        ],
    }


def _sum(numbers: Iterable[float]) -> float:
    """Adds in decimal, so that 0.1 and 0.2 make 0.3. The sum is never infinite, which JSON cannot say."""
    exact = sum(number if isinstance(number, int) else Decimal(repr(number)) for number in numbers)
    total = min(float(Decimal(exact)), sys.float_info.max)
    return int(total) if total.is_integer() and total < 2**53 else total
