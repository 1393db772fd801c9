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

CHINESE_LABELS = {
    **dict.fromkeys(("密码", "密碼", "口令"), PASSWORD),
    **dict.fromkeys(("密钥", "秘钥", "私钥", "密鑰", "金鑰"), _SECRET_KEY),
    **dict.fromkeys(("令牌", "凭证", "凭据", "授权码"), _TOKEN),
}

# The prefilter shows a wide colon as "?". Alone, "sk" would stop the scan at every "skill".
_SHORT_NAMES = tuple(name + after for name in ("ak", "sk") for after in (":", "=", "?", '"', " ="))
TRIGGERS = (
    *("pass", "pw", "secret", "token", "key", "credential", "_auth", "_pat", "_sk"),
    *_SHORT_NAMES,
    *CHINESE_LABELS,
)
# The word that makes a name a secret's, and up to three more, as in `DB_PASSWORD_READ_ONLY`.
LAST_WORD = (
    r"(?>(?i:pass(?:words?|wd|phrase|code)?|pwd?|secret|(?<![ \n])(?<!max_)(?<!put_)(?:tokens|keys)|token|key|"
    r"credentials?|_auth|_pat|_sk|\b[as]k(?!-))"
    r"\d{0,2}(?:[_-][A-Za-z0-9]{1,16}+|(?<=[a-z])[A-Z][a-z0-9]{1,12}+){0,3}+(?!\w)|" + "|".join(CHINESE_LABELS) + ")"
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
    (r"\b(?:no|ask|has|is|use|hashed|encrypted|(?:public|pub|publishable)(?: key)?) \w+", None),
    (
        r"(?:page|next|continuation|pagination|cursor|sync|resume|cancel(?:lation)?|idempotency|lock|"
        r"request|change|update|starting|forward|backward|creation|import|export|action|"
        r"design|docx?|file|folder|node|obj|wiki|sheet) ?token",
        None,
    ),
    (r"\b(?:first|second|last|next|render|compiler|one|two|multi|single|low|high) pass", None),
    (r"\b(?:amz|goog) credential", None),  # the public half of a signed URL
    (r"pass(?:word|wd|phrase|code)|passwords|pwd|(?:\b|db)pw|(?:\b|db|pg|ssh|require|store|key)pass", PASSWORD),
    (r"token|(?:api|access|auth|bearer) ?tokens", _TOKEN),
    (r"\w pat", ValuePlace("token", "maybe")),
    (r"secret|credentials?", _SECRET),
    (r"(?:api|app|subscription|developer) ?keys?", _API_KEY),
    (
        r"(?:secret|access|private|auth|account|master|admin|signing|sign|encryption|encrypt|aes|hmac|jwt|"
        r"license|client|consumer|session|shared|service|role|webhook|deploy) ?key(?:s| base)?",
        _SECRET_KEY,
    ),
    (r"\bauth|\bsk|^ak", ValuePlace("secret", "maybe")),
)
_HARMLESS_KEY = (
    r"(?:^|_)(?:CACHE|PRIMARY|FOREIGN|PARTITION|SORT|ROW|OBJECT|STORAGE|IDEMPOTENCY|ROUTING|PROJECT|SITE|"
    r"HOST|GPG|PGP|ANON|PUBLIC|PUB|PUBLISHABLE)_KEY"
)


@lru_cache(maxsize=1024)
def place_of(name: str) -> ValuePlace | None:
    """What a value under this name would be, or None for an ordinary name."""
    if not name.isascii():
        return next((place for label, place in CHINESE_LABELS.items() if name.endswith(label)), None)
    words = pieces(name)
    if verdict := _by_ending(" ".join(words)) or _by_ending(name.lower()):  # the second for PassWord
        return verdict[0]
    if regex(r"[A-Z][A-Z0-9_]*_KEY").fullmatch(name) and not regex(_HARMLESS_KEY).search(name):
        return POSSIBLE_KEY  # an environment variable named for its vendor, such as AMAP_KEY
    return _place_before_suffix(name, words)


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
