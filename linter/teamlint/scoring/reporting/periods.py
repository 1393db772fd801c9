"""Days, weeks and months, in UTC. A period is known by its first day, and a week starts on Monday."""

from datetime import date, timedelta

PERIODS = ("day", "week", "month")
_MOST_DAYS, _MOST_WEEKS = 21, 26


def suited_to(first: date, last: date) -> str:
    days = (last - first).days
    return "day" if days < _MOST_DAYS else "week" if days < 7 * _MOST_WEEKS else "month"


def start_of(day: date, period: str) -> date:
    if period == "month":
        return day.replace(day=1)
    return day - timedelta(day.weekday()) if period == "week" else day


def ordinal(day: date, period: str) -> int:
    """One more for each later period."""
    if period == "month":
        return day.year * 12 + day.month
    return start_of(day, period).toordinal() // (7 if period == "week" else 1)
