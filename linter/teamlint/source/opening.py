"""From what the user asked for to the trees that get linted."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.source.disk import DiskStore, WorkTreeStore
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.objects import open_commit, open_index
from teamlint.source.roots import EMBEDDED_ROOT, find_roots
from teamlint.source.store import Store
from teamlint.source.tree import Tree
from teamlint.wording import quote


class Source(NamedTuple):
    """The working tree around `path`, unless `staged` or `branch` is set."""

    path: Path
    staged: bool = False
    branch: str | None = None

    @property
    def name(self) -> str:
        return "staged" if self.staged else "worktree" if self.branch is None else "branch"


@contextmanager
def open_trees(source: Source) -> Iterator[list[Tree]]:
    """One tree for each team root. A product repo can hold several."""
    folder = _start_folder(source)
    where = f"in or above {quote(str(source.path))}"
    repository = _repository(source, folder)
    if repository is None:
        yield _trees_outside_git(folder, where)
        return
    start = _relative(folder, repository.top) if repository.has_work_tree else ""
    store: Store
    if source.staged:
        store, where = open_index(repository), "among the staged files"
    elif source.branch is not None:
        store, where = open_commit(repository, source.branch), f"on {quote(source.branch)}"
    else:
        store = WorkTreeStore(repository)
        if start and not store.entries(start) and repository.attempt("check-ignore", "--", start).stdout:
            store = DiskStore(repository.top)  # an ignored folder that the user asked for by name
    with closing(store):
        yield [Tree(store, root, root) for root in find_roots(store, start, in_git=True, where=where)]


def _start_folder(source: Source) -> Path:
    path = Path(os.path.realpath(source.path))
    if not os.path.exists(path) and source.name == "worktree":
        raise CannotRun(f"{quote(str(source.path))} does not exist. Give the folder of a team repo.")
    return path.parent if os.path.isfile(path) else path


def _repository(source: Source, folder: Path) -> Repository | None:
    existing = next(candidate for candidate in (folder, *folder.parents) if os.path.isdir(candidate))
    try:
        repository = find_repository(existing)
    except NoRepository as error:
        if source.name == "worktree":
            return None
        raise CannotRun(f"--{source.name} needs a git repository: {error}. Run it inside a clone.") from error
    if not repository.has_work_tree and source.name != "branch":
        raise CannotRun("This git repository has no working tree. Name what to lint with --branch REF.")
    return repository


def _trees_outside_git(folder: Path, where: str) -> list[Tree]:
    top = Path(folder.anchor)
    store, start = DiskStore(top), _relative(folder, top)
    roots = find_roots(store, start, in_git=False, where=where)
    return [
        Tree(store, root, EMBEDDED_ROOT if root != start and posixpath.basename(root) == EMBEDDED_ROOT else "")
        for root in roots
    ]


def _relative(folder: Path, top: Path) -> str:
    return os.fsencode("/".join(folder.relative_to(top).parts)).decode("utf-8", "surrogateescape")
