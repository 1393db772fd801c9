"""Whether labels may leave this machine, and under which name."""

import os
import re

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.setup import Setup
from teamlint.wording import quote

_MEMBER_VARIABLE = "TEAMLINT_MEMBER"
_LONGEST_NAME = 100  # bytes
# Every teammate checks the folder out, on whatever system.
_UNFIT_FOR_A_FOLDER = re.compile(
    r'^[. ]|[. ]$|[/\\<>:"|?*]|^git~[0-9]$|^(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|$)', re.IGNORECASE
)


def why_withheld(setup: Setup) -> str | None:
    """The choice that keeps labels here, if any. Raises `consent_unknown` if one may be hidden in a broken file."""
    preferences, settings = setup.preferences, setup.team.settings
    if preferences.is_http:
        return "teamai gets this team over HTTP, which has no reports branch."
    if preferences.reports_usage is not None:
        return None if preferences.reports_usage else "`usageReportEnabled` is off in your teamai config."
    if preferences.unreadable:
        raise _unknown(preferences.unreadable, "Mend the file.")
    if settings is None:
        return None
    if settings.root.type != "mapping" or any(fault.kind == "encoding" for fault in settings.faults):
        raise _unknown(settings.path, "`teamlint check` says why.")
    switch = settings.root["usageReport"]
    if switch.type in ("missing", "null") or switch.data is True:
        return None
    return f"`usageReport` is off in the team's {quote(settings.path)}."


def member_name(setup: Setup, given: str | None) -> str:
    """Raises `member_invalid`. A name is never mended, since labels would then go under one that nobody chose."""
    sources = {
        "--member": given,
        _MEMBER_VARIABLE: os.environ.get(_MEMBER_VARIABLE) or None,
        "teamai's config": setup.preferences.username,
    }
    source, name = next(((source, name) for source, name in sources.items() if name is not None), ("", "unknown"))
    if not name or not name.isprintable() or len(name.encode()) > _LONGEST_NAME or _UNFIT_FOR_A_FOLDER.search(name):
        cause = f"The member's name {quote(name)}, from {source}, cannot be the name of a folder."
        remedy = f"Give a plain one with `teamlint labels publish --member NAME`, or in {_MEMBER_VARIABLE}."
        raise ScoringError("member_invalid", f"{cause} {remedy}")
    return name


def _unknown(path: str, remedy: str) -> ScoringError:
    return ScoringError("consent_unknown", f"{quote(path)} cannot be read, and may turn usage reporting off. {remedy}")
