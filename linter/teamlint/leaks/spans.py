"""The spans of leaks: joined where they overlap, and run to the end of their token."""

from bisect import bisect_right
from collections.abc import Iterator

from teamlint.leaks.model import Leak, regex
from teamlint.leaks.words import is_wordy

Ranked = tuple[int, Leak]  # where two overlap, the lower rank gives the label

# What continues a token. After an escape or a sign that may also end one, what follows must not read as words.
_JOINED = r"(?:%(?i:2[bf]|3[ad]|7[ce])|[+_~-]++(?=[A-Za-z0-9%])|=)++[A-Za-z0-9]*+|(?<==)[A-Za-z0-9]++"
_PERHAPS_JOINED = r"(?:%[0-9A-Fa-f]{2}|[./:!$*#^])++(?P<run>[A-Za-z0-9]{8,}+)"


def merged(found: list[Ranked]) -> list[Ranked]:
    """Joins overlapping findings, so that no part of a secret is left outside its span."""
    joined: list[Ranked] = []
    for rank, leak in sorted(found, key=lambda ranked: (ranked[1].start, ranked[0])):
        if joined and leak.start < joined[-1][1].end:
            earlier = joined.pop()
            start, end = earlier[1].start, max(earlier[1].end, leak.end)
            is_doubtful = earlier[1].is_doubtful and leak.is_doubtful
            rank, leak = min(earlier, (rank, leak))
            leak = leak._replace(start=start, end=end, is_doubtful=is_doubtful)
        joined.append((rank, leak))
    return joined


def apart_from(found: list[Ranked], others: list[Ranked]) -> list[Ranked]:
    """Those of the others that overlap nothing found."""
    taken = [leak for _, leak in merged(found)] if others else []

    def is_apart(leak: Leak) -> bool:
        following = bisect_right(taken, leak.start, key=lambda each: each.end)
        return following == len(taken) or taken[following].start >= leak.end

    return [each for each in others if is_apart(each[1])]


def to_end_of_tokens(text: str, found: list[Ranked]) -> Iterator[Ranked]:
    """Each credential with the rest of its token, which a detector's alphabet may have cut off."""
    limits = [leak.start for _, leak in found[1:]] + [len(text)]
    for (rank, leak), limit in zip(found, limits, strict=False):
        end = leak.end
        while leak.kind == "credential" and (more := regex(f"{_JOINED}|{_PERHAPS_JOINED}").match(text, end, limit)):
            if more["run"] and is_wordy(more["run"][:64]):
                break
            end = more.end()
        yield rank, leak._replace(end=end)
