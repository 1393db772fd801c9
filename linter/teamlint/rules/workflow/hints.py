"""Keeping suggestions cheap among thousands of names."""

from bisect import bisect_left
from collections.abc import Iterable

_MOST_COMPARED = 100


def shortlist(word: str, names: Iterable[str]) -> list[str]:
    """All of a few names. Of many, those that sort nearest to `word`."""
    ordered = sorted(names)
    first = max(0, min(bisect_left(ordered, word) - _MOST_COMPARED // 2, len(ordered) - _MOST_COMPARED))
    return ordered[first : first + _MOST_COMPARED]
