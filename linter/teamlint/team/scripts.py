"""The files of a team that its hooks, servers and lifecycle scripts run."""

import posixpath
import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team.entries import LIST_FILES
from teamlint.team.items import Item
from teamlint.team.model import Team

TEAM_SCRIPTS = ".teamai/team-scripts/"
COMMAND_WORD = r"[\w./-]++"

_DEEPEST = 12
_INERT_NAMES = ("readme", "license", "changelog", ".gitkeep", ".gitignore")


def lifecycle_scripts(team: Team) -> dict[str, Node]:
    """The `path` of each script in `teamai.yaml`, by its event, such as `postPull`."""
    scripts = team.settings.root["scripts"].entries if team.settings else {}
    return {event: script["path"] for event, script in scripts.items() if script["path"].string}


def named_scripts(team: Team, entry: Item) -> Iterator[str]:
    """The files of the repo that the command of a hook or server names."""
    command = " ".join(node.text for node in (entry.node["command"], *entry.node["args"].items)).replace('}"/', "}/")
    own = str(LIST_FILES[entry.kind].folder_variable).removeprefix("${")
    homes = {f"{own}/": f"{entry.folder}/", "team-repo/": ""}
    if "/skills/" in command:  # as a tool's folder holds them
        homes |= {f"/skills/{skill.name}/": f"{skill.folder}/" for skill in team.items[kinds.SKILL]}
    for prefix, folder in homes.items():
        for rest in command.split(prefix)[1:]:
            name = re.split(r"[^\w./-]", rest, maxsplit=1)[0]
            if team.tree.entry(path := posixpath.normpath(folder + name)) is Entry.FILE:
                yield path
    for word in re.findall(COMMAND_WORD, command):  # from the top of a clone, wherever that lies
        parts = word.split("/")[-_DEEPEST:]
        paths = ("/".join(parts[start:]) for start in range(len(parts) - 1))
        yield from (path for path in paths if team.tree.entry(path) is Entry.FILE)


def is_inert(path: str) -> bool:
    """Whether it is one of the files that lie beside scripts, and that none reads."""
    name = posixpath.basename(path).lower()
    return name in _INERT_NAMES or (name.endswith((".md", ".txt")) and name.partition(".")[0] in _INERT_NAMES)
