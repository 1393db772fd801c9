"""What the member has chosen in teamai's own config."""

from typing import NamedTuple

from teamlint.machine.config import CONFIG_FILE, Configs, MemberConfig
from teamlint.machine.files import LocalFile, shown, teamai_home
from teamlint.machine.judges import VERIFIED
from teamlint.resolve.scoring import Setting
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document


class Preferences(NamedTuple):
    username: str | None
    reports_usage: bool | None  # None leaves it to the team
    isolation: list[Setting]  # what each config asks for
    unreadable: str | None  # a config that may hold a choice, and does not parse
    is_http: bool = False  # teamai gets the team over HTTP, so there is no branch to report to


def read_preferences(own: MemberConfig | None, configs: Configs) -> Preferences:
    """The member's choices, where `own` is this team's config. A restriction holds even from a broken config."""
    files = [own.file] if own else []
    files += [LocalFile(path) for path in configs.broken_files]
    files.append(LocalFile(teamai_home() / CONFIG_FILE))
    documents = {shown(file.path): file.documents.yaml(file.name, "config") for file in files if file.exists}
    roots = [document.root for document in documents.values()]
    unreadable = next((path for path, document in documents.items() if not _is_legible(document)), None)
    chosen = _switch(roots[0]) if own else None
    switches = [chosen] if chosen is not None else [False for root in roots if _switch(root) is False]
    levels = {path: document.root["scoring"]["isolation"] for path, document in documents.items()}
    broken = [documents[name].root for name in map(shown, configs.broken_files) if name in documents]
    for_this_team = roots[:1] if own else broken
    return Preferences(
        next(filter(None, (root["username"].string for root in roots)), None),
        switches[0] if switches else None,
        [Setting(node.string or VERIFIED, path) for path, node in levels.items() if node],
        unreadable,
        any(root["repo"]["kind"].string == "http" for root in for_this_team),
    )


def _is_legible(document: Document) -> bool:
    return document.is_valid and document.root.type in ("mapping", "null", "missing")


def _switch(root: Node) -> bool | None:
    """The choice to report usage, if one is made. Only `true` is consent."""
    node = root["usageReportEnabled"]
    return None if node.type in ("missing", "null") else node.data is True
