"""The git hooks that teamlint serves, and whether a shell script runs it for one. A script is read, never run."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, groupby, takewhile
from typing import NamedTuple

_SHELL_KEYWORDS = ("if", "then", "else", "elif", "do", "while", "!", "{")
# Commands that name a program without running it.
_MENTIONS = ("echo", "printf", "which", "type", "hash", "test", "[", "[[", "cd", ":")
_FETCHES = ("install", "uninstall", "upgrade", "clone")


class Stage(NamedTuple):
    hook: str  # git's name for it, which is also pre-commit's and lefthook's
    command: str  # the line that runs teamlint there
    id: str = ""  # of teamlint's hook for pre-commit


COMMIT = Stage("pre-commit", "teamlint check --staged --base=HEAD", "teamlint")
PUSH = Stage("pre-push", 'teamlint hook pre-push "$@"', "teamlint-push")
RECEIVE = Stage("pre-receive", "teamlint hook pre-receive")


def runs_teamlint(script: str, stage: Stage = COMMIT) -> bool:
    """Any command of teamlint's counts for a commit. A push needs the gate itself."""
    return any(runs("teamlint", each) and (stage is COMMIT or stage.hook in each) for each in commands(script))


def commands(script: str) -> Iterator[list[str]]:
    """The words of each simple command."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        with suppress(ValueError):  # a quotation that spans lines
            for is_operator, words in groupby(list(lexer), key=lambda word: not word.strip(";&|()")):
                if not is_operator and (command := list(dropwhile(_SHELL_KEYWORDS.__contains__, words))):
                    yield command


def runs(program: str, command: list[str]) -> bool:
    if command[0] in _MENTIONS or command[:2] == ["command", "-v"] or "--version" in command:
        return False
    words = takewhile(lambda word: word not in _FETCHES, command)
    return any(os.path.basename(word).removesuffix(".exe") == program and "=" not in word for word in words)
