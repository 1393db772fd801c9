"""What the user chose for a run."""

from typing import Literal, NamedTuple

Profile = Literal["fast", "standard", "strict"]


class Settings(NamedTuple):
    tools: tuple[str, ...] = ()  # the team's tools; empty if unknown
    profile: Profile = "standard"
    select: tuple[str, ...] = ()  # rule ids and categories
    ignore: tuple[str, ...] = ()
    extra_tools: tuple[str, ...] = ()  # ids that are newer than this release of teamlint
    extra_agents: tuple[str, ...] = ()  # agents that members have of their own
