"""What the user chose for a run: flags, over the team's `.teamlint.yaml`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from teamlint.findings import Fault, Level
from teamlint.leaks.model import HostPolicy
from teamlint.releases import Version

if TYPE_CHECKING:
    from teamlint.team.documents import Document

Profile = Literal["fast", "standard", "review", "strict"]
Levels = Mapping[str, Level | Literal["off"]]  # by rule id or category
PathFilter = Callable[[str], bool]


class Override(NamedTuple):
    matches: PathFilter
    levels: Levels


class Membership(NamedTuple):
    roles: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    assigned: bool = False  # `members.yaml` decides the roles, so having none still filters


class Flags(NamedTuple):
    """The choices made on the command line. An empty one leaves the config's in force."""

    tools: tuple[str, ...] = ()
    profile: Profile | None = None
    select: tuple[str, ...] = ()  # rule ids and categories
    ignore: tuple[str, ...] = ()
    only: tuple[Path, ...] = ()  # report on these files and folders, as the user named them
    oldest_teamai: Version | None = None
    teamai: Version | None = None  # load the team as this release reads it
    base: str | None = None  # report only what is new since this branch
    config_from: str | None = None  # the revision whose config, baseline and comments count
    commits_since: str | None = None  # also scan for leaks each commit that this branch lacks
    no_ignores: bool = False  # comments and baselines accept nothing
    no_cache: bool = False
    with_edits: bool = False  # the report carries each fix's edits, which is worth more time to try them
    unfiltered: bool = False  # `select` only adds rules, and `ignore` leaves out none
    as_review: bool = False  # keep the verdicts of teamai's review, under any profile that the config names
    member: Membership | None = None  # judge this member only
    is_earlier: bool = False  # the run is of a revision to compare with, which may lack a rule that flags name


class Settings(NamedTuple):
    tools: tuple[str, ...] = ()  # the team's tools; empty if unknown
    profile: Profile = "standard"
    as_review: bool = False
    is_earlier: bool = False
    unfiltered: bool = False
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    oldest_teamai: Version | None = None
    extra_tools: tuple[str, ...] = ()  # ids that are newer than this release of teamlint
    extra_agents: tuple[str, ...] = ()  # agents that members have of their own
    levels: Levels = MappingProxyType({})
    overrides: tuple[Override, ...] = ()
    exclude: PathFilter | None = None
    hosts: HostPolicy = HostPolicy()
    banned_models: tuple[str, ...] = ()  # names and globs
    own_host: str | None = None  # of the team's own repo, which is no leak
    minimum_test_strength: Mapping[str, int] = MappingProxyType({})  # by scorer
    minimum_test_strength_is_unreadable: bool = False  # the team may have set one that is missing above
    file: "Document | None" = None  # the config
    faults: tuple[Fault, ...] = ()  # of the config and the baseline

    def overlaid(self, flags: Flags) -> "Settings":
        chosen = self._replace(
            **{name: value for name, value in flags._asdict().items() if value and name in self._fields}
        )
        return chosen._replace(as_review=chosen.as_review or chosen.profile == "review")
