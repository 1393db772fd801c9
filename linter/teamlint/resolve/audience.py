"""Sets of members, described without listing them.

Each role and project is one bit, and so is each way of having none. A member's *context* is the
union of their bits. Every question that teamlint asks has an answer of one form: "the members who
hold nothing outside this set, and at least one from each of those sets".
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

Context = int

# Past this many combinations for one fault, more would tell the reader nothing.
MAX_COMBINATIONS = 10_000


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


class Audience(NamedTuple):
    allowed: int
    needs: tuple[int, ...] = ()

    def __and__(self, other: "Audience") -> "Audience":
        needs = self.needs + other.needs
        return Audience(self.allowed & other.allowed, tuple(sorted(set(needs))) if len(needs) > 1 else needs)

    def __bool__(self) -> bool:
        return bool(self.allowed) and all(need & self.allowed for need in self.needs)

    def without(self, holders: int) -> "Audience":
        return Audience(self.allowed & ~holders, self.needs)

    def includes(self, context: Context) -> bool:
        return not context & ~self.allowed and all(context & need for need in self.needs)

    @property
    def singles(self) -> int:
        """The bits that belong to the audience all by themselves."""
        mask = self.allowed
        for need in self.needs:
            mask &= need
        return mask


def singles_of(audiences: Iterable[Audience]) -> int:
    """The bits that belong to any of the audiences all by themselves."""
    singles = 0
    for audience in audiences:
        singles |= audience.singles
    return singles


class Affected(NamedTuple):
    """The smallest contexts of some audiences."""

    singles: int
    combinations: list[Context]
    complete: bool  # false if there were too many combinations to list

    def __bool__(self) -> bool:
        return bool(self.singles or self.combinations)


def smallest(audiences: Iterable[Audience], combinable: int) -> Affected:
    """Every single context, and each combination that holds no smaller context of any audience."""
    distinct = dict.fromkeys(audiences)
    singles = singles_of(distinct)
    found: set[Context] = set()
    for audience in distinct:
        allowed = audience.allowed & combinable & ~singles
        needs = sorted({need & allowed for need in audience.needs}, key=int.bit_count)
        for context in _covers(needs, 0, 0) if needs else ():
            found.add(context)
            if len(found) > MAX_COMBINATIONS:
                return Affected(singles, _minimal(found), complete=False)
    return Affected(singles, _minimal(found), complete=True)


def _covers(needs: list[int], chosen: int, tried: int) -> Iterator[Context]:
    """Each way to meet all needs in which no holder is spare."""
    unmet = next((need for need in needs if not need & chosen), None)
    if unmet is None:
        yield chosen
        return
    for holder in bits(unmet & ~tried):
        grown = chosen | holder
        if all(any(need & grown == bit for need in needs) for bit in bits(chosen)):
            yield from _covers(needs, grown, tried)
        tried |= holder


def _minimal(found: set[Context]) -> list[Context]:
    pairs = {context for context in found if context.bit_count() == 2}
    kept, larger = list(pairs), list[Context]()
    for context in sorted(found - pairs, key=int.bit_count):
        holders = list(bits(context))
        has_pair = any(first | second in pairs for first in holders for second in holders)
        if not has_pair and not any(other & context == other for other in larger):
            larger.append(context)
    return sorted(kept + larger, key=lambda context: (context.bit_count(), list(bits(context))))
