"""Secrets in evidence: those that this machine knows by value, and those known by shape, with the protocol's tags.

The linter lets a doubtful value pass, since a false alarm stops a commit. Here it costs a word of evidence, so the
protocol's shapes count whether or not they look real.
"""

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from teamlint import kinds
from teamlint.leaks.masking import SHORTEST_DISTINCTIVE, Span
from teamlint.leaks.model import Detector, Document, HostPolicy, Leak, credential, regex
from teamlint.leaks.names import is_attribute, may_be_key, place_of
from teamlint.leaks.scan import DetectorSet, find_leaks
from teamlint.leaks.tokens import TOKENS
from teamlint.leaks.values import is_secret
from teamlint.leaks.words import is_wordy, pieces
from teamlint.machine.files import shown, teamai_home
from teamlint.scoring.errors import warn
from teamlint.scoring.store.json import parse
from teamlint.team.model import Team
from teamlint.wording import quote

_SHORTEST_DECLARED = 4
_SECRET_WORDS = ("TOKEN", "SECRET", "KEY", "PASSWORD", "PASSWD", "CREDENTIAL")
# Words that hold one of those by chance, and variables that hold the names of others.
_LOOKALIKES = (
    r"KEY(?:BOARD|MAP|RING|CHAIN|CLOAK|WORD|SPACE)|(?:MON|TUR|HOT)KEY|TOKENI[SZ]|SECRETAR"
    r"|^__TEAMAI_ENV_KEYS$|^GIT_CONFIG_KEY_"
)
_MORE_SECRET_WORDS = r"JWT|PASSPHRASE|COOKIE|_PWD$|PASS(?:_|$)|(?:^|_)(?:O?AUTH|AUTHORIZATION|DSN)(?:_|$)"
# After a password, most other words say whose it is, as in `REDIS_PASSWORD_CACHE`.
_ABOUT_A_PASSWORD = ("file", "path", "dir", "name", "type", "policy", "algorithm", "provider", "backend", "url")
_STAND_IN = r"(?i)password|change[-_]?me|placeholder|undefined|disabled|not[-_](?:needed|set|used)|your(?:[-_][a-z]+)+"


def known_secrets(team: Team | None) -> dict[str, str]:
    """Each value, with its variable's name. A secret of any namespace counts, whoever receives it."""
    entries = team.entries[kinds.SECRET].written if team else []
    declared = {entry.name for entry in entries}
    committed = [(entry.name, entry.node["value"].text) for entry in entries]
    known: dict[str, str] = {}
    for name, whole in sorted([*os.environ.items(), *_stored(), *committed], key=lambda each: each[0]):
        value = whole.strip()
        if name in declared and len(value) >= _SHORTEST_DECLARED:
            known[value] = name
        elif len(value) >= SHORTEST_DISTINCTIVE and _sounds_secret(name) and not _is_ordinary(name, value):
            known.setdefault(value, name)
    return known


def _sounds_secret(name: str) -> bool:
    upper = name.upper()
    return any(word in upper for word in _SECRET_WORDS) or "PAT" in upper.split("_")


def may_hold_secret(name: str) -> bool:
    """Whether a variable's name alone suggests a secret."""
    upper = regex(_LOOKALIKES).sub("_", name.upper())
    return _sounds_secret(upper) or regex(_MORE_SECRET_WORDS).search(upper) is not None


def _is_ordinary(name: str, value: str) -> bool:
    """Whether a variable plainly holds no secret. Words can be a password, so their name must say otherwise too."""
    if (os.path.isabs(value) and os.path.exists(value)) or regex(_STAND_IN).fullmatch(value):
        return True
    are_words = regex(r"(?:[a-z]++://)?[\w./~, -]++").fullmatch(value) and is_wordy(value)
    if not are_words or not all(map(is_wordy, regex("[A-Za-z0-9]{8,}").findall(value))) or is_secret(value, "password"):
        return False
    return _names_no_secret(regex(_LOOKALIKES).sub("_", name.upper()))


def _names_no_secret(name: str) -> bool:
    """Whether it names something about a secret, as `TOKEN_HEADER` does, or the key of a record or a project."""
    if (place := place_of(name)) and place.expect != "maybe":
        return False
    *_, last = pieces(name) or [""]
    if regex("PASS|PWD|SECRET|CREDENTIAL").search(name):
        return last in _ABOUT_A_PASSWORD
    is_lookup = last == "key" and not may_be_key(name) and not regex("TOKEN|SSH|GPG|PGP|KMS|DATA|HOST").search(name)
    return not _sounds_secret(name) or is_attribute(name) or is_lookup


def _stored() -> Iterator[tuple[str, str]]:
    """What `teamai env set` has kept: a value, or the name of a variable that holds it."""
    folder = teamai_home() / "secrets"
    try:
        paths = [folder / "machine.json", *sorted(folder.glob("teams/*.json"))]
    except OSError:
        paths = [folder / "machine.json"]
    for path in paths:
        for name, entry in _entries(path).items():
            if isinstance(entry, dict):
                source = entry.get("env")
                value = os.environ.get(source) if isinstance(source, str) and source.isascii() else entry.get("value")
                if isinstance(value, str):
                    yield name, value


def _entries(path: Path) -> dict[str, Any]:
    try:
        if isinstance(entries := parse(path.read_bytes()), dict):
            return entries
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError):
        pass
    warn(f"{quote(shown(path))} cannot be read, so its secrets are redacted only by their shape. Fix or remove it.")
    return {}


