"""The member's own file behind one that teamai is pushing. teamai pushes a copy, so a fix to that would be lost."""

import glob
import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from teamlint.gate.push import CheckedRef
from teamlint.gate.recovery import is_edited_in_clone, is_side_work_tree, queued_copy
from teamlint.machine.clones import PUSH_BRANCHES, PUSH_WORK_TREE, TeamaiClone
from teamlint.source.git import Repository
from teamlint.source.revisions import changed_files
from teamlint.source.roots import EMBEDDED_ROOT

_TOOL_FOLDERS = (".*", ".config/*")


def is_pushed_by_teamai(repository: Repository, clone: TeamaiClone | None, ref: CheckedRef) -> bool:
    is_its_place = repository.top.name == PUSH_WORK_TREE or (clone is not None and not clone.is_product)
    return (is_its_place and ref.update.name.startswith(PUSH_BRANCHES)) or is_side_work_tree(repository, ref.update)


def find_originals(repository: Repository, clone: TeamaiClone | None, ref: CheckedRef) -> dict[str, Path]:
    """By path in the repo, for the files that this push writes and that have a finding."""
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
