"""Files read from a working copy, with or without git."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from io import FileIO
from pathlib import Path

from teamlint.errors import reason_of
from teamlint.source.git import Repository
from teamlint.source.ignores import Ignores, is_ignored, read_ignores
from teamlint.source.objects import ObjectStore, nul_fields, open_indexed
from teamlint.source.store import HEAD_BYTES, MAX_FILE_BYTES, Blob, Entry, join


class DiskStore:
    """A plain folder. Its `.gitignore` files count, as they would under git."""

    def __init__(self, top: Path) -> None:
        self._top = os.path.join(top, "")
        self._folders = {"": True}
        self.ignored: set[str] = set()  # what a `.gitignore` has hidden from `entries`

    def has(self, path: str) -> bool:
        return self._is_folder(path.rpartition("/")[0]) and os.path.lexists(self._on_disk(path))

    def entries(self, folder: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        pending: list[tuple[str, Ignores]] = [("", self._inherited(folder))] if self._is_folder(folder) else []
        while pending:
            current, ignores = pending.pop()
            try:
                names = os.listdir(self._on_disk(join(folder, current)))
            except OSError:
                found[current or "."] = Entry.FILE  # reading it will report the reason
                continue
            if ".gitignore" in names:
                ignores = (*self._ignore_file(join(folder, current)), *ignores)
            for name in map(_from_disk, names):
                path = join(current, name)
                entry = self._entry(join(folder, path))
                if entry is None or name == ".git":
                    continue
                if is_ignored(join(folder, path), entry, ignores):
                    self.ignored.add(join(folder, path))
                elif entry is Entry.FOLDER:
                    pending.append((path, ignores))
                else:
                    found[path] = entry
        return found

    def listed_paths(self) -> Sequence[str]:
        return ()

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        return map(self._blob, paths)

    def object_id(self, path: str) -> str | None:
        return None

    def close(self) -> None:
        """Nothing stays open between reads."""

    def _on_disk(self, path: str) -> str:
        # Names are UTF-8 inside teamlint, as in git, whatever the locale says.
        return self._top + (path if path.isascii() else os.fsdecode(path.encode("utf-8", "surrogateescape")))

    def _is_folder(self, path: str) -> bool:
        """Whether this is a folder that is reached without following a link."""
        if path not in self._folders:
            self._folders[path] = self._is_folder(path.rpartition("/")[0]) and self._entry(path) is Entry.FOLDER
        return self._folders[path]

    def _entry(self, path: str) -> Entry | None:
        try:
            mode = os.lstat(self._on_disk(path)).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            return Entry.FILE  # reading it will report the reason
        if stat.S_ISREG(mode):
            return Entry.FILE
        return Entry.FOLDER if stat.S_ISDIR(mode) else Entry.LINK if stat.S_ISLNK(mode) else Entry.SPECIAL

    def _blob(self, path: str) -> Blob:
        location = self._on_disk(path)
        try:
            status = os.lstat(location)
            if stat.S_ISLNK(status.st_mode):
                return Blob(os.fsencode(os.readlink(location)), status.st_size)
            if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
                return Blob(error="it is not a regular file")
            with FileIO(location) as file:
                return Blob(
                    file.readall() if status.st_size <= MAX_FILE_BYTES else file.read(HEAD_BYTES), status.st_size
                )
        except OSError as error:
            return Blob(error=reason_of(error))

    def _inherited(self, folder: str) -> Ignores:
        """The patterns from above `folder`. None count if they ignore it whole, since it was asked for."""
        ignores: Ignores = ()
        above = ""
        for name in filter(None, folder.split("/")):
            if self.has(join(above, ".gitignore")):
                ignores = (*self._ignore_file(above), *ignores)
            above = join(above, name)
            if is_ignored(above, Entry.FOLDER, ignores):
                ignores = ()
        return ignores

    def _ignore_file(self, folder: str) -> Ignores:
        return read_ignores(folder, self._blob(join(folder, ".gitignore")).data)


class WorkTreeStore(DiskStore):
    """A git work tree: what git tracks, and unless `tracked_only`, what `git add -A` would add.

    Files that a sparse checkout leaves off the disk are read from the index.
    """

    def __init__(self, repository: Repository, *, tracked_only: bool = False) -> None:
        super().__init__(repository.top)
        untracked = () if tracked_only else ("--others", "--exclude-standard")
        done = repository.run("ls-files", "-z", "-t", "--cached", *untracked)
        records = nul_fields(done.stdout)  # each is a letter for its state, a space and the path
        sparse = {each[2:] for each in records if each[0] == "S" and not os.path.lexists(self._on_disk(each[2:]))}
        self._sparse = open_indexed(repository, sparse) if sparse else ObjectStore(repository, {})
        names = [each[2:] for each in records]
        warnings = done.stderr.decode("utf-8", "surrogateescape")
        self._closed = set(re.findall(r"(?m)^warning: could not open directory '(.*)/'", warnings))
        self._paths = dict.fromkeys(name.removesuffix("/") for name in [*names, *self._closed])

    def has(self, path: str) -> bool:
        return self._sparse.has(path) or (path in self._paths and super().has(path))

    def entries(self, folder: str) -> dict[str, Entry]:
        prefix = folder and folder + "/"
        found = self._sparse.entries(folder)
        for path in self._paths:
            # Git still lists the files of a folder that was replaced by a link.
            if path.startswith(prefix) and self._is_folder(path.rpartition("/")[0]) and (entry := self._entry(path)):
                if entry is Entry.FOLDER:  # git lists a folder only if it is a repository, or closed to us
                    entry = Entry.FILE if path in self._closed else Entry.SUBMODULE
                found[path[len(prefix) :]] = entry
        return found

    def listed_paths(self) -> Sequence[str]:
        return list(self._paths)

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        from_index = self._sparse.read([path for path in paths if self._sparse.has(path)])
        return (next(from_index) if self._sparse.has(path) else self._blob(path) for path in paths)

    def close(self) -> None:
        self._sparse.close()


def _from_disk(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "surrogateescape")
