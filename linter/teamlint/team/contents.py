"""The YAML or frontmatter of any kind of resource, file by file."""

from typing import Any

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.syntax.frontmatter import find_block
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.documents import open_markdown
from teamlint.team.entries import LIST_FILES
from teamlint.team.model import Team


class Contents:
    """The files of one kind. Where any file is a resource, as in `docs/`, only Markdown counts."""

    def __init__(self, team: Team, kind: Kind) -> None:
        self._team = team
        self._kind = kind
        items = team.items[kind]
        self._lists: set[str] = set()
        if kind is kinds.ALIAS:
            self._lists = {file.path for file in team.aliases.files}
        elif kind in LIST_FILES:
            items = team.entries[kind].written
            self._lists = {file.path for file in team.entries[kind].files.values()}
        paths = {item.path for item in items if item.path.endswith(".md") or not kind.is_any_file}
        self.paths = sorted(paths | self._lists)

    def resources(self, path: str) -> list[Node] | None:
        """One node for each entry of a list file, else one for the file: missing, if it has no frontmatter.

        None if the file cannot be read or does not parse.
        """
        file = self._team.tree.read(path)
        if file.text is None:
            return None
        if path.endswith(".md") and not find_block(file.text):
            return [MISSING]
        document = self._team.document(path)
        if not document or self._kind is kinds.CLAUDEMD:  # teamai takes these for plain text
            document = open_markdown(file, self._kind.id, required=False)
        root = document.root
        if path not in self._lists:
            return [MISSING if root.type == "null" else root] if root else None
        if self._kind is kinds.ALIAS:
            entries = list(root["aliases"].entries.values())
        else:
            entries = root[LIST_FILES[self._kind].list_key].items
        return entries if entries or document.is_valid else None


def as_written(node: Node, text: str) -> Any:
    """A node of this text as JSON. Unlike its `data`, it keeps dates, and what a loader had to put a stand-in for."""
    if node.type in ("mapping", "missing"):
        return {key: as_written(value, text) for key, value in node.entries.items()}
    if node.type == "list":
        return [as_written(item, text) for item in node.items]
    written = text[node.start : node.end]
    if node.string and written.startswith(("*", "&")) and node.text == f"x{written[1:]}":
        return written  # a rule's unquoted glob
    return node.text if node.type == "string" or (node.data is None and node.type != "null") else node.data
