"""Changes to a tree that are held in memory: linted as a tree of their own, and saved all or nothing."""

import codecs
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from teamlint.errors import CannotRun, reason_of
from teamlint.source.atomic import replace_file, replace_link
from teamlint.source.store import Blob, Entry, Store, join
from teamlint.source.tree import Tree
from teamlint.wording import listed, quote

_Undo = tuple[str, Callable[[], object]]  # a path, and what puts it back


class FileEdit(NamedTuple):
    origin: str | None  # its path in the tree; None for a new file
    before: bytes
    after: bytes


class Draft:
    """Edits, new files and moves on top of a tree. Paths are relative to the team root."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.changes: dict[str, FileEdit] = {}  # by the file's new path
        self._entries = dict(tree.entries)
        self._folders: dict[str, str] = {}  # those that move whole, in order

    def as_tree(self) -> Tree:
        """The tree as it is drafted now. Later changes do not reach it."""
        changes, entries = dict(self.changes), dict(self._entries)
        return self.tree.overlaid(lambda store, root: _Overlay(store, root, entries, changes), changes.keys())

    def can_save(self, path: str) -> bool:
        """False for a file that a sparse checkout leaves off the disk."""
        origin = self.changes[path].origin if path in self.changes else path
        return origin is None or os.path.lexists(self.tree.on_disk(origin))

    def put(self, path: str, data: bytes) -> None:
        """Makes this the content of a file, which may be new."""
        change = self._change(path) if path in self._entries else FileEdit(None, b"", b"")
        self._entries[path] = Entry.FILE
        self._record(path, change._replace(after=data))

    def relink(self, path: str, target: bytes) -> None:
        """Has a symbolic link lead elsewhere."""
        self._record(path, self._change(path)._replace(after=target))

    def edit(self, path: str, before: str, after: str) -> bool:
        """Replaces a file's whole text, and keeps its BOM. False if `before` is not its text, as in UTF-8."""
        if self._entries.get(path) is not Entry.FILE:
            return False
        data, old = self._change(path).after, before.encode()
        if data not in (old, codecs.BOM_UTF8 + old):
            return False
        self.put(path, data[: len(data) - len(old)] + after.encode())
        return True

    def move(self, path: str, new_path: str) -> bool:
        """False if something is in the way, even a file that git ignores, or one that this draft moves off."""
        parents = map(str, PurePosixPath(new_path).parents)
        if new_path in self._entries or any(parent in self._entries for parent in parents):
            return False
        if self.tree.top and self._is_blocked(new_path, self._change(path).origin):
            return False
        self._relocate(path, new_path)
        return True

    def move_folder(self, folder: str, new_folder: str) -> bool:
        """As `move`. On disk it takes along what the tree does not hold, such as the files that git ignores."""
        inside = [path for path in self._entries if path.startswith(f"{folder}/")]
        is_taken = any(f"{path}/".startswith(f"{new_folder}/") for path in self._entries)
        if is_taken or (self.tree.top and self._is_blocked(new_folder, folder)):
            return False
        self._folders[folder] = new_folder
        for path in inside:
            self._relocate(path, new_folder + path[len(folder) :])
        return True

    def check(self) -> None:
        """Raises unless the disk is still as it was read."""
        for path, (origin, before, _) in self.changes.items():
            if not self.can_save(path):
                raise CannotRun(f"{quote(origin or path)} is not on disk, so nothing was written. Check it out first.")
            if origin is not None and self.tree.blob(origin).data != before:
                raise CannotRun(f"{quote(origin)} changed meanwhile, so nothing was written. Run the command again.")
            if path != origin and self._is_blocked(path, origin):
                raise CannotRun(f"Something is in the way of {quote(path)}, so nothing was written. Move it first.")

    def save(self) -> None:
        save_all([self])

    def _change(self, path: str) -> FileEdit:
        if path in self.changes:
            return self.changes[path]
        data = (self.tree.read(path) if self._entries[path] is Entry.FILE else self.tree.blob(path)).data
        return FileEdit(path, data, data)

    def _relocate(self, path: str, new_path: str) -> None:
        change = self._change(path)
        self.changes.pop(path, None)
        self._entries[new_path] = self._entries.pop(path)
        self._record(new_path, change)

    def _record(self, path: str, change: FileEdit) -> None:
        self.changes[path] = change
        if change.origin == path and change.after == change.before:
            del self.changes[path]

    def _is_blocked(self, path: str, origin: str | None) -> bool:
        """Whether the disk has another file there, or a file or link where a folder has to be."""
        for parent in PurePosixPath(path).parents[:-1]:
            folder = self.tree.on_disk(str(parent))
            if os.path.islink(folder) or (os.path.lexists(folder) and not os.path.isdir(folder)):
                return True
        taken = self.tree.on_disk(path)
        if not os.path.lexists(taken):
            return False
        # Where the disk ignores case, a file is found under its new name already.
        if origin is None or origin.casefold() != path.casefold() or not os.path.lexists(self.tree.on_disk(origin)):
            return True
        return not os.path.samestat(taken.lstat(), self.tree.on_disk(origin).lstat())

    def _write(self, undo: list[_Undo]) -> None:
        for folder, new_folder in self._folders.items():
            self._make_way(folder, new_folder, undo)
        for path, (origin, before, after) in self.changes.items():
            self._make_way(origin and moved(origin, self._folders), path, undo)
            if origin is None or after != before:
                location = self.tree.on_disk(path)
                replace = replace_link if self._entries[path] is Entry.LINK else replace_file
                replace(location, after)
                undo.append((path, location.unlink if origin is None else partial(replace, location, before)))

    def _make_way(self, origin: str | None, path: str, undo: list[_Undo]) -> None:
        """Makes the folders above a path, and moves there what lies at `origin`."""
        location = self.tree.on_disk(path)
        try:
            for folder in reversed([each for each in location.parents if not each.exists()]):
                folder.mkdir()
                undo.append((path, folder.rmdir))
            if origin is not None and origin != path:
                self.tree.on_disk(origin).rename(location)
                undo.append((origin, partial(location.rename, self.tree.on_disk(origin))))
        except OSError as error:
            raise CannotRun(f"{quote(path)} cannot be made: {reason_of(error)}. Fix that first.") from error

    def _prune(self) -> None:
        """Removes the folders that moves have emptied."""
        for path, change in self.changes.items():
            if change.origin and moved(change.origin, self._folders) != path:
                with suppress(OSError):
                    for parent in Path(change.origin).parents[:-1]:
                        self.tree.on_disk(parent.as_posix()).rmdir()


