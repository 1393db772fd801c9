"""Which names announce a secret, and of what sort."""

from functools import lru_cache

from teamlint.leaks.literals import PASSWORD, ValuePlace
from teamlint.leaks.model import regex, word_set
from teamlint.leaks.words import pieces

_TOKEN = ValuePlace("token", "key")
_SECRET = ValuePlace("secret", "key")
_SECRET_KEY = ValuePlace("secret key", "key")
_API_KEY = ValuePlace("API key", "key")
POSSIBLE_KEY = ValuePlace("API key", "maybe")
_POSSIBLE_SECRET = ValuePlace("secret", "maybe")
# Feishu calls the id of a document its token.
_TOKEN_OR_DOCUMENT = ValuePlace("token", "key", other=r"[A-Za-z0-9]{26,28}|[a-z]{3,4}(?:cn|us|_)\w*+")

CJK_LABELS = {
    **dict.fromkeys(("密码", "密碼", "口令", "パスワード", "비밀번호"), PASSWORD),
    **dict.fromkeys(("密钥", "秘钥", "私钥", "密鑰", "金鑰"), _SECRET_KEY),
    **dict.fromkeys(("令牌", "凭证", "凭据", "授权码"), _TOKEN),
}

# The prefilter shows a wide colon as "?". Alone, "sk" would stop the scan at every "skill".
_SHORT_NAMES = tuple(name + after for name in ("ak", "sk") for after in (":", "=", "?", '"', " ="))
TRIGGERS = (
    *("pass", "pw", "secret", "token", "key", "credential", "creds", "_auth", "_pat", "_sk", "psk"),
    *("auth:", "auth=", "auth =", 'auth"', "pat:", "pat=", "pat ="),
    *_SHORT_NAMES,
    *CJK_LABELS,
)
# The word that makes a name a secret's, and up to three more, as in `DB_PASSWORD_READ_ONLY`.
LAST_WORD = (
    r"(?>(?i:pass(?:words?|wort|wd|phrase|code)?|pwd?|secret|(?<![ \n])(?<!max_)(?<!put_)(?:tokens|keys)|token|key|"
    r"credentials?|creds|_?auth|_?pat|_sk|psk|\b[as]k(?!-))"
    r"\d{0,2}(?:[_-][A-Za-z0-9]{1,16}+|(?<=[a-z])[A-Z][a-z0-9]{1,12}+){0,3}+(?!\w)|" + "|".join(CJK_LABELS) + ")"
)

# After a secret's name, these say which secret it is.
_QUALIFIERS = word_set(
    "prod production prd dev development test testing staging stage stg uat sit qa pre sandbox local live ci "
    "ro rw read write only readonly readwrite admin root master replica primary secondary main default "
    "backup bak old new previous current legacy value plain v cn us eu"
)
# These make it the name of something about the secret.
_ATTRIBUTES = (
    r"\b(?:file(?:name|path)?|path|dir|location|ur[il]|arn|endpoint|host|port|address|addr|region|"
    r"id|sid|[ug]uid|identifier|name|alias|label|title|user(?:name)?|owner|account|email|ref|reference|"
    r"len|length|size|bits|count|limit|max|min|ttl|timeout|age|lifetime|expir\w+|at|date|time|days|seconds|"
    r"type|kind|format|encoding|alg\w*|method|mode|scheme|version|rev|revision|policy|rotation|scope|"
    r"hash(?:ed|er)?|digest|sha|md|checksum|fingerprint|thumbprint|enc|encrypted|cipher\w*|pub|public|"
    r"header|field|param|prefix|suffix|pattern|regexp?|re|chars|charset|alphabet|template|"
    r"config|env|var|cmd|command|stdin|helper|provider|source|store|issuer|audience|contract|mint|commit|"
    r"model|bucket|project|cache|table|queue|topic|image|tag|class|backend|"
    r"hint|prompt|help|message|msg|error|text|description|example|sample|placeholder|mask(?:ed)?)s?\b"
)

