"""The commits of a recorded pass, fixed as ids while the names still mean them."""

import os
from collections.abc import Iterable
from pathlib import Path

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.runs.model import Run
from teamlint.scoring.store.json import Json, present
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.wording import quote


def open_repository(folder: Path) -> Repository:
    try:
        if not os.path.isdir(folder):
            raise NoRepository("it is no folder.")
        return find_repository(Path(os.path.realpath(folder)))
    except NoRepository as error:
        where = quote(os.path.abspath(folder))
        raise _invalid(
            f"No commits can be read in {where}: {error.reason} Give the work's git repo as --repo."
        ) from error


def changes_in(repository: Repository, written: str) -> Json:
    """The commits of `A..B` as it is, or of `A...B` from where B left A. A side that is left out is HEAD."""
    first, dots, last = written.partition("..." if "..." in written else "..")
    if not dots or not (first or last):
        raise _invalid(f"{quote(written)} is no range. Write --range as `A..B`, such as `HEAD~1..HEAD`.")
    start, end = _commit(repository, first or "HEAD"), _commit(repository, last or "HEAD")
    fork = next(iter(_words(repository, "merge-base", start, end)), None)
    if dots == "...":
        if not fork:
            raise _invalid(f"The ends of {quote(written)} share no history here. In a shallow clone, fetch more.")
        start = fork
    elif fork and fork != start:
        advice = f"For the branch's own work, write {quote(f'{first}...{last}')}."
        warn(f"{quote(first or 'HEAD')} has commits that {quote(last or 'HEAD')} lacks: the diff undoes them. {advice}")
    names = _words(repository, "rev-parse", "--verify", "-q", "--symbolic-full-name", last or "HEAD")
    branch = next((name.removeprefix("refs/heads/") for name in names if name.startswith("refs/heads/")), None)
    commits = _words(repository, "rev-list", "--reverse", f"{start}..{end}", "--")
    return present(branch=branch, base=start, **{"from": start}, to=end, commits=commits)


def checkout_for(run: Run, repository: Repository, changes: Json | None) -> str:
    """The run's one checkout: the newest that holds the commits of all its passes."""
    here = str(repository.top)
    earlier = {commit for each in run.passes if each.range for commit in (each.range.start, each.range.end)}
    if run.checkout in (None, here) or _holds(here, earlier):
        return here
    if run.checkout and _holds(run.checkout, (changes["from"], changes["to"]) if changes else ()):
        return run.checkout
    cause = f"The earlier commits of {run.id} are in {quote(str(run.checkout))}, and {quote(here)} lacks them."
    raise _invalid(f"{cause} Give --repo, fetch them, or start another run.")


def _holds(folder: str, commits: Iterable[str]) -> bool:
    try:
        repository = open_repository(Path(folder))
    except ScoringError:
        return False
    return all(_resolved(repository, commit) for commit in commits)


def _commit(repository: Repository, name: str) -> str:
    if commit := _resolved(repository, name):
        return commit
    cause = f"{quote(name)} names no commit in {quote(str(repository.top))}."
    raise _invalid(f"{cause} Check --range and --repo; in a shallow clone, fetch more.")


def _resolved(repository: Repository, name: str) -> str | None:
    if name.startswith(("-", "^")) or not name.isprintable():
        return None
    return next(iter(_words(repository, "rev-parse", "--verify", "-q", f"{name}^{{commit}}")), None)


def _words(repository: Repository, *arguments: str) -> list[str]:
    done = repository.attempt(*arguments)
    return [] if done.returncode else os.fsdecode(done.stdout).split()


def _invalid(message: str) -> ScoringError:
    return ScoringError("invalid_arguments", message)
