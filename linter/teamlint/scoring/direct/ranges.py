"""`judge range`: labels a branch's own changes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.scoring.direct.judge import Results, Work, store
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.attachments import read_log
from teamlint.scoring.evidence.collect import gather_range
from teamlint.scoring.record import record_range
from teamlint.scoring.redaction import redactor
from teamlint.scoring.runs.commits import changes_in, open_repository
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import read_bytes
from teamlint.scoring.store.home import HOME_VARIABLE
from teamlint.scoring.store.json import Json
from teamlint.source.git import Repository
from teamlint.source.objects import commit_id
from teamlint.source.revisions import merge_base
from teamlint.wording import quote


class BranchChanges(NamedTuple):
    """What `A..B` stands for: B's own changes since it left A, as a pull request shows them."""

    repository: Repository
    given: str
    start: str  # the merge base
    end: str
    commits: int
    paths: list[str]  # that differ between the two
    recorded: Json  # as a pass holds them

    @property
    def json(self) -> Json:
        return {
            "given": self.given,
            "from": self.start,
            "to": self.end,
            "commits": self.commits,
            "files": len(self.paths),
        }


def resolve_range(folder: Path, given: str) -> BranchChanges:
    """The changes that `given` names. Raises CannotRun if there is nothing to judge."""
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
    is_named = repository.ask("rev-parse", "--verify", "--quiet", f"{head}^{{commit}}") == end
    recorded = changes_in(repository, f"{start}..{head if is_named else end}")
    return BranchChanges(repository, given, start, end, commits, paths, recorded)


def _sides(given: str) -> tuple[str, str]:
    """The base and the head. As in git, a side that is left out is HEAD."""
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


def is_written_by(changes: BranchChanges, file: Path) -> bool:
    """Whether the range changes this file, and what is on disk is not the base's version."""
    repository, real = changes.repository, Path(os.path.realpath(file))
    if not real.is_relative_to(repository.top):
        return False
    if (path := real.relative_to(repository.top).as_posix()) not in changes.paths:
        return False
    return repository.attempt("cat-file", "blob", f"{changes.start}:{path}").stdout != read_bytes(real)


class RangeWork:
    """A range with what the user has told about it."""

    def __init__(self, setup: Setup, changes: BranchChanges, logs: Sequence[Path], task: str | None) -> None:
        self._setup, self._changes, self._task = setup, changes, task
        _require_home_outside(setup, changes.repository.top)
        redact = redactor(setup.team)
        self._logs = [read_log(path, redact) for path in logs]
        material = gather_range(changes.repository.top, changes.start, changes.end, redact, self._logs, task)
        self.work = Work(changes.end[:12], {"from": changes.start, "to": changes.end}, material)

    def record(self, results: Results) -> Json:
        """Stores the labels, and returns their subject."""
        repository, recorded = self._changes.repository, self._changes.recorded
        rubrics = [each.rubric for each in results.judged]
        subject = record_range(self._setup, repository, recorded, self._task, self._logs, rubrics)
        store(self._setup.home, subject, results.judged)
        return dict(subject.json)


def _require_home_outside(setup: Setup, top: Path) -> None:
    root = Path(os.path.realpath(setup.home.root))
    if root.is_relative_to(top) and not Path(os.path.realpath(Path.home())).is_relative_to(top):
        where = f"The data folder {quote(str(root))} lies inside the repo, where reasoning could be committed."
        raise ScoringError("scoring_unavailable", f"{where} Set {HOME_VARIABLE} to a folder outside it.")
