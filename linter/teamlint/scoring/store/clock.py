"""Time, as the protocol writes it: `2026-11-02T09:05:00.000Z`."""

from datetime import UTC, datetime

LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_FAR_AHEAD = datetime(9000, 1, 1, tzinfo=UTC)  # leaves room to add a window


def now() -> datetime:
    """The time to the millisecond, so that it equals its own stamp."""
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


def stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def instant(text: object) -> datetime:
    """The moment in a timestamp. What is no timestamp counts as LONG_AGO."""
    try:
        moment = datetime.fromisoformat(text) if isinstance(text, str) else LONG_AGO
        return min(moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC), _FAR_AHEAD)
    except (ValueError, OverflowError):
        return LONG_AGO
