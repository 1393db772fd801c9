"""Small helpers for writing messages: quoting, lists and the nearest valid name."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable
from unicodedata import normalize

_LONGEST_COMPARED = 100
# Each finding compares its word with every name, which has to end in a file of many thousands of both.
_MOST_RANKED, _MOST_COMPARED = 500, 5000
_LEAST_LIKENESS = 0.7


def quote(text: str) -> str:
    # Never shorten or escape here: secrets are masked later, by their whole value.
    return f"`{text}`"


def joined(words: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """A list in words: `a, b and c`, or with `most=2`, `a, b and 1 more`."""
    parts = list(words)
    if most is not None and len(parts) > most + 1:
        return f"{', '.join(parts[:most])} {conjunction} {len(parts) - most} more"
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def listed(names: Iterable[str], conjunction: str = "and", most: int | None = 12) -> str:
    parts = list(names)
    shown = len(parts) if most is None else most + 1
    return joined([*map(quote, parts[:shown]), *parts[shown:]], conjunction, most)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_typo_apart(first: str, second: str) -> bool:
    """Whether two different words differ only in case, or by one added, changed or swapped character."""
    if first == second or abs(len(first) - len(second)) > 1:
        return False
    short, long = sorted((first.lower(), second.lower()), key=len)
    at = next((index for index, char in enumerate(short) if char != long[index]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return swapped or short[at + 1 :] == long[at + 1 :]


def near_miss(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` almost certainly means. Strict enough to base a finding on."""
    candidates = sorted(name for name in names if name != word)
    letters = _letters(word)
    respelt = (name for name in candidates if letters and _letters(name) == letters)
    mistyped = (name for name in candidates if len(name) > 2 and one_typo_apart(word, name))
    return next(respelt, None) or next(mistyped, None)


def nearest(word: str, names: Iterable[str]) -> str | None:
    """The name most like `word`, if any is close. Good for a hint only."""
    from difflib import get_close_matches

    if len(word) > _LONGEST_COMPARED:
        return None
    candidates = [name for name in names if name != word]
    if len(candidates) > _MOST_RANKED:
        return near_miss(word, candidates) if len(candidates) <= _MOST_COMPARED else None
    return near_miss(word, candidates) or next(iter(get_close_matches(word, candidates, 1, _LEAST_LIKENESS)), None)


def is_misspelling(word: str, name: str) -> bool:
    """Whether a word that looks like `name` is that name, spelt badly or cut short, and not another one.

    What they share makes many names look alike: `min_turns` and `max_turns`, `disallow` and `allow`, two files in one
    folder. So each part of the word needs one in the name that starts the same and is much like it.
    """
    own, other = (posixpath.splitext(posixpath.basename(each))[0] for each in (word, name))
    parts = [*_parts(other), _letters(other)]
    return _is_slip(word, name) or all(any(_stands_for(part, each) for each in parts) for part in _parts(own))


def _stands_for(part: str, whole: str) -> bool:
    from difflib import SequenceMatcher

    starts_alike = part.isalpha() and whole.startswith((part[0], part[1::-1]))
    is_alike = starts_alike and SequenceMatcher(None, part, whole).ratio() >= _LEAST_LIKENESS
    return is_alike or whole.startswith(part) or _is_slip(part, whole)


class Suggestion(str):
    """Help that offers `meant` in place of `word`. A finding that has it, and marks that word, gets it as its fix."""

    word: str
    meant: str
    safe: bool


def correction(help: str, word: str, meant: str, *, safe: bool = False) -> Suggestion:
    offer = Suggestion(help)
    offer.word, offer.meant, offer.safe = word, meant, safe
    return offer


def did_you_mean(word: str, meant: str, *, noun: str = "", more: str = "", safe: bool = False) -> Suggestion:
    """`noun` goes before the name, and `more` after the question."""
    return correction(f"Did you mean {noun and noun + ' '}{quote(meant)}?{more}", word, meant, safe=safe)


def suggestion(word: str, names: Iterable[str], otherwise: str, *, safe: bool = False, only_slips: bool = False) -> str:
    """Help that offers the nearest name, or the given advice when none is close.

    It is no fix if another name is as close, or if the word is no misspelling of it. Where the word is a plain slip,
    `safe` makes it a safe one. Where it is not, `only_slips` makes it none, for a place where a wrong guess does harm.
    """
    known = list(names)
    if not (name := nearest(word, known)):
        return otherwise
    rival = near_miss(word, (other for other in known if other != name))
    is_slip = _is_slip(word, name)
    # One letter in three makes another word, as with `ssh` and `sse`.
    is_doubtful = len(word) == len(name) <= 3 and sorted(word.lower()) != sorted(name.lower())
    help = did_you_mean(word, name, safe=safe and is_slip and not is_doubtful)
    is_tie = rival and (_letters(rival) == _letters(word) or _letters(name) != _letters(word))
    return help if not is_tie and (is_slip if only_slips else is_misspelling(word, name)) else str(help)


def _is_slip(word: str, name: str) -> bool:
    """Another digit or Chinese character makes another name: `v2` for `v1`, `前端` for `后端`."""
    own, other = (re.findall(r"[\d\u3400-\u9fff]", each) for each in (word, name))
    return own == other and bool(near_miss(word, [name]))


def _parts(name: str) -> list[str]:
    """Its words and numbers, in lower case. A letter beyond ASCII stands alone."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]", name)]


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFC", word).lower()))


_SHORTLISTED = 100


def shortlist(word: str, names: Iterable[str]) -> list[str]:
    """All of a few names. Of many, those that sort nearest to `word`."""
    ordered = sorted(names)
    first = max(0, min(bisect_left(ordered, word) - _SHORTLISTED // 2, len(ordered) - _SHORTLISTED))
    return ordered[first : first + _SHORTLISTED]
