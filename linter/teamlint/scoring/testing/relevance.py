"""Whether the files that a run names have to do with the change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname, join, normpath

from teamlint.scoring.testing.history import Attempt
from teamlint.scoring.testing.kinship import Kinship, is_test


def reaches_the_change(passing: Sequence[Attempt], changed: Sequence[str], repo_paths: Iterable[str]) -> bool:
    repo = _Repo({*repo_paths, *changed})
    named = [repo.meant_by(name, each) for each in passing for name in _files_named(each)]
    kinship = Kinship(repo.paths.union(*named))
    relevant = {*changed, *(test for path in changed if not is_test(path) for test in kinship.tests_of(path))}
    # A name that fits several files counts only if all of them would.
    if any(files and files <= relevant for files in named):
        return True
    go_folders = {dirname(path) for path in changed if path.endswith(".go")}
    return any(repo.folder_of(package) in go_folders for each in passing for package in each.result.packages)


def _files_named(attempt: Attempt) -> set[str]:
    names = set(attempt.result.exercised)
    # A runner that lists no files has run those on its command line.
    if (asked := attempt.invocation) and not attempt.result.passing:
        files = [target.partition("::")[0] for target in asked.targets]
        if asked.name_filter is None or len(files) == 1:
            names.update(filter(is_test, files))
    return names


class _Repo:
    def __init__(self, paths: set[str]) -> None:
        self.paths = paths
        self._by_name = defaultdict(list)
        for path in paths:
            self._by_name[basename(path)].append(path)
        self._go_folders = {dirname(path) for path in paths if path.endswith(".go")}

    def meant_by(self, name: str, attempt: Attempt) -> set[str]:
        """A run names files from its own folder, or in full. A test that the repo lacks stands for itself."""
        name = normpath(name.removeprefix("file://").replace("\\", "/"))
        folder = attempt.invocation.folder if attempt.invocation else ""
        if re.match(r"/|[A-Za-z]:/", full := normpath(join(folder, name))):
            if found := next((ending for ending in _endings(full) if ending in self.paths), None):
                return {found}
        elif found := next((path for path in (full, name) if path in self.paths), None):
            return {found}
        fitting = {path for path in self._by_name.get(basename(name), ()) if path.endswith(f"/{name}")}
        return fitting or ({name} if is_test(name) else set())

    def folder_of(self, package: str) -> str | None:
        """An import path is the module's name and then the folder. The module may itself be in a folder."""
        if found := next((ending for ending in _endings(package) if ending in self._go_folders), None):
            return found
        modules = [dirname(path) for path in self._by_name.get("go.mod", ())]
        inside = {join(module, ending) for module in modules for ending in _endings(package)} & self._go_folders
        fitting = inside or self._go_folders.intersection(modules)
        return fitting.pop() if len(fitting) == 1 else None


def _endings(path: str) -> list[str]:
    """The longest first."""
    parts = path.split("/")[-64:]
    return ["/".join(parts[at:]) for at in range(len(parts))]
