"""One team root inside a store: its folders, and the text of its files."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.source.decoding import UTF8, decode
from teamlint.source.store import MAX_CHARACTERS, MAX_FILE_BYTES, Blob, Entry, Store, join

_MOST_LINK_HOPS = 8


class File(NamedTuple):
    path: str
    text: str | None = None  # None if the file is unreadable, binary or too large
    encoding: str = UTF8
    size: int = 0
    error: str | None = None
    binary: bool = False


class Tree:
    """Paths are relative to the team root."""

    def __init__(self, store: Store, root: str, prefix: str, top: Path | None = None) -> None:
        self._top = top  # the store's folder on disk
        self.prefix = prefix  # the root, as reports name it
        self._store = store
        self._root = root
        self._kept: dict[str, File] = {}
        self._folders: dict[str, dict[str, Entry]] = {"": {}}
        self.entries: dict[str, Entry] = {}
        self.cut_short: set[str] = set()  # files of which some rule read only the opening
        self.not_checked: list[str] = []  # why it may lack files that the repo has
        for path, entry in sorted(store.entries(root).items()):
            self._add(path, entry)

    def children(self, folder: str) -> dict[str, Entry]:
        return self._folders.get(folder, {})

    def entry(self, path: str) -> Entry | None:
        return Entry.FOLDER if path in self._folders else self.entries.get(path)

    def below(self, folder: str) -> Iterator[tuple[str, Entry]]:
        """Everything but folders, at any depth."""
        pending = [folder]
        while pending:
            current = pending.pop()
            for name, entry in self.children(current).items():
                if entry is Entry.FOLDER:
                    pending.append(join(current, name))
                else:
                    yield join(current, name), entry

    def read(self, path: str) -> File:
        """A file, kept for later readers. A link is followed only within the team root."""
        if path not in self._kept:
            target = self.follow(path)
            if self.entry(target) is not Entry.FILE:
                error = f"it is a {(self.entry(path) or Entry.LINK).value}, and leads to no file in the team root"
                self._kept[path] = File(path, error=error)
            else:
                self._kept[path] = decoded_file(path, self.blob(target))
        return self._kept[path]

    def preload(self, paths: Iterable[str]) -> None:
        """Read regular files in bulk, which saves git a round trip for each."""
        self._kept.update((file.path, file) for file in self.stream(list(paths)))

    def stream(self, paths: list[str]) -> Iterator[File]:
        """Regular files, without holding on to those that nobody has asked for."""
        unread = [path for path in paths if path not in self._kept]
        yield from [self._kept[path] for path in paths if path in self._kept]
        yield from map(decoded_file, unread, self._store.read([join(self._root, path) for path in unread]))

    def opening(self, file: File) -> str:
        """As much of a file's text as the rules for prose read."""
        if len(file.text or "") > MAX_CHARACTERS:
            self.cut_short.add(file.path)
        return (file.text or "")[:MAX_CHARACTERS]

    def keep(self, file: File) -> None:
        self._kept[file.path] = file

    def on_disk(self, path: str) -> Path:
        assert self._top, "only a working copy has files on disk"
        return self._top / os.fsdecode(join(self._root, path).encode("utf-8", "surrogateescape"))

    def read_from_top(self, name: str) -> File | None:
        """A file at the top of the repo, which may be above the team root."""
        return decoded_file(name, next(self._store.read([name]))) if self._store.has(name) else None

    def blob(self, path: str) -> Blob:
        return next(self._store.read([join(self._root, path)]))

    def follow(self, path: str) -> str:
        """Where a chain of links ends, which may be outside the team root."""
        for _ in range(_MOST_LINK_HOPS):
            if self.entry(path) is not Entry.LINK:
                break
            target = self.blob(path).data.decode("utf-8", "surrogateescape")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return path

    def _add(self, path: str, entry: Entry) -> None:
        folder = ""
        *parents, name = path.split("/")
        for parent in parents:
            self._folders[folder][parent] = Entry.FOLDER
            folder = f"{folder}/{parent}" if folder else parent
            if folder not in self._folders:
                self._folders[folder] = {}
                self.entries.pop(folder, None)  # a tracked file that has become a folder
        self._folders[folder][name] = self.entries[path] = entry


def decoded_file(path: str, blob: Blob) -> File:
    if blob.error:
        return File(path, error=blob.error)
    decoded = decode(blob.data)
    if decoded is None or blob.size > MAX_FILE_BYTES:
        return File(path, size=blob.size, binary=decoded is None)
    return File(path, decoded.text, decoded.encoding, blob.size)
