"""The team repo to audit: the one at hand, else the clone that teamai's config names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.member.clones import teamai_clones
from teamlint.member.config import Configs, MemberConfig, find_configs
from teamlint.member.files import home, shell_word, shown, teamai_home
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
    config = None if path else config_outside_team(configs)
    start = config.clone if config else path or Path()
    with open_trees(Source(start)) as trees:
        if len(trees) > 1:
            raise CannotRun(f"There are several teams here. Give {listed((t.prefix for t in trees), 'or')} as PATH.")
        yield Clone(_root(nearest_folder(start), trees[0]), trees[0])


def config_outside_team(configs: Configs) -> MemberConfig | None:
    """The config whose clone stands in for a team, where the current folder has none."""
    config = configs.active
    try:
        with open_trees(Source(Path())) as trees:
            # A product repo can look like a team by its `rules/` or `agents/` alone.
            if not config or any(SETTINGS_FILE in tree.entries for tree in trees):
                return None
    except CannotRun as error:
        if not config:
            raise CannotRun(_without_a_team(error, configs)) from error
    if not os.path.isdir(config.clone):
        where = f"{shown(config.file.path)} names the clone {quote(shown(config.clone))}"
        raise CannotRun(f"{where}, which is not there. Run `teamai init` again, or give a team repo as PATH.")
    return config


def clone_hint(path: Path) -> str:
    """A sentence that names the clone that teamai uses at `path`, with a space before it. Empty if there is none."""
    config = find_configs(nearest_folder(path)).active
    clones = [config.clone] if config else [clone.top for clone in teamai_clones(nearest_folder(path)).found]
    if not clones or not os.path.isfile(clones[0] / SETTINGS_FILE):
        return ""
    return f" To lint teamai's clone of your team, run: teamlint check {shell_word(clones[0])}"


def _without_a_team(error: CannotRun, configs: Configs) -> str:
    if not configs.problems and (clones := teamai_clones(Path.cwd().resolve()).found):
        projects = listed((shown(clone.base) for clone in clones), "or")
        return f"There is no team repo here, and teamai is set up for projects only. Run it in {projects}."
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
