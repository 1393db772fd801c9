"""Whether commits and pushes on this machine run teamlint, and whether a refused push has left teamai stuck."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from teamlint.machine.clones import (
    PUSH_WORK_TREE,
    SIDE_BRANCHES,
    TeamaiClone,
    default_branch,
    push_branch,
    teamai_clones,
)
from teamlint.machine.files import LocalFile, Problem, shell_word, shown
from teamlint.machine.hook_config import (
    COMMIT,
    PRE_COMMIT_CONFIG,
    PUSH,
    Gap,
    Stage,
    commands,
    lefthook_gap,
    pre_commit_gap,
    runs,
    runs_teamlint,
)
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.wording import quote

# Below the git folder: hooks that stand in for a folder that teamlint may not write to, and the config that names them.
OWN_HOOKS, OWN_CONFIG = "teamlint/hooks", "teamlint/config"
# The keys that include that config in teamai's work trees alone.
WORK_TREE_INCLUDES = [
    f"includeIf.gitdir:**/worktrees/{name}*.path" for name in (PUSH_WORK_TREE, *SIDE_BRANCHES.values())
]

# The key of git's config that names the Python which teamlint's own hooks run.
PYTHON_KEY = "teamlint.python"

_INSTALL = "Run `teamlint hook install`."

Manager = Literal["pre-commit", "husky", "lefthook"]


class Hook(NamedTuple):
    path: str  # the file that git would run
    runner: Literal["pre-commit", "lefthook", "git"] | None = None  # None if teamlint does not run
    gap: Gap | None = None


def find_hook(repository: Repository, stage: Stage = COMMIT) -> Hook:
    top, path = repository.top, repository.git_path("hooks") / stage.hook
    name = _name(path, top)

    def missing(cause: str, help: str = _INSTALL) -> Hook:
        return Hook(name, None, Gap(cause, help))

    if not os.path.exists(path):
        if repository.ask("config", "core.hooksPath"):
            return missing(f"the folder that `core.hooksPath` names has no {stage.hook} hook")
        if stage is COMMIT and pre_commit_gap(top, stage) is None:
            return missing("pre-commit is configured, but not installed in this clone", "Run `pre-commit install`.")
        return missing(f"git has no {stage.hook} hook here")
    if not os.access(path, os.X_OK):
        return missing("git passes over a hook that is not executable", "Make it executable, with `chmod +x`.")
    script, manager = LocalFile(path).text or "", manager_of(path)
    if manager == "husky":
        script = LocalFile(husky_script(path)).text or ""
    if runs_teamlint(script, stage) or legacy_hook_runs_teamlint(repository, stage):
        return Hook(name, "git")
    lines = list(commands(script))
    if manager == "lefthook" or any(runs("lefthook", each) and "run" in each for each in lines):
        gap = lefthook_gap(top, stage)
        return Hook(name, "lefthook" if not gap or gap.is_partial else None, gap)
    # `pre-commit run` is not told what is being pushed.
    if manager == "pre-commit" or (stage is COMMIT and any(runs("pre-commit", it) and "run" in it for it in lines)):
        options = (word for command in lines for word in command if word.startswith("--config="))
        gap = pre_commit_gap(top, stage, next(options, PRE_COMMIT_CONFIG).removeprefix("--config="))
        return Hook(name, None if gap else "pre-commit", gap)
    if manager == "husky":
        own = _name(husky_script(path), top)
        return Hook(own, None, Gap("husky does not call teamlint", f"Add `{stage.command}` to {own}."))
    return missing(f"the {stage.hook} hook does not call teamlint")


def find_teamai_hook(repository: Repository) -> Hook:
    """The push hook that serves teamai, which also pushes from work trees that lack the repo's files."""
    hook, own = find_hook(repository, PUSH), repository.common_folder / OWN_HOOKS / PUSH.hook
    if hook.runner == "git" and not is_in_work_tree(repository, repository.git_path("hooks")):
        return hook
    folder = repository.ask("config", "--file", str(repository.common_folder / OWN_CONFIG), "core.hooksPath")
    is_included = all(repository.ask("config", "--local", key) == OWN_CONFIG for key in WORK_TREE_INCLUDES)
    if is_included and folder == str(own.parent) and os.access(own, os.X_OK):
        return Hook(_name(own, repository.top), "git")
    cause = hook.gap.cause if hook.gap else "the hook does not run in teamai's own work trees"
    return Hook(hook.path, None, Gap(cause, _INSTALL))


