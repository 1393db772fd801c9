"""The repositories of this machine that get hooks: the one at hand, and those that teamai keeps."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun, NoTeam, reason_of
from teamlint.machine.clones import TeamaiClone, nearest_folder, teamai_clones
from teamlint.machine.files import shown
from teamlint.scaffold.hook import install_hooks, uninstall_hooks
from teamlint.scaffold.site import Change, GitSite, NextStep, Site
from teamlint.source.git import Distrusted, NoRepository, find_repository
from teamlint.wording import quote


class Installation(NamedTuple):
    """What was done in one place."""

    path: str
    is_teamais: bool
    changes: list[Change]
    steps: list[NextStep]


def change_hooks(path: Path | None, *, install: bool) -> list[Installation]:
    """A place that cannot be changed is reported, and the others are still done."""
    clones = teamai_clones(nearest_folder(path or Path()))
    # A member who runs this in an unrelated repo wants teamai guarded, and not that repo.
    here = _site_at(path, needs_team=install and bool(clones.found))
    outcomes = [_changed(here, clones.at(here.top), install)] if here else []
    outcomes += _in_clones([clone for clone in clones.found if not here or clone.top != here.top], install)
    outcomes += [_failed(each.path or "", each.message, each.help) for each in clones.problems]
    if not outcomes:
        raise CannotRun("There is no git repository here, and teamai keeps no clone. Run `teamai init` first.")
    return outcomes


def _site_at(path: Path | None, *, needs_team: bool) -> GitSite | None:
    folder = nearest_folder(path or Path())
    try:
        repository = find_repository(folder)
    except NoRepository as error:
        if path or isinstance(error, Distrusted):
            raise CannotRun(f"Hooks need a git repository: {error}") from error
        return None
    if not repository.has_work_tree:
        is_bare = repository.ask("rev-parse", "--is-bare-repository") == "true"
        return GitSite(repository) if is_bare else _site_at(repository.top.parent, needs_team=needs_team)
    try:
        return Site(path or Path())
    except NoTeam:
        return None if needs_team and not path else GitSite(repository)


def _in_clones(clones: list[TeamaiClone], install: bool) -> Iterator[Installation]:
    for clone in clones:
        try:
            yield _changed(GitSite(find_repository(clone.top)), clone, install)
        except NoRepository as error:
            yield _failed(shown(clone.top), "git cannot open it", str(error))


def _changed(site: GitSite, clone: TeamaiClone | None, install: bool) -> Installation:
    try:
        if install:
            install_hooks(site, is_teamais=bool(clone and not clone.is_product), serves_teamai=bool(clone))
        else:
            uninstall_hooks(site)
    except OSError as error:
        name = site.name(Path(error.filename or site.top))
        site.skip("hook", name, reason_of(error), NextStep(f"Make {quote(name)} writable, and run this again."))
    except CannotRun as error:
        site.skip("hook", None, "git would not change its config", NextStep(str(error)))
    return Installation(shown(site.top), bool(clone), site.changes, site.steps)


def _failed(path: str, cause: str, remedy: str) -> Installation:
    return Installation(path, True, [Change("hook", "skipped", None, cause)], [NextStep(remedy)])
