"""Decides whether the value in a secret's place is a secret."""

from functools import lru_cache
from typing import Literal

from teamlint.leaks.model import regex
from teamlint.leaks.placeholders import is_placeholder
from teamlint.leaks.words import is_passphrase, is_wordy, word_share

# What a place leads one to expect. People choose passwords; keys are generated; a "maybe"
# place often holds something else, so only a long generated token counts there.
Expect = Literal["password", "key", "maybe"]

JUDGED_LENGTH = 256  # the start of a longer value speaks for it
MIN_LENGTH = {"password": 6, "key": 12, "maybe": 20}

_VARIABLE = r"(?:[A-Z_][A-Z0-9_]*|[a-z_][a-z0-9_]*)"
_NOT_A_SECRET = "|".join((
    # References to variables
    rf"\${_VARIABLE}(?:$|[/:.]\$?[a-zA-Z_]+$)|%{_VARIABLE}%$|\$env:|\$\{{\{{|\$\([a-z]{{2,}}$|\$\(\w+\)$",
    r".*(?:\$\{[\w.]+(?:\}|:[-?=]|:.*\}$)|\{\{.*\}\}|%\(\w+\)s)|[#$]?\{[\w.:\[\]'\"]*\}$|<[\w .:/|-]+>$",
    # Addresses and files
    r"[a-z][a-z0-9+.-]*://|(?:arn|urn|vault|file|env|classpath):",
    r"(?:~|\.\.?)/[\w./-]+$|/(?:Users|home)/|[A-Z]:\\[\w\\. -]+$",
    r"[\w./\\~$-]+\.(?:pem|key|crt|pub|p8|p12|pfx|jks|json|ya?ml|txt|env|md|html|py|[jt]s|sh|gpg|asc)$",
    # Digests and ciphertext
    r"(?:sha|SHA|md|MD)\d+[-:=]|\$(?:2[abxy]?|[156y]|argon2\w+|apr1|scrypt|pbkdf2[\w-]*)\$|pbkdf2[_:]",
    r"ENC[(\[]|\{(?:cipher|bcrypt|S?SHA)\}",
    # Versions, dates, account addresses, character classes
    r"[~^<>=v]*(?:\d:)?\d+\.\d+(?:\.[\dx]+)*(?:[-+~][\w.+~-]+)?$|\d{4}-\d\d-\d\d|0x[0-9a-fA-F]{40}$",
    r"[\w.+-]+@[a-z0-9.-]+\.(?:com|org|net|cn|io)$|.*\[[^\]]*(?:a-z|A-Z|0-9)",
    # Escaped markup, alternatives, bit masks, tags, regular expressions, interpolated calls
    r"&(?:lt|#x3C);|\([\w-]+(?:\|[\w-]+)+\)$|0x[0-9a-fA-F]{1,8}$",
    r"(?:</[a-z]+>)+$|.*(?:\(\?(?::|P<)|\\[wd][+{]|\\w/|\[\\[wds]|\]\{\d+,?\d*\}|\.\*=|\.\*\[)|\{\w+\([\w.]*\)\}$",
    r".*\[\^[^\]]{1,6}\][+*]|\\[wsd]\]|\w+\|\w+\)|\\+[\"'`]\\*\$\{?[A-Za-z_]|.*\{[A-Z_]{4,}\}|\$\(\(\w|\(\w+-\w+\)\.|f?'?[\w-]*\$?\{[\w.'\"]+\(.*\}",
    # Other settings, JSON, links, LaTeX, escapes, markers, CSS, headers, standards
    r"[a-z_-]{3,}=(?:\"[\w -]*\"|\d+)$|[a-z]+=[\w-]+,[a-z]+=|[A-Z]+(?:_[A-Z]+)+=|\{\\?[\"']\w+\\?[\"'](?:[:,]|$)",
    r"\[[\w. -]+\]\([\w./#:-]+\)|\\[a-z]{3,}\{\w|(?:\\u[\dA-Fa-f]{4})+$|([=#-])\1\1[A-Z\d_ ]+\1{3}$| {2}",
    r"[#.][a-z]{2,}(?:[-_][a-z]+)+\d?$|X(?:-[A-Z][A-Za-z]+){2,}$|(?:RFC|ISO|CVE|CWE|FIPS|NIST)-?\d+(?:-\w+)*$",
    r"eyJ[\w-]+\.eyJ[\w-]+\.?$",  # a JSON Web Token without its signature
))  # fmt: skip
_SERIAL_NUMBER = r"[A-Z]{1,5}[-_]?\d[\d-]{5,18}"  # of a voucher or a ticket
# Such as a model's name.
_SLUG = r"(?:[a-z]{2,12}|[a-z]\d[a-z]?)(?:[-_./:](?:[a-z]{1,12}(?:\d[a-z]{0,6})?|\d{1,8}|[a-z\d]{2,3})){2,}"
_CALL = r"[!&*(\[{$@]*(?P<callee>(?:[A-Za-z_]\w*(?:\??\.|::|->))*[A-Za-z_]\w{2,})!?[(\[<]"
# A number that belongs to a term, as in `sha256`, `AES-128` or `base64Key`.
_TECHNICAL_NUMBER = (
    r"(?:(?<![A-Za-z0-9])|(?<=[a-z]{3})(?=[A-Z]))"
    r"(?i:sha|md|aes|rsa|[hre]s|sm|base|utf|u?int|float|bytes|x|ed|pkcs|pbkdf|argon|oauth|v)-?"
    r"(?:\d|16|32|64|128|192|256|384|509|512|1024|2048|3072|4096|25519)(?!\d)"
)


