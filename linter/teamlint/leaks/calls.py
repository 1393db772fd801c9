"""Secrets in program code that no name precedes: a call's arguments, and fallbacks and defaults."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import MIXED_WORD, PASSWORD, ValuePlace, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.words import is_random

_SECRET = ValuePlace("secret", "key")
# How the names of functions end, by what they take. Those that log in take a user, and then a password.
_LOGINS = (
    "login logon signin sign_in authenticate auth authentication credential credentials connect connection "
    "btoa b64encode bind_s authtoken add_password createuser create_user adduser emailandpassword pdo mysqli ftp"
)
_KEYED = "client .sign .verify .encode .decode hmac hmac.new fernet keyspec aes.new .encrypt .decrypt cipheriv keyfor"
_STRING = r"\"(?:[^\"\\\n]|\\.){0,300}+\"|'(?:[^'\\\n]|\\.){0,300}+'"
_EXPRESSION = rf"(?:[^,()\"'\n]|{_STRING}|\([^()\n]{{0,80}}+\)){{1,200}}+"
_ARGUMENT = rf"\s{{0,80}}+(?:[br]?(?P<string>{_STRING})(?:\.\w++\(\))?|{_EXPRESSION})\s{{0,80}}+(?P<end>[,)])"
_MOST_ARGUMENTS = 6
_CALL = r"[\w.]++\((?=[^)]{0,300}?[\"'][^\s\"']{0,60}?(?:[A-Za-z][!-/@_]?\d|\d[A-Za-z]|[a-z][A-Z]{2}))"


def _arguments(text: str, position: int) -> Iterator[tuple[int, int, int]]:
    """The index and span of each argument that is a string."""
    for index in range(_MOST_ARGUMENTS):
        if not (argument := regex(_ARGUMENT).match(text, position)):
            return
        if argument["string"]:
            yield index, argument.start("string") + 1, argument.end("string") - 1
        if argument["end"] == ")":
            return
        position = argument.end()


def _read_login(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    # These also connect signals and sockets, or take a database's name last.
    is_login = not regex("(?i)connect|pdo|mysqli").match(match[0])
    for index, start, end in _arguments(document.text, match.end()):
        value = document.text[start:end]
        if regex(r"\s|://|\.[a-z]{2,}(?::\d+)?$|[;,]\w+=").search(value) or not PASSWORD.holds(value):
            continue
        if match[0].startswith(("btoa", "b64")):
            if not (user := regex(r"[\w.@-]++:").match(value)) or not PASSWORD.holds(value := value[user.end() :]):
                continue
            index, start = 1, start + user.end()
        if index == 0 and document.text.startswith(",", end + 1):
            continue  # the user, or a key's id
        if is_random(value) or (
            index > 0 and regex(r"[A-Za-z]\w*+[!@#$%^&*]" + r"|[A-Za-z]{3,}\d" * is_login).match(value)
        ):
            yield credential(PASSWORD.label, start, end)


def _read_keyed(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    # Of `encode` and its like, the first argument is the data.
    first = 1 if match[0].startswith(".") else 0
    for index, start, end in _arguments(document.text, match.end()):
        value = document.text[start:end]
        if index >= first and regex(r"[\w+/=-]{16,}").fullmatch(value) and _SECRET.holds(value) and is_random(value):
            yield credential(_SECRET.label, start, end)


# What introduces the value to use when a lookup gives none.
_OPERATORS = ("|| ", "?? ", "?: ", " or ", " else ", "| default ")
_METHODS = ("unwrap_or(", "unwrap_or_else(", "orelse(", "default(", "default=", "defaultvalue(")
_FALLBACK = rf"(?:\|\||\|[ ]default|\?[?:]|[ ]?[A-Za-z_]++)[ =(](?:\|_?\|[ ])?(?=[\"']{MIXED_WORD})"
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
    Detector(tuple(f"{name}(" for name in _LOGINS.split()), _CALL, _read_login),
    Detector(tuple(f"{name}(" for name in _KEYED.split()), _CALL, _read_keyed),
    Detector(
        (*(operator + quote for operator in _OPERATORS for quote in "\"'"), *_METHODS),
        _FALLBACK,
        _read_fallback,
        outline=r"[^\n\"']{2,20}+[\"'][^\s\"']{6}",
    ),
    Detector(_FIELDS, _FIELD, _read_field, outline=r"\w++\"?[ ]*+[:=][ ]*+(?=\S{6})\S{0,48}?[\dA-Z]"),
)
