"""Changed files that may matter to members, in ways that `impact` cannot follow."""

import posixpath
from collections.abc import Collection
from typing import Any

from teamlint import kinds
from teamlint.source.roots import SETTINGS_FILE
from teamlint.syntax.dialects import CORE
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.entries import command_texts
from teamlint.team.layout import is_copied
from teamlint.team.model import Team
from teamlint.team.scripts import is_inert, lifecycle_scripts
from teamlint.team.settings import CULTURE_FILE, TAGS_FILE

_ROOT_HOOKS = "hooks/hooks.yaml"
_FILES = (TAGS_FILE, CULTURE_FILE, ".gitmodules")
_FOLDERS = ("tools/", "hooks/", "mcp/", "scripts/", "team-scripts/")
_RUNNERS = (kinds.HOOK, kinds.SERVER)
_TRACED_SETTINGS = {
    ("description",),
    *(("sharing", "hooks", key) for key in ("autoApply", "requireTeamScripts")),
    *(("sharing", "mcp", key) for key in ("autoApply", "allowedCommands", "allowedHosts")),
}

Keys = tuple[str, ...]


def untraced_files(base: Team, head: Team, touched: Collection[str]) -> list[str]:
    scripts = {posixpath.normpath(path.text) for team in (base, head) for path in lifecycle_scripts(team).values()}
    # A script may read whatever lies beside it.
    folders = (*_FOLDERS, *(f"{folder}/" for path in scripts if (folder := posixpath.dirname(path))))
    entries = [team.entries[kind] for team in (base, head) for kind in _RUNNERS]
    lists = {file.path for each in entries for file in each.files.values()}
    own_folders = tuple(f"{item.folder}/" for each in entries for item in each.written if item.folder)
    commands = "\n".join(text.text for each in entries for item in each.written for text in command_texts(item.node))

    def may_matter(path: str) -> bool:
        if path == SETTINGS_FILE:
            return _settings_differ(base, head)
        if path == _ROOT_HOOKS:
            return _built_in_hooks(base) != _built_in_hooks(head)
        if path in lists or path.startswith(own_folders) or not is_copied(path):
            return False
        is_used = path in scripts or path in _FILES or path.endswith("/.removed") or _is_named(path, commands)
        is_beside = path.startswith(folders) and not is_inert(path)
        return (is_used or is_beside) and not _has_same_data(base, head, path)

    return sorted(filter(may_matter, touched))


def _is_named(path: str, commands: str) -> bool:
    return f"/{path}" in commands or path in commands.split()


def _built_in_hooks(team: Team) -> dict[Keys, Any]:
    file = team.entries[kinds.HOOK].files.get(None)
    return _leaves(file.root["builtin"]) if file else {}


def _settings_differ(base: Team, head: Team) -> bool:
    if not head.settings or not head.settings.is_valid:
        return False  # pull stops, which is reported
    old, new = (_leaves(team.settings.root) if team.settings else {} for team in (base, head))
    return any(old.get(keys) != new.get(keys) for keys in (old.keys() | new.keys()) - _TRACED_SETTINGS)


def _leaves(root: Node) -> dict[Keys, Any]:
    """The values by their keys, down to the depth of the settings that are traced."""
    leaves: dict[Keys, Any] = {}
    pending: list[tuple[Keys, Node]] = [((), root)] if root else []
    for keys, node in pending:
        is_section = keys in ((), ("sharing",), ("sharing", "hooks"), ("sharing", "mcp"))
        if is_section and node.type == "mapping":
            pending += [((*keys, key), value) for key, value in node.entries.items()]
        else:
            leaves[keys] = node.data
    return leaves


def _has_same_data(base: Team, head: Team, path: str) -> bool:
    """Whether only the comments or layout of a YAML file differ."""
    if not path.endswith((".yaml", ".yml")):
        return False
    texts = (team.tree.read(path).text if path in team.tree.entries else None for team in (base, head))
    old, new = (None if text is None else parse_yaml(path, text, CORE) for text in texts)
    return isinstance(old, Node) and isinstance(new, Node) and bool(old.data == new.data)
