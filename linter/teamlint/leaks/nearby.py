"""Generated words that nothing names, but that stand near a word such as "password", "token" or "root"."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import PASSWORD
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.prefilter import LONG_WORD
from teamlint.leaks.values import JUDGED_LENGTH, is_secret
from teamlint.leaks.words import is_random, is_strong_password

_REACH = 100
_LABEL = r"(?P<name>[A-Za-z][\w.-]*+)\\?[\"'`*\]]{0,3}+[ ]?(?:[:=]|=>|:=)[ *]*+\\?[\"'`]?$"
# A word or a flag that says what else the value is.
_OTHER_THING = (
    r"(?i)(?:id|name|user|account|\bas|hash|sha\d*|md5|digest|commit|code|state|nonce|tenant|client|ticket|request"
    r"|trace|version|build|file|(?<![\w-])-[a-z])s?[\s\"'`*：]*+$"
)


def _is_named_otherwise(before: str) -> bool:
    label = regex(_LABEL).search(before[-60:])
    return not label[0].startswith("value=") if label else regex(_OTHER_THING).search(before[-20:]) is not None


# Passwords are too short to be found first, so the search starts from a cue. `expect` scripts drop the "p".
_PASSWORD_CUES = (
    *("assword", "passwd", "passphrase", "login", "log in", "logged in", "sign in", "credentials", "creds"),
    *(" secret ", "server community", ".tochararray(", "密码", "口令", "登录", "账号", "帐号", "账户"),
)
# The rest of the line, and the next one too if the cue is a heading or a prompt.
_AFTER_CUE = r"[^\s\"':*|]{0,12}+[\"':*：\r ]{0,6}+\n\s{0,40}+(?:```\w*+\r?\n)?[^\n]{0,100}+|[^\n]{0,200}+"
_DIGIT_IN_WORD = r"[0-9](?:(?<=[A-Za-z].)|(?<=[A-Za-z][!-/@^_].)|[A-Za-z])"
_WORD = r"(?<![!#-&)-+\--=?-_a-~])[A-Za-z0-9][\w!@#$%^&*+~?-]{7,63}+(?![/=(\[…]|\\(?![nr]\W)|[.:][\w.])"


def _read_password_cue(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    text, cue = document.text, match.start()
    before = document.line_before(cue, _REACH)
    start, end = cue - len(before), (regex(_AFTER_CUE).match(text, cue) or match).end()
    if before[-2:-1] in (",", ";", "\t"):  # the title of a column, which has a detector of its own
        end = cue
    if not regex(_DIGIT_IN_WORD).search(text, start, end) or document.is_minified(cue):
        return
    for word in regex(_WORD).finditer(text, start, end):
        if (
            _is_password(word[0])
            and not _is_named_otherwise(document.line_before(word.start()))
            and not document.is_syntax(word.start())
        ):
            yield credential(PASSWORD.label, *word.span())


def _is_password(word: str) -> bool:
    """Digests and most ids are in one case, or have a prefix such as `usr_`."""
    is_mixed = regex(r"(?![a-z]{1,8}[_-]|ChaCha)(?=.*\d)(?=.*[a-z]).*[A-Z]").match(word) is not None
    return is_mixed and (is_strong_password(word) or is_random(word)) and is_secret(word, "password")


# `root/…`, `admin:…`, and the argument after a user or an email address.
_USERS = ("root", "admin", "administrator", "postgres", "neo4j", "elastic")
_AFTER_USER = (
    r"(?:(?<![\w/.-])\w++(?:[ ]?/[ ]?|:[ ]?|[\"'],[ ]?[\"'])|\.com[\"'],[ ]?[\"'])"
    r"(?P<secret>[A-Za-z0-9][\w!@#$%^&*+~?-]{7,63}+)(?![/=(\[]|[.:]\w)"
)
_USER_TRIGGERS = (
    *(user + after for user in _USERS[:2] for after in ("/", " /", ":", '",', "',")),
    *(user + after for user in _USERS[2:] for after in "/:"),
    *('.com",', ".com',"),
)


def _read_after_user(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if _is_password(match["secret"]) and not document.is_syntax(match.start("secret")):
        yield credential(PASSWORD.label, *match.span("secret"))


# Keys are long enough for the prefilter to find, so the search starts from the word.
_LONG_KEY = (
    r"(?![a-z]{1,10}[_-])"  # an id, such as `req_…`
    r"(?=[\w-]{0,40}?\d[A-Za-z]{1,8}\d|[\w-]{0,40}?[a-z][A-Z]{2})(?P<key>[\w+/-]{24,200}+={0,2})(?![\w(…]|\.[\w.])"
)
_KEY_CUE = (
    r"(?i)(?<![a-z])(?:tokens?|secrets?|(?:api|access|private|licen[cs]e)[ _-]?keys?|auth|authenticate|credentials?"
    r"|login|jwt|cookies?)(?![a-z])|令牌|密钥|秘钥|凭证"
)
_ANY_CUE = "token|secret|key|auth|credential|log ?in|sign in|jwt|cookie|令牌|密钥|秘钥|凭证"
_KEY_NAME = r"(?i)(?:^|[_.-])(?:jwt|bearer|cookie|salt|pepper|login|secret-string)$"
_API_NEARBY = r"(?i)\bapi|endpoint|base_?url|auth|secret|openai|azure|params|headers"
_GROUP = r"(?i)[ \t]*+[\"']?(?:secrets|tokens|api_?keys|credentials|passwords)[\"']?[ ]?[:=][ {\r]*+"
# The shape of a commit, a digest, a UUID or a Feishu id.
_ID = r"[0-9a-f]{40}|[0-9a-f]{64}|[0-9A-Fa-f-]{36}|\w{26,28}|0x\w+"
_SHORTEST_HEX = 32


def _read_long_word(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start, key = match.start(), match["key"]
    before = document.line_before(start, _REACH)
    if before[-1:].isascii() and before[-1:] not in " \t\"'`=:(|>":
        # The middle of a path, a file's name or encoded data.
        if not regex(r"/(?:token|api_?key|key|secret)/$").search(before):
            return
        key = key.partition("/")[0]
    if before.endswith("earer "):
        return  # the commonest case, which has a detector of its own
    if regex(_ID).fullmatch(key) and not _is_login_token(key, before):
        return
    if _speaks_of_key(document, start, match.end(), before) and _is_key(key) and not document.is_syntax(start):
        yield credential("secret", start, start + len(key))


def _is_login_token(word: str, before: str) -> bool:
    """Some services, such as SonarQube, take a token of a commit's shape in place of a user."""
    return len(word) == 40 and regex(r"(?i)login ?[:=] ?[\"']?$").search(before[-10:]) is not None


