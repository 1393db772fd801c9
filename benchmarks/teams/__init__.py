"""Seeded team repos: the same name and size always give the same bytes."""

import os
import subprocess
from pathlib import Path

from benchmarks.teams import floods, organization, skills

TEAMS = {"skills": skills.team, "small": organization.small, "large": organization.large}
EDITED = {"skills": skills.team, "medium": organization.medium, "large": organization.large}  # in the editor


def generate(name: str, folder: Path, times: int = 1, git_folder: Path | None = None) -> dict[str, int]:
    """Writes the team into a new git repo and stages it. Returns the size of each file."""
    sizes = {}
    for path, text in (TEAMS | EDITED | floods.TEAMS)[name](times).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        sizes[path] = (folder / path).write_bytes(text.encode())
    git(folder, "init", "--quiet", *([f"--separate-git-dir={git_folder}"] if git_folder else []))
    git(folder, "add", "--all", "--force")
    return sizes


def git(folder: Path, *arguments: str) -> None:
    # Inside a hook, these variables would point git at the caller's repo.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=env, check=True, capture_output=True)
