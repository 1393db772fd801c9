"""Secrets as the arguments of a function that logs in, signs or encrypts."""

import re
from collections.abc import Iterator

from teamlint.leaks.literals import PASSWORD, ValuePlace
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
_WITH_SYMBOL = r"[A-Za-z]\w*+[!@#$%^&*]"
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
    is_jdbc = document.line_before(match.start()).endswith("Manager.get")
    is_vague = regex("(?i)connect|pdo|mysqli").match(match[0]) and not is_jdbc
    chosen = _WITH_SYMBOL if is_vague else _WITH_SYMBOL + r"|[A-Za-z]{3,}\d"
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
        if is_random(value) or (index > 0 and regex(chosen).match(value)):
            yield credential(PASSWORD.label, start, end)


def _read_keyed(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    # Of `encode` and its like, the first argument is the data.
    first = 1 if match[0].startswith(".") else 0
    for index, start, end in _arguments(document.text, match.end()):
        value = document.text[start:end]
        if index >= first and regex(r"[\w+/=-]{16,}").fullmatch(value) and _SECRET.holds(value) and is_random(value):
            yield credential(_SECRET.label, start, end)


DETECTORS = (
    Detector(tuple(f"{name}(" for name in _LOGINS.split()), _CALL, _read_login),
    Detector(tuple(f"{name}(" for name in _KEYED.split()), _CALL, _read_keyed),
)
