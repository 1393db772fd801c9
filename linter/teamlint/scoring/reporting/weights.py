"""One figure for several scorers."""

from collections.abc import Mapping, Sequence

from teamlint.scoring.store.json import Json

_UNKNOWN = (0.0, 1.0)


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
