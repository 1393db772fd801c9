"""Files read straight from git's objects: the index, or a commit."""

import re
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import IO

from teamlint.errors import CannotRun, NotInClone
from teamlint.source.git import Repository
from teamlint.source.store import HEAD_BYTES, MAX_FILE_BYTES, NOT_IN_CLONE, Blob, Entry
from teamlint.wording import quote

_ENTRY_BY_MODE = {"120000": Entry.LINK, "160000": Entry.SUBMODULE}
_EMPTY_TREE = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
# So few ids fit in any pipe's buffer, so writing them never waits for git to be read.
_IDS_PER_REQUEST = 60
_CHUNK_BYTES = 1 << 20


class ObjectStore:
    """Files by their object ids. A `complete` store ends the command at a file whose content the clone lacks."""

    def __init__(
        self, repository: Repository, objects: dict[str, tuple[Entry, str]], *, complete: bool = False
    ) -> None:
        self._repository = repository
        self._objects = objects
        self._complete = complete
        self._reader: subprocess.Popen[bytes] | None = None

    def has(self, path: str) -> bool:
        return path in self._objects

    def entries(self, folder: str) -> dict[str, Entry]:
        prefix = folder and folder + "/"
        return {path[len(prefix) :]: entry for path, (entry, _) in self._objects.items() if path.startswith(prefix)}

    def listed_paths(self) -> Sequence[str]:
        return list(self._objects)

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        answered = 0
        while answered < len(paths):
            ids = [self._objects[path][1] for path in paths[answered : answered + _IDS_PER_REQUEST]]
            blobs = self._request(ids)
            for path, blob in zip(paths[answered:], blobs, strict=False):
                if blob.error and self._complete:
                    raise NotInClone(_lacks(self._repository, path))
            answered += len(blobs)
            yield from blobs

    def object_id(self, path: str) -> str | None:
        return self._objects[path][1]

    def close(self) -> None:
        if self._reader:
            with suppress(OSError):
                self._reader.communicate()
            self._reader = None

    def _request(self, ids: list[str]) -> list[Blob]:
        """At least the first of these blobs. Git exits on one that it cannot fetch or unpack."""
        reader = self._reader = self._reader or self._repository.start("cat-file", "--batch")
        assert reader.stdin
        assert reader.stdout
        with suppress(BrokenPipeError):
            reader.stdin.write("".join(f"{name}\n" for name in ids).encode())
            reader.stdin.flush()
        blobs = []
        for _ in ids:
            blob = _next_blob(reader.stdout)
            blobs.append(blob or Blob(error=NOT_IN_CLONE))
            if blob is None:
                self.close()
                break
        return blobs


def _lacks(repository: Repository, path: str) -> str:
    cause = f"lacks a version of {quote(path)} that is needed here"
    if promisor := re.match(r"remote\.([\w.-]+)\.promisor true", repository.ask("config", "--get-regexp", "promisor$")):
        return f"This partial clone {cause}. Fetch its files: git fetch --refetch --no-filter {promisor[1]}"
    return f"This clone {cause}, so it is damaged. Run `git fsck`, or clone it again."


def _next_blob(stream: IO[bytes]) -> Blob | None:
    header = stream.readline().split()
    if not header:
        return None
    if header[-1] == b"missing":
        return Blob(error=NOT_IN_CLONE)
    size = int(header[2])
    data = stream.read(size if size <= MAX_FILE_BYTES else HEAD_BYTES)
    unread = size - len(data) + 1  # a newline ends each object
    while unread and (chunk := stream.read(min(unread, _CHUNK_BYTES))):
        unread -= len(chunk)
    return None if unread else Blob(data, size)


def open_index(repository: Repository) -> ObjectStore:
    """Exactly what a commit would hold. `ls-files` would also list files added with `git add -N`."""
    empty = _EMPTY_TREE[repository.object_format]
    options = ("--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    fields = nul_fields(repository.run("diff-index", *options, "--ignore-submodules=none", empty).stdout)
    objects = {}
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, object_id, status = details.split()
        if status == "U":
            raise CannotRun(f"{quote(path)} has an unresolved merge conflict. Resolve it and run git add.")
        objects[path] = (entry_of(mode), object_id)
    return ObjectStore(repository, objects)


def open_indexed(repository: Repository, paths: Collection[str]) -> ObjectStore:
    """The index's version of these files, even while others are in conflict."""
    objects = {}
    for record in nul_fields(repository.run("ls-files", "-z", "--stage").stdout):
        details, _, path = record.partition("\t")
        if path in paths:
            mode, object_id, _ = details.split()
            objects[path] = (entry_of(mode), object_id)
    return ObjectStore(repository, objects, complete=True)


def open_commit(repository: Repository, ref: str, *, complete: bool = False) -> ObjectStore:
    objects = {}
    for record in nul_fields(repository.run("ls-tree", "-r", "-z", "--full-tree", commit_id(repository, ref)).stdout):
        details, _, path = record.partition("\t")
        mode, _, object_id = details.split()
        objects[path] = (entry_of(mode), object_id)
    return ObjectStore(repository, objects, complete=complete)


def entry_of(mode: str) -> Entry:
    return _ENTRY_BY_MODE.get(mode, Entry.FILE)


def commit_id(repository: Repository, ref: str) -> str:
    if not ref or ref.startswith("-"):
        raise CannotRun(f"{quote(ref)} is not the name of a branch. Give --branch a branch, a tag or a commit.")
    for name in (ref, f"origin/{ref}"):
        done = repository.attempt("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        if done.returncode == 0 and (found := done.stdout.decode().strip()).isalnum():
            return found
    branch = ref.removeprefix("origin/")
    # A command is offered only for a name that is safe to paste into a shell.
    is_plain = re.fullmatch(r"\w[\w./-]*", branch) and branch != "HEAD" and ".." not in branch
    command = f": git fetch origin {branch}:refs/remotes/origin/{branch}" if is_plain else "."
    tried = quote(ref) if branch != ref else f"{quote(ref)} or {quote(f'origin/{ref}')}"
    raise CannotRun(f"This clone has no {tried}. Check the name, or fetch it{command}")


def nul_fields(output: bytes) -> list[str]:
    """The records that git prints with `-z`."""
    return output.decode("utf-8", "surrogateescape").split("\0")[:-1]
