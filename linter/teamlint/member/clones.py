"""The clones that teamai keeps on this machine, and the branches and work trees that it makes in them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.member.config import CONFIG_FILE, legacy_config, load_config
from teamlint.member.files import LocalFile, home, teamai_home
from teamlint.member.problems import Problem
from teamlint.source.disk import DiskStore
from teamlint.source.git import Repository, apparent_top
from teamlint.source.roots import EMBEDDED_ROOT, is_root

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
