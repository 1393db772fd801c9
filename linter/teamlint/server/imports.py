"""Keeping the code of an open repo out of this process.

A config names only installed plugins. But one that is installed as editable, or found through PYTHONPATH, can lie in
the repo itself, and checking out a stranger's branch would then run it with no command given.
"""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

import teamlint


class RepoImportGuard(MetaPathFinder):
    """Refuses each module whose file is in one of these repos, unless it is part of what is installed."""

    def __init__(self, repos: Callable[[], Iterable[Path]]) -> None:
        self._repos = repos
        installed = (folder for folder in sys.path if folder.endswith("-packages"))
        self._own = [Path(os.path.realpath(each)) for each in (sys.base_prefix, *teamlint.__path__, *installed)]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin:
            file = Path(os.path.realpath(spec.origin))
            for repo in filter(file.is_relative_to, self._repos()):
                if not any(file.is_relative_to(own) and own.is_relative_to(repo) for own in self._own):
                    raise ImportError("its code is in this repo, from which the editor's server runs nothing")
        return spec
