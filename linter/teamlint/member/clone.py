"""The team repo to audit: the one at hand, else the clone that teamai's config names."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.member.config import Configs
from teamlint.member.files import home, shown, teamai_home
from teamlint.source.git import NoRepository, Repository, apparent_top, find_repository
from teamlint.source.opening import Source, open_trees
from teamlint.source.roots import EMBEDDED_ROOT, SETTINGS_FILE
from teamlint.source.tree import Tree
from teamlint.wording import listed, quote


class Clone(NamedTuple):
    root: Path  # the team root
    tree: Tree

    @property
    def is_teamais(self) -> bool:
        return self.root.is_relative_to(os.path.realpath(teamai_home()))

    @property
    def extent(self) -> Path:
        """The folder whose content came with the team. A home folder that is kept in git did not."""
        project = self.root.parent if self.root.name == EMBEDDED_ROOT else self.root
        top = apparent_top(self.root) or project
        return self.root if Path(os.path.realpath(home())).is_relative_to(top) else top

    def repository(self) -> Repository | None:
        try:
            return find_repository(self.root)
        except NoRepository:
            return None


def nearest_folder(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return next(folder for folder in (real, *real.parents) if os.path.isdir(folder))


@contextmanager
def open_clone(path: Path | None, configs: Configs) -> Iterator[Clone]:
    with ExitStack() as stack:
        trees: list[Tree] = []
        start, config = path or Path(), configs.active
        try:
            trees = stack.enter_context(open_trees(Source(start)))
        except CannotRun as error:
            if path:
                raise
            if not config:
                raise CannotRun(_without_a_team(error, configs)) from error
        # A product repo can look like a team by its `rules/` or `agents/` alone.
        if config and not path and not any(SETTINGS_FILE in tree.entries for tree in trees):
            start = config.clone
            if not os.path.isdir(start):
                where = f"{shown(config.file.path)} names the clone {quote(shown(start))}"
                raise CannotRun(f"{where}, which is not there. Run `teamai init` again, or give a team repo as PATH.")
            trees = stack.enter_context(open_trees(Source(start)))
        if len(trees) > 1:
            raise CannotRun(f"There are several teams here. Give {listed((t.prefix for t in trees), 'or')} as PATH.")
        yield Clone(_root(nearest_folder(start), trees[0]), trees[0])


def _without_a_team(error: CannotRun, configs: Configs) -> str:
    if not configs.problems:
        return f"{error} teamai is not set up here either; `teamai init` does that."
    broken = configs.problems[0]
    return f"There is no team repo here, and {broken.message} ({broken.path}). {broken.help}"


def _root(folder: Path, tree: Tree) -> Path:
    if top := apparent_top(folder):
        return top / tree.prefix
    # Outside git, a tree does not say how far above the folder it starts.
    candidates = (above / tree.prefix for above in (folder, *folder.parents))
    return next(
        (root for root in candidates if all(os.path.lexists(root / name) for name in tree.children(""))), folder
    )
