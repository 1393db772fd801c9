"""The branch `teamai-reports` of the team's `origin`, read and written as git objects, without a work tree.

Git runs in the user's own clone, where all of its settings for that remote hold, but unattended: no hook, no prompt,
a time limit, and no credential in an error. It adds objects, and moves the remote-tracking ref as any fetch would.
"""

import os
import random
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from teamlint.errors import reason_of
from teamlint.machine.clones import Clone
from teamlint.scoring.errors import ScoringError
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.wording import quote

GitResult = subprocess.CompletedProcess[bytes]

_LIMIT_VARIABLE = "TEAMLINT_GIT_TIMEOUT"
_DEFAULT_LIMIT, _LONGEST_LIMIT = 60.0, 86_400.0  # seconds
_GRACE = 2.0
_LONGEST_COMPLAINT = 400
_CONFIG = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "fetch.writeCommitGraph=false", "color.remote=false")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_KEEP_LINTING_OFFLINE = ("GIT_NO_LAZY_FETCH", "GIT_ALLOW_PROTOCOL")
_NOISE = ("hint:", "To ", "Done", "error: failed to push some refs", "Please make sure", "and the repository exists")

_FOLDER, _FILE, _PROGRAM = b"040000", b"100644", b"100755"
_NOBODY = {"NAME": "teamlint", "EMAIL": "teamlint@teamlint.invalid"}

BRANCH = "teamai-reports"

_THEIRS, _TRACKING = f"refs/heads/{BRANCH}", f"refs/remotes/origin/{BRANCH}"
_FETCH = ("--quiet", "--no-write-fetch-head", "--refmap=", "--no-tags", "--no-prune", "--no-auto-gc")
_PUSH = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed")
_NO_SUBMODULES = "--recurse-submodules=no"
# A mirror would refuse a single branch, and map it onto a local one.
_NOT_A_MIRROR = ("remote.origin.mirror=false", f"remote.origin.fetch=^{_THEIRS}")
_CONTENDED = (b"cannot lock ref", b"failed to update ref", b"unable to update local ref", b"failed to lock")
_MOST_RACES, _MOST_LOCKED = 12, 5


def time_limit() -> float:
    """The seconds that one git command may take."""
    text = os.environ.get(_LIMIT_VARIABLE)
    with suppress(ValueError):
        if 0 < (limit := float(text or _DEFAULT_LIMIT)) <= _LONGEST_LIMIT:
            return limit
    cause = f"{_LIMIT_VARIABLE} is {quote(text or '')}."
    raise ScoringError("publish_failed", f"{cause} Give a number of seconds, above 0 and up to {_LONGEST_LIMIT:.0f}.")


