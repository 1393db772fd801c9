"""Keeping the keys that a judge was given out of what it prints."""

import re
from collections.abc import Iterator
from typing import Any

from teamlint.leaks.masking import SHORTEST_DISTINCTIVE, Masker

_SECRET_NAME = re.compile(r"key|token|secret|passw|header|^(?:access|refresh)$", re.IGNORECASE)
_NAMES_A_VARIABLE = ("env_key", "env_http_headers")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")


def key_masker(given: Any) -> Masker:
    """A masker of the keys among variables and settings, at any depth. Text that was JSON stays JSON."""
    keys = [key for key in _secrets(given, secret=False) if len(key) >= SHORTEST_DISTINCTIVE]
    return Masker.escaped(dict.fromkeys(keys, "key"))


def _secrets(value: Any, *, secret: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            if name not in _NAMES_A_VARIABLE:
                yield from _secrets(item, secret=secret or bool(_SECRET_NAME.search(name)))
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, secret=secret)
    elif isinstance(value, str):
        yield from _URL_PASSWORD.findall(value)
        if secret:  # of `Name: Bearer x`, a server may repeat just the last word
            yield from (line.split()[-1] for line in value.splitlines() if line.strip())