def moved(path: str, moves: Mapping[str, str]) -> str:
    """Where a path lies once these files and folders have moved, one after another."""
    for old, new in moves.items():
        if path == old or path.startswith(f"{old}/"):
            path = new + path[len(old) :]
    return path


def save_all(drafts: Sequence[Draft]) -> None:
    """Writes every change, or on an error puts back what it has written."""
    for draft in drafts:
        draft.check()
    undo: list[_Undo] = []
    try:
        for draft in drafts:
            draft._write(undo)
    except BaseException as error:
        if stuck := _roll_back(undo):
            raise CannotRun(f"{error} {listed(stuck)} could not be put back: see `git status`.".lstrip()) from error
        raise
    for draft in drafts:
        draft._prune()


def _roll_back(undo: list[_Undo]) -> list[str]:
    """The paths that could not be put back."""
    stuck = []
    for path, put_back in reversed(undo):
        try:
            put_back()
        except (OSError, CannotRun):
            stuck.append(path)
    return sorted(set(stuck))


class _Overlay:
    """A store in which one team root has these entries and changes."""

    def __init__(self, store: Store, root: str, entries: Mapping[str, Entry], changes: Mapping[str, FileEdit]) -> None:
        self._store = store
        self._root = root
        self._entries = {join(root, path): entry for path, entry in entries.items()}
        self._changes = {join(root, path): change for path, change in changes.items()}

    def has(self, path: str) -> bool:
        return path in self._entries if path.startswith(self._root and self._root + "/") else self._store.has(path)

    def entries(self, folder: str) -> dict[str, Entry]:
        prefix = folder and folder + "/"
        return {path[len(prefix) :]: entry for path, entry in self._entries.items() if path.startswith(prefix)}

    def listed_paths(self) -> Sequence[str]:
        return list(self._entries)

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        drafted = {path: Blob.of(change.after) for path in paths if (change := self._rewritten(path))}
        stored = self._store.read([self._origin(path) for path in paths if path not in drafted])
        return (drafted[path] if path in drafted else next(stored) for path in paths)

    def object_id(self, path: str) -> str | None:
        return None if path in self._changes else self._store.object_id(path)

    def close(self) -> None:
        """The tree's own store stays open."""

    def _rewritten(self, path: str) -> FileEdit | None:
        """A file that only moves is read from the store, which knows if it is too large or unreadable."""
        change = self._changes.get(path)
        return change if change and (change.origin is None or change.after != change.before) else None

    def _origin(self, path: str) -> str:
        return join(self._root, self._changes[path].origin or "") if path in self._changes else path
