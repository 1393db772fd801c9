"""The clones that teamai keeps on this machine, and the team repo that a command there means."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.machine.config import CONFIG_FILE, Configs, MemberConfig, find_configs, legacy_config, load_config
from teamlint.machine.files import LocalFile, Problem, home, shell_word, shown, teamai_home
from teamlint.source.disk import DiskStore
from teamlint.source.git import NoRepository, Repository, apparent_top, find_repository
from teamlint.source.open import Source, open_trees
from teamlint.source.roots import AS_PATH, EMBEDDED_ROOT, SETTINGS_FILE, is_root
from teamlint.source.tree import Tree
from teamlint.wording import listed, quote

PUSH_BRANCHES = "teamai/push/"
# Branches that hold no team, each with the folder of the work tree that teamai pushes it from.
SIDE_BRANCHES = {"teamai-learnings": "learnings-wt", "teamai-reports": "reports-wt"}
# In single-repo mode, teamai makes its push branch in a work tree of this name.
PUSH_WORK_TREE = "knowledge-wt"

_CLONE_FOLDER = "team-repo"


class TeamaiClone(NamedTuple):
    top: Path  # with no link in it
    base: Path  # the folder whose tools teamai serves from it: the home folder, or a project
    is_product: bool = False  # single-repo mode: the member's own checkout, which holds the team

    @property
    def is_in_data_folder(self) -> bool:
        """Whether teamai made it. A config can also name a clone that a person made."""
        data = self.top.parent
        return self.top.name == _CLONE_FOLDER and (
            data.name == EMBEDDED_ROOT or data.is_relative_to(os.path.realpath(teamai_home()))
        )


class Clones(NamedTuple):
    found: list[TeamaiClone]
    problems: list[Problem]  # configs that do not load, each of which may name another

    def at(self, top: Path) -> TeamaiClone | None:
        return next((clone for clone in self.found if clone.top == top), None)


def teamai_clones(folder: Path) -> Clones:
    """Those of the user scope and of every project. Older installs are known only from within the project."""
    found: dict[Path, TeamaiClone] = {}
    problems = []
    for file, project in _config_files(folder):
        config = load_config(file, project)
        if isinstance(config, Problem):
            problems.append(config)
        elif config and config.is_embedded and project:
            found.setdefault(project, TeamaiClone(project, project, is_product=True))
        elif config:
            top = _real(config.clone)
            found.setdefault(top, TeamaiClone(top, project or home()))
        top = _real(file.path.parent / _CLONE_FOLDER)
        found.setdefault(top, TeamaiClone(top, project or home()))
    # In single-repo mode teamai sets a teammate up by itself, so there may be no config yet.
    if (product := apparent_top(folder)) and is_root(DiskStore(product), EMBEDDED_ROOT):
        found.setdefault(product, TeamaiClone(product, product, is_product=True))
    return Clones([clone for top, clone in found.items() if os.path.lexists(top / ".git")], problems)


def push_branch(repository: Repository) -> str | None:
    """The push branch that is checked out, if one is."""
    branch = repository.ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    return branch if branch.startswith(PUSH_BRANCHES) else None


def default_branch(repository: Repository) -> str:
    """The branch that teamai pulls."""
    prefix = "refs/remotes/origin/"
    if head := repository.ask("symbolic-ref", "--quiet", prefix + "HEAD"):
        return head.removeprefix(prefix)
    lacks_main = repository.attempt("show-ref", "--verify", prefix + "main").returncode
    return "master" if lacks_main and repository.ask("show-ref", "--verify", prefix + "master") else "main"


def _config_files(folder: Path) -> Iterator[tuple[LocalFile, Path | None]]:
    """Each with its project, where that is known."""
    yield LocalFile(teamai_home() / CONFIG_FILE), None
    for data in sorted((teamai_home() / "projects").glob("*/")):
        file = LocalFile(data / CONFIG_FILE)
        yield file, _project_of(file)
    # From inside its clone, an older install's project is one of the folders above.
    for above in (folder, *folder.parents):
        if (legacy := legacy_config(above)) and legacy.exists and (apparent_top(above) or above) == above:
            yield legacy, above


def _project_of(file: LocalFile) -> Path | None:
    if not file.exists:
        return None
    root = file.documents.yaml(file.name, "config").root
    anchor = (LocalFile(file.path.with_name("anchor")).text or "").removesuffix("\n")
    paths = (anchor, root["projectRoot"].string, root["repo"]["businessRepoRoot"].string)
    return next((_real(path) for path in paths if path and "\0" not in path and os.path.isdir(path)), None)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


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
def open_clone(path: Path | None, configs: Configs, given_as: str = AS_PATH) -> Iterator[Clone]:
    config = None if path else config_outside_team(configs, given_as)
    start = config.clone if config else path or Path()
    with open_trees(Source(start, given_as=given_as)) as trees:
        if len(trees) > 1:
            raise CannotRun(f"There are several teams here. Give {listed((t.prefix for t in trees), 'or')} {given_as}.")
        yield Clone(_root(nearest_folder(start), trees[0]), trees[0])


def config_outside_team(configs: Configs, given_as: str = AS_PATH) -> MemberConfig | None:
    """The config whose clone stands in for a team, where the current folder has none."""
    config = configs.active
    try:
        with open_trees(Source(Path(), given_as=given_as)) as trees:
            # A product repo can look like a team by its `rules/` or `agents/` alone.
            if not config or any(SETTINGS_FILE in tree.entries for tree in trees):
                return None
    except CannotRun as error:
        if not config:
            raise CannotRun(_without_a_team(error, configs)) from error
    if not os.path.isdir(config.clone):
        where = f"{shown(config.file.path)} names the clone {quote(shown(config.clone))}"
        raise CannotRun(f"{where}, which is not there. Run `teamai init` again, or give a team repo {given_as}.")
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
