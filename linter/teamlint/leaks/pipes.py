"""Secrets that a shell feeds to a program on standard input, or writes to a file."""

import re
from collections.abc import Iterator

from teamlint.leaks.literals import GENERATED_PASSWORD, MIXED_WORD, PASSWORD, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.values import JUDGED_LENGTH

_READS_SECRET = (
    r"(?i:pass(?:word|wd|phrase|\b)|token|secret|api[_-]?key"
    r"|\blogin\b|\bkinit\b|cryptsetup|openconnect)|sudo(?: -\w)* -k?S"
)
_PIPED = (
    r"(?:echo(?:[ ]-[ne]++)?|printf(?:[ ][\"']%s(?:\\n)?[\"'])?)[ ]++(?P<quote>[\"']?)(?:[\w-]{1,32}+:(?!/))?"
    r"(?P<secret>[!#-&(-{}~]{6,2000}?)(?:\\n)?(?P=quote)"
    r"[ ]*+(?:\\\s++)?(?:\||>>?)(?P<reader>(?:\\\s++|[^\n;&]){1,200}+)"
)


def _read_piped(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    is_read = regex(_READS_SECRET).search(match["reader"])
    # A filter or a file may only mention a secret, so for them the value has to look generated.
    is_program = regex(r"stdin|sudo|passwd|login|kinit").search(match["reader"])
    place = PASSWORD if is_program else GENERATED_PASSWORD._replace(label="secret")
    if is_read and not regex("=[^=]|:.*:|://").search(match["secret"]) and place.holds(match["secret"][:JUDGED_LENGTH]):
        yield credential(place.label, *match.span("secret"))


def _read_here_string(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    before = document.line_before(match.start())
    if regex(_READS_SECRET).search(before):
        yield from secret_at(document, match.end(), GENERATED_PASSWORD._replace(label="secret"), before)


DETECTORS = (
    Detector(("echo ", "printf "), _PIPED, _read_piped, outline=r"[^\n|]{11,2100}?(?:[|>]|\\\s)"),
    Detector(("<<<",), rf"<<<[ ]?(?={MIXED_WORD})", _read_here_string, outline=r"<<< ?[!-;=-~]{6}"),
)
