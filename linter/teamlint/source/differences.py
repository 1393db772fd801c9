"""Which files git sees as different between a commit and another, or the working tree."""

import os
from pathlib import Path

from teamlint.source.git import Repository, find_repository


def repository_at(path: Path) -> Repository:
    """The repository around a path, which may exist only in a commit."""
    folder = Path(os.path.realpath(path))
    return find_repository(next(each for each in (folder, *folder.parents) if os.path.isdir(each)))


def differing_paths(repository: Repository, base_id: str, head_id: str | None) -> set[str]:
    """Relative to the top. Git knows of converted line ends and of large files, and lists no untracked file."""
    options = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-relative", "--ignore-submodules=dirty")
    commits = filter(None, (base_id, head_id))
    done = repository.run("-c", "diff.autoRefreshIndex=true", "diff", *options, *commits, "--")
    return set(done.stdout.decode("utf-8", "surrogateescape").split("\0")[:-1])
