"""Where a branch left another."""

import os
from pathlib import Path

from teamlint.errors import CannotRun
from teamlint.source.git import NoRepository, find_repository
from teamlint.source.objects import commit_id
from teamlint.wording import quote


def merge_base(path: Path, base: str, head: str | None = None) -> str:
    """The id of the newest commit that `base` shares with `head`, or with the current commit."""
    folder = Path(os.path.realpath(path))
    try:
        repository = find_repository(next(each for each in (folder, *folder.parents) if os.path.isdir(each)))
    except NoRepository as error:
        raise CannotRun(f"Comparing with {quote(base)} needs a git repository: {error}") from error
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