# The first ending that fits decides. Names are compared as lower-case words joined by spaces.
_ENDINGS: tuple[tuple[str, ValuePlace | None], ...] = (
    (r"\b(?:no|ask|has|is|use|hashed|encrypted|sealed|(?:public|pub|publishable)(?: key)?) \w+", None),
    (
        r"(?:page|next|continuation|pagination|cursor|sync|resume|cancel(?:lation)?|idempotency|lock|"
        r"request|change|update|starting|forward|backward|creation|import|export|action|"
        r"design|docx|file|folder|node|obj|sheet) ?token",
        None,
    ),
    (
        r"\b(?:wiki|doc|document|base|bitable|app|share|table|(?:white)?board|"
        r"minutes?|slides?|parent|image|media) ?token",
        _TOKEN_OR_DOCUMENT,
    ),
    (r"\b(?:pull|existing|tls) secrets?", None),  # the name of a Kubernetes object
    (r"\b(?:first|second|last|next|render|compiler|one|two|multi|single|low|high) pass", None),
    (r"\b(?:amz|goog) credential", None),  # the public half of a signed URL
    (r"pass(?:wor[dt]|wd|phrase|code)|passwords|pwd|(?:\b|db|bind|root)pw|\bpsk", PASSWORD),
    (r"(?:\b|db|pg|ssh|require|store|key|user|admin|root|smtp|mail|ftp|sql|proxy|bind)pass", PASSWORD),
    (r"token|(?:api|access|auth|bearer) ?tokens", _TOKEN),
    (r"\bpat", ValuePlace("token", "maybe")),
    (r"secret|credentials?|\bcreds", _SECRET),
    (r"(?:api|app|subscription|developer) ?keys?", _API_KEY),
    (
        r"(?:secret|access|private|auth|account|master|admin|signing|sign|encryption|encrypt|aes|hmac|jwt|"
        r"license|pre ?shared|client|consumer|session|shared|service|role|webhook|deploy) ?key(?:s| base)?",
        _SECRET_KEY,
    ),
    (r"\bauth|\bsk|^ak", _POSSIBLE_SECRET),
)
_HARMLESS_KEY = (
    r"(?:^|_)(?:CACHE|PRIMARY|FOREIGN|PARTITION|SORT|ROW|OBJECT|STORAGE|IDEMPOTENCY|ROUTING|PROJECT|SITE|"
    r"HOST|GPG|PGP|ANON|PUBLIC|PUB|PUBLISHABLE)_KEY"
)
# In lower case, most keys are those of a record or a mapping.
_LOOKUP_KEYS = word_set(
    "primary foreign partition sort row object storage idempotency routing site gpg pgp anon publishable ssh unique "
    "resource dedup lookup group grouping range shard item entry record issue task job event node component flag "
    "feature translation data meta doc chat thread media video form page index map lock biz kms s oss socket short "
    "experiment run dataset trace conversation workflow template field property product"
)
_HINTS = r"\b(?:auth\w*|cookies?|sess\w*|sid|jwt|bearer|sign\w*|salt|pepper|licen[cs]e|seed|keys?|login|access)\b"


@lru_cache(maxsize=1024)
def place_of(name: str) -> ValuePlace | None:
    """What a value under this name would be, or None for an ordinary name."""
    if not name.isascii():
        return next((place for label, place in CJK_LABELS.items() if name.endswith(label)), None)
    words = pieces(name)
    if verdict := _by_ending(" ".join(words)) or _by_ending(name.lower()):  # the second for PassWord
        return verdict[0]
    if regex(r"[A-Z][A-Z0-9_]*_KEY").fullmatch(name) and not is_harmless_key(name):
        return POSSIBLE_KEY  # an environment variable named for its vendor, such as AMAP_KEY
    if len(words) > 1 and words[-1] == "key" and not name.isupper() and may_be_key(name):
        return POSSIBLE_KEY._replace(needs_random=True)
    return _place_before_suffix(name, words)


def may_be_key(name: str) -> bool:
    """Whether a name ends in a `key` that nothing marks as a record's or a public one."""
    *words, last = pieces(name) or [""]
    return last == "key" and not (words and (words[-1] in _LOOKUP_KEYS or is_attribute(words[-1])))


def is_harmless_key(name: str) -> bool:
    return regex(_HARMLESS_KEY).search(name.upper().replace("-", "_")) is not None


def is_attribute(name: str) -> bool:
    """Whether it ends as the name of an id, a path or the like does."""
    return regex(_ATTRIBUTES).search(" ".join(pieces(name)[-1:])) is not None


def hinted_place(name: str) -> ValuePlace | None:
    """What a value would be under a name that only hints at a secret, where settings are known to stand."""
    return _POSSIBLE_SECRET if regex(_HINTS).search(" ".join(pieces(name))) else None


def _by_ending(spelling: str) -> tuple[ValuePlace | None] | None:
    """A verdict, which may be that the name is harmless, or None when no ending fits."""
    return next(((place,) for ending, place in _ENDINGS if regex(f"(?:{ending})$").search(spelling)), None)


def _place_before_suffix(name: str, words: list[str]) -> ValuePlace | None:
    for length in range(len(words) - 1, max(0, len(words) - 4), -1):
        head, suffix = words[:length], words[length:]
        verdict = _by_ending(" ".join(head))
        if _QUALIFIERS.issuperset(suffix):
            if verdict:
                return verdict[0]
            if head[-1] == "key" and name.isupper():
                return place_of("_".join(head).upper())
        elif verdict:
            is_modifier = length == 1 and not name.isupper()  # as in `token_bucket`
            if not (place := verdict[0]) or is_modifier or regex(_ATTRIBUTES).search(" ".join(suffix)):
                return None
            # An unknown word may name an owner or an attribute, as in DB_PASSWORD_ORDERS and DB_PASSWORD_GRACE.
            is_weak = place.expect == "password" and (length == 1 or not name.isupper())
            return place._replace(expect="key" if is_weak else place.expect, is_guess=True)
    return None


def split_name(before: str, last_word: str) -> tuple[str, str]:
    """Splits a line that runs up to a name's last word into what leads the name, and the name."""
    lead = before.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-")
    if lead == before and last_word.lower() == "key" and (word := regex(r"\w{1,12} $").search(before[-13:])):
        lead = before[: -len(word[0])]  # "API key"
    return lead, before[len(lead) :] + last_word
