"""Recognises values that stand in for a secret: masks, stock words and documented samples."""

from teamlint.leaks.model import regex
from teamlint.leaks.words import is_counting, is_pointer, is_wordy, pieces

# What scoring leaves in a secret's place, also as XML spells it.
MARKER = r"(?:<|&lt;)REDACTED:(\w{1,200})(?:>|&gt;)"

# Short fragments of the sample credentials that vendors and standards publish.
_SAMPLES = (
    "EXAMPLE",  # AWS, Tencent Cloud
    *("SflKxwRJSM", "KMUFsIDTnF", "TJVA95OrM7", "OiIxMjM0NTY3ODkw"),  # jwt.io
    *("dBjftJeZ4C", "eyJpc3MiOiJqb2Ui"),  # RFC 7515, 7519
    *("2YotnFZFEj", "tGzv3JOkF0", "czZCaGRSa3", "7Fjfp0ZBr1", "gX1fBat3"),  # RFC 6749
    *("mF_9.B5f", "SlAV32hk", "8xLOxBtZ", "QWxhZGRpbj"),  # RFC 6750, 7617, OpenID Connect
    *("kd94hf93k4", "pfkkdhi9sl", "nnch734d00", "31d4d96e40"),  # RFC 5849, 6265
    *("550e8400-e29b", "123e4567-e89b", "f81d4fae-7dec"),  # UUIDs
    *("4eC39HqLyj", "BQokikJOvB"),  # Stripe
    *("Eby8vdM02x", "C2y6yDjf5/"),  # Azurite, the Cosmos DB emulator
    *("16C7e42F29", "1B4a2e7783"),  # GitHub
    *("ABC-DEF1234", "AAHdqTcvCH", "AAFD39kkdp"),  # Telegram
    *("z8krbsJ5yK", "Gu5t9xGARN"),  # Tencent Cloud
    *("693a91f6-7", "caecc734c2", "dskLLdkasd"),  # WeCom, Feishu
    "dGhlIHNhbXBsZS",  # RFC 6455
    "b21lIjoicGF5bG9h",  # PyJWT
    "h480djs93h",  # OAuth MAC tokens
    *("ac0974bec39a", "edd1c9f03433", "OB4BZ-D4W3U"),  # Hardhat's first account, APISIX, Tencent Maps
    "JBSWY3DPEH",  # Google Authenticator
)

# A run of A is no mask: it is how Base64 spells the zero bytes in real keys.
_MASKED = (
    r"X{5}|\*{3}|\\\*\\\*|\.{3}|([0-9B-Za-z#])\1{7}|^(\w{2,4})\2{3,}$"
    r"|(?:\b|_)(?:xxx|XXX)(?:\b|_)|^.{0,9}(?:xxxx?|XXXX?).{0,3}$"
)

# Longer words come before their prefixes.
_STOCK_WORDS = (
    "passphrase|password|passwd|pass|pwd|secret|token|key|api|access|auth|your|my|the|some|here|goes|"
    "changeme|changeit|change|replace|insert|enter|this|me|example|sample|placeholder|dummy|fake|mock|"
    "update|demo|testing|test|redacted|todo|foo|bar|baz|super|top|word|very|secure|strong|new|old|wrong|invalid|valid|"
    "username|user|hunter|qwerty|asdf|blah|deadbeef|letmein|hello|world|abcd|abc|xyz|xxx|yyy|db"
)
_INSTRUCTION = r"your|example|placeholder|change_?-?(?:me|this)|replace|redacted|dummy|fake|sample"
_SAMPLE_WORDS = "pass|secret|token|admin|user|test|demo|mock|fake|dummy|sample|example|value|secure"
_LEET = str.maketrans("@4310$5", "aaeioss")


def is_placeholder(value: str) -> bool:
    return (
        any(fragment in value for fragment in _SAMPLES)
        or value.endswith(("example", ".signature"))
        or is_masked(value)
        or _is_redacted(value)
        or is_counting(value)
        or _is_stock_phrase(value)
        or _is_instruction(value)
        or is_pointer(value)
    )


def has_sample_marks(value: str) -> bool:
    """Whether it has a stock word or a counting run, as `AdminPass1` and `harbor123` do."""
    return has_sample_word(value) or regex("123|456|789|abc|xyz|key").search(value.lower()) is not None


def has_sample_word(value: str) -> bool:
    return any(regex(_SAMPLE_WORDS).search(spelling) for spelling in (value.lower(), value.lower().translate(_LEET)))


def is_prefix_and_counting(value: str) -> bool:
    """Whether it is the sample of a vendor's key, such as `pk_live_abc123`, and too short for a real one."""
    sample = r"[a-z]{2,4}[-_](?:(?:live|test|proj|ant)[-_])?(?:abc|xyz)(?:abc|def|xyz|123|456|789|\d\b)++"
    return len(value) < 16 and regex(sample).fullmatch(value) is not None


def decoded(value: str) -> str | None:
    """The printable text that a value spells in Base64, if it does."""
    if not regex(r"[A-Za-z0-9+/]{8,}+={0,2}").fullmatch(value):
        return None
    import binascii  # few teams need it

    try:
        text = binascii.a2b_base64(value + "==").decode()
    except ValueError:
        return None
    return text.rstrip("\n") if text.rstrip("\n").isprintable() else None


def is_masked(value: str) -> bool:
    return "xxxxx" in value or regex(_MASKED).search(value) is not None


def _is_redacted(value: str) -> bool:
    """Whether it is a marker with the code that stood around the secret, as in `<REDACTED:kv>(line)`."""
    if "REDACTED:" not in value:
        return False
    rest, markers = regex(MARKER).subn(" ", value)
    return markers > 0 and all(map(is_wordy, regex("[A-Za-z0-9]{8,}").findall(rest)))


def _is_stock_phrase(value: str) -> bool:
    """Whether it is only stock words and a trivial ending: `changeme`, `MyP@ssw0rd!`, `test-token-123`."""
    stem = regex(r"(?:[-_@#]?(?:0?123\d*|\d\d?))?[!.@#]*$").sub("", value.lower(), count=1)
    return any(not regex(_STOCK_WORDS + r"|[-_. ]").sub("", word) for word in (stem, stem.translate(_LEET)))


def _is_instruction(value: str) -> bool:
    """Whether it asks to be replaced: `YOUR_KEY_2024`, `replace-with-32-characters`."""
    return regex(_INSTRUCTION).search(value.lower()) is not None and (
        is_wordy(value.rstrip("0123456789")) or "your" in pieces(value)[:2]
    )
