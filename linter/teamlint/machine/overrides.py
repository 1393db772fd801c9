"""The member's own aliases, in `~/.teamai/models/aliases.yaml`. One file serves all of their teams."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.findings import Fault
from teamlint.machine.files import LocalFile, Problem, teamai_home
from teamlint.team.aliases import ALIASES_FILE, Alias, Aliases, Option
from teamlint.team.model import Team
from teamlint.team.tools import Tool
from teamlint.wording import quote, suggestion


class Override(NamedTuple):
    alias: str
    tool: str  # the key as written, which may be the one that a tool falls back to
    option: Option | None  # None for `~` and `default`


class Overrides:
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

    def find(self, alias: str, tool: Tool) -> Override | None:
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

    def _overrides(self) -> Iterator[Override]:
        for alias in self._aliases:
            for id, entry in alias.node.entries.items() if alias.name in self._team.aliases.names else ():
                tool = self._team.tools.get(id)
                if tool and tool.takes_agents and not tool.extends:
                    opts_out = entry.type == "null" or entry.string == "default"
                    yield Override(alias.name, id, None if opts_out else alias.option_for(tool))


def _holds(alias: Alias, fault: Fault) -> bool:
    return fault.span.start is not None and alias.node.start <= fault.span.start <= alias.node.end
