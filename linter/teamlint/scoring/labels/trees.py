"""Reading and writing a commit's files as objects, without a work tree or an index."""

import os
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from typing import NamedTuple

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.unattended import UnattendedGit
from teamlint.wording import quote

_FOLDER, _FILE, _PROGRAM = b"040000", b"100644", b"100755"
_NOBODY = {"NAME": "teamlint", "EMAIL": "teamlint@teamlint.invalid"}


class Entry(NamedTuple):
    mode: bytes
    kind: bytes
    id: bytes

    @property
    def is_file(self) -> bool:
        return self.mode in (_FILE, _PROGRAM)


def entries(git: UnattendedGit, tree: str, *options: str) -> dict[bytes, Entry]:
    rows = (row.partition(b"\t") for row in git.run("ls-tree", "-z", "--full-tree", *options, tree).split(b"\0") if row)
    return {name: Entry(*about.split()) for about, _, name in rows}


def contents(git: UnattendedGit, files: Sequence[Entry]) -> Iterator[bytes]:
    stream = BytesIO(git.run("cat-file", "--batch", input=b"".join(file.id + b"\n" for file in files)))
    for _ in files:
        *_, size = stream.readline().split()
        if not size.isdigit():
            raise ScoringError(
                "publish_failed", "The clone lacks files of the reports branch. Fetch them, and try again."
            )
        yield stream.read(int(size) + 1)[:-1]


class Folder:
    """One folder of a commit, which need not exist yet, nor need the commit."""

    def __init__(self, git: UnattendedGit, commit: str | None, *path: str) -> None:
        self._git, self._commit, self._path = git, commit, path
        self._levels = [entries(git, commit) if commit else {}]
        for depth, name in enumerate(path, 1):
            entry = self._levels[-1].get(name.encode())
            if entry and entry.mode != _FOLDER:
                raise _in_the_way(path[:depth], "folder")
            self._levels.append(entries(git, entry.id.decode()) if entry else {})

    def read(self, name: str) -> bytes:
        """Empty if there is no such file."""
        entry = self._levels[-1].get(name.encode())
        if entry and not entry.is_file:
            raise _in_the_way((*self._path, name), "file")
        return next(contents(self._git, [entry])) if entry else b""

    def commit(self, files: Mapping[str, bytes], message: str) -> str:
        """A child of the commit, in which this folder has these files and all else is as it was."""
        changed = {}
        for name, content in files.items():
            id = self._git.run("hash-object", "-w", "--no-filters", "--stdin", input=content).strip()
            changed[name.encode()] = self._levels[-1].get(name.encode(), Entry(_FILE, b"blob", id))._replace(id=id)
        for level, name in zip(reversed(self._levels), (*reversed(self._path), ""), strict=True):
            listing = b"".join(b"%s %s %s\t%s\0" % (*entry, each) for each, entry in (level | changed).items())
            tree = self._git.run("mktree", "-z", "--missing", input=listing).strip()
            changed = {name.encode(): Entry(_FOLDER, b"tree", tree)}
        parent = ("-p", self._commit) if self._commit else ()
        arguments = ("commit-tree", "--no-gpg-sign", *parent, tree.decode())
        return os.fsdecode(self._git.run(*arguments, input=message.encode(), variables=self._identity()).strip())

    def _identity(self) -> dict[str, str]:
        """The user's own where there is one, since a server may insist on it. Git would guess from the host's name."""
        return {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            if self._git.attempt("var", f"GIT_{role}_IDENT", config=["user.useConfigOnly=true"]).returncode
            for part, value in _NOBODY.items()
        }


def _in_the_way(path: Sequence[str], kind: str) -> ScoringError:
    return ScoringError(
        "publish_failed", f"{quote('/'.join(path))} on the reports branch is not a {kind}. Move it aside."
    )
