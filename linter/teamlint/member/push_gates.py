"""Whether pushes from this machine are checked, and whether a refused one has left teamai unable to pull."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.member.clones import TeamaiClone, default_branch, push_branch, teamai_clones
from teamlint.member.files import shell_word, shown
from teamlint.member.hook import PYTHON_KEY, Hook, find_hook, find_teamai_hook
from teamlint.member.hook_commands import PUSH
from teamlint.member.problems import Problem
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.wording import quote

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
