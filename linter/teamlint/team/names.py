"""teamai's rules for the names of namespaces and resources."""

import re
import unicodedata
from functools import lru_cache

BUILT_IN_PREFIX = "teamai-"

_DEVICE = re.compile(r"(?i)(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³])(?:\.|\Z)")
_FORBIDDEN = re.compile(r"[/\\:\x00-\x1f\x7f-\x9f]")
_TOKEN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")


def is_token(text: str) -> bool:
    return _TOKEN.fullmatch(text) is not None


def fold(name: str) -> str:
    """The form in which a file system that ignores case compares names."""
    if name.isascii():
        return name.lower()
    composed = unicodedata.normalize("NFC", name)
    return unicodedata.normalize("NFC", "".join(char.upper().lower() for char in composed))


def how_alike(first: str, second: str) -> str:
    """How two names of one fold differ, to follow "they"."""
    look_the_same = unicodedata.normalize("NFC", first) == unicodedata.normalize("NFC", second)
    return "differ only in how Unicode encodes them" if look_the_same else "differ only in case"


@lru_cache(4096)  # every walk of a folder asks again
def why_unsafe(name: str) -> str | None:
    """Why `name` cannot be a folder's name on every platform, to follow "it"."""
    if not name:
        return "is empty"
    if found := _FORBIDDEN.search(name):
        return f"holds `{found[0]}`" if found[0].isprintable() else "holds a control character"
    if name[-1] in ". ":
        return "ends in a dot or a space"
    return "is a device name on Windows" if _DEVICE.match(name) else None


# teamai installs these over a team's own, by kind and name. True if it does so in every release and setting.
OVERWRITTEN = {
    ("skill", "teamai"): True,
    ("skill", "team-wiki-codebase"): False,
    ("skill", "teamai-share-learnings"): False,
    ("agent", "teamai-recall"): False,
    ("rule", "teamai-recall"): False,
}
