"""Secrets in URLs and HTTP headers."""

import re
from collections.abc import Iterator

from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.placeholders import decoded, is_placeholder
from teamlint.leaks.values import JUDGED_LENGTH, MIN_LENGTH, is_password_of_words, is_secret
from teamlint.leaks.words import is_random

# The password runs to the last @ before the path, since people leave an @ in it unescaped.
_URL_PASSWORD = r"(?P<user>[^\s:/\"'`<>]{0,128}+):(?P<secret>[!#-.0-~]{1,256})@(?=[\w\[$<{])"
_PORT = r"\d{2,5}(?:[?#]|[,;]\w+[=:])"  # as in host:8443?from=ann@example.com
_URL_TOKEN = r"(?<=https://)(?P<token>[\w-]{20,256}+)(?::x-oauth-basic|:)?@(?=\w)"
_TOKEN = r"(?P<secret>(?>(?:[\w.~+/:|-]|%(?i:2[bf]|3[ad]|7[ce])|!(?=\w)){8,}(?<![.:|]))=*+)(?!\*{3}|…|\.{3})"
_HEADER_VALUE = r"\\?[\"'`]?\]?(?:[ ]?[:=：]|(?<=[\"'`]),)[ ]*+\\?[\"'`]?"
_AUTHORIZATION = rf"(?<![a-z])(?i:authorization){_HEADER_VALUE}(?:(?P<scheme>[A-Za-z-]{{3,12}})[ ]++)?{_TOKEN}"
_BEARER = rf"(?i:bearer)(?:[ ][\"'][ ]?\+[ ]?[\"']|[ \t]*+\\?\r?\n[ \t]*+|[ \t]++|%20){_TOKEN}"
# A user and a password in Base64, as a header, Docker and npm keep them.
_ENCODED_LOGIN = r"(?:Basic[ ]|(?i:auth)\\?[\"']?[ ]?[:=][ ]?\\?[\"']?)(?P<secret>[A-Za-z0-9+/]{12,}+=*+)(?![\w.-])"
_ORACLE_ACCOUNT = (
    r"(?:thin:|(?:sqlplus|expdp|impdp|sqlldr)(?: -\w++){0,3}+ [\"']?)(?P<user>\w++)/(?P<secret>[!#-&(-?A-~]++)"
)
_PROXY_ACCOUNT = r"(?i:proxy)[\"']?[ ]?[ =:][ ]?[\"']?(?P<user>[\w.-]++):(?!//)(?P<secret>[!#-.0-~]{6,256})@(?=\w)"
_GO_ACCOUNT = r"(?<![\w.-])(?P<user>[\w.-]++):(?!//)(?P<secret>[!#-&(-_a-~]++)$"  # before @tcp(host)
_SHORTEST_WORDS_IN_URL = 8
_COOKIES = rf"(?:(?i:cookies?)(?:{_HEADER_VALUE}|[ ][\"'])|-b[ ][\"'])(?P<cookies>[\w.-]{{1,80}}+=[ !#-&(-_a-~]*+)"
_SESSION_COOKIE = r"(?i)sess|sid|token|auth|jwt|login|ticket|key|remember|uss"
_SIGNATURE = r"[?&](?:sig=|code=(?=[\w%+/-]{50,60}(?:==|%3D)))(?P<secret>[\w%+/=-]{40,}+)"  # Azure's two kinds
_MCP_URL = r"://mcp[.-][\w.:-]++/[!#-&*-;=-\[^_a-~]{20,2000}+"
_SEGMENT = r"(?<=/)[\w+=%~-]{20,}+(?![^/?#])"
_ID = r"[0-9a-fA-F-]++"
_BEFORE_ID = r"(?i)(?:project|tenant|space|org\w*|account|team|app|agent|server|subscription|commit|blob|raw|tree)s?/$"


