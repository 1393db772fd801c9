"""Guessing what an author meant."""

from bisect import bisect_left
from collections.abc import Iterable

from teamlint.syntax.nodes import Node
from teamlint.wording import near_miss

_MOST_COMPARED = 100


def shortlist(word: str, names: Iterable[str]) -> list[str]:
    """All of a few names. Of many, those that sort nearest to `word`."""
    ordered = sorted(names)
    first = max(0, min(bisect_left(ordered, word) - _MOST_COMPARED // 2, len(ordered) - _MOST_COMPARED))
    return ordered[first : first + _MOST_COMPARED]


def has_mistyped(mapping: Node, key: str) -> bool:
    """Whether an absent key is there misspelt. That is an unknown key, and needs no second finding."""
    return key not in mapping and near_miss(key, mapping.entries) is not None
