"""Whether a shell script, or the config of pre-commit or lefthook, runs teamlint. They are read, never run."""

import os
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.machine.files import LocalFile
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.wording import quote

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
    """Whether a hook runs teamlint. Any command of teamlint's counts for a commit. A push needs the gate itself."""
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


PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"

_LEFTHOOK_CONFIGS = [
    f"{prefix}lefthook{local}.{extension}"
    for local in ("", "-local")
    for extension in ("yml", "yaml", "toml", "json")
    for prefix in ("", ".", ".config/")
]


class Gap(NamedTuple):
    """Why teamlint would not run, and the remedy."""

    cause: str
    help: str
    is_partial: bool = False  # it does run, but not every time


def pre_commit_gap(top: Path, stage: Stage, name: str = PRE_COMMIT_CONFIG) -> Gap | None:
    text = LocalFile(top / name).text
    if text is None:
        return Gap(f"pre-commit is installed, but {quote(name)} cannot be read", "Restore it, or run `teamlint init`.")
    root = parse_yaml(name, text, FRONTMATTER)  # YAML 1.1, like pre-commit's
    if not isinstance(root, Node):
        return Gap(f"{quote(name)} is not valid YAML", "Fix it; `pre-commit validate-config` shows where.")
    stages = [
        # teamlint's own hooks name their stages, so the default counts only for a local one.
        hook["stages"] or (root["default_stages"] if repo["repo"].string == "local" else MISSING)
        for repo in root["repos"].items
        for hook in repo["hooks"].items
        if hook["id"].string == stage.id or runs_teamlint(hook["entry"].text, stage)
    ]
    if not stages:
        return Gap(f"{quote(name)} has no `{stage.id}` hook", f"Add teamlint's repo, with a hook of `id: {stage.id}`.")
    names = {stage.hook, stage.hook.removeprefix("pre-")}
    if all(each.items and names.isdisjoint(item.text for item in each.items) for each in stages):
        return Gap(f"{quote(name)} runs teamlint only at other stages", f"Add `{stage.hook}` to the hook's `stages`.")
    return None


def lefthook_config(top: Path) -> str:
    """The name of its config, or the usual one."""
    return next((name for name in _LEFTHOOK_CONFIGS if (top / name).is_file()), _LEFTHOOK_CONFIGS[0])


def lefthook_gap(top: Path, stage: Stage) -> Gap | None:
    name, help = quote(lefthook_config(top)), "Run `teamlint hook install`, which prints what to add."
    configs = [_lefthook_settings(top / each) for each in _LEFTHOOK_CONFIGS if (top / each).is_file()]
    if None in configs:
        return Gap("a config of lefthook does not parse", "Fix it; `lefthook validate` shows where.")
    folders = [".lefthook", ".lefthook-local", *(each.get("source_dir") for each in configs if each)]
    jobs = [job for config in configs if config for job in _jobs(config.get(stage.hook))]
    scripts = [
        job
        for job in jobs
        for folder in folders
        if runs_teamlint(LocalFile(top / f"{folder}/{stage.hook}/{job.get('script')}").text or "", stage)
    ]
    commands = [job for job in jobs if runs_teamlint(str(job.get("run", "")), stage)]
    if not scripts and not commands:
        return Gap(f"{name} does not run teamlint at `{stage.hook}`", help)
    if stage is COMMIT or any(job.get("use_stdin") for job in scripts):
        return None
    if any(job.get("use_stdin") for job in commands):
        return Gap("lefthook skips a command, unlike a script, when it finds no changed file", help, is_partial=True)
    return Gap(f"{name} keeps git's list of refs from teamlint", "Give teamlint's job `use_stdin: true`.")


def _lefthook_settings(path: Path) -> dict[str, Any] | None:
    text = LocalFile(path).text
    if text is None:
        return None
    if path.suffix == ".toml":
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
        return None
    root = parse_yaml(path.name, text, FRONTMATTER)
    return (root.data if root.type == "mapping" else {}) if isinstance(root, Node) else None


def _jobs(section: object) -> Iterator[dict[str, Any]]:
    """The commands, scripts and jobs of a hook or a group, less those that are always skipped."""
    if not isinstance(section, dict) or section.get("skip") is True:
        return
    yield section
    for key in ("commands", "scripts"):
        for name, job in section[key].items() if isinstance(section.get(key), dict) else ():
            yield from _jobs({**job, "script": name} if key == "scripts" and isinstance(job, dict) else job)
    for job in section["jobs"] if isinstance(section.get("jobs"), list) else ():
        yield from _jobs(job)
    yield from _jobs(section.get("group"))
