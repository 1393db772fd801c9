"""How long to wait before asking again."""

import math
import random
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from teamlint.scoring.store import clock

FIRST_PAUSE = 0.5


def pause_after(attempt: int, asked: float | None) -> float:
    """Attempts count from 1. The jitter keeps parallel calls apart, and never shortens what the server asked for."""
    return (FIRST_PAUSE * 2.0 ** (attempt - 1) if asked is None else asked) * random.uniform(1, 1.25)


def asked_pause(headers: Mapping[str, str]) -> float | None:
    """In seconds. None if the server names no time that lies ahead."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 < (seconds := float(headers.get(name, "")) * unit) < math.inf:
                return seconds
    if until := _moment(headers.get("retry-after", "")):
        # By the server's clock, since this machine's may be wrong.
        seconds = (until - (_moment(headers.get("date", "")) or clock.now())).total_seconds()
        return seconds if seconds > 0 else None
    return None


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
