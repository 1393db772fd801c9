import os
import shutil

import pytest
from filelock import FileLock

from kit import PROJECT, git

PUBLISHED = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml", "linter", "schemas")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder for the whole run, which pytest-xdist's workers have in common."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def published(shared):
    """A git repo of the project's files as they are now, committed or not."""
    repo = shared / "published"
    with FileLock(shared / "published.lock"):
        if not repo.exists():
            repo.mkdir()
            for name in PUBLISHED:
                (shutil.copytree if (PROJECT / name).is_dir() else shutil.copy)(PROJECT / name, repo / name)
            git(repo, "init")
            git(repo, "add", "--all")
            git(repo, "commit", "--message", "Publish")
    return repo
