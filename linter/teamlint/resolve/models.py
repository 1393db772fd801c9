"""The model that each tool gets for an agent or an alias, and the rule that decided it."""

from enum import Enum
from typing import NamedTuple

from teamlint.team.agents import Agent
from teamlint.team.aliases import Alias, Aliases
from teamlint.team.tools import Tool


class Reason(Enum):
    EXTRAS = "set in tool_extras"
    UNSET = "no model is set"
    HELD = "the aliases do not load"
    LITERAL = "written as a model name"
    ALIAS = "mapped by the alias"
    UNMAPPED = "the alias has no model for this tool"


class Choice(NamedTuple):
    reason: Reason
    model: str | None = None  # None leaves the tool to its default
    effort: str | None = None


def choose_model(value: str | None, tool: Tool, aliases: Aliases, alias: Alias | None) -> Choice:
    """`alias` is the definition of `value` that the member gets, if any."""
    if value is None:
        return Choice(Reason.UNSET)
    if aliases.broken:
        return Choice(Reason.HELD)
    if value not in aliases.names:
        return Choice(Reason.LITERAL, value)
    if option := alias and alias.option_for(tool):
        return Choice(Reason.ALIAS, option.model, option.effort if tool.effort_field else None)
    return Choice(Reason.UNMAPPED)


def choose_agent_model(agent: Agent, tool: Tool, aliases: Aliases, alias: Alias | None) -> Choice:
    value = agent.node["model"].string
    if agent.is_markdown:
        return Choice(Reason.LITERAL, value) if value else Choice(Reason.UNSET)
    own_effort = agent.extra(tool, tool.effort_field).string if tool.effort_field else None
    if pinned := agent.extra(tool, "model"):
        return Choice(Reason.EXTRAS, pinned.text, own_effort)
    choice = choose_model(value, tool, aliases, alias)
    return choice._replace(effort=own_effort) if own_effort else choice
