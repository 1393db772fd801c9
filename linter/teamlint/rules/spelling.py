"""Whether a word is a slip for one of the names in a vendor's table."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from teamlint.findings import Level
from teamlint.syntax.look_alikes import in_ascii
from teamlint.team.vendors import VENDORS, Vendor
from teamlint.wording import one_typo_apart

_SHORTEST_WITH_TYPO = 3


class Slip(NamedTuple):
    meant: str
    is_respelt: bool  # only its case or separators differ, so it may be right for another tool

    def level(self, *, tool_is_named: bool) -> Level:
        """Only the team can say that it uses the tool which such a spelling fails on."""
        return "info" if self.is_respelt and not tool_is_named else "warn"


def slip(word: str, names: Iterable[str]) -> Slip | None:
    """None for one of the names too. A word of any vendor's is no typo, as OpenCode's `mode` is none for `model`."""
    known = tuple(names)
    return None if word in known else _slip(word, known)


def tool_slip(word: str, names: tuple[str, ...], vendor: Vendor) -> Slip | None:
    """The same for the name of a tool. What a server or an extension adds is left alone."""
    if word.startswith(("mcp_", "@")) or any(char in word for char in "/*.:"):
        return None
    return slip(word.lower() if vendor.tools_in_any_case else word, names)


@cache
def _slip(word: str, names: tuple[str, ...]) -> Slip | None:
    letters, by_letters = _letters(word), _by_letters(names)
    if letters in by_letters:
        return Slip(by_letters[letters], is_respelt=word.isascii())
    if letters in _every_word() or len(letters) < _SHORTEST_WITH_TYPO:
        return None
    typos = (name for key, name in by_letters.items() if one_typo_apart(letters, key))
    return next((Slip(name, is_respelt=False) for name in typos if len(name) >= _SHORTEST_WITH_TYPO), None)


@cache
def _by_letters(names: tuple[str, ...]) -> dict[str, str]:
    return {_letters(name): name for name in reversed(names)}


@cache
def _every_word() -> set[str]:
    words: set[str] = set()
    for vendor in VENDORS.values():
        words.update(vendor.settings, vendor.tools, *(each.words for each in vendor.settings.values()))
    return set(map(_letters, words))


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, in_ascii(word).lower()))
