"""Secrets passed on a command line, written as shell or as a list of arguments."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import PASSWORD, ValuePlace, secret_at
from teamlint.leaks.model import Detector, Document, Leak, regex

# From one argument to the next: a block list, a flow list or JSON array, a continued line, a space.
_NEXT = (
    r"[\"']?(?:(?:[ \t]*+(?:#[^\n]{0,200}+)?\r?\n){1,8}+[ \t]*+-[ ]++|,(?:\s{0,80}+#[ ][^\n]{0,200}+)?\s{0,80}+"
    r"|[ ]++\\\r?\n[ \t]*+|[ \t]++)"
)
_FLAG = rf"(?P<word>-(?i:api|access|secret)?{names.LAST_WORD}){_NEXT}(?!--|-[a-zA-Z]\s)"
_FLAG_TRIGGERS = ("-pass", "-pw", "-secret", "-token", "-key", "-apikey", "-accesskey", "-accesstoken")

# These letters mean many things, so the arguments around them decide.
_SHORT_FLAG = rf"(?<![\w-])-(?P<letter>[ps]){_NEXT}(?=[\"']?[^\s\"',-][^\s\"',]{{5}})"
_LISTED_SHORT_FLAGS = tuple(flag + after for flag in ("-p", "-s") for after in (*",\"'\r\n", "  ", " #"))
_SHORT_OUTLINE = r"(?<![\w-])-[ps][\s\"',]"
_NEARBY = 160
_USER_FLAG = r"(?<![\w-])(?:-u|--user(?:name)?)[\s\"',=]"
_FEISHU_APP = r"(?<![\w-])(?:-a|--app-id)[\s\"',=-]++cli_"
_PORT_OR_PATH = r"[\"']?(?:[\d.]++[:/]|\d{1,5}\b|[@~$./]|[\w.-]++[/=]|[\w.-]+[@:]v?\d+\.)"
_NAME_OR_COMMIT = r"[\"']?(?:[0-9a-f]++|[a-z0-9]++(?:[-_.][a-z0-9]++)++)(?![^\s\"',\]])"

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
    ("auth=(", "auth = (", "basicauth(", "digestauth("): (
        r"(?i:auth ?= ?|(?:basic|digest)auth)\(\s{0,40}+[^,()\n]{1,80}+,\s{0,40}+(?=[\"'])"
    ),
    ("requirepass", "masterauth"): r"(?:requirepass|masterauth) +",
}


def _read_flag(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    lead, flag = names.split_name(document.line_before(match.start()), match["word"])
    if flag.startswith("-") and (place := names.place_of(flag)):
        yield from secret_at(document, match.end(), place, _lead(document, match, lead))


def _read_short_flag(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if place := _place_after_short_flag(document.text, match):
        yield from secret_at(document, match.end(), place, document.line_before(match.end()))


def _place_after_short_flag(text: str, match: re.Match[str]) -> ValuePlace | None:
    nearby = text[max(0, match.start() - _NEARBY) : match.end() + _NEARBY]
    if match["letter"] == "s":
        return ValuePlace("secret", "key") if "cli_" in nearby and regex(_FEISHU_APP).search(nearby) else None
    is_list = "," in match[0] or ("\n" in match[0] and "\\" not in match[0])
    if not is_list or regex(_PORT_OR_PATH).match(text, match.end()):
        return None
    if regex(_USER_FLAG).search(nearby):
        return PASSWORD
    return None if regex(_NAME_OR_COMMIT).match(text, match.end()) else PASSWORD._replace(expect="key")


def _read_program(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    yield from secret_at(document, match.end(), PASSWORD, document.line_before(match.end()))


def _lead(document: Document, match: re.Match[str], lead: str) -> str:
    """The line before the value, without the flag when the two share a line."""
    return document.line_before(match.end()) if "\n" in match[0] or regex("[\"']").search(match[0]) else lead


DETECTORS = (
    Detector(_FLAG_TRIGGERS, _FLAG, _read_flag, outline=r"-[\w-]{2,80}+[\s\"',]"),
    Detector(("-s ", *_LISTED_SHORT_FLAGS), _SHORT_FLAG, _read_short_flag, outline=_SHORT_OUTLINE),
    *(Detector(triggers, pattern, _read_program) for triggers, pattern in _PROGRAMS.items()),
)