class UnattendedGit:
    """Runs git with no hook and no prompt, within a time limit."""

    def __init__(self, repository: Repository, *, online: bool) -> None:
        self._folder = repository.top
        self._environment = repository.environment | _NO_PROMPTS
        for name in _KEEP_LINTING_OFFLINE if online else ():
            del self._environment[name]
            self._environment |= {name: os.environ[name]} if name in os.environ else {}

    def attempt(
        self, *arguments: str, input: bytes = b"", config: Iterable[str] = (), variables: Mapping[str, str] = {}
    ) -> GitResult:
        options = [word for setting in (*_CONFIG, *config) for word in ("-c", setting)]
        limit, pipe = time_limit(), subprocess.PIPE
        try:
            # In a session of its own, ssh finds no terminal to ask on, and every helper can be ended with git.
            process = subprocess.Popen(
                ["git", *options, *arguments],
                cwd=self._folder,
                env={**self._environment, **variables},
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except OSError as error:
            raise ScoringError("publish_failed", f"git could not be started: {reason_of(error)}.") from error
        with process:
            try:
                stdout, stderr = process.communicate(input, limit)
            except subprocess.TimeoutExpired:
                _end(process)
                remedy = f"Check that `git fetch` works without a prompt, or raise {_LIMIT_VARIABLE}."
                raise ScoringError(
                    "publish_failed", f"git {arguments[0]} did not end in {limit:g} s. {remedy}"
                ) from None
            except BaseException:
                _end(process)
                raise
        return GitResult(arguments, process.returncode, stdout, stderr)

    def run(self, *arguments: str, input: bytes = b"", variables: Mapping[str, str] = {}) -> bytes:
        done = self.attempt(*arguments, input=input, variables=variables)
        if done.returncode:
            raise ScoringError("publish_failed", f"git {arguments[0]} failed in the team repo: {complaint(done)}.")
        return done.stdout

    def answer(self, *arguments: str) -> str:
        """The first line of the output, which is empty after a failure."""
        done = self.attempt(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).partition("\n")[0]


def complaint(done: GitResult, urls: Iterable[str] = ()) -> str:
    """What git said, on one line. `urls` are those whose credentials git or a helper may have repeated."""
    from teamlint.scoring.redaction import redactor

    text = done.stderr.decode(errors="replace")
    for url in urls:
        login = url.partition("://")[2].rpartition("@")[0]
        text = text.replace(f"{login}@", "") if login else text
    lines = (line.strip() for line in text.splitlines())
    said = (line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if not line.startswith(_NOISE))
    words = "; ".join(line.rstrip(".") for line in said if line not in ("", "remote:")).split()
    redacted = redactor(None)(" ".join(map(_without_credentials, words)))
    return redacted[:_LONGEST_COMPLAINT] or _ending(done.returncode)


def _ending(status: int) -> str:
    return f"exit status {status}" if status >= 0 else (signal.strsignal(-status) or "killed").lower()


def _without_credentials(word: str) -> str:
    scheme, separator, rest = word.partition("://")
    return scheme + separator + re.sub(r"\?[^'\"]*", "", rest.rpartition("@")[2])


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
        return
    # Asked first, git removes its lock files.
    with suppress(OSError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(_GRACE)
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


class TreeEntry(NamedTuple):
    """One row of a git tree."""

    mode: bytes
    kind: bytes
    id: bytes

    @property
    def is_file(self) -> bool:
        return self.mode in (_FILE, _PROGRAM)


def entries(git: UnattendedGit, tree: str, *options: str) -> dict[bytes, TreeEntry]:
    rows = (row.partition(b"\t") for row in git.run("ls-tree", "-z", "--full-tree", *options, tree).split(b"\0") if row)
    return {name: TreeEntry(*about.split()) for about, _, name in rows}


def contents(git: UnattendedGit, files: Sequence[TreeEntry]) -> Iterator[bytes]:
    stream = BytesIO(git.run("cat-file", "--batch", input=b"".join(file.id + b"\n" for file in files)))
    for _ in files:
        *_, size = stream.readline().split()
        if not size.isdigit():
            raise ScoringError(
                "publish_failed", "The clone lacks files of the reports branch. Fetch them, and try again."
            )
        yield stream.read(int(size) + 1)[:-1]


class GitFolder:
    """One folder of a commit, which need not exist yet, nor need the commit."""

    def __init__(self, git: UnattendedGit, commit: str | None, *path: str) -> None:
        self._git, self._commit, self._path = git, commit, path
        self._levels = [entries(git, commit) if commit else {}]
        for depth, name in enumerate(path, 1):
            entry = self._levels[-1].get(name.encode())
            if entry and entry.mode != _FOLDER:
                raise _in_the_way(path[:depth], "folder")
            self._levels.append(entries(git, entry.id.decode()) if entry else {})

    def read(self, name: str) -> bytes:
        """A file's content, which is empty if there is no such file."""
        entry = self._levels[-1].get(name.encode())
        if entry and not entry.is_file:
            raise _in_the_way((*self._path, name), "file")
        return next(contents(self._git, [entry])) if entry else b""

    def commit(self, files: Mapping[str, bytes], message: str) -> str:
        """A child of the commit, in which this folder has these files and all else is as it was."""
        changed = {}
        for name, content in files.items():
            id = self._git.run("hash-object", "-w", "--no-filters", "--stdin", input=content).strip()
            changed[name.encode()] = self._levels[-1].get(name.encode(), TreeEntry(_FILE, b"blob", id))._replace(id=id)
        for level, name in zip(reversed(self._levels), (*reversed(self._path), ""), strict=True):
            listing = b"".join(b"%s %s %s\t%s\0" % (*entry, each) for each, entry in (level | changed).items())
            tree = self._git.run("mktree", "-z", "--missing", input=listing).strip()
            changed = {name.encode(): TreeEntry(_FOLDER, b"tree", tree)}
        parent = ("-p", self._commit) if self._commit else ()
        arguments = ("commit-tree", "--no-gpg-sign", *parent, tree.decode())
        return os.fsdecode(self._git.run(*arguments, input=message.encode(), variables=self._identity()).strip())

    def _identity(self) -> dict[str, str]:
        """Variables for a stand-in author where the user has none. Git would guess one from the host's name."""
        return {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            if self._git.attempt("var", f"GIT_{role}_IDENT", config=["user.useConfigOnly=true"]).returncode
            for part, value in _NOBODY.items()
        }


def _in_the_way(path: Sequence[str], kind: str) -> ScoringError:
    return ScoringError(
        "publish_failed", f"{quote('/'.join(path))} on the reports branch is not a {kind}. Move it aside."
    )


class NoOrigin(ScoringError):
    """The team has no remote that labels could go to."""

    def __init__(self, message: str) -> None:
        super().__init__("no_origin", message)


class ReportsBranch:
    """The reports branch, seen from a clone. Raises NoOrigin. Unless it is `online`, it opens no connection."""

    def __init__(self, clone: Clone, *, online: bool = True) -> None:
        self.git = UnattendedGit(_repository_of(clone), online=online)
        self._url = self.git.answer("remote", "get-url", "origin")
        self._push_url = self.git.answer("remote", "get-url", "--push", "origin")
        if not self._url:
            raise NoOrigin("The team repo has no remote `origin`. Add one with `git remote add origin URL`.")

    def last_fetched(self) -> str | None:
        return self.git.answer("rev-parse", "--verify", "--quiet", f"{_TRACKING}^{{commit}}") or None

    def fetch(self, source: str = "origin") -> str | None:
        """Fetches the branch. Returns its tip, or None if `origin` has no such branch."""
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

    def _failure(self, what: str, done: GitResult, remedy: str) -> ScoringError:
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


def _was_contended(done: GitResult) -> bool:
    return any(words in done.stderr for words in _CONTENDED)


def _back_off(tries: int) -> None:
    time.sleep(random.uniform(0, min(0.05 * 2**tries, 1.0)))
