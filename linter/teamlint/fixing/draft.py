"""A team's files with fixes applied in memory, so that they can be linted again before anything is written."""

import codecs
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from teamlint.source.store import Blob, Entry
from teamlint.source.tree import Tree

# Each way of saving text that teamlint reads: a byte order mark, and the codec of what follows it.
_ENCODINGS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    *((b"", codec) for codec in ("utf-8", "gb18030", "latin-1", "utf-16-le", "utf-16-be")),
)


class Change(NamedTuple):
    origin: str  # the path on disk
    before: bytes
    after: bytes


class Draft:
    """A store whose top is the team root."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._entries = dict(tree.entries)
        self.changes: dict[str, Change] = {}  # by the file's new path

    def as_tree(self) -> Tree:
        return Tree(self, "", self._tree.prefix)

    def can_save(self, path: str) -> bool:
        """False for a file that a sparse checkout leaves off the disk."""
        return path in self.changes or self._tree.on_disk(path).exists()

    def edit(self, path: str, before: str, after: str) -> bool:
        """False if the file cannot be saved again byte for byte, as when some of it does not decode."""
        change = self._change(path)
        for mark, codec in _ENCODINGS:
            try:
                if mark + before.encode(codec) == change.after:
                    self.changes[path] = change._replace(after=mark + after.encode(codec))
                    return True
            except UnicodeEncodeError:
                continue
        return False

    def rename(self, path: str, new_path: str) -> bool:
        """False if that would replace a file, even one that git ignores."""
        taken = self._tree.on_disk(new_path)
        is_another = taken.exists() and not taken.samefile(self._tree.on_disk(self._change(path).origin))
        if new_path in self._entries or is_another or taken.is_symlink():
            return False
        self.changes[new_path] = self._change(path)
        self.changes.pop(path, None)
        self._entries[new_path] = self._entries.pop(path)
        return True

    def has(self, path: str) -> bool:
        return path in self._entries

    def entries(self, folder: str) -> dict[str, Entry]:
        return dict(self._entries)

    def listed_paths(self) -> Sequence[str]:
        return list(self._entries)

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        for path in paths:
            change = self.changes.get(path)
            yield Blob(change.after, len(change.after)) if change else self._tree.blob(path)

    def close(self) -> None:
        """The tree's own store stays open."""

    def _change(self, path: str) -> Change:
        if path in self.changes:
            return self.changes[path]
        data = self._tree.blob(path).data
        return Change(path, data, data)
