"""Recovery from a refused push: teamai's own clone is put back in order, and the member's own files are named."""

import glob
import os
import posixpath
import shlex
from collections.abc import Iterator
from pathlib import Path

from teamlint.gate.push import CheckedRef
from teamlint.gate.updates import BRANCHES, Update
from teamlint.machine.clones import (
    PUSH_BRANCHES,
    PUSH_WORK_TREE,
    SIDE_BRANCHES,
    TeamaiClone,
    default_branch,
    push_branch,
)
from teamlint.machine.files import shell_word
from teamlint.source.git import Repository
from teamlint.source.objects import nul_fields
from teamlint.source.revisions import changed_files
from teamlint.source.roots import EMBEDDED_ROOT, SETTINGS_FILE
from teamlint.wording import joined, quote

_SUBJECT = "[teamai]"
_KEPT = "refs/teamlint/refused/"


def is_edited_in_clone(path: str) -> bool:
    """Whether teamai's commands edit this file in the clone itself, so that the member has no other copy."""
    return path == SETTINGS_FILE or path.startswith("env/")


def queued_copy(repository: Repository, path: str) -> Path | None:
    """Where teamai holds a learning until its push succeeds."""
    copy = repository.top.parent / "pending-learnings" / path.removeprefix("learnings/")
    return copy if path.startswith("learnings/") and copy.is_file() else None


def is_side_work_tree(repository: Repository, update: Update) -> bool:
    """Whether teamai is pushing learnings or reports."""
    is_its_folder = SIDE_BRANCHES.get(update.name) == repository.top.name
    return is_its_folder and repository.ask("symbolic-ref", "--quiet", "HEAD") == update.ref


def leave_push_branch(repository: Repository, clone: TeamaiClone, updates: list[Update]) -> Iterator[str]:
    """Goes back to the default branch, without which `teamai pull` fails. Yields what the member should know."""
    branch = push_branch(repository)
    if clone.is_product or not branch or all(update.ref != BRANCHES + branch for update in updates):
        return
    if not clone.is_in_data_folder and not _subject(repository).startswith(_SUBJECT):
        return
    default = default_branch(repository)
    fields = nul_fields(repository.attempt("diff-tree", "-r", "-z", "--name-status", "HEAD^", "HEAD").stdout)
    changes = dict(zip(fields[1::2], fields[::2], strict=True))
    if repository.attempt("checkout", "--quiet", default, "--").returncode:
        yield f"teamai cannot pull until its clone is on {quote(default)}. `teamlint doctor` has the command."
        return
    # Ignored files of a new skill stay behind, and teamai would take their folder for the team's skill.
    added = [posixpath.dirname(path) for path, status in changes.items() if status == "A" and _is_skill(path)]
    if added:
        repository.run("--literal-pathspecs", "clean", "--force", "-dxq", "--", *added)
    yield f"teamai's clone is back on {quote(default)}. The refused commit stays in its branch {quote(branch)}."
    git = f"git -C {shell_word(clone.top)}"
    if any(status != "D" and not is_edited_in_clone(path) for path, status in changes.items()):
        command = f"{git} show {shlex.quote(branch)}"
        yield f"A pull may replace your files with the team's, so fix them first. To see them again: {command}"
    if "D" in changes.values():
        yield "If teamai has removed your own copy of a resource, `teamai pull --force` brings it back."
    # teamai resets its clone after a failed push, so restoring these here would be in vain.
    if edits := [path for path in changes if is_edited_in_clone(path)]:
        command = f"{git} {shlex.join(['restore', '--source', branch, '--', *edits])}"
        yield f"Only that branch has your edit of {joined(map(quote, edits))}. Before you push again, run: {command}"


