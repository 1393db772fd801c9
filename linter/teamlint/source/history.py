"""Earlier revisions: where a branch left another, and the team as it was there."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from teamlint.errors import CannotRun, NoTeam
from teamlint.source.commits import Range, commit_range
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.objects import commit_id
from teamlint.source.opening import Source, open_trees
from teamlint.source.tree import Tree
from teamlint.wording import quote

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


def base_commits(path: Path, base: str, head: str | None) -> list[str]:
    """The commits whose findings are not new. `HEAD` stands for the parents of the commit that would be made now."""
    if base != "HEAD" or head is not None:
        return [merge_base(path, base, head)]
    repository = repository_at(path, base)
    return [*repository.ask("rev-parse", "--verify", "--quiet", "HEAD").split(), *merging(repository)]


def unmerged_commits(path: Path, base: str, head: str | None) -> tuple[Repository, Range]:
    """The commits that `head`, or else the current commit, has and `base` lacks."""
    repository = repository_at(path, base)
    found = commit_range(repository, commit_id(repository, head or "HEAD"), [commit_id(repository, base)])
    shallow = repository.git_path("shallow")
    if shallow.is_file() and not set(found.commits).isdisjoint(shallow.read_text().split()):
        raise CannotRun(f"This shallow clone lacks commits since {quote(base)}. {_UNSHALLOW}")
    return repository, found


def merging(repository: Repository) -> list[str]:
    """The commits of a merge in progress, whose files are in the index and the working tree already."""
    file = repository.git_path("MERGE_HEAD")
    return [commit_id(repository, id) for id in file.read_text().split()] if file.is_file() else []


@contextmanager
def trees_at(path: Path, ref: str) -> Iterator[dict[str, Tree]]:
    """The team roots of a revision, by prefix. There are none if the team is newer than it."""
    commit = commit_id(repository_at(path, ref), ref)
    with ExitStack() as stack:
        try:
            trees = stack.enter_context(open_trees(Source(path, branch=commit, complete=True)))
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
