"""Whether a commit in this clone runs teamlint. The hook is read, never run."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from teamlint.member.files import LocalFile, shown
from teamlint.member.problems import Problem
from teamlint.source.git import Repository
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.wording import quote

_PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
_SHELL_KEYWORDS = ("if", "then", "else", "elif", "do", "while", "!", "{")
# Commands that name a program without running it.
_MENTIONS = ("echo", "printf", "which", "type", "hash", "test", "[", "[[", "cd", ":")
_FETCHES = ("install", "uninstall", "upgrade", "clone")


class Hook(NamedTuple):
    path: str  # the file that git would run
    runner: Literal["pre-commit", "git"] | None = None  # None if teamlint does not run
    problem: Problem | None = None


def find_hook(repository: Repository) -> Hook:
    top = repository.top
    # This honours `core.hooksPath`, and gives a linked work tree the main one's hooks.
    folder = os.fsdecode(repository.run("rev-parse", "--git-path", "hooks").stdout).removesuffix("\n")
    path = Path(os.path.normpath(top / folder / "pre-commit"))
    name = path.relative_to(top).as_posix() if path.is_relative_to(top) else shown(path)

    def missing(cause: str, help: str) -> Hook:
        return Hook(name, None, Problem("warn", "hook-missing", f"commits are not linted: {cause}", help, name))

    if not os.path.exists(path):
        if repository.attempt("config", "core.hooksPath").returncode == 0:
            help = "Make it an executable script that runs `teamlint check --staged`."
            return missing("the folder that `core.hooksPath` names has no pre-commit hook", help)
        if config_gap(top, _PRE_COMMIT_CONFIG) is None:
            return missing("pre-commit is configured, but not installed in this clone", "Run `pre-commit install`.")
        return missing("git has no pre-commit hook here", "Run `teamlint init`.")
    if not os.access(path, os.X_OK):
        return missing("git passes over a hook that is not executable", "Make it executable, with `chmod +x`.")
    script = LocalFile(path).text or ""
    commands = [command for text in (script, *_chained(path, script)) for command in _commands(text)]
    if any(_runs("teamlint", command) for command in commands):
        return Hook(name, "git")
    if "hook-impl" not in script and not any(_runs("pre-commit", each) and "run" in each for each in commands):
        return missing(
            "the pre-commit hook does not call teamlint", "Add `teamlint check --staged || exit` near its top."
        )
    options = (word for command in commands for word in command if word.startswith("--config="))
    gap = config_gap(top, next(options, _PRE_COMMIT_CONFIG).removeprefix("--config="))
    return missing(*gap) if gap else Hook(name, "pre-commit")


def runs_teamlint(script: str) -> bool:
    return any(_runs("teamlint", command) for command in _commands(script))


def _chained(hook: Path, script: str) -> Iterator[str]:
    """The scripts that a hook manager's stub goes on to run."""
    legacy = hook.with_name("pre-commit.legacy")
    if "hook-impl" in script and os.access(legacy, os.X_OK):
        yield LocalFile(legacy).text or ""
    if hook.parts[-3:-1] == (".husky", "_"):
        yield LocalFile(hook.parent.parent / hook.name).text or ""


def _commands(script: str) -> Iterator[list[str]]:
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        with suppress(ValueError):  # a quotation that spans lines
            for is_operator, words in groupby(list(lexer), key=lambda word: not word.strip(";&|()")):
                if not is_operator and (command := list(dropwhile(_SHELL_KEYWORDS.__contains__, words))):
                    yield command


def _runs(program: str, command: list[str]) -> bool:
    if command[0] in _MENTIONS or command[:2] == ["command", "-v"] or "--version" in command:
        return False
    words = takewhile(lambda word: word not in _FETCHES, command)
    return any(os.path.basename(word).removesuffix(".exe") == program and "=" not in word for word in words)


def config_gap(top: Path, name: str) -> tuple[str, str] | None:
    """Why pre-commit would not run teamlint at a commit, and the remedy."""
    text = LocalFile(top / name).text
    if text is None:
        return f"pre-commit is installed, but {quote(name)} cannot be read", "Restore it, or run `teamlint init`."
    root = parse_yaml(name, text, FRONTMATTER)  # YAML 1.1, like pre-commit's
    if not isinstance(root, Node):
        return f"{quote(name)} is not valid YAML", "Mend it; `pre-commit validate-config` shows where."
    stages = [
        # teamlint's own hook names its stages, so the default counts only for a local one.
        hook["stages"] or (root["default_stages"] if repo["repo"].string == "local" else MISSING)
        for repo in root["repos"].items
        for hook in repo["hooks"].items
        if hook["id"].string == "teamlint" or runs_teamlint(hook["entry"].text)
    ]
    if not stages:
        return f"{quote(name)} has no `teamlint` hook", "Add teamlint's repo, with a hook of `id: teamlint`."
    if all(each.items and {"pre-commit", "commit"}.isdisjoint(item.text for item in each.items) for each in stages):
        return f"{quote(name)} runs teamlint only at other stages", "Add `pre-commit` to the hook's `stages`."
    return None
