"""The model that a tool gets on this machine: the team's answer, under the member's overrides and switches."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from teamlint import kinds
from teamlint.findings import Fault
from teamlint.machine.files import LocalFile, Problem, shown, teamai_home
from teamlint.resolve.member import Member
from teamlint.resolve.models import Reason, alias_for, choose_model
from teamlint.team.aliases import ALIASES_FILE, Alias, Aliases, Option
from teamlint.team.model import Team
from teamlint.team.tools import Tool
from teamlint.wording import quote, suggestion


class AliasOverride(NamedTuple):
    alias: str
    tool: str  # the key as written, which may be the one that a tool falls back to
    option: Option | None  # None for `~` and `default`


class Overrides:
    """The member's own aliases, in `~/.teamai/models/aliases.yaml`. One file serves all of their teams."""

    def __init__(self, team: Team) -> None:
        self.file = LocalFile(teamai_home() / "models" / ALIASES_FILE, f"models/{ALIASES_FILE}")
        self._team = team
        loaded = Aliases(self.file.documents, team.tools)
        self._aliases = loaded.items
        # The grammar is the team's, but for one thing: an entry may be null.
        nulls = {entry.span for alias in loaded.items for entry in alias.node.entries.values() if entry.type == "null"}
        self._faults = [
            fault
            for document in loaded.files
            for fault in document.faults
            if fault.kind != "invalid" or fault.span not in nulls
        ]
        # While it is, no alias resolves for this member.
        self.broken = any(fault.level == "fail" for fault in self._faults)
        self.entries = {(each.alias, each.tool): each for each in self._overrides()} if not self.broken else {}

    def find(self, alias: str, tool: Tool) -> AliasOverride | None:
        return self.entries.get((alias, tool.base)) or self.entries.get((alias, tool.alias_fallback or ""))

    def problems(self) -> Iterator[Problem]:
        names = self._team.aliases.names
        foreign = [alias for alias in self._aliases if alias.name not in names]
        for fault in self._faults:
            if fault.level == "fail":
                help = f"{fault.help} Until then, no alias resolves on this machine."
                yield self.file.problem("fail", "member-aliases-invalid", fault.message, help, fault.span)
            elif not any(_holds(alias, fault) for alias in foreign):
                yield self.file.problem(fault.level, "member-alias-dropped", fault.message, fault.help, fault.span)
        for alias in foreign if not self._team.aliases.broken else ():
            message = f"{quote(alias.name)} is not an alias of this team, so your entry has no effect here"
            help = suggestion(alias.name, names, "Only the team can define an alias. Keep it if another team uses it.")
            yield self.file.problem("info", "member-alias-unused", message, help, alias.span)

    def _overrides(self) -> Iterator[AliasOverride]:
        for alias in self._aliases:
            for id, entry in alias.node.entries.items() if alias.name in self._team.aliases.names else ():
                tool = self._team.tools.get(id)
                if tool and tool.takes_agents and not tool.extends:
                    opts_out = entry.type == "null" or entry.string == "default"
                    yield AliasOverride(alias.name, id, None if opts_out else alias.option_for(tool))


def _holds(alias: Alias, fault: Fault) -> bool:
    return fault.span.start is not None and alias.node.start <= fault.span.start <= alias.node.end


# Variants such as `tclaude` are never switched.
SWITCHABLE = ("claude", "codex", "opencode", "codebuddy", "workbuddy", "omp", "muse", "pi", "agy")


class Switches:
    """The tools that `teamai models switch` has pointed at a model profile.

    The record also holds API keys. Only the names of tools and profiles are taken from it.
    """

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


# The values are public, in JSON. All but `override` and `switch` are those of `show`.
DecidedBy = Literal["unset", "literal", "alias", "override", "switch", "alias-unmapped", "aliases-broken"]

# A switch routes these names to the gateway's models.
_KEPT_BY_SWITCHED_CLAUDE = ("opus", "sonnet", "haiku")


class LocalChoice(NamedTuple):
    """A tool's model, and what decided it."""

    decided_by: DecidedBy
    model: str | None = None  # None leaves the tool to its default
    effort: str | None = None
    source: str | None = None  # the file that decides it


class LocalModels:
    """Chooses models for one member on this machine."""

    def __init__(self, member: Member, overrides: Overrides, switches: Switches) -> None:
        self._member = member
        self._aliases = member.members.team.aliases
        self.tools = member.members.team.tools
        self._overrides = overrides
        self._switches = switches

    def choose(self, value: str | None, tool: Tool) -> LocalChoice:
        """The model of a tool for a `model` value: an alias, a model's name, or nothing."""
        alias = alias_for(self._member, value)
        team = choose_model(value, tool, self._aliases, alias)
        if value is None:
            return LocalChoice("unset")
        if self._member.holds(kinds.ALIAS):
            return LocalChoice("aliases-broken")
        if team.reason is Reason.LITERAL:
            return LocalChoice("literal", value)
        if self._overrides.broken:
            return LocalChoice("aliases-broken", source=shown(self._overrides.file.path))
        if self._switches.broken and tool.id in SWITCHABLE:
            return LocalChoice("aliases-broken", source=shown(self._switches.file.path))
        source = alias.path if alias else None
        choice = LocalChoice("alias" if team.model else "alias-unmapped", team.model, team.effort, source)
        if override := self._overrides.find(value, tool):
            model, effort = override.option or (None, None)
            effort = effort if tool.effort_field else None
            choice = LocalChoice("override", model, effort, shown(self._overrides.file.path))
        if choice.model and tool.id in self._switches.profiles:
            kept = tool.id == "claude" and choice.model in _KEPT_BY_SWITCHED_CLAUDE
            return LocalChoice("switch", choice.model if kept else None, source=shown(self._switches.file.path))
        return choice
