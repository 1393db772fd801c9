"""Which of a member's tools get an item."""

from enum import Enum

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.releases import Quirk
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.agents import Agent
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.team.settings import is_below_home
from teamlint.team.tools import Tool, unknown_tool

# The keys of a `toolPaths` entry that say where a kind goes. Any one of them is enough.
PATH_KEYS = {
    kinds.SKILL: ("skills",),
    kinds.RULE: ("rules",),
    kinds.CLAUDEMD: ("claudemd",),
    kinds.AGENT: ("agents",),
    kinds.HOOK: ("settings", "hooks"),
    kinds.SERVER: ("mcp", "mcpProject"),
}

_CLAUDES = ("claude", "claude-internal", "tclaude")
_CODEXES = ("codex", "codex-internal", "tcodex")
# The tools that are known to have these paths by default.
_WITH_PATH = {
    kinds.RULE: (*_CLAUDES, "cursor", "copilot", "codebuddy", "qoder", "kiro"),
    kinds.CLAUDEMD: (*_CLAUDES, "copilot", "codebuddy", "workbuddy"),
    kinds.HOOK: (*_CLAUDES, *_CODEXES, "cursor", "copilot", "codebuddy", "workbuddy", "qoder"),
}


class Skip(Enum):
    """Why a tool lacks an item that is meant for it. The values are public, in JSON."""

    TOOL_PATHS = "tool-paths"
    EVENT = "event"
    TRANSPORT = "transport"


def has_default_path(tool: Tool, kind: Kind) -> bool:
    if kind is kinds.SERVER:
        return bool(tool.mcp_transports)
    return tool.is_known and (kind not in _WITH_PATH or tool.base in _WITH_PATH[kind])


def named_tools(team: Team, item: Item) -> list[str] | None:
    """The ids that an item is limited to by its own keys or its form. None if it is meant for every tool."""
    if isinstance(item, Agent):
        is_limited = item.is_markdown or item.node["targets"].type in ("list", "string") or item.unwritten
        return [id for id, tool in team.tools.items() if item.reaches(tool)] if is_limited else None
    named = item.node["tools"] if item.kind in (kinds.HOOK, kinds.SERVER) else MISSING
    return [id.text for id in named.strings] if named.type == "list" else None


def skip_of(team: Team, item: Item, tool: Tool) -> Skip | None:
    """Why this tool does not get the item, leaving aside `named_tools`."""
    if item.kind in PATH_KEYS and not _has_path(team, tool, item.kind):
        return Skip.TOOL_PATHS
    if item.kind is kinds.SERVER and item.node["transport"].text not in tool.mcp_transports:
        return Skip.TRANSPORT
    if item.kind is kinds.HOOK and tool.hook_events is not None and item.node["event"].text not in tool.hook_events:
        return Skip.EVENT
    return None


def skips(team: Team, item: Item, tools: list[Tool]) -> dict[str, Skip]:
    """By id, the tools that the item is meant for and that take its kind, and still do not get it."""
    named = named_tools(team, item)
    meant = (tool for tool in tools if (named is None or tool.id in named) and has_default_path(tool, item.kind))
    takers = (tool for tool in meant if not isinstance(item, Agent) or item.reaches(tool))
    return {tool.id: skip for tool in takers if (skip := skip_of(team, item, tool))}


def reaches_a_tool(team: Team, item: Item) -> bool:
    if item.kind not in PATH_KEYS:
        return True
    named, overrides = named_tools(team, item), _overrides(team)
    # Any id is accepted there, since this is how a team adds a tool of its own.
    own = [] if isinstance(item, Agent) else [unknown_tool(id) for id in overrides.entries if id not in team.tools]
    return any(
        (named is None or tool.id in named)
        and (item.reaches(tool) if isinstance(item, Agent) else tool.is_known)
        and not skip_of(team, item, tool)
        for tool in (*team.tools.values(), *own)
    )


def _overrides(team: Team) -> Node:
    return team.settings.root["toolPaths"] if team.settings else MISSING


def _has_path(team: Team, tool: Tool, kind: Kind) -> bool:
    overrides, replaces_all = _overrides(team), Quirk.TOOL_PATHS_REPLACE_ALL in team.release.quirks
    if not (paths := overrides[tool.id]):
        return not (replaces_all and overrides.type == "mapping")
    if kind is kinds.SERVER and replaces_all and not any(paths[key].string for key in ("skills", "settings", "agents")):
        return False  # it tells by these whether the tool is installed
    keys = PATH_KEYS[kind][:1] if kind is kinds.HOOK and replaces_all and tool.id != "copilot" else PATH_KEYS[kind]
    written = filter(None, ((paths["userScope"][key] or paths[key]).string for key in keys))
    return any(is_below_home(path) or not replaces_all for path in written)