def _speaks_of_key(document: Document, start: int, end: int, before: str) -> bool:
    text = document.text
    if before.rstrip(" *\\\"'`")[-1:].isalnum() and not regex(_ANY_CUE).search(
        f"{before}{text[end : end + 20]}".lower()
    ):
        return False  # a word in a line of a log, of which there may be very many
    lines = text[max(0, start - len(before) - 3 * _REACH) : start - len(before)].split("\n")
    above = next((line for line in reversed(lines) if line.strip(" \r`")), "")
    if label := regex(_LABEL).search(before):
        name = label["name"]
        if name.lower() == "key":  # most often a record's
            return name == "KEY" or regex(_API_NEARBY).search(f"{above} {before} {text[end : end + 40]}") is not None
        if name != "value":
            is_in_group = regex(_GROUP).fullmatch(above) and not names.is_attribute(name)
            return bool(is_in_group or regex(_KEY_NAME).search(name))
    if not before.strip(" \t`") and not text[end : end + 2].strip("`\r\n"):  # alone on its line
        return len(above) < 40 and names.place_of(above.strip("#*`:： \r")) is not None
    if regex(_OTHER_THING).search(before[-20:]) or document.is_minified(start) or "|" in before:
        return False
    # A name such as `page_token` or `token_id` says that the line is about something else.
    words = regex(r"[^\W_]++_\w++|[\"'][\w-]++[\"']:").sub("", before)
    return bool(regex(_KEY_CUE).search(words) or regex(r"[`\"']? to (?:authenticate|log in|sign in)").match(text, end))


def _is_key(word: str) -> bool:
    is_short_hex = len(word) < _SHORTEST_HEX and (word.islower() or word.isupper())
    return not is_short_hex and is_secret(word[:JUDGED_LENGTH], "maybe") and is_random(word)


DETECTORS = (
    Detector(_PASSWORD_CUES, "(?s).", _read_password_cue),
    Detector(_USER_TRIGGERS, _AFTER_USER, _read_after_user, outline=r"[\w.]++[ /:,\"']++(?=[^\s/]{8})[^\s/\d]*+\d"),
    Detector((LONG_WORD,), _LONG_KEY, _read_long_word),
)