def manager_of(hook: Path) -> Manager | None:
    """The tool that generated this hook, and will write it again."""
    if hook.parent.name == "_" and (hook.parent.parent.name == ".husky" or hook.with_name("husky.sh").exists()):
        return "husky"
    script = LocalFile(hook).text or ""
    return "pre-commit" if "hook-impl" in script else "lefthook" if "call_lefthook" in script else None


def husky_script(hook: Path) -> Path:
    """The team's own script, which husky's generated hook runs."""
    return hook.parent.parent / hook.name


def legacy_hook_runs_teamlint(repository: Repository, stage: Stage) -> bool:
    """Whether the hook that pre-commit replaced, and runs before its own, does."""
    hook = repository.git_path("hooks") / stage.hook
    legacy = hook.with_suffix(".legacy")
    is_run = manager_of(hook) == "pre-commit" and os.access(legacy, os.X_OK)
    return is_run and runs_teamlint(LocalFile(legacy).text or "", stage)


def is_in_work_tree(repository: Repository, folder: Path) -> bool:
    real = Path(os.path.realpath(folder))
    return real.is_relative_to(repository.top) and not real.is_relative_to(repository.common_folder)


def _name(path: Path, top: Path) -> str:
    return path.relative_to(top).as_posix() if path.is_relative_to(top) else shown(path)


_MISSING = "push-gate-missing"


class PushGate(NamedTuple):
    clone: str
    is_teamais: bool
    hook: Hook


def push_gates(audited: Repository | None) -> tuple[list[PushGate], list[Problem]]:
    """Those of the audited clone and of every clone that teamai keeps."""
    clones = teamai_clones(audited.top if audited else Path.cwd().resolve())
    gates, problems = [], []
    if audited and not clones.at(audited.common_folder.parent):
        hook = find_hook(audited, PUSH)
        gates.append(PushGate(shown(audited.top), False, hook))
        if hook.gap:  # the commit hook covers a person's own clone
            which = "some" if hook.gap.is_partial else "your own"
            message = f"{which} pushes are not checked: {hook.gap.cause}"
            problems.append(Problem("info", _MISSING, message, hook.gap.help, hook.path))
    for clone in clones.found:
        try:
            repository = find_repository(clone.top)
        except NoRepository as error:
            problems.append(Problem("warn", _MISSING, "git cannot open teamai's clone", str(error), shown(clone.top)))
            continue
        gates.append(PushGate(shown(clone.top), True, find_teamai_hook(repository)))
        problems += _problems(clone, repository, gates[-1].hook)
    return gates, problems


def _problems(clone: TeamaiClone, repository: Repository, hook: Hook) -> Iterator[Problem]:
    where = shown(clone.top)
    if hook.gap:
        yield Problem("warn", _MISSING, f"`teamai push` is not checked: {hook.gap.cause}", hook.gap.help, where)
    elif (python := repository.ask("config", "--local", PYTHON_KEY)) and not os.access(python, os.X_OK):
        message = "the push gate names a Python that is gone, so it stops every push unless teamlint is on PATH"
        yield Problem("warn", _MISSING, message, "Run `teamlint hook install`.", where)
    if not clone.is_product and (branch := push_branch(repository)):
        message = f"teamai's clone is stuck on {quote(branch)}, so `teamai pull` does not deliver the team's changes"
        command = f"git -C {shell_word(clone.top)} checkout {shlex.quote(default_branch(repository))}"
        yield Problem("fail", "clone-stuck", message, f"The branch keeps its commit. Run: {command}", where)
