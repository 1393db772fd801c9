"""Why a member lacks something, and what keeps a sound resource from everyone."""

from enum import Enum
from typing import NamedTuple

from teamlint import kinds
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.agents import Agent
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.team.names import OVERWRITTEN, is_token


class WithheldReason(Enum):
    """Why a member lacks something. The values are public, in JSON."""

    NOT_LISTED = "not-listed"
    ROOT_SKILL = "root-skill"
    OTHER_ROLES = "other-roles"
    REPLACED = "replaced"
    CLASH = "clash"
    HELD = "held"
    INVALID = "invalid"
    DROPPED = "dropped"
    NOT_ALLOWED = "not-allowed"  # by `sharing` in teamai.yaml
    NOT_APPLIED = "not-applied"  # until the member does it, since `autoApply` is off
    NO_TOOL = "no-tool"
    TOMBSTONED = "tombstoned"
    BUILT_IN = "built-in"
    OTHER_TAGS = "other-tags"
    NO_PROMPT = "no-prompt"
    NO_AGENT = "no-agent"
    NO_WORKFLOW = "no-workflow"
    CYCLE = "cycle"
    MOVED = "moved"  # to or from a place that the member does not draw from


class Barrier(NamedTuple):
    """What keeps a resource from every member who would get it."""

    why: WithheldReason
    causes: tuple[str, ...] = ()  # paths


def barrier_of(team: Team, item: Item) -> Barrier | None:
    if line := team.tombstones.of(item):
        return Barrier(WithheldReason.TOMBSTONED, (line.path,))
    if OVERWRITTEN.get((item.kind.id, item.name)):
        return Barrier(WithheldReason.BUILT_IN)
    if isinstance(item, Agent):
        return None if any(map(item.reaches, team.tools.values())) else Barrier(WithheldReason.NO_TOOL)
    if item.kind not in (kinds.HOOK, kinds.SERVER):
        return None
    if not _reaches_a_tool(team, item):
        return Barrier(WithheldReason.NO_TOOL)
    if not all(is_token(program.text) for program in item.node["requires"].strings):
        return Barrier(WithheldReason.DROPPED)
    if team.settings and team.settings.root["sharing"][item.kind.folder]["autoApply"].data is False:
        return Barrier(WithheldReason.NOT_APPLIED, (SETTINGS_FILE,))
    return None


def _reaches_a_tool(team: Team, entry: Item) -> bool:
    if (named := entry.node["tools"]).type != "list":
        return True
    ids = [id.text for id in named.strings]
    if team.settings and any(id in team.settings.root["toolPaths"] for id in ids if id not in team.tools):
        return True  # a tool of the team's own
    tools = [team.tools[id] for id in ids if id in team.tools]
    return any(entry.kind is kinds.HOOK or entry.node["transport"].text in tool.mcp_transports for tool in tools)
