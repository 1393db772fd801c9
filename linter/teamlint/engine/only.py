"""`--only`: the part of a report that concerns some files and folders."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from teamlint.engine.results import Report, Result
from teamlint.errors import CannotRun
from teamlint.findings import LEVELS
from teamlint.source.open import Source, relative_path
from teamlint.source.tree import Tree
from teamlint.wording import quote

if TYPE_CHECKING:
    from teamlint.source.draft import Draft


def paths_in(tree: Tree, given: Iterable[Path]) -> list[str]:
    """Those that lead into this team, from its root. A folder around the team stands for all of it."""
    return list(dict.fromkeys(inner for path in given if (inner := _path_in(tree, path)) is not None))


def require_known(given: Sequence[Path], source: Source, trees: Sequence[Tree]) -> None:
    """A mistyped path would have no findings, and pass. `trees` include earlier ones, which have the deleted files."""
    for path in given:
        places = [(tree, inner) for tree in trees for inner in paths_in(tree, [path])]
        if not places:
            raise CannotRun(
                f"--only {quote(str(path))} is in no team that is checked. Give it from the current folder."
            )
        if not any(tree.entry(inner) for tree, inner in places):
            reason = "it is ignored, empty, or not in what is checked" if os.path.lexists(path) else "it does not exist"
            raise CannotRun(f"--only {quote(str(path))} names no file of the team: {reason}.")
    # In `--only a b`, which a glob gives, `b` would only say where the team is.
    for tree in trees if given and source.path != Path() else ():
        inner, chosen = _path_in(tree, source.path), paths_in(tree, given)
        if inner and not _overlaps(inner, chosen):
            raise CannotRun(f"--only takes one path. Repeat it to report on {quote(str(source.path))} too.")


def require_checked(tree: Tree, given: Iterable[Path], skipped: Mapping[str, str]) -> None:
    """What the config excludes has no findings either. `skipped` has the reason for each file that was not read."""
    for path in given:
        inner = paths_in(tree, [path])
        if {skipped.get(each) for each in tree.entries if is_within(each, inner)} == {"excluded"}:
            raise CannotRun(f"--only {quote(str(path))} is not checked, since the config excludes it.")


def moved(given: Iterable[Path], draft: "Draft") -> tuple[Path, ...]:
    """The paths, with each file that the draft moves at its new place."""
    places = {change.origin: path for path, change in draft.changes.items() if change.origin not in (None, path)}
    return tuple(
        draft.tree.on_disk(places[inner]) if (inner := _path_in(draft.tree, path)) in places else path for path in given
    )


def is_within(path: str, chosen: Collection[str]) -> bool:
    return any(each in ("", ".") or f"{path}/".startswith(f"{each}/") for each in chosen)


def narrowed(report: Report) -> Report:
    """Less the findings that have no place in the scope's `only`. The scope counts them."""
    only = report.scope.only
    kept = [_nearest_first(result, only) for result in report.results if _concerns(result, only)]
    part = report._replace(results=kept)
    elsewhere = {level: report.counts[level] - part.counts[level] for level in LEVELS}
    return part._replace(scope=report.scope._replace(elsewhere=elsewhere))


def _concerns(result: Result, only: Collection[str]) -> bool:
    """A clash is placed in just one of its files, and a fault of a folder is one of each file in it."""
    paths = (result.place.path, *(note.place.path for note in result.related))
    return any(_overlaps(path, only) for path in paths)


def _overlaps(path: str, chosen: Collection[str]) -> bool:
    return is_within(path, chosen) or any(is_within(each, [path]) for each in chosen)


def _nearest_first(result: Result, only: Collection[str]) -> Result:
    """A report that cuts the related places short still shows why the finding is listed."""
    return result._replace(related=tuple(sorted(result.related, key=lambda note: not is_within(note.place.path, only))))


def _path_in(tree: Tree, path: Path) -> str | None:
    root = Path(os.path.realpath(tree.on_disk("")))
    # A link in the team is meant itself. One outside it may lead there.
    for location in (os.path.normpath(Path(os.path.realpath(path.parent), path.name)), os.path.realpath(path)):
        if Path(location).is_relative_to(root):
            return relative_path(Path(location), root)
        if root.is_relative_to(location):
            return ""
    return None
