"""Git in the user's clone with nobody watching: no hook, no prompt, a time limit, and no credential in an error."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress

from teamlint.errors import reason_of
from teamlint.scoring.errors import ScoringError
from teamlint.source.git import Repository
from teamlint.wording import quote

Done = subprocess.CompletedProcess[bytes]

_LIMIT_VARIABLE = "TEAMLINT_GIT_TIMEOUT"
_DEFAULT_LIMIT, _LONGEST_LIMIT = 60.0, 86_400.0  # seconds
_GRACE = 2.0
_LONGEST_COMPLAINT = 400
_CONFIG = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "fetch.writeCommitGraph=false", "color.remote=false")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_KEEP_LINTING_OFFLINE = ("GIT_NO_LAZY_FETCH", "GIT_ALLOW_PROTOCOL")
_NOISE = ("hint:", "To ", "Done", "error: failed to push some refs", "Please make sure", "and the repository exists")


def time_limit() -> float:
    """In seconds, for one git command."""
    text = os.environ.get(_LIMIT_VARIABLE)
    with suppress(ValueError):
        if 0 < (limit := float(text or _DEFAULT_LIMIT)) <= _LONGEST_LIMIT:
            return limit
    cause = f"{_LIMIT_VARIABLE} is {quote(text or '')}."
    raise ScoringError("publish_failed", f"{cause} Give a number of seconds, above 0 and up to {_LONGEST_LIMIT:.0f}.")


class UnattendedGit:
    def __init__(self, repository: Repository, *, online: bool) -> None:
        self._folder = repository.top
        self._environment = repository.environment | _NO_PROMPTS
        for name in _KEEP_LINTING_OFFLINE if online else ():
            del self._environment[name]
            self._environment |= {name: os.environ[name]} if name in os.environ else {}

    def attempt(
        self, *arguments: str, input: bytes = b"", config: Iterable[str] = (), variables: Mapping[str, str] = {}
    ) -> Done:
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
        return Done(arguments, process.returncode, stdout, stderr)

    def run(self, *arguments: str, input: bytes = b"", variables: Mapping[str, str] = {}) -> bytes:
        done = self.attempt(*arguments, input=input, variables=variables)
        if done.returncode:
            raise ScoringError("publish_failed", f"git {arguments[0]} failed in the team repo: {complaint(done)}.")
        return done.stdout

    def answer(self, *arguments: str) -> str:
        """The first line of the output, which is empty after a failure."""
        done = self.attempt(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).partition("\n")[0]


def complaint(done: Done, urls: Iterable[str] = ()) -> str:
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
