"""Why a member lacks something, and what keeps a sound resource from everyone."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.releases import Quirk
from teamlint.resolve.resolver import Resolver
from teamlint.resolve.tools import reaches_a_tool
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.store import Entry
from teamlint.team.items import Item
from teamlint.team.markdown import is_installed_flat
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
    ABORTED = "aborted"  # pull throws before it comes to it
    TOO_NEW = "too-new"  # for the release
    NO_VARIABLE = "no-variable"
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
    if OVERWRITTEN.get((item.kind.id, item.name)) and Quirk.NO_TEAMAI_SKILL not in team.release.quirks:
        return Barrier(WithheldReason.BUILT_IN)
    if Quirk.EARLY_BUILT_INS in team.release.quirks and _is_overwritten_early(team, item):
        return Barrier(WithheldReason.BUILT_IN)
    if not reaches_a_tool(team, item):
        return Barrier(WithheldReason.NO_TOOL)
    if item.kind not in (kinds.HOOK, kinds.SERVER):
        return None
    if not all(is_token(program.text) for program in item.node["requires"].strings):
        return Barrier(WithheldReason.DROPPED)
    if team.settings and team.settings.root["sharing"][item.kind.folder]["autoApply"].data is False:
        return Barrier(WithheldReason.NOT_APPLIED, (SETTINGS_FILE,))
    return None


def false_folders(resolver: Resolver) -> Iterator[tuple[Kind, str, int]]:
    """The files that pull opens as folders of a kind, each with those whose pull does."""
    tree, contexts = resolver.team.tree, resolver.contexts
    everyone = contexts.everyone.allowed
    for kind in (kinds.SKILL, kinds.RULE, kinds.DOC, kinds.AGENT, kinds.CLAUDEMD):
        if tree.entry(kind.folder) is Entry.FILE:
            yield kind, kind.folder, everyone
        for name, listers in contexts.listed(kind).items() if kind in (kinds.SKILL, kinds.CLAUDEMD) else ():
            if tree.entry(path := f"{kind.folder}/{name}") is Entry.FILE:
                # Pull looks into the skills of other roles too, for copies to remove.
                yield kind, path, everyone & ~contexts.unfiltered if kind is kinds.SKILL else listers


def _is_overwritten_early(team: Team, item: Item) -> bool:
    """By one of the resources that teamai shipped up to 0.25.0. Some come only with recall."""
    if (item.kind.id, item.name) not in OVERWRITTEN or item.name == "teamai" or not is_installed_flat(item):
        return False
    recalls = team.settings is not None and team.settings.root["sharing"]["recall"]["enabled"].data is True
    return recalls or item.name == "team-wiki-codebase"
