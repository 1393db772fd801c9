"""Showing text from a repo in a terminal: nothing in it may act, and columns must line up."""

import re
import unicodedata

# Joiners shape emoji and several scripts, and do no harm.
_HARMLESS = "\u200c\u200d"
_COLOURS = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


def bold(text: str, colour: str | None = None) -> str:
    """What `click.style` gives, for the one report that must not wait for click's import."""
    return (f"\x1b[{_COLOURS[colour]}m" if colour else "") + f"\x1b[1m{text}\x1b[0m"


def unstyled(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def inert(text: str) -> str:
    """Control, direction-changing and invisible characters, written as escapes."""
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(char: str) -> str:
    if char == "\t":
        return "    "
    if char in _HARMLESS or unicodedata.category(char) not in ("Cc", "Cf", "Cs", "Zl", "Zp"):
        return char
    return char.encode("unicode_escape").decode()


def width(text: str) -> int:
    """The cells that inert text takes up."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)
