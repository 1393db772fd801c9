"""The team's own settings: `teamai.yaml`, `tags.yaml` and `culture.md`."""

import re
from collections.abc import Iterable
from functools import reduce
from operator import getitem

from teamlint.findings import Fault, Note
from teamlint.releases import Quirk, Release
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.documents import Document, Documents, withhold_values
from teamlint.team.markdown import is_readable
from teamlint.wording import quote


def load_settings(documents: Documents) -> tuple[Document | None, list[Fault]]:
    """The file, and apart from it the faults of `sessions`, which do not make it invalid."""
    if SETTINGS_FILE not in documents.tree.entries:
        return None, []
    document = documents.yaml(SETTINGS_FILE, "teamai")
    document.check_shape()
    root = document.root
    private = [node for hook in webhooks(root) for node in (hook, hook["url"], hook["secret"])]
    faults = withhold_values(document.faults, [root["sharing"]["webhooks"]["endpoints"], *private])
    document.faults = [fault for fault in faults if not _fails_inside(fault, root["sessions"])]
    _check_shared_mcp_files(document)
    _adapt_to_release(document, documents.release)
    return document, [fault for fault in faults if _fails_inside(fault, root["sessions"])]


def language_of(settings: Document | None) -> str | None:
    return settings.root["language"].string if settings else None


def stated_language(trees: Iterable[Tree]) -> str | None:
    """That of the first team which states one, where no model has been loaded."""
    return next(filter(None, (language_of(load_settings(Documents(tree))[0]) for tree in trees)), None)


def _adapt_to_release(document: Document, release: Release) -> None:
    for path in release.unread_settings:
        unread = reduce(getitem, path.split("."), document.root)
        document.faults = [fault for fault in document.faults if not _fails_inside(fault, unread)]
    if Quirk.TOOL_PATHS_REPLACE_ALL in release.quirks:
        for rules in null_rule_paths(document.root):
            document.reject(rules.span, f"teamai {release.name} takes no null here", "Give it a path.")


def null_rule_paths(settings: Node) -> list[Node]:
    paths = (each["userScope"]["rules"] for each in settings["toolPaths"].entries.values())
    return [rules for rules in paths if rules.type == "null"]


def folder_as_profile(settings: Document | None) -> Node | None:
    """A `shellProfilePath` that is a folder. Pull throws as it writes the team's env there."""
    env = settings.root["sharing"]["env"] if settings else MISSING
    is_folder = re.fullmatch(r"~|\.|.*/\.?", env["shellProfilePath"].string or "")
    return env["shellProfilePath"] if is_folder and env["injectShellProfile"].data is not False else None


def is_below_home(tool_path: str) -> bool:
    """Whether it works when it is joined to the home folder, as teamai 0.25.0 does with no expansion."""
    return re.match(r"[~$%/\\]|[A-Za-z]:", tool_path) is None


def webhooks(settings: Node) -> list[Node]:
    return settings["sharing"]["webhooks"]["endpoints"].items


def _fails_inside(fault: Fault, node: Node) -> bool:
    if not node.key or fault.span.start is None or fault.kind not in ("invalid", "unknown-key"):
        return False
    return fault.level == "fail" and node.key.start <= fault.span.start < max(node.end, node.key.end)


def _check_shared_mcp_files(document: Document) -> None:
    first, second = (document.root["toolPaths"][id] for id in ("trae", "trae-cn"))
    if first.type != "mapping" or second.type != "mapping":
        return
    for key in ("mcp", "mcpProject"):
        if first[key].string != second[key].string:
            message = f"`trae` and `trae-cn` share their MCP files, but differ in {quote(key)}"
            spans = [tool[key].span if key in tool else tool.key_span for tool in (first, second)]
            related = (Note(spans[0], "the paths of `trae`"),)
            document.faults.append(Fault("invalid", spans[1], message, "Give both the same path.", related=related))


TAGS_FILE = "tags.yaml"


def load_tags(documents: Documents) -> Node:
    """Missing if there is no such file, or it does not parse: teamai then warns and goes on without tags."""
    entry = documents.tree.entries.get(TAGS_FILE)
    if entry is None or (entry is Entry.FILE and not is_readable(documents.tree.read(TAGS_FILE))):
        return MISSING
    document = documents.yaml(TAGS_FILE, "tags")
    document.soften("syntax", "encoding")
    return document.root


CULTURE_FILE = "culture.md"


def load_culture(documents: Documents) -> None:
    """Opens `culture.md`, which teamai skips whole unless its frontmatter, if any, has the right shape."""
    if documents.tree.entries.get(CULTURE_FILE) is not Entry.FILE:
        return
    if is_readable(file := documents.tree.read(CULTURE_FILE)):
        has_frontmatter = re.match(r"---(?!-)", file.text or "") is not None
        document = documents.markdown(CULTURE_FILE, "culture", required=has_frontmatter)
        document.soften("encoding")
        document.check_shape()
        document.explain_unparsed("nobody gets the culture")