@lru_cache(maxsize=1024)
def is_secret(value: str, expect: Expect) -> bool:
    if len(value) < MIN_LENGTH[expect] or not regex(r"[ -~\xa1-\xff]+").fullmatch(value):
        return False
    if _is_plain_reference(value) or _is_name(value):
        return False
    if expect == "maybe" and not regex(r"(?![0-9A-F]{40}$)[\w+/=.~-]+").fullmatch(value):
        return False  # not a token, or the fingerprint of a public key
    if expect != "password" and regex(f"{_SLUG}|{_SERIAL_NUMBER}").fullmatch(value):
        return False
    if _is_code_or_path(value):
        return False
    plausible = _is_generated(value, expect) or (expect == "password" and _is_chosen_password(value))
    # The largest pattern comes last, so that a team without secrets seldom compiles it.
    return plausible and not is_placeholder(value) and not regex(_NOT_A_SECRET).match(value)


def is_password_of_words(value: str, shortest: int = 16) -> bool:
    """Whether words are a password, in a place that holds nothing else. Anywhere else they are prose."""
    return len(value) >= shortest and is_passphrase(value) and not is_placeholder(value)


def is_token_body(body: str) -> bool:
    """Whether what follows a vendor's prefix is real. The prefix is evidence, so less is asked."""
    head = body[:JUDGED_LENGTH]
    reads_as_words = is_wordy(head) and (word_share(head) > 0.85 or regex("[-_]").search(head))
    return not (is_placeholder(head) or (reads_as_words and not regex("[A-Z0-9]+").fullmatch(head)))


def _is_plain_reference(value: str) -> bool:
    return value.startswith("${") and value.endswith("}") and value.isascii() and value[2:-1].isidentifier()


def _is_name(value: str) -> bool:
    """Whether it is a name such as `db_pwd` or `cfg.s3.key`: parts in one case, of letters and at most one digit."""
    lower, upper = r"[a-z]{0,14}\d?", r"[A-Z]{0,14}\d?"
    return regex(rf"{lower}(?:[-_.]{lower})+|{upper}(?:[-_]{upper})+").fullmatch(value) is not None


def _is_code_or_path(value: str) -> bool:
    call = regex(_CALL).match(value)
    if call and word_share(call["callee"]) >= 0.75 and (len(call["callee"]) > 4 or word_share(value) > 0.3):
        return True
    if regex(
        r"[a-z]{3,}(?:-[a-z]+)*:(?:[A-Z][a-z]{2,}){2,}|(?:[a-z]+\.[A-Za-z]+|[a-z]{3,})\((?:\)|[a-z_]+[.()]|\".*\"\))\S*"
    ).fullmatch(value):
        return True  # a cloud's permission, or a call of something with a short name
    if regex(r"[a-z][\w.-]{8,}\((?:\)|\{)|(?:[a-z]{3,}\.)+[a-z]{3,}(?:[A-Z][a-z]{2,})+|\*\*[A-Z]+\*\*").fullmatch(
        value
    ):
        return True  # a call without arguments, a member, or emphasis
    if regex(r"[\w.~$-]*(?:/[\w.@-]+)+/?").fullmatch(value):
        return word_share(value) >= 0.5 or regex(r"/[a-z]{3,}/[a-z.]{3,}[/_.-]").match(value) is not None
    return False


def _is_generated(value: str, expect: Expect) -> bool:
    if value.isdigit():
        return expect == "password"
    if " " in value and (expect != "password" or word_share(value) > 0.25 or not regex(r"\d").search(value)):
        return False
    if len(value) < 8 or not regex("[A-Za-z]").search(value):
        return False
    if any(not is_wordy(run) for run in regex(r"[A-Za-z0-9]{16,}").findall(value)):
        return True
    rest = _without_technical_numbers(value)
    return len(rest.strip("./-_0")) >= 6 and not is_wordy(rest)


def _without_technical_numbers(value: str) -> str:
    return regex(_TECHNICAL_NUMBER).sub("", value) if regex(r"\d").search(value) else value


def _is_chosen_password(value: str) -> bool:
    """Whether it is words with digits or symbols mixed in, such as `Harbor@2024`."""
    if not regex(r"[\w\xc0-\xff!#][\w\xc0-\xff!@#$%^&*+=?~.-]+").fullmatch(value):
        return False
    rest = _without_technical_numbers(value)
    if regex(r"[a-z_$]\w*(?:\.[A-Za-z_]\w*)+!?|[A-Z]\w*(?:_[A-Z]+\d*)+|\d+-[a-z-]+").fullmatch(value):
        return False  # `user1.password`, `DB01_PASSWORD`, `12-character`
    return bool(regex("[A-Za-z]").search(rest) and regex(r"\d|\w[!@#$%^&*]+\w").search(rest))
