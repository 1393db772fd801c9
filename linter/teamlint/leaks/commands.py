"""Secrets passed on a command line, written as shell or as a list of arguments."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import PASSWORD, secret_at
from teamlint.leaks.model import Detector, Document, Leak, regex

# From one argument to the next: a block list, a flow list or JSON array, a continued line, a space.
_NEXT = r"[\"']?(?:[ \t]*+\r?\n[ \t]*+-[ ]++|,\s{0,80}+|[ ]++\\\r?\n[ \t]*+|[ \t]++)"
_FLAG = rf"(?P<word>-(?i:api|access|secret)?{names.LAST_WORD}){_NEXT}(?!--|-[a-zA-Z]\s)"
_FLAG_TRIGGERS = ("-pass", "-pwd", "-secret", "-token", "-key", "-apikey", "-accesskey", "-accesstoken")

# The arguments before an option, on one line or continued over several.
_ARGUMENTS = r"(?:[^ \"'\n|;&\\]{0,200}+(?:[ \"']++|\\\r?\n\s*+|\\)){1,40}?"
_USER = r"[^\s:\"']{1,80}+:"

# Programs with a way of their own to take a password, each up to where the password starts.
_PROGRAMS = {
    ("mysql", "mariadb"): rf"(?:mysql|mariadb)[a-z]{{0,8}}(?=[ \"',]){_ARGUMENTS}-p(?=[!-~])",
    ("curl",): rf"curl(?=[ \"',]){_ARGUMENTS}-(?:[sSLkf]*u|-user|-proxy-user)(?:=|{_NEXT})?[\"']?{_USER}",
    ("sshpass",): rf"sshpass{_NEXT}[\"']?-p(?:{_NEXT})?",
    ("redis-cli",): rf"redis-cli{_ARGUMENTS}-a{_NEXT}",
    ("mongo",): rf"mongo(?:sh|dump|restore|export|import)?(?=[ ]){_ARGUMENTS}-p{_NEXT}",
    ("docker login", "podman login"): rf"\w+ login{_ARGUMENTS}-p{_NEXT}",
    ("identified by", "with password"): r"(?i:identified by|with password) (?=[\"'])",
    ("requirepass", "masterauth"): r"(?:requirepass|masterauth) +",
}


def _read_flag(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    lead, flag = names.split_name(document.line_before(match.start()), match["word"])
    if flag.startswith("-") and (place := names.place_of(flag)):
        yield from secret_at(document, match.end(), place, _lead(document, match, lead))


def _read_program(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    yield from secret_at(document, match.end(), PASSWORD, document.line_before(match.end()))


def _lead(document: Document, match: re.Match[str], lead: str) -> str:
    """The line before the value, without the flag when the two share a line."""
    return document.line_before(match.end()) if "\n" in match[0] or regex("[\"']").search(match[0]) else lead


DETECTORS = (
    Detector(_FLAG_TRIGGERS, _FLAG, _read_flag, outline=r"-\w{3,40}+[\s\"',]"),
    *(Detector(triggers, pattern, _read_program) for triggers, pattern in _PROGRAMS.items()),
)
