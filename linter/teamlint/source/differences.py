"""Each team as it was where a branch began and as it is now, with the files that differ."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.source.git import Repository
from teamlint.source.history import merge_base, repository_at, trees_at
from teamlint.source.objects import ObjectStore, commit_id, nul_fields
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
    repository = repository_at(path, base)
    if head is None and not repository.has_work_tree:
        raise CannotRun("This git repository has no working tree. Name both sides: teamlint impact BASE HEAD")
    head_id = None if head is None else commit_id(repository, head)
    differing = _differing_paths(repository, base_id, head_id)
    with ExitStack() as stack:
        old = stack.enter_context(trees_at(path, base_id))
        try:
            trees = stack.enter_context(open_trees(Source(path, branch=head, complete=True)))
            new = {tree.prefix: tree for tree in trees}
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
    return set(nul_fields(done.stdout))
