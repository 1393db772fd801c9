"""Patches and files from a git checkout. Nothing in it is run, and no setting of the user's changes a patch."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.scoring.evidence.unseen import with_hidden_text
from teamlint.scoring.store.files import writing
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.objects import open_commit
from teamlint.source.revisions import messages
from teamlint.source.store import Blob, Entry

MOST_BYTES = 100 << 20

# `diff-tree` ignores most of git's settings for diffs. These are the rest.
_SETTINGS = (
    "core.abbrev=auto",
    f"core.attributesFile={os.devnull}",
    "core.bigFileThreshold=512m",
    "core.quotePath=false",
    "diff.renameLimit=1000",
    "diff.suppressBlankEmpty=false",
)
_DIFF_VARIABLES = ("GIT_DIFF_OPTS", "GIT_ATTR_SOURCE")
_DIFF = (
    *(word for setting in _SETTINGS for word in ("-c", setting)),
    *("diff-tree", "--patch", "--find-renames", "--indent-heuristic", "--ignore-submodules=none"),
    *("--no-ext-diff", "--no-textconv", "--no-color"),
)


class CommitUnavailable(Exception):
    """Git cannot give what was asked for."""


class CommitFiles(NamedTuple):
    """The paths in a commit, and a way to read them."""

    paths: Sequence[str]
    read: Callable[[Sequence[str]], Iterator[Blob]]


class Checkout:
    """The git repo in which the judged work was done."""

    def __init__(self, folder: Path) -> None:
        try:
            found = find_repository(folder)
        except (NoRepository, ValueError) as error:
            raise CommitUnavailable from error
        environment = {name: value for name, value in found.environment.items() if name not in _DIFF_VARIABLES}
        self._repository = found._replace(environment=environment | {"GIT_NO_REPLACE_OBJECTS": "1"})

    def diff(self, start: str, end: str) -> str:
        trees = self._id(start, "tree"), self._id(end, "tree")
        with self._without_work_tree() as repository, repository.start(*_DIFF, *trees, "--") as git:
            assert git.stdout
            if len(patch := git.stdout.read(MOST_BYTES + 1)) > MOST_BYTES:
                git.kill()
        if git.returncode or len(patch) > MOST_BYTES:
            raise CommitUnavailable
        return with_hidden_text(patch.decode("utf-8", "replace"), partial(self._read, start), partial(self._read, end))

    def messages(self, start: str, end: str) -> list[str]:
        """Those of the commits after `start`, oldest first."""
        ids = f"{self._id(start, 'object')}..{self._id(end, 'object')}"
        commits = self._repository.ask("rev-list", "--reverse", "--no-merges", ids, "--").split()
        try:
            return [
                blob.data.decode("utf-8", "replace").strip() for blob in messages(self._repository, commits).values()
            ]
        except CannotRun as error:
            raise CommitUnavailable from error

    def files(self, commit: str) -> CommitFiles:
        """The files of a commit. A link is a file that holds its target. Submodules are left out."""
        try:
            objects = open_commit(self._repository, self._id(commit, "commit"))
        except CannotRun as error:
            raise CommitUnavailable from error

        def read(paths: Sequence[str]) -> Iterator[Blob]:
            with closing(objects):
                yield from objects.read(paths)

        return CommitFiles([path for path, entry in objects.entries("").items() if entry is not Entry.SUBMODULE], read)

    def _read(self, commit: str, paths: Sequence[str]) -> Iterator[Blob]:
        files = self.files(commit)
        known = set(files.paths)  # a name that is not UTF-8 is garbled in a patch
        blobs = files.read([path for path in paths if path in known])
        yield from (next(blobs) if path in known else Blob(b"", 0, "its name is not UTF-8") for path in paths)

    @contextmanager
    def _without_work_tree(self) -> Iterator[Repository]:
        """The repo with an empty work tree, or a `.gitattributes` could hide changes by calling them binary."""
        git_dir = os.fsdecode(self._repository.attempt("rev-parse", "--absolute-git-dir").stdout).removesuffix("\n")
        with writing(Path(gettempdir())), TemporaryDirectory(prefix="teamlint-") as empty:
            moved = {"GIT_DIR": git_dir, "GIT_WORK_TREE": empty, "GIT_INDEX_FILE": os.path.join(empty, "index")}
            yield self._repository._replace(top=Path(empty), environment=self._repository.environment | moved)

    def _id(self, name: str, kind: str) -> str:
        if name.startswith("-") or not name.isprintable():
            raise CommitUnavailable
        done = self._repository.attempt("rev-parse", "--verify", "--quiet", f"{name}^{{{kind}}}")
        if done.returncode or not (found := done.stdout.decode("ascii", "replace").strip()).isalnum():
            raise CommitUnavailable
        return found


def text_of(blob: Blob) -> str | None:
    """A blob's text, or None if it is missing, too large to read, or not UTF-8 text."""
    if blob.error or len(blob.data) < blob.size or b"\0" in blob.data:
        return None
    try:
        return blob.data.decode()
    except UnicodeDecodeError:
        return None
