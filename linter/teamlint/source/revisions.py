"""Other revisions: ranges of commits, where a branch left another, and each team as it was there."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun, NoTeam
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.objects import ObjectStore, commit_id, entry_of, nul_fields
from teamlint.source.open import Source, open_trees
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.store import Blob, Entry, join
from teamlint.source.tree import Tree
from teamlint.wording import quote


class Range(NamedTuple):
    """The commits that one commit has and some others lack."""

    commits: list[str]  # parents before their children
    boundary: list[str]  # their parents outside the range


def commit_range(repository: Repository, tip: str, known: Iterable[str]) -> Range:
    """The commits that `tip` has and `known` lack, oldest first. Both are object ids."""
    wanted = _lines([tip, *(f"^{id}" for id in known)])
    ids = repository.run("rev-list", "--topo-order", "--reverse", "--boundary", "--stdin", stdin=wanted).stdout.split()
    return Range([id.decode() for id in ids if id[:1] != b"-"], [id[1:].decode() for id in ids if id[:1] == b"-"])


def changed_files(repository: Repository, commits: list[str], folders: Collection[str]) -> dict[str, dict[str, str]]:
    """The blob id of each file that a commit writes below `folders`, by commit."""
    options = ("--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    pathspecs = [] if "" in folders else [f":(top,literal){folder}" for folder in folders]
    fields = iter(nul_fields(repository.run("diff-tree", *options, "--", *pathspecs, stdin=_lines(commits)).stdout))
    changes: dict[str, dict[str, str]] = {commit: {} for commit in commits}
    files: dict[str, str] = {}
    for field in fields:
        if not field.startswith(":"):
            files = changes[field]
            continue
        parents, details, path = field.count(":"), field.split(), next(fields)
        mode, id = details[parents], details[-2]
        if id.strip("0") and entry_of(mode) is Entry.FILE:
            files[path] = id
    return changes


def messages(repository: Repository, ids: list[str]) -> dict[str, Blob]:
    """The message of each commit or annotated tag."""
    with closing(ObjectStore(repository, {id: (Entry.FILE, id) for id in ids}, complete=True)) as store:
        bodies = [blob.data.partition(b"\n\n")[2] for blob in store.read(ids)]
    return {id: Blob.of(body) for id, body in zip(ids, bodies, strict=True)}


def _lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


_UNSHALLOW = "Fetch the history: git fetch --unshallow origin"


def merge_base(path: Path, base: str, head: str | None = None) -> str:
    """The id of the newest commit that `base` shares with `head`, or with the commit that would be made now."""
    repository = repository_at(path, base)
    base_id = commit_id(repository, base)
    if head is None and repository.attempt("rev-parse", "--verify", "--quiet", "HEAD").returncode:
        raise CannotRun(f"This branch has no commit yet, so it shares none with {quote(base)}. Commit first.")
    heads = [commit_id(repository, head or "HEAD"), *([] if head else merging(repository))]
    done = repository.attempt("merge-base", base_id, *heads)
    if done.returncode == 0:
        return done.stdout.decode().strip()
    pair = f"{quote(base)} and {quote(head or 'HEAD')}"
    if repository.run("rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        raise CannotRun(f"This shallow clone lacks the commit where {pair} part. {_UNSHALLOW}")
    raise CannotRun(f"{pair} have no commit in common. Name the branch that this one started from.")


def parents(repository: Repository) -> list[str]:
    """Those of the commit that would be made now."""
    return [*repository.ask("rev-parse", "--verify", "--quiet", "HEAD").split(), *merging(repository)]


def unmerged_commits(repository: Repository, base: str, head: str | None) -> Range:
    """The commits that `head`, or else the current commit, has and `base` lacks."""
    found = commit_range(repository, commit_id(repository, head or "HEAD"), [commit_id(repository, base)])
    shallow = repository.git_path("shallow")
    if shallow.is_file() and not set(found.commits).isdisjoint(shallow.read_text().split()):
        raise CannotRun(f"This shallow clone lacks commits since {quote(base)}. {_UNSHALLOW}")
    return found


def merging(repository: Repository) -> list[str]:
    """The commits of a merge in progress, whose files are in the index and the working tree already."""
    file = repository.git_path("MERGE_HEAD")
    return [commit_id(repository, id) for id in file.read_text().split()] if file.is_file() else []


@contextmanager
def trees_at(repository: Repository, path: Path, ref: str) -> Iterator[dict[str, Tree]]:
    """The team roots of a revision, by prefix. There are none if the team is newer than it."""
    with ExitStack() as stack:
        try:
            trees = stack.enter_context(open_trees(Source(path, branch=ref, complete=True), repository))
        except NoTeam:
            trees = []
        yield {tree.prefix: tree for tree in trees}


def repository_at(path: Path, ref: str) -> Repository:
    """The repository around `path`, in which `ref` is to be read."""
    folder = Path(os.path.realpath(path))
    try:
        return find_repository(next(each for each in (folder, *folder.parents) if os.path.isdir(each)))
    except NoRepository as error:
        raise CannotRun(f"Reading {quote(ref)} needs a git repository: {error}") from error


class Versions(NamedTuple):
    """A team that one side lacks is an empty tree there."""

    base: Tree
    head: Tree
    touched: set[str]  # relative to the team root


class Comparison(NamedTuple):
    base_id: str
    head_id: str | None  # None for the working tree
    teams: list[Versions]


@contextmanager
def open_comparison(path: Path, base: str, head: str | None) -> Iterator[Comparison]:
    base_id = merge_base(path, base, head)
    repository = repository_at(path, base)
    if head is None and not repository.has_work_tree:
        raise CannotRun("This git repository has no working tree. Name both sides: teamlint impact BASE HEAD")
    head_id = None if head is None else commit_id(repository, head)
    differing = _differing_paths(repository, base_id, head_id)
    with ExitStack() as stack:
        old = stack.enter_context(trees_at(repository, path, base_id))
        try:
            trees = stack.enter_context(open_trees(Source(path, branch=head, complete=True)))
            new = {tree.prefix: tree for tree in trees}
        except CannotRun:
            # A mistyped or unreadable path must not pass for a team that was removed.
            if not old or not all(join(root, SETTINGS_FILE) in differing for root in old):
                raise
            new = {}
        nothing = ObjectStore(repository, {})
        teams = []
        for root in sorted(old | new):
            before, after = (side.get(root) or Tree(nothing, root, root) for side in (old, new))
            touched = {name for name in after.entries if join(root, name) in differing}
            teams.append(Versions(before, after, touched | (before.entries.keys() ^ after.entries.keys())))
        yield Comparison(base_id, head_id, teams)


def _differing_paths(repository: Repository, base_id: str, head_id: str | None) -> set[str]:
    """Git knows of converted line ends and of large files. It lists no untracked file."""
    options = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty")
    done = repository.run("diff", *options, *filter(None, (base_id, head_id)), "--")
    return set(nul_fields(done.stdout))