# Where two secrets overlap, the earlier tag counts.
TAGS = (
    *("pem", "anthropic", "provider", "openai", "gh_pat", "gh_tok", "aws", "slack", "slackhook", "google"),
    *("gcp_oauth", "stripe", "jwt", "sendgrid", "kv", "authz", "conn"),
)
# By the linter's label. A vendor that detect-secrets decides is `provider`.
_TAG_OF = {token.label: token.tag for token in TOKENS} | {
    "private key": "pem",
    "AWS secret access key": "aws",
    **dict.fromkeys(("API key", "password", "secret key", "secret", "token", "access key ID"), "kv"),
    "signature in a URL": "kv",
    **dict.fromkeys(("Basic authorization header", "authorization header", "bearer token", "cookie"), "authz"),
    **dict.fromkeys(("password in a URL", "password in a connection string", "token in a URL"), "conn"),
}

_START = r"(?:(?<!\w)|(?<=\\[nrt]))"
_KEY_LINE = r"[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
_KEY_END = f"-----END {_KEY_LINE}"
_KEY = rf"-----BEGIN {_KEY_LINE}(?P<body>(?:[^-]++|-(?!----(?:BEGIN|END) ))*+){_KEY_END}"
# A line of a key, with the short last one if that is the next string.
_KEY_PIECE = r"(?P<line>[A-Za-z0-9+/]{16,}+=*+)(?:.*+\n[^\n\"']*+[\"'](?P<last>[A-Za-z0-9+/=]{1,15}+)[\\\"'])?"
_QUOTE = r"(?:\\{0,7}+[\"'])?"
_ONLY_WORDS = r"(?P<harmless>[a-z]++(?:[._-][a-z]++)++\.?(?![\w.-]))"
_LONGEST_KEY = 16_000
_NAME = r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+"
_OWNER = r"(?:self|this|cls|process|settings|config|cfg|options|opts|args|ctx|request|req|response|res|secrets|var)\."

# The protocol's shapes besides those of TOKENS: a tag, triggers and a pattern.
_SHAPES = (
    ("pem", ("-----begin",), f"(?P<secret>{_KEY})"),
    ("slackhook", ("https://hooks.",), r"(?P<secret>https://hooks\.slack\.com/services/[A-Za-z0-9/]{20,}+)"),
    (
        "kv",
        ("secret", "token", "passw", "api", "access", "private"),
        rf"(?i:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key){_QUOTE}\s*+[:=]\s*+{_QUOTE}"
        r"(?P<secret>[\w./+=-]{16,}+)",
    ),
    ("authz", ("bearer",), rf"(?i:bearer)\s++(?:{_ONLY_WORDS}|(?P<secret>[\w.-]{{16}}[\w.~+/=-]*+))"),
    ("conn", ("://",), r"(?<=\w)://[^\s:/@]*+:(?P<secret>[^\s/@]{6,}+)@"),
)


def shaped_secrets(text: str, path: str) -> list[Span]:
    """What the protocol redacts and the credentials that the linter finds, in the order of TAGS. They may overlap."""
    spans = [Span(leak.start, leak.end, leak.label) for _, leak in _scanner().scan(Document(text, False, HostPolicy()))]
    spans += _key_tails(text)
    credentials = (leak for leak in find_leaks(text, path) if leak.kind == "credential")
    spans += (Span(leak.start, leak.end, _TAG_OF.get(leak.label, "provider")) for leak in credentials)
    return sorted(spans, key=lambda span: TAGS.index(span.tag))


@cache
def _scanner() -> DetectorSet:
    tokens = [
        (token.tag, token.triggers, f"{_START}(?P<secret>{token.prefix_pattern}(?:{token.protocol_body}))")
        for token in TOKENS
        if token.protocol_body
    ]
    return DetectorSet(
        [Detector(triggers, pattern, partial(_read, tag)) for tag, triggers, pattern in (*tokens, *_SHAPES)]
    )


def _read(tag: str, document: Document, match: re.Match[str]) -> Iterator[Leak]:
    is_harmless = match.groupdict().get("harmless") is not None
    if tag == "pem" and regex(r"[\"'`;(]").search(match["body"]):
        yield from _key_pieces(document.text, *match.span("body"))
    elif not (is_harmless or (tag == "kv" and _is_code(document.text, *match.span("secret")))):
        yield credential(tag, *match.span("secret"))


def _key_pieces(text: str, start: int, end: int) -> Iterator[Leak]:
    """What may be a key in code that spells out both of its marker lines. The judge must see the rest."""
    while piece := regex(_KEY_PIECE).search(text, start, end):
        if not is_wordy(piece["line"]):
            yield from (credential("pem", *piece.span(part)) for part in ("line", "last") if piece[part])
        start = piece.end("line")


def _is_code(text: str, start: int, end: int) -> bool:
    """Whether a value is code, as in `token = read_token_from(file)`. A marker there would look hard-coded."""
    value = text[start:end]
    if text[start - 1] in "\"'" or not regex(_NAME).fullmatch(value):
        return False
    return (text.startswith(("(", "["), end) or regex(_OWNER).match(value) is not None) and is_wordy(value)


def _key_tails(text: str) -> Iterator[Span]:
    """The end of a private key without its start, as `tail` or a hunk shows it."""
    floor = 0
    for end in regex(_KEY_END).finditer(text):
        *lines, indent = text[max(floor, end.start() - _LONGEST_KEY) : end.start()].split("\n")
        start = body_end = end.start() - len(indent)
        while lines and regex(r"[ \t-]*+[A-Za-z0-9+/=]++\r?").fullmatch(lines[-1]):
            start -= len(lines.pop()) + 1
        if body_end - start > 16:
            yield Span(start, end.end(), "pem")
        floor = end.end()
