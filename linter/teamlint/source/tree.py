"""One team root inside a store: its folders, and the text of its files."""

import copy
import hashlib
import os
import posixpath
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from teamlint.source.ignores import ignore_test
from teamlint.source.store import HEAD_BYTES, MAX_CHARACTERS, MAX_FILE_BYTES, Blob, Entry, Store, join

# Those that the first release decoded, whose baselines and recordings hash the result.
ENCODINGS = ["utf_8", "gb18030", "latin_1", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]

_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])

_MOST_LINK_HOPS = 8
# Several checks read the same files. Past this much, reading again beats holding them all.
_MOST_KEPT_BYTES = 40_000_000


class File:
    """A file's content, read as teamai reads it: as UTF-8."""

    def __init__(self, path: str, blob: Blob) -> None:
        self.path = path
        self.size = blob.size
        self.error = blob.error
        self.is_whole = not blob.error and blob.size <= MAX_FILE_BYTES
        self.data = blob.data  # only the start, unless it is whole
        # UTF-16 counts as binary, as it does to git. A stray NUL hides the text from no rule.
        head = blob.data[:HEAD_BYTES] if blob.data.find(0, 0, HEAD_BYTES) >= 0 else b""
        self.is_binary = len(head) - len(head.translate(None, _CONTROL_BYTES)) > max(1, len(head) // 20)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self.path)

    @property
    def _identity(self) -> object:
        return self.path, self.size, self.error, self.is_binary, self.data

    @cached_property
    def decoded(self) -> str:
        """Text with U+FFFD for the bytes that are not UTF-8, or binary data with a character for each byte."""
        return self.data.decode("latin-1" if self.is_binary else "utf-8-sig", "replace")

    @property
    def text(self) -> str | None:
        """None if the file is unreadable, binary or too large."""
        return self.decoded if self.is_whole and not self.is_binary else None

    @property
    def opening(self) -> str:
        """As much of the text as the rules for prose read."""
        return (self.text or "")[:MAX_CHARACTERS]

    @property
    def is_utf8(self) -> bool:
        return not (self.is_binary or self._is_garbled)

    @cached_property
    def _is_garbled(self) -> bool:
        return "\ufffd" in self.decoded and self.decoded.count("\ufffd") > self.data.count("\ufffd".encode())

    def has_any(self, *words: str) -> bool:
        """Whether it holds one of these words. Most files hold none, which this tells without decoding them."""
        return bool(_finder(words).find_matches_as_indexes(self.data))

    def read_as(self, encoding: str) -> str:
        return self.data.decode(encoding, "replace").removeprefix("\ufeff")

    def transcoded(self) -> "File":
        """The file as UTF-8. It is for calibration, which teamai never reads, and which any encoding suits."""
        if self.is_utf8:
            return self
        from charset_normalizer import from_bytes

        text = from_bytes(self.data, cp_isolation=ENCODINGS).best()
        return File(self.path, Blob(text.output(), self.size)) if text else self


@cache
def _finder(words: tuple[str, ...]) -> BytesAhoCorasick:
    return BytesAhoCorasick([word.encode() for word in words], MatchKind.LeftmostFirst)


class Tree:
    """The files of one team, read-only. Paths are relative to the team root."""

    def __init__(self, store: Store, root: str, prefix: str, top: Path | None = None) -> None:
        self.top = top  # the store's folder on disk
        self.prefix = prefix  # the root, as reports name it
        self._store = store
        self._root = root
        self._kept: dict[str, File] = {}
        self._room = _MOST_KEPT_BYTES
        self._folders: dict[str, dict[str, Entry]] = {"": {}}
        self.entries: dict[str, Entry] = {}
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
            prefix = current and current + "/"
            for name, entry in self.children(current).items():
                if entry is Entry.FOLDER:
                    pending.append(prefix + name)
                else:
                    yield prefix + name, entry

    def read(self, path: str) -> File:
        """A file, kept for later readers. A link is followed only within the team root."""
        if path not in self._kept:
            target = self.follow(path)
            if self.entry(target) is not Entry.FILE:
                error = f"it is a {(self.entry(path) or Entry.LINK).value}, and leads to no file in the team root"
                self._kept[path] = File(path, Blob(error=error))
            else:
                self._kept[path] = File(path, self.blob(target))
        return self._kept[path]

    def preload(self, paths: Iterable[str]) -> None:
        """Reads regular files in bulk, which saves git a round trip for each."""
        self._kept.update((file.path, file) for file in self.stream(list(paths)))

    def kept(self, path: str) -> File | None:
        """A file that is in memory already."""
        return self._kept.get(path)

    def stream(self, paths: list[str]) -> Iterator[File]:
        """Regular files, each kept for later readers while there is room."""
        root = self._root and self._root + "/"
        unread = [path for path in paths if path not in self._kept]
        yield from [self._kept[path] for path in paths if path in self._kept]
        for file in map(File, unread, self._store.read([root + path for path in unread])):
            if len(file.data) <= self._room:
                self._room -= len(file.data)
                self._kept[file.path] = file
            yield file

    def with_texts(self, texts: Mapping[str, str]) -> "Tree":
        """A copy in which these files are text, whatever it holds."""
        changed = copy.copy(self)
        changed._kept = self._kept | {path: File(path, Blob.of(text.encode())) for path, text in texts.items()}
        for path in texts:
            changed._kept[path].is_binary = False
        return changed

    def overlaid(self, overlay: Callable[[Store, str], Store], changed: Container[str]) -> "Tree":
        """The tree of a store that is laid over this one's, given its root. Other files are not read again."""
        tree = Tree(overlay(self._store, self._root), self._root, self.prefix, self.top)
        tree.not_checked = list(self.not_checked)
        tree._room = self._room
        tree._kept = {
            path: file
            for path, file in self._kept.items()
            if path not in changed and tree.entries.get(path) is Entry.FILE
        }
        return tree

    def only(self, paths: Iterable[str]) -> "Tree":
        """A copy with just these of its entries. A link still leads to its file."""
        part = copy.copy(self)
        part._folders, part.entries = {"": {}}, {}
        for path in sorted(self.entries.keys() & paths):
            part._add(path, self.entries[path])
            if self.entries[path] is Entry.LINK:
                self.read(path)
        return part

    def touched_since(self, commit: "Tree") -> set[str]:
        """The paths that only one of the two has, or whose content may differ."""
        touched = self.entries.keys() ^ commit.entries.keys()
        for path in self.entries.keys() - touched:
            old = commit._store.object_id(join(commit._root, path)) or ""
            if self.entries[path] is not commit.entries[path] or self._object_id(path, len(old)) != old:
                touched.add(path)
        links = (path for path, entry in self.entries.items() if entry is Entry.LINK)
        return touched | {path for path in links if touched and self.follow(path) in touched}

    def _object_id(self, path: str, length: int) -> str:
        if known := self._store.object_id(join(self._root, path)):
            return known
        data = (self.read(path) if self.entries[path] is Entry.FILE else self.blob(path)).data
        name = "sha256" if length == 64 else "sha1"
        return hashlib.new(name, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    def on_disk(self, path: str) -> Path:
        assert self.top, "only a working copy has files on disk"
        return self.top / os.fsdecode(join(self._root, path).encode("utf-8", "surrogateescape"))

    @cached_property
    def is_ignored(self) -> Callable[[str, Entry], bool]:
        """Tells whether the `.gitignore` files in and above the team hide a path, which need not exist."""
        is_hidden = ignore_test(lambda path: file.data if (file := self.read_from_top(path)) else b"")
        return lambda path, entry: is_hidden(join(self._root, path), entry)

    def read_from_top(self, name: str) -> File | None:
        """A file at the top of the repo, which may be above the team root."""
        return File(name, next(self._store.read([name]))) if self._store.has(name) else None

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
