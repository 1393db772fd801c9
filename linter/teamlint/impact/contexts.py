"""The same members before and after a change, whose bits differ once a manifest does."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from teamlint.resolve.audience import Audience, Context, bits
from teamlint.resolve.member import Member, Members

Answer = TypeVar("Answer")


class Pairing:
    """The contexts of the base, matched with those of the head.

    Masks are in the head's bits, unless their name says otherwise.
    """

    def __init__(self, base: Members, head: Members) -> None:
        self.base, self.head = base, head
        old, new = (
            {side.contexts.label(bit): bit for bit in bits(side.contexts.everyone.allowed)} for side in (base, head)
        )
        self._base_bit = {bit: old[label] for label, bit in new.items() if label in old}
        self.kept = sum(self._base_bit)
        self.appeared = head.contexts.everyone.allowed & ~self.kept
        self.vanished_in_base = base.contexts.everyone.allowed & ~sum(self._base_bit.values())
        # Neighbours move together, so a mask is carried over in a few shifts.
        self._moving_by: dict[int, int] = {}
        for bit, base_bit in self._base_bit.items():
            distance = bit.bit_length() - base_bit.bit_length()
            self._moving_by[distance] = self._moving_by.get(distance, 0) | base_bit

    def to_head(self, base_mask: int) -> int:
        mask = 0
        for distance, movers in self._moving_by.items():
            mask |= (base_mask & movers) << distance if distance >= 0 else (base_mask & movers) >> -distance
        return mask

    def to_base(self, mask: int) -> int:
        return sum(self._base_bit[bit] for bit in bits(mask & self.kept))

    def ask_both(self, question: Callable[[Member, Member], Iterable[Answer]]) -> Iterator[tuple[Answer, int]]:
        """Each answer with the single contexts that give it. Asks once for all who are alike on both sides."""
        unasked = self.kept
        while unasked:
            context = unasked & -unasked
            before, after = Member(self.base, self._base_bit[context]), Member(self.head, context)
            answers = list(question(before, after))
            alike = unasked & after.alike & self.to_head(before.alike)
            unasked &= ~alike
            yield from ((answer, alike) for answer in answers)

    def changed_pairs(self, old: list[Audience], new: list[Audience]) -> tuple[list[Context], list[Context]]:
        """The pairs of roles and projects that only together join these audiences, and those that leave them."""
        old = [Audience(self.to_head(each.allowed), tuple(map(self.to_head, each.needs))) for each in old]
        if [each for each in old if each] == new:
            return [], []
        combinable = self.head.contexts.combinable
        old_singles, new_singles = _singles(old), _singles(new)
        joined, left = list[Context](), list[Context]()
        for holder in bits(combinable):
            later = combinable & -(holder << 1)
            before, after = _partners(holder, old), _partners(holder, new)
            if not holder & new_singles:
                joined += [holder | other for other in bits(after & ~before & ~new_singles & later)]
            if not holder & old_singles:
                left += [holder | other for other in bits(before & ~after & ~old_singles & later)]
        return joined, left


def ask(members: Members, mask: int, question: Callable[[Member], Iterable[Answer]]) -> Iterator[tuple[Answer, int]]:
    """Each answer to a question on one side, with the mask of the contexts that give it."""
    while mask:
        member = Member(members, mask & -mask)
        answers = list(question(member))
        yield from ((answer, mask & member.alike) for answer in answers)
        mask &= ~member.alike


def _singles(audiences: list[Audience]) -> int:
    mask = 0
    for audience in audiences:
        mask |= audience.singles
    return mask


def _partners(holder: int, audiences: list[Audience]) -> int:
    """Those with whom `holder` makes a member of some audience."""
    partners = 0
    for allowed, needs in audiences:
        if allowed & holder:
            for need in needs:
                if not need & holder:
                    allowed &= need
            partners |= allowed
    return partners
