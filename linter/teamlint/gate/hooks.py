"""What the `pre-push` and `pre-receive` hooks do, from git's input to the verdict."""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.gate.push import CheckedPush, check_push
from teamlint.gate.recovery import (
    find_originals,
    is_pushed_by_teamai,
    is_side_work_tree,
    leave_push_branch,
    squash_side_branch,
)
from teamlint.gate.updates import pre_commit_update, read_updates, receiving_remote, tracked_remote
from teamlint.machine.clones import teamai_clones
from teamlint.machine.hook_config import PUSH
from teamlint.machine.hooks import legacy_hook_runs_teamlint
from teamlint.source.git import NoRepository, Repository, find_repository

_NO_REF = "any ref, since standard input names none"
_ONE_REF = "any other ref of this push, since pre-commit names only one; `teamlint hook install` covers them all"


class HookResult(NamedTuple):
    """A checked push, with what the hook did about it."""

    push: CheckedPush
    by_teamai: bool = False  # teamai is pushing copies of the member's files
    originals: Mapping[str, Path] = MappingProxyType({})  # those files, by path in the repo
    recovery: tuple[str, ...] = ()  # what was done so that teamai goes on working


def pre_receive(lines: str, folder: str) -> HookResult:
    repository = _repository()
    updates = read_updates("pre-receive", lines)
    remote = receiving_remote(repository, updates)
    push = check_push(repository, updates, remote, _inside(folder), on_server=True)
    return HookResult(push if updates else push._replace(not_checked=[_NO_REF]))


def pre_push(lines: str, remote_name: str | None, folder: str) -> HookResult:
    repository = _repository()
    updates, not_checked = read_updates("pre-push", lines), []
    if not updates and os.environ.get("PRE_COMMIT") == "1" and (told := pre_commit_update(repository)):
        if legacy_hook_runs_teamlint(repository, PUSH):  # it has just checked every ref
            return HookResult(CheckedPush([], []))
        updates, remote_name, not_checked = [told[0]], told[1], [_ONE_REF]
    elif not updates:
        not_checked = [_NO_REF]
    try:
        remote = tracked_remote(repository, remote_name or "origin", updates)
        push = check_push(repository, updates, remote, _inside(folder), on_server=False)
    except BaseException:
        if clone := teamai_clones(repository.top).at(repository.top):
            list(leave_push_branch(repository, clone, updates))
        raise
    push.not_checked.extend(not_checked)
    if not any(ref.report.reaches("warn") for ref in push.refs):
        return HookResult(push)
    clone = teamai_clones(repository.top).at(repository.top)
    teamais = [ref for ref in push.refs if is_pushed_by_teamai(repository, clone, ref)]
    originals = {path: file for ref in teamais for path, file in find_originals(repository, clone, ref).items()}
    recovery = list(leave_push_branch(repository, clone, updates)) if clone and push.refused else []
    for ref in push.refused:
        if is_side_work_tree(repository, ref.update):
            recovery += squash_side_branch(repository, ref)
    return HookResult(push, bool(teamais), originals, tuple(recovery))


def _repository() -> Repository:
    try:
        return find_repository(Path.cwd().resolve())
    except NoRepository as error:
        raise CannotRun(f"This hook needs a git repository: {error}") from error


def _inside(folder: str) -> str:
    """A folder of the repo, as a commit names it."""
    path = posixpath.normpath(folder)
    if posixpath.isabs(path) or path.partition("/")[0] == "..":
        raise CannotRun("--path must name a folder inside the repository, from its top.")
    return "" if path == "." else path
