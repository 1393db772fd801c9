"""Earlier revisions: where a branch left another, and the team as it was there."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from teamlint.errors import CannotRun
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.objects import commit_id
from teamlint.source.opening import Source, open_trees
from teamlint.source.tree import Tree
from teamlint.wording import quote


def merge_base(path: Path, base: str, head: str | None = None) -> str:
    """The id of the newest commit that `base` shares with `head`, or with the current commit."""
    repository = _repository(path, base)
    base_id = commit_id(repository, base)
    if head is None and repository.attempt("rev-parse", "--verify", "--quiet", "HEAD").returncode:
        raise CannotRun(f"This branch has no commit yet, so it shares none with {quote(base)}. Commit first.")
    done = repository.attempt("merge-base", base_id, commit_id(repository, head or "HEAD"))
    if done.returncode == 0:
        return done.stdout.decode().strip()
    pair = f"{quote(base)} and {quote(head or 'HEAD')}"
    if repository.run("rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        raise CannotRun(
            f"This shallow clone lacks the commit where {pair} part. Fetch the history: git fetch --unshallow origin"
        )
    raise CannotRun(f"{pair} have no commit in common. Name the branch that this one started from.")


@contextmanager
def trees_at(path: Path, ref: str) -> Iterator[dict[str, Tree]]:
    """The team roots of a revision, by prefix. There are none if the team is newer than it."""
    commit = commit_id(_repository(path, ref), ref)
    with ExitStack() as stack:
        try:
            trees = stack.enter_context(open_trees(Source(path, branch=commit)))
        except CannotRun:
            trees = []
        yield {tree.prefix: tree for tree in trees}


def _repository(path: Path, ref: str) -> Repository:
    folder = Path(os.path.realpath(path))
    try:
        return find_repository(next(each for each in (folder, *folder.parents) if os.path.isdir(each)))
    except NoRepository as error:
        raise CannotRun(f"Reading {quote(ref)} needs a git repository: {error}") from error
