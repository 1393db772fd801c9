"""From what the user asked for to the trees that get linted."""

import os
import posixpath
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun, NoTeam, reason_of
from teamlint.source.disk import DiskStore, WorkTreeStore
from teamlint.source.git import Distrusted, NoRepository, Repository, apparent_top, find_repository
from teamlint.source.objects import open_commit, open_index
from teamlint.source.roots import AS_PATH, EMBEDDED_ROOT, find_roots
from teamlint.source.store import Store
from teamlint.source.tree import Tree
from teamlint.wording import listed, quote

_GIVE_A_FOLDER = "Give the folder of a team repo."


class Source(NamedTuple):
    """The working tree around `path`, unless `staged` or `branch` is set."""

    path: Path
    staged: bool = False
    branch: str | None = None
    complete: bool = False  # a file of `branch` that the clone lacks ends the command, and is no finding
    given_as: str = AS_PATH  # how the command takes `path`, for messages

    @property
    def name(self) -> str:
        if self.branch is not None:
            return "branch"
        return "staged" if self.staged and not _is_manual_hook_run() else "worktree"

    @property
    def option(self) -> str | None:
        """The option that makes git necessary."""
        return "--staged" if self.staged else None if self.branch is None else "--branch"


def _is_manual_hook_run() -> bool:
    """Whether pre-commit runs us outside a commit, where git would have named the index.

    With `--all-files` it leaves unstaged edits on disk for hooks to check, and the index would hide them.
    """
    return os.environ.get("PRE_COMMIT") == "1" and "GIT_INDEX_FILE" not in os.environ


@contextmanager
def open_trees(source: Source, known: Repository | None = None) -> Iterator[list[Tree]]:
    """One tree for each team root. A product repo can hold several. `known` is the repository around the source."""
    folder = _start_folder(source)
    where = f"in or above {quote(str(source.path))}"
    repository = known or _repository(source, folder)
    if isinstance(repository, NoRepository):
        yield _trees_without_git(folder, where, source.given_as, repository)
        return
    start = relative_path(folder, repository.top) if repository.has_work_tree else ""
    store: Store
    if source.name == "staged":
        store, where = open_index(repository), "among the staged files"
    elif source.staged:
        store, where = WorkTreeStore(repository, tracked_only=True), "among the files that git tracks"
    elif source.branch is not None:
        store, where = open_commit(repository, source.branch, complete=source.complete), f"on {quote(source.branch)}"
    else:
        store = WorkTreeStore(repository)
        if start and not store.entries(start) and repository.attempt("check-ignore", "--", str(folder)).stdout:
            store = DiskStore(repository.top)  # an ignored folder that the user asked for by name
    with closing(store):
        if not os.path.exists(folder) and not (start and (store.has(start) or store.entries(start))):
            raise NoTeam(f"{quote(str(source.path))} is neither on disk nor {where}. {_GIVE_A_FOLDER}")
        roots = find_roots(store, start, in_git=True, where=where, given_as=source.given_as)
        yield [Tree(store, root, root, repository.top) for root in roots]


def _start_folder(source: Source) -> Path:
    path = Path(os.path.realpath(source.path))
    try:
        folder = path if stat.S_ISDIR(path.stat().st_mode) else path.parent
        os.scandir(folder).close()
    except FileNotFoundError:
        if source.option:
            return path  # git may hold it all the same
        raise CannotRun(f"{quote(str(source.path))} does not exist. {_GIVE_A_FOLDER}") from None
    except OSError as error:
        reason = reason_of(error)
        raise CannotRun(f"{quote(str(source.path))} cannot be read: {reason}. {_GIVE_A_FOLDER}") from None
    return folder


def _repository(source: Source, folder: Path) -> Repository | NoRepository:
    existing = next(candidate for candidate in (folder, *folder.parents) if os.path.isdir(candidate))
    try:
        repository = find_repository(existing)
    except NoRepository as error:
        if not source.option:
            return error
        raise CannotRun(f"{source.option} needs a git repository: {error}") from error
    if not repository.has_work_tree and source.name != "branch":
        raise CannotRun("This git repository has no working tree. Name what to lint with --branch REF.")
    return repository


def _trees_without_git(folder: Path, where: str, given_as: str, refusal: NoRepository) -> list[Tree]:
    """A clone that git cannot open is still named from its top. Any other team is named from its own."""
    if top := apparent_top(folder):
        roots = find_roots(DiskStore(top), relative_path(folder, top), in_git=True, where=where, given_as=given_as)
        return [_tree_of_closed_clone(top, root, refusal) for root in roots]
    top = Path(folder.anchor)
    start = relative_path(folder, top)
    trees = []
    for root in find_roots(DiskStore(top), start, in_git=False, where=where, given_as=given_as):
        embedded = EMBEDDED_ROOT if posixpath.basename(root) == EMBEDDED_ROOT else ""
        # Outside a clone, no `.gitignore` above the project has a say.
        project = top / os.fsdecode(root.removesuffix(embedded).encode("utf-8", "surrogateescape"))
        trees.append(Tree(DiskStore(project), embedded, "" if root == start else embedded, project))
    return trees


def _tree_of_closed_clone(top: Path, root: str, refusal: NoRepository) -> Tree:
    """A file can be both ignored and committed, and only git can tell."""
    store = DiskStore(top)
    tree = Tree(store, root, root, top)
    doubt = f"whether {listed(sorted(store.ignored), most=3)}, which .gitignore hides, is committed all the same"
    if store.ignored and isinstance(refusal, Distrusted):
        raise CannotRun(f"Git would not say {doubt}: {refusal}")
    if store.ignored:
        tree.not_checked.append(f"{doubt}: {refusal}")
    elif isinstance(refusal, Distrusted):
        tree.not_checked.append(f"whether git tracks other files than those on disk: {refusal}")
    return tree


def relative_path(folder: Path, top: Path) -> str:
    """The folder's path as a store names it."""
    return os.fsencode("/".join(folder.relative_to(top).parts)).decode("utf-8", "surrogateescape")
