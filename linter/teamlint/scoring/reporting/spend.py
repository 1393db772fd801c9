"""What judging has cost, by what the labels say."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from teamlint.scoring.reporting.marks import Mark, grouped
from teamlint.scoring.store.json import Json

Call = list[Mark]  # the labels that one answer gave

# Nothing names a label's batch, and its writer may have read the clock for each label.
_ONE_ANSWER = timedelta(seconds=2)


def spend(versions: Iterable[Mark], wanted: Callable[[Mark], bool]) -> Json:
    """Replaced labels were paid for too. A batch cannot be split, so it counts whole if any of it is wanted."""
    calls = (call for call in _calls(mark for mark in versions if mark.model) if any(map(wanted, call)))
    by_model = {model: list(map(_usage, own)) for model, own in grouped(calls, lambda call: call[0].model).items()}
    rows: list[Json] = [
        {"tool": model.tool, "model": model.name, **_totals(own)} for model, own in by_model.items() if model
    ]
    rows.sort(key=lambda row: (-row["calls"], row["tool"], row["model"] or ""))
    return _totals([usage for own in by_model.values() for usage in own]) | {"models": rows}


def _calls(marks: Iterable[Mark]) -> Iterator[Call]:
    batched = []
    for mark in marks:
        if mark.label["judge"].get("batched"):
            batched.append(mark)
        else:
            yield [mark]
    for candidates in grouped(batched, lambda mark: (mark.subject, mark.model)).values():
        call, *others = ([mark] for mark in sorted(candidates, key=lambda mark: mark.scored))
        for other in others:
            if _same_answer(call, other):
                call += other
            else:
                yield call
                call = other
        yield call


def _same_answer(call: Call, other: Call) -> bool:
    spent, also_spent = _usage(call), _usage(other)
    return (
        other[0].scored - call[0].scored <= _ONE_ANSWER
        and all(mark.scorer != other[0].scorer for mark in call)
        and (not spent or not also_spent or spent == also_spent)
    )


def _usage(call: Call) -> Json:
    usage: Json = {}
    for mark in call:
        usage = usage or mark.label["judge"].get("usage", {})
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
    """In decimal, so that 0.1 and 0.2 make 0.3, and never infinite, which JSON cannot say."""
    exact = sum(number if isinstance(number, int) else Decimal(repr(number)) for number in numbers)
    total = min(float(Decimal(exact)), sys.float_info.max)
    return int(total) if total.is_integer() and total < 2**53 else total
