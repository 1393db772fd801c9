"""What `A..B` stands for: B's own changes since it left A, as a pull request shows them."""

import os
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.runs.commits import open_repository
from teamlint.scoring.store.json import Json
from teamlint.source.git import Repository
from teamlint.source.history import merge_base
from teamlint.source.objects import commit_id
from teamlint.wording import quote


class Range(NamedTuple):
    repository: Repository
    given: str
    start: str  # the merge base
    end: str
    commits: int
    paths: list[str]  # that differ between the two

    @property
    def json(self) -> Json:
        return {
            "given": self.given,
            "from": self.start,
            "to": self.end,
            "commits": self.commits,
            "files": len(self.paths),
        }


def resolve_range(folder: Path, given: str) -> Range:
    """Raises CannotRun for a range that holds nothing to judge."""
    base, head = _sides(given)
    repository = open_repository(folder)
    base_id, end = (_commit(repository, ref) for ref in (base, head))
    if (start := merge_base(repository.top, base, head)) == end:
        hint = "Commit the work, or name the branch that it started from."
        if base_id != end:
            hint = f"Did you mean {quote(f'{head}..{base}')}?"
        raise ScoringError(
            "range_empty", f"There is nothing to judge: {quote(head)} has no commit that {quote(base)} lacks. {hint}"
        )
    names = repository.run("diff-tree", "-r", "--name-only", "-z", "--ignore-submodules=none", start, end, "--").stdout
    if not (paths := os.fsdecode(names).split("\0")[:-1]):
        cause = f"together, the commits of {quote(given)} change no file"
        raise ScoringError(
            "range_empty", f"There is nothing to judge: {cause}. Commit the work, or give another range."
        )
    commits = int(repository.run("rev-list", "--count", f"{base_id}..{end}", "--").stdout)
    return Range(repository, given, start, end, commits, paths)


def _sides(given: str) -> tuple[str, str]:
    """As in git, a side that is left out is HEAD."""
    base, dots, head = given.partition("..." if "..." in given else "..")
    if not dots or ".." in head or any(side.startswith(("-", ".")) for side in (base, head)):
        raise ScoringError(
            "invalid_arguments", f"{quote(given)} is not a range. Give BASE..HEAD, such as `origin/main..HEAD`."
        )
    return base or "HEAD", head or "HEAD"


def _commit(repository: Repository, ref: str) -> str:
    try:
        return commit_id(repository, ref)
    except CannotRun as error:
        if repository.attempt("rev-parse", "--is-shallow-repository").stdout.strip() != b"true":
            raise
        remedy = (
            "Check the name, or clone with the whole history (`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)."
        )
        raise CannotRun(f"This shallow clone has no {quote(ref)}. {remedy}") from error
