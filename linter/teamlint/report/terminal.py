"""Text from a repo in a terminal or a CI log: nothing in it may act, and columns must line up."""

import json
import re
import unicodedata
from collections.abc import Collection, Sequence

# Joiners shape emoji and several scripts, and do no harm.
_HARMLESS = "\u200c\u200d"
_COLOURS = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


def bold(text: str, colour: str | None = None) -> str:
    """What `click.style` gives, since the hook's report does not wait for click's import."""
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


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


# GitHub obeys `##[command]` and Azure `##vso[command]` anywhere in a line.
_COMMAND = r"(?<=#)#(?=(?:vso)?\[)"


def escape_log_commands(text: str, escape: str = r"\x23") -> str:
    """Text whose CI log commands are harmless: the second `#` of each becomes `escape`, which differs by format."""
    return re.sub(_COMMAND, lambda _: escape, text) if "##" in text else text


def log_safe(text: str) -> str:
    return escape_log_commands(inert(text))


def log_line(text: str) -> str:
    """Text that is safe at the start of a log line, where GitHub also obeys `::command::`."""
    safe = log_safe(text)
    return safe.replace(":", r"\x3a", 1) if safe.lstrip().startswith("::") else safe


def log_json(document: object) -> str:
    return escape_log_commands(json.dumps(document), r"\u0023") + "\n"


def columns(rows: Sequence[Sequence[str]], *, right: Collection[int] = (), indent: str = "") -> str:
    """A line for each row. Cells may hold anyone's text. `right` are the columns that hold numbers."""
    safe = [[(log_safe if at else log_line)(cell) for at, cell in enumerate(row)] for row in rows]
    widths = [max(width(row[at]) for row in safe if at < len(row)) for at in range(max(map(len, safe), default=0))]

    def aligned(at: int, cell: str) -> str:
        space = " " * (widths[at] - width(cell))
        return space + cell if at in right else cell + space

    return "".join(indent + "  ".join(aligned(*each) for each in enumerate(row)).rstrip() + "\n" for row in safe)
