"""The namespaces that the manifests list, beside the folders that exist."""

import re

from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Lint
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.wording import near_miss

_FOLDERS = {kinds.RULE.key: (kinds.RULE.folder, kinds.CLAUDEMD.folder), kinds.WIKI.key: (kinds.WIKI.folder,)}
# Short names such as `api` and `app` are one letter apart by chance.
_SHORTEST_TYPO = 5


def folders_of(key: str) -> tuple[str, ...]:
    """The type folders that a key under `resources` selects from."""
    return _FOLDERS.get(key, (key,))


def split_names(name: str) -> list[str]:
    """The names that were probably meant, had they been separated by plain commas."""
    return re.findall(r"[^\s,;，、；|]+", name)


class Listings:
    def __init__(self, lint: Lint) -> None:
        self._lint = lint
        self._folders: dict[str, set[str]] = {}
        self._first: dict[str, dict[str, Node]] = {}
        self._holders: dict[tuple[str, str], int] = {}
        for bit, holder in lint.resolver.contexts.holders.items():
            for key, names in holder.namespaces.items():
                for name in names:
                    self._first.setdefault(key, {}).setdefault(name.text, name)
                    self._holders[key, name.text] = self._holders.get((key, name.text), 0) | bit
        self.keys = list(self._first)

    def names(self, key: str) -> list[Node]:
        """Where each name is first listed."""
        return list(self._first.get(key, {}).values())

    def labels(self, key: str, name: str) -> tuple[str, ...]:
        holders = self._holders[key, name]
        return self._lint.labels(Audience(holders, (holders,)))

    def folders(self, key: str) -> set[str]:
        if key not in self._folders:
            children = (self._lint.team.tree.children(folder).items() for folder in folders_of(key))
            self._folders[key] = {name for entries in children for name, entry in entries if entry is not Entry.FILE}
        return self._folders[key]

    def without_folder(self, key: str) -> list[Node]:
        folders = self.folders(key)
        return [node for node in self.names(key) if node.text not in folders]

    def likely_folder(self, key: str, name: str) -> str | None:
        """The folder that a name without one was meant to be."""
        meant = near_miss(name, self.folders(key))
        if meant is None or meant not in self._first[key]:
            return meant
        # Someone lists that folder too, so this name may be a sibling that is yet to be filled.
        is_in_series = re.sub(r"\d+|[-_][a-z]\Z", "", name) == re.sub(r"\d+|[-_][a-z]\Z", "", meant)
        return None if is_in_series or len(name) < _SHORTEST_TYPO or self._is_used_elsewhere(name) else meant

    def is_misspelt(self, key: str, name: str) -> bool:
        return name not in self.folders(key) and (len(split_names(name)) > 1 or bool(self.likely_folder(key, name)))

    def _is_used_elsewhere(self, name: str) -> bool:
        """Whether a role, a project or a folder of another type has this name."""
        is_id = any(holder.id == name for holder in self._lint.team.manifests.holders)
        return is_id or any(name in self.folders(key) for key in self.keys)
