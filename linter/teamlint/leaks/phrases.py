"""Tells a password made of words from words that describe a password or point to one."""

from teamlint.leaks.model import regex, word_set
from teamlint.leaks.words import is_word, pieces

_PHRASE = r"[A-Za-z][a-z]++(?:-[A-Za-z][a-z]*+)*+|(?:[A-Z][a-z]++[._]?)++"
_POINTERS = word_set("see ask from stored same refer check contact tbd tba tbc todo fixme pending unset")
_GRAMMAR = word_set(
    "a an and any as at be by for goes here if in is it me must my no non none not of on one only or our per "
    "put set some that the this to type use used via when will with"
)
# Found inside a word too, since a phrase may have no separators.
_TOPICS = (
    "passw|passphr|pwd|secret|token|credential|vault|keychain|keyring|config|setting|environ|variable|"
    "string|field|input|value|param|prompt|hash|crypt|encod|auth|valid|requir|option|generat|random|"
    "provid|suppl|defin|specif|default|hidden|mask|omit|remov|empty|blank|miss|unknown|availab|applicab|"
    "sensitiv|character|length|manag|something|whatever|anything|incorrect|database"
)
_PRODUCTS = (
    "(?:postgres(?:ql)?|mysql|mariadb|mongo|redis|rabbit(?:mq)?|minio|elastic|"
    "development|production|staging|foobared|admin|root|user|guest|db|pass|test|dev|local|app|my|pw|-)++"
)


def is_passphrase(value: str) -> bool:
    """`bluewhalesunrise` or `Blue-Whale-Sunrise`, but no identifier, description or product's default."""
    return (
        regex(_PHRASE).fullmatch(value) is not None
        and not any(piece in _GRAMMAR or piece in _POINTERS for piece in pieces(value))
        and not regex(_TOPICS).search(value.lower())
        and not regex(_PRODUCTS).fullmatch(value.lower())
    )


def is_pointer(value: str) -> bool:
    """A note on where the secret is, or that there is none yet: `see-vault-item-42`, `TBD-2025`."""
    first = regex(r"([A-Za-z]++)[-_:]").match(value)
    if not first or first[1].lower() not in _POINTERS:
        return False
    return all(len(piece) < 4 or is_word(piece) for piece in pieces(value[first.end() :])) and not regex(
        r"\d[A-Za-z]+\d|[a-z][A-Z]{2}"
    ).search(value)
