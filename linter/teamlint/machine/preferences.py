"""What the member has chosen in teamai's own config."""

from typing import NamedTuple

from teamlint.machine.config import CONFIG_FILE, Configs, MemberConfig
from teamlint.machine.files import LocalFile, shown, teamai_home
from teamlint.machine.judges import VERIFIED, strictest
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document


class Preferences(NamedTuple):
    username: str | None
    reports_usage: bool | None  # None leaves it to the team
    isolation: str
    unreadable: str | None  # a config that may hold a choice, and does not parse
    is_http: bool = False  # teamai gets the team over HTTP, so there is no branch to report to


def read_preferences(own: MemberConfig | None, configs: Configs) -> Preferences:
    """`own` is the config for this team. A restriction holds even from a config that teamai could not use."""
    files = [own.file] if own else []
    files += [LocalFile(path) for path in configs.broken_files]
    files.append(LocalFile(teamai_home() / CONFIG_FILE))
    documents = {shown(file.path): file.documents.yaml(file.name, "config") for file in files if file.exists}
    roots = [document.root for document in documents.values()]
    unreadable = next((path for path, document in documents.items() if not _is_legible(document)), None)
    chosen = _switch(roots[0]) if own else None
    switches = [chosen] if chosen is not None else [False for root in roots if _switch(root) is False]
    levels = [node.string or VERIFIED for root in roots if (node := root["scoring"]["isolation"])]
    broken = [documents[name].root for name in map(shown, configs.broken_files) if name in documents]
    for_this_team = roots[:1] if own else broken
    return Preferences(
        next(filter(None, (root["username"].string for root in roots)), None),
        switches[0] if switches else None,
        strictest(*levels),
        unreadable,
        any(root["repo"]["kind"].string == "http" for root in for_this_team),
    )


def _is_legible(document: Document) -> bool:
    return document.is_valid and document.root.type in ("mapping", "null", "missing")


def _switch(root: Node) -> bool | None:
    """Only `true` is consent."""
    node = root["usageReportEnabled"]
    return None if node.type in ("missing", "null") else node.data is True