def _read_url(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if match["token"]:
        if is_secret(match["token"], "maybe"):
            yield credential("token in a URL", *match.span("token"))
    elif not regex(_PORT).match(match["secret"]) and _is_password(match["user"], match["secret"]):
        yield credential("password in a URL", *match.span("secret"))


def secrets_in_path(document: Document, start: int, end: int, *, ids_count: bool) -> Iterator[Leak]:
    """The generated parts of a URL's path. `ids_count` where nothing else would keep a stranger out."""
    text = document.text
    path = regex(r"\w*+://[^/]++(/[^?#]*+)").match(text, start, end)
    for part in regex(_SEGMENT).finditer(text, *path.span(1)) if path else ():
        value = part[0][:JUDGED_LENGTH]
        is_id = regex(_ID).fullmatch(value) and not ids_count
        is_named = regex(_BEFORE_ID).search(text, max(start, part.start() - 20), part.start())
        if not is_id and not is_named and is_secret(value, "key") and is_random(value):
            yield credential("token in a URL", *part.span())


def _read_mcp_url(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    return secrets_in_path(document, match.start(), match.start() + len(match[0].rstrip(".,")), ids_count=False)


def _read_account(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if is_secret(match["secret"][:JUDGED_LENGTH], "password"):
        yield credential("password in a connection string", *match.span("secret"))


def _read_go_address(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start = match.start() - len(document.line_before(match.start()))
    account = regex(_GO_ACCOUNT).search(document.text, start, match.start())
    if account and _is_password(account["user"], account["secret"]):
        yield credential("password in a connection string", *account.span("secret"))


def _is_password(user: str, written: str) -> bool:
    if "%" in written:
        # The escapes of `p%2Fss` would pass for the digits of a generated password.
        meant = regex("%[2-7][0-9A-Fa-f]").sub(lambda escape: chr(int(escape[0][1:], 16)), written)
        if len(meant) < MIN_LENGTH["password"] or is_placeholder(meant):
            return False
    if is_secret(written, "password"):
        return True
    repeats_user = written.lower().removeprefix(user.lower()).strip("-") in ("", "pass", "pw")
    return not repeats_user and is_password_of_words(written, _SHORTEST_WORDS_IN_URL)


def _read_authorization(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    scheme, secret = (match["scheme"] or "").lower(), match["secret"][:JUDGED_LENGTH]
    if scheme == "basic" and (password := _basic_password(secret)) is not None:
        if not is_placeholder(secret) and is_secret(password, "password"):
            yield credential("Basic authorization header", *match.span("secret"))
    elif scheme != "bearer" and not document.is_syntax(match.start("secret")) and is_secret(secret, "key"):
        yield credential("authorization header", *match.span("secret"))


def _read_encoded_login(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    secret = match["secret"][:JUDGED_LENGTH]
    if (password := _basic_password(secret)) and not is_placeholder(secret) and is_secret(password, "password"):
        yield credential("password", *match.span("secret"))


def _basic_password(encoded: str) -> str | None:
    user, colon, password = (decoded(encoded) or "").partition(":")
    return (password or user) if colon else None  # some APIs take the key as the user


def _read_bearer(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if is_secret(match["secret"][:JUDGED_LENGTH], "key"):
        yield credential("bearer token", *match.span("secret"))


def _read_cookies(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    return secrets_in_cookies(document, *match.span("cookies"))


def secrets_in_cookies(document: Document, start: int, end: int) -> Iterator[Leak]:
    for cookie in regex(r"(?<![\w.-])([\w.-]++)=([^\s;\\]++)").finditer(document.text, start, end):
        name, value = cookie[1], cookie[2][:JUDGED_LENGTH]
        if is_secret(value, "key" if regex(_SESSION_COOKIE).search(name) else "maybe"):
            yield credential("cookie", *cookie.span(2))


def _read_signature(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if is_secret(match["secret"][:JUDGED_LENGTH], "key"):
        yield credential("signature in a URL", *match.span("secret"))


DETECTORS = (
    Detector(("://",), f"://(?:{_URL_TOKEN}|{_URL_PASSWORD})", _read_url),
    Detector(("@tcp(", "@unix("), r"@(?:tcp|unix)\(", _read_go_address),
    Detector(("authorization",), _AUTHORIZATION, _read_authorization),
    Detector(("bearer",), _BEARER, _read_bearer),
    Detector(("cookie", '-b "', "-b '"), _COOKIES, _read_cookies),
    Detector(("?sig=", "&sig=", "?code=", "&code="), _SIGNATURE, _read_signature),
    Detector(("://mcp.", "://mcp-"), _MCP_URL, _read_mcp_url, outline=r"\S{30}"),
    Detector(("thin:", "sqlplus ", "expdp ", "impdp ", "sqlldr "), _ORACLE_ACCOUNT, _read_account),
    Detector(("proxy=", "proxy:", "-proxy "), _PROXY_ACCOUNT, _read_account, outline=r"[^\n@]{12,400}+@"),
)
# It ranks after the detectors of names, which label these values better.
ENCODED_LOGIN = Detector(
    ("basic ", 'auth"', "auth\\", "auth=", "auth:", "auth ="),
    _ENCODED_LOGIN,
    _read_encoded_login,
    outline=r"\w++[ \\\"':=]++[\w+/]{12}",
)
