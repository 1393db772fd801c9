"""What the user chose for a run."""

import re
from typing import Literal, NamedTuple

Profile = Literal["fast", "standard", "strict"]
Version = tuple[int, int, int]


def parse_version(text: str) -> Version | None:
    """`0.25`, `0.25.0` or `v0.25.0`."""
    found = re.fullmatch(r"v?([0-9]{1,6})\.([0-9]{1,6})(?:\.([0-9]{1,6}))?", text.strip())
    return (int(found[1]), int(found[2]), int(found[3] or 0)) if found else None


class Settings(NamedTuple):
    tools: tuple[str, ...] = ()  # the team's tools; empty if unknown
    profile: Profile = "standard"
    select: tuple[str, ...] = ()  # rule ids and categories
    ignore: tuple[str, ...] = ()
    oldest_teamai: Version | None = None
    extra_tools: tuple[str, ...] = ()  # ids that are newer than this release of teamlint
    extra_agents: tuple[str, ...] = ()  # agents that members have of their own
