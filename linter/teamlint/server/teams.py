"""The teams that an editor has open: their files on disk, with its unsaved text on top."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from pygls.uris import to_fs_path

from teamlint.errors import CannotRun, NoTeam
from teamlint.server.buffers import Buffer
from teamlint.server.positions import BOM
from teamlint.server.snapshot import Snapshot
from teamlint.source.draft import Draft
from teamlint.source.memo import Memo
from teamlint.source.open import Source, open_trees, relative_path
from teamlint.source.roots import EMBEDDED_ROOT, SETTINGS_FILE
from teamlint.source.store import Entry, join
from teamlint.source.tree import Tree
from teamlint.team.layout import is_skipped


class EditorPath(NamedTuple):
    """A file or folder that an editor names."""

    spelt: Path
    real: Path  # with its links followed

    @classmethod
    def of(cls, uri: str) -> "EditorPath | None":
        """None for what is no file, such as an untitled document or one side of a diff."""
        path = to_fs_path(uri)
        # A URI is UTF-8, whatever the locale says.
        path = path and os.fsdecode(path.encode())
        return cls(Path(path), Path(os.path.realpath(path))) if path else None

    def spelling_of(self, real: Path) -> Path:
        """Another path as the editor would reach it from here."""
        for above in (self.spelt, *self.spelt.parents):
            if real.is_relative_to(target := os.path.realpath(above)):
                return above / real.relative_to(target)
        return real


class OpenTeam:
    """One team root, which is linted again only when something in it has changed."""

    def __init__(self, root: EditorPath, top: Path, found_from: Path, encoding: str) -> None:
        self.root = root
        self._found_from = found_from
        self.top = top  # of its repo
        self._encoding = encoding
        self._memo = Memo()
        self._store = ExitStack()
        self._tree: Tree | None = None
        self._folders: set[str] = set()  # that the team had when it was last read
        self._stamps: dict[str, object] = {}
        self._snapshot: Snapshot | None = None

    def path_of(self, place: EditorPath) -> str | None:
        return relative_path(place.real, self.root.real) if place.real.is_relative_to(self.root.real) else None

    def notice_changes(self) -> bool:
        """Whether the disk has changed since it was last asked. Few editors would say so."""
        before, self._stamps = self._stamps, dict(self._stamp_files())
        if before != self._stamps:
            self.close()
        return before != self._stamps

    def snapshot(self, buffers: Mapping[str, Buffer]) -> Snapshot:
        """The team with these open files, by path."""
        tree = self._tree = self._tree or self._read()
        buffers = {path: buffer for path, buffer in buffers.items() if _takes_text(tree, path)}
        if not self._snapshot or self._snapshot.buffers != buffers:
            draft = Draft(tree)
            for path, buffer in buffers.items():
                has_bom = path in tree.entries and tree.read(path).data.startswith(codecs.BOM_UTF8)
                text = BOM + buffer.text.removeprefix(BOM) if has_bom else buffer.text
                draft.put(path, text.encode(errors="replace"))
            self._memo.forget_unused()
            self._snapshot = Snapshot(draft.as_tree(), self._memo, self.root.spelt, buffers, self._encoding)
        return self._snapshot

    def close(self) -> None:
        self._store.close()
        self._tree = self._snapshot = None

    def _read(self) -> Tree:
        root = self.root.real
        self._stamps = dict(self._stamp_files())
        # First from the project, where `check` runs: a baseline names files from there.
        for folder in filter(os.path.isdir, (root.parent if root.name == EMBEDDED_ROOT else root, self._found_from)):
            for tree in self._store.enter_context(open_trees(Source(folder))):
                if tree.on_disk("") == root:
                    for _ in tree.stream([path for path, entry in tree.entries.items() if entry is Entry.FILE]):
                        pass  # each draft then shares the files that fit in memory
                    self._folders = {path[: end.start()] for path in tree.entries for end in re.finditer("/", path)}
                    return tree
        raise NoTeam("The folder is no longer a team root.")

    def _stamp_files(self) -> Iterator[tuple[str, object]]:
        """What tells whether each file was written. A `.venv` or the like that the team leaves out counts as one."""
        pending = [("", str(self.root.real))]
        while pending:
            folder, on_disk = pending.pop()
            with suppress(OSError), os.scandir(on_disk) as entries:
                for entry in entries:
                    path = join(folder, entry.name)
                    is_left_out = (entry.name[0] == "." or is_skipped(entry.name)) and path not in self._folders
                    if entry.is_dir(follow_symlinks=False) and not is_left_out:
                        pending.append((path, entry.path))
                    elif entry.name != ".git":  # each `git status` writes there
                        status = entry.stat(follow_symlinks=False)
                        yield path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size)


def _takes_text(tree: Tree, path: str) -> bool:
    """Not a file that git ignores. Nor one in another encoding, whose fault the editor's decoding would hide."""
    if tree.entry(path) is None:
        # A team inside an ignored folder is linted all the same.
        is_ignored = tree.is_ignored(path, Entry.FILE) and not tree.is_ignored(SETTINGS_FILE, Entry.FILE)
        return not (is_ignored or os.path.lexists(tree.on_disk(path)))
    return tree.entry(path) is Entry.FILE and tree.read(path).is_whole and tree.read(path).is_utf8


class Teams:
    """Those around the editor's folders and open files."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding  # of the editor's columns
        self._by_root: dict[Path, OpenTeam] = {}
        self._around: dict[Path, list[OpenTeam]] = {}  # by the folder that was searched

    def __iter__(self) -> Iterator[OpenTeam]:
        return iter(self._by_root.values())

    def of(self, place: EditorPath) -> OpenTeam | None:
        """The innermost that holds a file."""
        return next((self._by_root[above] for above in place.real.parents if above in self._by_root), None)

    def find(self, folders: Iterable[EditorPath], files: Iterable[EditorPath]) -> list[str]:
        """Keeps the teams of these places and no others. Returns why some could not be searched."""
        problems: list[str] = []
        kept = {team.root.real: team for folder in folders for team in self._search(folder, folder.real, problems)}
        for file in files:
            if kept.keys().isdisjoint(file.real.parents):
                folder = next(above for above in file.real.parents if os.path.isdir(above))
                found = [team] if (team := self.of(file)) else self._search(file, folder, problems)
                kept |= {team.root.real: team for team in found if team.path_of(file)}
        for root in self._by_root.keys() - kept.keys():
            self._by_root[root].close()
        self._by_root = kept
        return problems

    def search_again(self) -> None:
        """Forgets where there was a team and where there was none."""
        self._around.clear()

    def drop(self, team: OpenTeam) -> None:
        self._by_root.pop(team.root.real).close()
        self.search_again()

    def _search(self, place: EditorPath, folder: Path, problems: list[str]) -> list[OpenTeam]:
        if folder not in self._around:
            self._around[folder] = []
            try:
                with open_trees(Source(folder)) as trees:
                    self._around[folder] = [self._team(place, folder, tree) for tree in trees]
            except NoTeam:
                pass
            except CannotRun as error:
                problems.append(str(error))
        return self._around[folder]

    def _team(self, place: EditorPath, folder: Path, tree: Tree) -> OpenTeam:
        root = tree.on_disk("")
        if root not in self._by_root:
            self._by_root[root] = OpenTeam(
                EditorPath(place.spelling_of(root), root), tree.top or root, folder, self.encoding
            )
        return self._by_root[root]
