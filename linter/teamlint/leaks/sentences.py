"""Secrets that a sentence speaks of, with other words between the name and the value."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import MIXED_WORD, PASSWORD, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.words import is_random

_NAMES = ("password", "passphrase", "passcode", "token", "secret", "key")

# "The password for the staging database is …", "密码我改成了 …". After a noun, as in "token format", it is no secret's.
_LINK = r"for|of|on|to|in|at|from|was|has|is|will|should|we|I|you|they|that|which|now|here|used|remains|stays"
_ENGLISH = (
    rf"\*{{0,2}}(?:(?=[ ](?:{_LINK})\b)(?:[ ]{{1,9}}+[^\s:;|=]{{1,40}}+(?<![.!?])){{0,9}}?)?"
    r"(?:[ ](?:is|was|to|be|now|still|remains|stays)|[ ]?(?:[-=]>|[→—])|[ ][-\u2013]|(?<=[\w)`*]):)[ ]{1,9}+"
)
_CHINESE = r"[ ]?(?![\0-~])[^\n。；]{0,20}?(?:[是为為成用：]了?[:：]?|(?<![\0-~]):)[ ]{0,4}+"
_NAME = f"(?i:{'|'.join(_NAMES)})"
_TOLD = rf"(?P<word>{_NAME}){_ENGLISH}(?={MIXED_WORD})"
_TOLD_OUTLINE = r"\w++\**+(?::|[ ]?[-=→—\u2013]|[ ][a-zI]{1,7}\b)[^\n]{1,600}?(?:\d|[a-z][A-Z]{2})"
_COMMON_LINKS = ("for ", "of ", "to ", "is", "was ", "has ", "we ", "i ", "-", "?")
_TOLD_TRIGGERS = (*_NAMES[:3], *(f"{name} {link}" for name in _NAMES[3:] for link in _COMMON_LINKS))
_TOLD_IN_CHINESE = rf"(?P<word>{_NAME}|{'|'.join(names.CJK_LABELS)}){_CHINESE}(?={MIXED_WORD})"
# The prefilter shows a Chinese character as "?".
_CHINESE_TRIGGERS = (*names.CJK_LABELS, *(name + after for name in _NAMES for after in ("?", " ?")))

# "Use … as the API key".
_NAMED_AFTER = (
    r"[ ](?:as|is)[ ](?:the|your|our|my|its|an?)[ ](?P<name>(?:[\w-]{1,16}+[ ]){0,3}?(?:password|token|key|secret))\b"
)
_VALUE_BEFORE = r"(?<![!-~])[`\"']?([^\s`\"']{8,}+)[`\"']?$"

# "Log in as admin / …".
_LOGINS = (
    *("login", "log in", "logged in", "logs in", "sign in", "credentials", "creds", "account:", "account is"),
    *("登录", "账号", "帐号", "账户"),
)
_REACH = 100
_ACCOUNT = (
    r"(?:(?:[:：是为]|\b(?:as|with|is|are|using|use)|[号户用])[ *]{0,4}+)[`\"']?(?P<user>[A-Za-z][\w.@-]{1,40}+)[`\"']?"
    rf"(?:[ ]?[/／][ ]?|:|[ ]with[ ])(?={MIXED_WORD})"
)


def _read_told(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    lead, name = names.split_name(document.line_before(match.start()), match["word"])
    place = names.place_of(name) or (names.POSSIBLE_KEY if names.may_be_key(name) else None)
    if place and not document.is_syntax(match.start()) and not names.is_attribute(match[0][len(match["word"]) :][-12:]):
        for leak in secret_at(document, match.end(), place, lead + " ("):
            if _is_meant(document, leak, may_be_chosen=place.expect == "password"):
                yield leak


def _is_meant(document: Document, leak: Leak, *, may_be_chosen: bool) -> bool:
    """Prose is full of terms with digits, so a chosen password needs a year or a symbol beside its word."""
    value = document.text[leak.start : min(leak.end, leak.start + 256)]
    if regex(r"[\s(){}<>=\\]").search(value):
        return False
    chosen = r"[A-Za-z][A-Za-z\d_]++[!@#$%^&*]\S*+|[A-Za-z]{3,}+_?\d{2,}+\S*+"
    return is_random(value) or (may_be_chosen and regex(chosen).fullmatch(value) is not None)


def _read_named_after(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start = match.start() - len(document.line_before(match.start()))
    place = names.place_of(match["name"]) or (names.POSSIBLE_KEY if names.may_be_key(match["name"]) else None)
    value = place and regex(_VALUE_BEFORE).search(document.text, start, match.start())
    if place and value and place.holds(value[1]):
        leak = credential(place.label, *value.span(1))
        if _is_meant(document, leak, may_be_chosen=place.expect == "password"):
            yield leak


def _read_login(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    text, cue = document.text, match.start()
    start = cue if match[0].isascii() else cue - len(document.line_before(cue, _REACH // 2))  # the verb comes last
    line = text[start : cue + _REACH].partition("\n")[0]
    if (
        regex(r"[A-Za-z][!@#_]?\d|\d[A-Za-z]").search(line)
        and (account := regex(_ACCOUNT).search(line))
        and not document.is_syntax(cue)
    ):
        position = start + account.end()
        for leak in secret_at(document, position, PASSWORD, "(" + document.line_before(position)):
            if "/" not in text[leak.start : leak.end] and _is_meant(document, leak, may_be_chosen=True):
                yield leak


DETECTORS = (
    Detector(_TOLD_TRIGGERS, _TOLD, _read_told, outline=_TOLD_OUTLINE),
    Detector(_CHINESE_TRIGGERS, _TOLD_IN_CHINESE, _read_told, outline=r"[^\n]{2,90}?(?:\d|[a-z][A-Z]{2})"),
    Detector(
        tuple(f" {verb} {article} " for verb in ("as", "is") for article in ("the", "your", "our", "my")),
        _NAMED_AFTER,
        _read_named_after,
        outline=r"[ \w-]{6,60}?(?:password|token|key|secret)",
    ),
    Detector(_LOGINS, "(?s).", _read_login),
)
