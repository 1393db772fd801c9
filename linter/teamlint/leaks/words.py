"""Tells text that a person wrote from text that a generator made, without a dictionary."""

from itertools import pairwise

from teamlint.leaks.model import regex, word_set

# Which letters commonly follow each letter: the pairs that make up 97.5% of the words in
# Python's standard library. Fewer than half of all pairs are here.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy", "b": "aceijlorsuy", "c": "acehiklorstuy", "d": "adeilorsuy",
    "e": "abcdefgilmnopqrstvwxy", "f": "aefilorstuy", "g": "aeghilnorsu", "h": "aeiortu",
    "i": "abcdefgklmnoprstvxz", "j": "eu", "k": "eils", "l": "adefilopstuy", "m": "abeimopsu",
    "n": "acdefgiklnopstuvy", "o": "abcdefgiklmnoprstuvw", "p": "aehiloprstuy", "q": "u",
    "r": "acdefgiklmnoprstuvwy", "s": "acefhiklmopstuwy", "t": "acdefhilmoprstuwy",
    "u": "abcdefgilmnoprst", "v": "aeio", "w": "aehinors", "x": "aceipt", "y": "inpst", "z": "e",
}  # fmt: skip

# Words and abbreviations that those pairs would miss.
_JARGON = word_set(
    "aes aws azure bcrypt behalf cbc cfg cmd conf csrf ctx db dsn ecdsa env gcm gcp github gitlab gpg hmac http https "
    "id json jwt k8s kms kwargs ldap mysql my npm oauth pbkdf pgp pkcs postgresql pwd pypi rsa sdk sha smtp "
    "sql src ssh ssl tls tmp txt utf uuid xml yaml yml your"
)
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"


def pieces(value: str) -> list[str]:
    """The runs of letters, split at camel case, in lower case."""
    return [piece.lower() for piece in regex(_PIECE).findall(value)]


def is_word(piece: str) -> bool:
    if piece in _JARGON:
        return True
    odd_pairs = sum(second not in _FOLLOWERS[first] for first, second in pairwise(piece))
    return len(piece) > 2 and odd_pairs <= len(piece) // 7 and regex("[aeiouy]").search(piece) is not None


def word_share(value: str) -> float:
    """How much of the value is words, separators aside. About 0.9 for names, 0.1 for random text."""
    length = len(value) - sum(map(value.count, "_-. "))
    return sum(len(piece) for piece in pieces(value) if is_word(piece)) / max(length, 1)


def is_wordy(value: str) -> bool:
    # Letters and digits that keep alternating can spell words by chance, above all in hexadecimal.
    return word_share(value) >= 0.6 and not regex(r"\d[A-Za-z]+\d+[A-Za-z]|[0-9a-f]{16}").search(value)


def is_counting(value: str) -> bool:
    """Whether letters and digits mostly repeat or count up, as in `abc123def456` or `a1b2c3d4`."""
    steps = [
        ord(second) - ord(first)
        for kind in ("[a-z]", "[0-9]")
        for first, second in pairwise(regex(kind).findall(value.lower()))
    ]
    counting = sum(step in (0, 1, -9) for step in steps)  # -9 is from 9 to 0
    return len(steps) >= 4 and counting >= 0.78 * len(steps)


_SHORTEST_RANDOM = 12
_RUNS = "abcdefghijklmnopqrstuvwxyz 01234567890 9876543210 qwertyuiop"


def is_random(value: str) -> bool:
    """Whether a generator made it: half of it remains without its words, years and counting runs."""
    if len(value) < _SHORTEST_RANDOM or len(set(value)) < 6 or is_counting(value):
        return False
    if value.islower() and not regex(r"\d").search(value):
        return False  # words that run together
    rest = regex(_PIECE).sub(lambda piece: " " if len(piece[0]) > 3 and is_word(piece[0].lower()) else piece[0], value)
    rest = regex(r"20[12]\d|[-_. ]").sub("", rest.lower())
    counting = {at + step for at in range(len(rest) - 2) if rest[at : at + 3] in _RUNS for step in range(3)}
    return len(rest) - len(counting) >= max(8, len(value) / 2)


def is_strong_password(value: str) -> bool:
    """Whether it is what people choose where a capital, a digit and a symbol are required: `Harbor@2024`."""
    return regex(r"[A-Z][A-Za-z]{2,}+(?:[@$%&*!]\d{3,}+|#20\d\d|\d{2,}+[!@#$%&*])\S{0,8}").fullmatch(value) is not None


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
    """Whether it is like `Blue-Whale-Sunrise`, and no identifier, description or product's default."""
    return (
        regex(_PHRASE).fullmatch(value) is not None
        and not any(piece in _GRAMMAR or piece in _POINTERS for piece in pieces(value))
        and not regex(_TOPICS).search(value.lower())
        and not regex(_PRODUCTS).fullmatch(value.lower())
    )


def is_pointer(value: str) -> bool:
    """Whether it says where the secret is, or that there is none yet: `see-vault-item-42`, `TBD-2025`."""
    first = regex(r"([A-Za-z]++)[-_:]").match(value)
    if not first or first[1].lower() not in _POINTERS:
        return False
    return all(len(piece) < 4 or is_word(piece) for piece in pieces(value[first.end() :])) and not regex(
        r"\d[A-Za-z]+\d|[a-z][A-Z]{2}"
    ).search(value)
