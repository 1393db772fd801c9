"""Durations as teamai writes them, such as `90m`."""

import re

_MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


def milliseconds(text: str) -> float | None:
    """None for text that is no duration above zero."""
    found = re.fullmatch(r"([0-9]++)(ms|[smhd])", text.strip())
    return (float(found[1]) * _MILLISECONDS[found[2]] or None) if found else None