def squash_side_branch(repository: Repository, ref: CheckedRef) -> Iterator[str]:
    """Makes one commit of teamai's unpublished ones, since an earlier one would block every later push.

    It never leaves nothing to push: teamai would take that for success, and delete its queue.
    """
    commits, boundary = ref.outgoing
    if len(commits) < 2 or len(boundary) > 1 or not (subject := _subject(repository)).startswith(_SUBJECT):
        return
    tip, kept = commits[-1], _KEPT + commits[-1][:12]
    repository.run("update-ref", kept, tip)
    newest = nul_fields(repository.run("diff-tree", "-r", "-z", "--name-only", "HEAD^", "HEAD").stdout)
    failing = {result.place.path for result in ref.report.results if result.level == "fail"}
    for path in sorted(failing.difference(newest)):
        if not queued_copy(repository, path):  # the member has withdrawn it
            undo = ("restore", "--staged", "--worktree", f"--source={boundary[0]}") if boundary else ("rm", "-qf")
            repository.attempt("--literal-pathspecs", *undo, "--", path)
    tree = repository.run("write-tree").stdout.decode().strip()
    parents = [word for commit in boundary for word in ("-p", commit)]
    squashed = repository.run("commit-tree", *parents, "-m", subject, tree).stdout.decode().strip()
    repository.run("update-ref", ref.update.ref, squashed, tip)
    yield f"teamai's unpublished commits are now one, which it tries next. The earlier ones stay in {quote(kept)}."


def _subject(repository: Repository) -> str:
    return repository.ask("log", "--no-show-signature", "-1", "--format=%s")


def _is_skill(path: str) -> bool:
    return path.startswith("skills/") and path.endswith("/SKILL.md") and path.count("/") > 1


_TOOL_FOLDERS = (".*", ".config/*")


def is_pushed_by_teamai(repository: Repository, clone: TeamaiClone | None, ref: CheckedRef) -> bool:
    is_its_place = repository.top.name == PUSH_WORK_TREE or (clone is not None and not clone.is_product)
    return (is_its_place and ref.update.name.startswith(PUSH_BRANCHES)) or is_side_work_tree(repository, ref.update)


def find_originals(repository: Repository, clone: TeamaiClone | None, ref: CheckedRef) -> dict[str, Path]:
    """The member's own file behind each pushed file that has a finding, by path in the repo.

    teamai pushes a copy, so a fix to that would be lost.
    """
    changes = changed_files(repository, ref.outgoing.commits, [""])
    blobs = {path: id for files in changes.values() for path, id in files.items()}
    originals = {}
    for path in sorted({result.place.path for result in ref.report.results} & blobs.keys()):
        files = [file for file in _candidates(repository, clone, ref, path) if file.is_file()]
        same = [file for file in files if repository.ask("hash-object", "--no-filters", str(file)) == blobs[path]]
        if files:
            # Of several copies, teamai takes the newest. It rewrites some on the way, so none may be the same.
            originals[path] = max(same or files, key=os.path.getmtime)
    return originals


def _candidates(repository: Repository, clone: TeamaiClone | None, ref: CheckedRef, path: str) -> Iterator[Path]:
    top = repository.top
    if is_side_work_tree(repository, ref.update):
        yield from filter(None, [queued_copy(repository, path)])
    elif top.name == PUSH_WORK_TREE:
        path = path.removeprefix(EMBEDDED_ROOT + "/")
        yield top.parent / path
        yield from _in_tools(top.parent.parent, path)
    elif clone:
        yield from [top / path] if is_edited_in_clone(path) else _in_tools(clone.base, path)


def _in_tools(base: Path, path: str) -> Iterator[Path]:
    """A tool's copy has no namespace, and a rule or an agent has the tool's own extension."""
    kind, _, name = path.partition("/")
    if kind not in ("skills", "rules", "agents"):
        return
    pattern = glob.escape(name) if kind == "skills" else glob.escape(posixpath.splitext(name)[0]) + ".*"
    for each in filter(None, (pattern, pattern.partition("/")[2])):
        for tool in _TOOL_FOLDERS:
            for found in glob.glob(f"{tool}/{kind}/{each}", root_dir=base):
                if not found.startswith(EMBEDDED_ROOT + "/"):
                    yield base / found
