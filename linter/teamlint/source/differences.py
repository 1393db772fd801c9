"""Each team as it was where a branch began and as it is now, with the files that differ."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.source.git import Repository, find_repository
from teamlint.source.history import merge_base
from teamlint.source.objects import ObjectStore, commit_id
from teamlint.source.opening import Source, open_trees
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.store import join
from teamlint.source.tree import Tree


class Versions(NamedTuple):
    """A team that one side lacks is an empty tree there."""

    base: Tree
    head: Tree
    touched: set[str]  # relative to the team root


class Comparison(NamedTuple):
    base_id: str
    head_id: str | None  # None for the working tree
    teams: list[Versions]


@contextmanager
def open_comparison(path: Path, base: str, head: str | None) -> Iterator[Comparison]:
    base_id = merge_base(path, base, head)
    folder = Path(os.path.realpath(path))
    repository = find_repository(next(each for each in (folder, *folder.parents) if os.path.isdir(each)))
    if head is None and not repository.has_work_tree:
        raise CannotRun("This git repository has no working tree. Name both sides: teamlint impact BASE HEAD")
    head_id = None if head is None else commit_id(repository, head)
    differing = _differing_paths(repository, base_id, head_id)
    with ExitStack() as stack:
        old: dict[str, Tree] = {}
        with suppress(CannotRun):  # git has just read this commit, so all that it can lack is a team
            old = {tree.prefix: tree for tree in stack.enter_context(open_trees(Source(path, branch=base_id)))}
        try:
            new = {tree.prefix: tree for tree in stack.enter_context(open_trees(Source(path, branch=head)))}
        except CannotRun:
            # A mistyped or unreadable path must not pass for a team that was removed.
            if not old or not all(join(root, SETTINGS_FILE) in differing for root in old):
                raise
            new = {}
        nothing = ObjectStore(repository, {})
        teams = []
        for root in sorted(old | new):
            before, after = (side.get(root) or Tree(nothing, root, root) for side in (old, new))
            touched = {name for name in after.entries if join(root, name) in differing}
            teams.append(Versions(before, after, touched | (before.entries.keys() ^ after.entries.keys())))
        yield Comparison(base_id, head_id, teams)


def _differing_paths(repository: Repository, base_id: str, head_id: str | None) -> set[str]:
    """Git knows of converted line ends and of large files. It lists no untracked file."""
    options = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty")
    done = repository.run("diff", *options, *filter(None, (base_id, head_id)), "--")
    return set(done.stdout.decode("utf-8", "surrogateescape").split("\0")[:-1])
