"""Keeping the keys that a judge was given out of what it prints."""

import re
from collections.abc import Iterator
from typing import Any

_SECRET_NAME = re.compile(r"key|token|secret|passw|header|^(?:access|refresh)$", re.IGNORECASE)
_NAMES_A_VARIABLE = ("env_key", "env_http_headers")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_SHORTEST = 8


def masked(text: str, given: Any) -> str:
    """`given` holds variables and settings, at any depth. Text that was JSON stays JSON."""
    for secret in sorted(set(_secrets(given, secret=False)), key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, "<REDACTED:key>")
    return text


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
