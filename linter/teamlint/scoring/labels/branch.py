"""The branch `teamai-reports` of the team's `origin`.

Git runs in the user's own clone, where all of its settings for that remote hold. It adds objects, and moves the
remote-tracking ref as any fetch would.
"""

import random
import time
from collections.abc import Callable

from teamlint.member.clone import Clone
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.unattended import Done, UnattendedGit, complaint
from teamlint.source.git import NoRepository, Repository, find_repository

BRANCH = "teamai-reports"

_THEIRS, _TRACKING = f"refs/heads/{BRANCH}", f"refs/remotes/origin/{BRANCH}"
_FETCH = ("--quiet", "--no-write-fetch-head", "--refmap=", "--no-tags", "--no-prune", "--no-auto-gc")
_PUSH = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed")
_NO_SUBMODULES = "--recurse-submodules=no"
# A mirror would refuse a single branch, and map it onto a local one.
_NOT_A_MIRROR = ("remote.origin.mirror=false", f"remote.origin.fetch=^{_THEIRS}")
_CONTENDED = (b"cannot lock ref", b"failed to update ref", b"unable to update local ref", b"failed to lock")
_MOST_RACES, _MOST_LOCKED = 12, 5


class NoOrigin(ScoringError):
    def __init__(self, message: str) -> None:
        super().__init__("no_origin", message)


class ReportsBranch:
    """Raises NoOrigin. Unless it is `online`, nothing opens a connection."""

    def __init__(self, clone: Clone, *, online: bool = True) -> None:
        self.git = UnattendedGit(_repository_of(clone), online=online)
        self._url = self.git.answer("remote", "get-url", "origin")
        self._push_url = self.git.answer("remote", "get-url", "--push", "origin")
        if not self._url:
            raise NoOrigin("The team repo has no remote `origin`. Add one with `git remote add origin URL`.")

    def last_fetched(self) -> str | None:
        return self.git.answer("rev-parse", "--verify", "--quiet", f"{_TRACKING}^{{commit}}") or None

    def fetch(self, source: str = "origin") -> str | None:
        """The tip, or None if `origin` has no such branch."""
        for tries in range(_MOST_LOCKED):
            done = self.git.attempt("fetch", *_FETCH, _NO_SUBMODULES, "--", source, f"+{_THEIRS}:{_TRACKING}")
            if not done.returncode:
                return self.last_fetched()
            if b"couldn't find remote ref" in done.stderr:
                return None
            if not _was_contended(done):
                break
            _back_off(tries)
        raise self._failure("could not be fetched from", done, "Check that `git fetch origin` works.")

    def advance(self, commit_on: Callable[[str | None], str | None]) -> str | None:
        """Pushes the commit that `commit_on` makes on the tip, if it makes one. Returns the tip after that."""
        source = "origin" if self._push_url == self._url else self._push_url  # the other may be a mirror that lags
        tip, locked_out = self.fetch(source), 0
        for races in range(_MOST_RACES):
            if (commit := commit_on(tip)) is None:
                return tip
            done = self.git.attempt(
                "push", *_PUSH, _NO_SUBMODULES, "origin", f"{commit}:{_THEIRS}", config=_NOT_A_MIRROR
            )
            if not done.returncode:
                self.git.attempt("update-ref", _TRACKING, commit)  # a clone of one branch would not note it
                return commit
            _back_off(races)
            # Servers word a lost race in many ways, but only a race moves the tip.
            built_on, tip = tip, self.fetch(source)
            if tip == built_on and (not _was_contended(done) or (locked_out := locked_out + 1) == _MOST_LOCKED):
                raise self._failure("was refused by", done, "Check that you may push that branch.")
        raise ScoringError(
            "publish_failed", f"Others pushed `{BRANCH}` first, {_MOST_RACES} times in a row. Try again."
        )

    def _failure(self, what: str, done: Done, remedy: str) -> ScoringError:
        said = complaint(done, (self._url, self._push_url))
        return ScoringError("publish_failed", f"`{BRANCH}` {what} `origin`: {said}. {remedy}")


def _repository_of(clone: Clone) -> Repository:
    try:
        repository = find_repository(clone.root)
    except NoRepository as error:
        raise NoOrigin(f"The team is not in a git repo that can be used: {error}") from error
    # A team that merely lies inside some repo, such as one of dotfiles, must not report to that repo's remote.
    if (prefix := clone.tree.prefix) and not (
        repository.top.is_relative_to(clone.extent)
        and repository.attempt("--literal-pathspecs", "ls-files", "--", prefix).stdout
    ):
        raise NoOrigin("The team is not in a git repo of its own, nor tracked by a project's. Use a clone of the team.")
    return repository


def _was_contended(done: Done) -> bool:
    return any(words in done.stderr for words in _CONTENDED)


def _back_off(tries: int) -> None:
    time.sleep(random.uniform(0, min(0.05 * 2**tries, 1.0)))
