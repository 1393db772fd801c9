"""Which names announce a secret, and of what sort."""

from functools import lru_cache

from teamlint.leaks.literals import PASSWORD, Place
from teamlint.leaks.model import regex
from teamlint.leaks.words import pieces

_TOKEN = Place("token", "key")
_SECRET = Place("secret", "key")
_SECRET_KEY = Place("secret key", "key")
_API_KEY = Place("API key", "key")
POSSIBLE_KEY = Place("API key", "maybe")

CHINESE_LABELS = {
    **dict.fromkeys(("密码", "密碼", "口令"), PASSWORD),
    **dict.fromkeys(("密钥", "秘钥", "私钥", "密鑰", "金鑰"), _SECRET_KEY),
    **dict.fromkeys(("令牌", "凭证", "凭据", "授权码"), _TOKEN),
}

# A secret's name ends in one of these, so `max_tokens` and `password_file` are no such names.
TRIGGERS = ("pass", "pwd", "secret", "token", "key", "credential", "_auth", "_pat", "_sk", *CHINESE_LABELS)
LAST_WORD = (
    r"(?>(?i:pass(?:word|wd|phrase|code)?|pwd|secret|token|key(?:_base)?|credentials?|_auth|_pat|_sk)"
    r"(?:_?\d{1,2}|_(?i:prod|dev|test|staging|value))?(?![A-Za-z0-9_])|" + "|".join(CHINESE_LABELS) + ")"
)

# The first ending that fits decides. Names are compared as lower-case words joined by spaces.
_ENDINGS: tuple[tuple[str, Place | None], ...] = (
    (r"\b(?:no|ask|has|is|use|hashed|encrypted|(?:public|pub|publishable)(?: key)?) \w+", None),
    (
        r"(?:page|next|continuation|pagination|cursor|sync|resume|cancel(?:lation)?|idempotency|lock|"
        r"request|change|update|starting|forward|backward|creation|import|export|action|"
        r"design|docx?|file|folder|node|obj|wiki|sheet) ?token",
        None,
    ),
    (r"\b(?:first|second|last|next|render|compiler|one|two|multi|single|low|high) pass", None),
    (r"\b(?:amz|goog) credential", None),  # the public half of a signed URL
    (r"pass(?:word|wd|phrase|code)|pwd|(?:\b|db|pg|ssh|require|store|key)pass", PASSWORD),
    ("token", _TOKEN),
    (r"\w pat", Place("token", "maybe")),
    (r"secret|credentials?", _SECRET),
    (r"(?:api|app|subscription|developer) ?key", _API_KEY),
    (
        r"(?:secret|access|private|auth|account|master|admin|signing|sign|encryption|encrypt|aes|hmac|jwt|"
        r"license|client|consumer|session|shared|service|role|webhook|deploy) ?key(?: base)?",
        _SECRET_KEY,
    ),
    (r"\bauth|\w sk", Place("secret", "maybe")),
)
_HARMLESS_KEY = (
    r"(?:^|_)(?:CACHE|PRIMARY|FOREIGN|PARTITION|SORT|ROW|OBJECT|STORAGE|IDEMPOTENCY|ROUTING|PROJECT|SITE|"
    r"HOST|GPG|PGP|ANON|PUBLIC|PUB|PUBLISHABLE)_KEY"
)


@lru_cache(maxsize=1024)
def place_of(name: str) -> Place | None:
    """What a value under this name would be, or None for an ordinary name."""
    if not name.isascii():
        return next((place for label, place in CHINESE_LABELS.items() if name.endswith(label)), None)
    words = regex(r" (?:prod|dev|test|staging|value)$").sub("", " ".join(pieces(name)))
    for spelling in (words, name.lower()):  # the second for odd case, as in PassWord
        for ending, place in _ENDINGS:
            if regex(f"(?:{ending})$").search(spelling):
                return place
    if regex(r"[A-Z][A-Z0-9_]*_KEY").fullmatch(name) and not regex(_HARMLESS_KEY).search(name):
        return POSSIBLE_KEY  # an environment variable named for its vendor, such as AMAP_KEY
    return None


def split_name(before: str, last_word: str) -> tuple[str, str]:
    """Splits a line that runs up to a name's last word into what leads the name, and the name."""
    lead = before.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-")
    if lead == before and last_word.lower() == "key" and (word := regex(r"\w{1,12} $").search(before[-13:])):
        lead = before[: -len(word[0])]  # "API key"
    return lead, before[len(lead) :] + last_word
