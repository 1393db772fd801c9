"""The types that the scanner and its detectors share."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

UNSCANNED = "rest of the file"  # the label of what lies behind a flood of credentials, all of which is withheld

_LONGEST_LINE = 500


class Leak(NamedTuple):
    """A secret value or an internal address, as code-point offsets into the text."""

    kind: Literal["credential", "address"]
    label: str
    start: int
    end: int
    is_doubtful: bool = False  # a credential that may be a sample, or an address that any tutorial might use


class HostPolicy(NamedTuple):
    """A team's own view of which hosts are internal."""

    allowed: tuple[str, ...] = ()  # a name, an IP address, "*.x.corp" or a CIDR range
    internal_domains: tuple[str, ...] = ()  # subdomains included
    are_sought: bool = True


class Document(NamedTuple):
    """A text to scan."""

    text: str
    is_code: bool  # a programming language, where a bare word is an identifier
    hosts: HostPolicy
    path: str = ""

    def line_before(self, position: int, limit: int = 160) -> str:
        """The end of the line so far. The limit keeps work on one huge line linear."""
        return self.text[position - limit if position > limit else 0 : position].rpartition("\n")[2]

    def is_minified(self, position: int) -> bool:
        """Whether the line is so long that its quotes no longer tell a string from code."""
        return len(self.line_before(position, _LONGEST_LINE)) == _LONGEST_LINE

    def is_syntax(self, position: int) -> bool:
        """Whether the position lies in program code, outside its strings and comments."""
        if not self.is_code:
            return False
        before = self.line_before(position)
        if before.count('"') % 2 or before.count("'") % 2 or before.count("`") % 2:
            return False
        may_be_comment = "#" in before or "/" in before or "*" in before or "-- " in before
        return not (may_be_comment and regex(r"(?:^|\s)(?:#|//|/\*|-- )|^\s*\* ").search(before))


class Detector(NamedTuple):
    """One way to find leaks: `pattern` is tried where a trigger starts, and `read` gets each match."""

    triggers: tuple[str, ...]  # lower case; they match in any case
    pattern: str
    read: Callable[[Document, re.Match[str]], Iterable[Leak]]
    outline: str = ""  # matches wherever `pattern` does; until it has, `pattern` is not worth compiling
    finds_addresses: bool = False


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """The pattern, compiled on first use. ASCII mode makes a Chinese character a word boundary."""
    return re.compile(pattern, re.ASCII)


def credential(label: str, start: int, end: int) -> Leak:
    return Leak("credential", label, start, end)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
