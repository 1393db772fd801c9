"""Secrets as the value to use when a lookup gives none: fallbacks in code, and `default` fields."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import MIXED_WORD, secret_at
from teamlint.leaks.model import Detector, Document, Leak, regex

_OPERATORS = ("|| ", "?? ", "?: ", " or ", " else ", "| default ")
_METHODS = ("unwrap_or(", "unwrap_or_else(", "orelse(", "default(", "default=", "defaultvalue(")
_FALLBACK = rf"(?:\|\||\|[ ]default|\?[?:]|[ ]?[A-Za-z_]++)[ =(](?:\|_?\|[ ])?(?=[\"'][^\s\"']{{6}})(?={MIXED_WORD})"
_FIELDS = ("default:", "default =", "default  ", 'default":', 'defaultvalue":', "value:", "value =", 'value":')
_FIELD = rf"(?<![\w.-])[A-Za-z]++\"?[ ]*+[:=][ ]*+(?={MIXED_WORD})"
_NAME = r"[A-Za-z][\w.-]*+"
_HEADING = r"[ \t]*+(?:[a-z_]++[ ]++)?[\"']?([\w.-]++)[\"']?[ ]*+(?::|[:=]?[ ]*+\{)[ \t\r]*+"
_BLOCK_REACH = 600


def _read_fallback(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    before = document.line_before(match.start())
    if len(before.strip()) < 2:  # the expression began a line earlier
        before = document.line_before(max(0, match.start() - len(before) - 1))
    statement = regex(r"""(?:help|description)=(?:"[^"]*+"|'[^']*+')""").sub("", before.rpartition(";")[2])
    # The nearest name decides, unless it only reads the value, as `get` and `env` do.
    for name in reversed(regex(_NAME).findall(statement)[-6:]):
        if place := names.place_of(name):
            yield from secret_at(document, match.end(), place, before)
            return
        if names.is_attribute(name) and not regex(r"(?i)env|config|field|type|var|param|process|[.:]get").search(name):
            return


def _read_field(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    """A `default` or `value` in a block that is named for a secret, as in Terraform and most schemas."""
    before = document.line_before(match.start()).removesuffix('"')
    if before.strip():
        heading = regex("[,{]").split(before.rpartition("{")[0])[-1] + "{"
    else:
        lines = document.text[max(0, match.start() - _BLOCK_REACH) : match.start()].split("\n")[:-1]
        heading = next((line for line in reversed(lines) if line[: len(before)].strip()), "")
    if (named := regex(_HEADING).fullmatch(heading)) and (place := names.place_of(named[1])):
        yield from secret_at(document, match.end(), place, before)


DETECTORS = (
    Detector(
        (*(operator + quote for operator in _OPERATORS for quote in "\"'"), *_METHODS),
        _FALLBACK,
        _read_fallback,
        outline=r"[^\n\"']{2,20}+[\"'][^\s\"']{6}",
    ),
    Detector(_FIELDS, _FIELD, _read_field, outline=r"\w++\"?[ ]*+[:=][ ]*+(?=\S{6})\S{0,48}?[\dA-Z]"),
)
