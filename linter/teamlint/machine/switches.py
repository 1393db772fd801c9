"""The tools that `teamai models switch` has pointed at a model profile.

The record also holds API keys. Only the names of tools and profiles are taken from it.
"""

import json
from collections.abc import Iterator

from teamlint.machine.files import LocalFile, Problem, teamai_home

# Variants such as `tclaude` are never switched.
SWITCHABLE = ("claude", "codex", "opencode", "codebuddy", "workbuddy", "omp", "muse", "pi", "agy")


class Switches:
    def __init__(self) -> None:
        self.file = LocalFile(teamai_home() / "models" / "managed.json")
        profiles = _profiles(self.file.text or "") if self.file.exists else {}
        # While it is, no alias resolves for a tool that can be switched.
        self.broken = profiles is None
        self.profiles = profiles or {}  # by tool

    def problems(self) -> Iterator[Problem]:
        if self.broken:
            message = "the record of model switches is unreadable, so no alias resolves for a switchable tool"
            help = "Restore the file, or move it aside and check each tool's own model settings by hand."
            yield self.file.problem("fail", "switches-invalid", message, help)


def _profiles(text: str) -> dict[str, str] | None:
    try:
        record = json.loads(text)
        profiles = {tool: state["profile"] for tool, state in record["agents"].items()}
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return None
    if record.get("version") != 1 or not all(isinstance(profile, str) for profile in profiles.values()):
        return None
    return {tool: profiles[tool] for tool in SWITCHABLE if tool in profiles}
