"""The model that a tool gets on this machine: the team's answer, under the member's overrides and switches."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from teamlint.machine.files import shown
from teamlint.machine.overrides import Overrides
from teamlint.machine.switches import SWITCHABLE, Switches
from teamlint.resolve.audience import Context
from teamlint.resolve.models import Reason, choose_model
from teamlint.resolve.resolver import Resolver
from teamlint.team import kinds
from teamlint.team.aliases import Alias
from teamlint.team.tools import Tool

# The values are public, in JSON. All but `override` and `switch` are those of `show`.
DecidedBy = Literal["unset", "literal", "alias", "override", "switch", "alias-unmapped", "aliases-broken"]

# A switch routes these names to the gateway's models.
_KEPT_BY_SWITCHED_CLAUDE = ("opus", "sonnet", "haiku")


class LocalChoice(NamedTuple):
    decided_by: DecidedBy
    model: str | None = None  # None leaves the tool to its default
    effort: str | None = None
    source: str | None = None  # the file that decides it


class LocalModels:
    def __init__(self, resolver: Resolver, context: Context, overrides: Overrides, switches: Switches) -> None:
        self._aliases = resolver.team.aliases
        self._overrides = overrides
        self._switches = switches
        received = resolver.received(context, kinds.ALIAS)
        self._received = {alias.name: alias for alias in received if isinstance(alias, Alias)}
        resolutions = (resolver.resolve(kinds.ALIAS, name) for name in resolver.definitions(kinds.ALIAS))
        self._clashing = any(clash.includes(context) for each in resolutions for clash in each.clashes)

    def choose(self, value: str | None, tool: Tool) -> LocalChoice:
        """For a `model` value: an alias, a model's name, or nothing."""
        alias = self._received.get(value or "")
        team = choose_model(value, tool, self._aliases, alias)
        if value is None:
            return LocalChoice("unset")
        if team.reason is Reason.HELD or self._clashing:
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

    def choose_judge(self, value: str | None, tools: Iterable[Tool]) -> tuple[Tool | None, LocalChoice]:
        """The first of these tools that can judge a scorer with this `model`. Without one, why not."""
        choice = LocalChoice("alias-unmapped")
        for tool in tools:
            choice = self.choose(value, tool)
            if choice.decided_by == "aliases-broken":
                break
            if choice.decided_by != "alias-unmapped":
                # CodeBuddy's judge is launched without an effort.
                return tool, choice._replace(effort=None) if tool.base == "codebuddy" else choice
        return None, choice
