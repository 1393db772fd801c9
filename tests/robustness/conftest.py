from contextlib import contextmanager

import pytest

from kit import lint_folder, write
from robustness.every_kind import FILES


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    return write(tmp_path_factory.mktemp("team"), FILES)


@pytest.fixture(scope="module")
def changed(team):
    """The team with some files replaced for a while, which is quicker than writing a new one."""

    @contextmanager
    def change(files):
        try:
            yield write(team, files)
        finally:
            write(team, {path: FILES.get(path) for path in files})

    return change


@pytest.fixture(scope="module")
def lint_with(changed):
    def lint_changed(files, *arguments):
        with changed(files) as folder:
            return lint_folder(folder, *arguments)

    return lint_changed
