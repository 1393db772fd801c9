"""Finding a git repository and running git commands in it, none of which opens a connection."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun

# Git exports these to hooks. They describe the repository being committed to, and no other.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE")
_CONTENT_VARIABLES = (
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
)
# Linting starts no file-system monitor, and a partial clone must not fetch what it lacks.
_GIT = ("git", "-c", "core.fsmonitor=false")
_SETTINGS = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_REPLACE_OBJECTS": "1",  # a push sends the real objects
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class NoRepository(Exception):
    """The error when git is missing or cannot use the folder. The message says which, and what to do."""

    def __init__(self, reason: str, hint: str = "") -> None:
        super().__init__(f"{reason} {hint}".rstrip())
        self.reason = reason  # for a command that has a hint of its own


class Distrusted(NoRepository):
    """Git refuses the repository, because another user owns it."""


class Repository(NamedTuple):
    top: Path  # the work tree's top, or the git folder when there is no work tree
    has_work_tree: bool
    object_format: str
    environment: dict[str, str]

    def attempt(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
        return _run(arguments, self.top, self.environment, stdin)

    def ask(self, *arguments: str) -> str:
        """What git prints, without its last line break. It is empty if git fails."""
        done = self.attempt(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def git_path(self, name: str) -> Path:
        """Where git keeps `name`. For `hooks`, this follows `core.hooksPath`."""
        found = os.fsdecode(self.run("rev-parse", "--git-path", name).stdout).removesuffix("\n")
        return Path(os.path.normpath(self.top / found))

    @property
    def common_folder(self) -> Path:
        """The git folder that all of its work trees share."""
        return (self.top / self.ask("rev-parse", "--git-common-dir")).resolve()

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
        done = self.attempt(*arguments, stdin=stdin)
        if done.returncode:
            command = next(word for word in arguments if not word.startswith("-"))
            remedy = "Repair the repository, or if it is a partial clone, fetch what it lacks."
            raise CannotRun(f"git {command} failed: {_complaint(done)}. {remedy}")
        return done

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*_GIT, *arguments],
            cwd=self.top,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def find_repository(folder: Path) -> Repository:
    environment = {
        name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES + _CONTENT_VARIABLES
    }
    environment |= _SETTINGS | _detached_work_tree(folder)
    query = (
        "rev-parse",
        "--show-object-format",
        "--is-inside-work-tree",
        "--absolute-git-dir",
        "--show-cdup",
    )
    try:
        done = _run(query, folder, environment)
    except OSError as error:
        raise NoRepository(f"git could not be started ({error.strerror}). Install git, and put it on PATH.") from error
    if done.returncode and b"safe.directory" in done.stderr:
        command = f"git config --global --add safe.directory {shlex.quote(str(apparent_top(folder) or folder))}"
        raise Distrusted(f"{_complaint(done)}. If you trust it, run: {command}")
    if done.returncode:
        raise NoRepository(f"{_complaint(done)}.", "Run it inside a clone.")
    object_format, inside, git_dir, *way_up = os.fsdecode(done.stdout).removesuffix("\n").split("\n")
    has_work_tree = inside == "true"
    top = folder.joinpath(*way_up).resolve() if has_work_tree else Path(git_dir).resolve()
    inherited = {name: os.environ[name] for name in _CONTENT_VARIABLES if name in os.environ}
    if inherited and _is_ambient(top, Path(git_dir)):
        environment |= inherited
    return Repository(top, has_work_tree, object_format, environment)


def apparent_top(folder: Path) -> Path | None:
    """The innermost folder around `folder` that holds a `.git`, found without running git."""
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def host_of(url: str) -> str | None:
    """The host of a git URL, in lower case. A local path has none."""
    found = re.match(r"[\w+]+://(?:[^/]*@)?([^/:]+)|(?:[^/@]*@)?([^/:]+):(?!//)", url.strip().lower())
    return found and (found[1] or found[2])


def _detached_work_tree(folder: Path) -> dict[str, str]:
    """The variables of `git --git-dir=… --work-tree=…` if `folder` lies in that work tree, or of a server's hook."""
    git_dir, work_tree = os.environ.get("GIT_DIR"), os.environ.get("GIT_WORK_TREE")
    if git_dir and work_tree and folder.is_relative_to(Path(work_tree).resolve()):
        return {"GIT_DIR": os.path.abspath(git_dir), "GIT_WORK_TREE": os.path.abspath(work_tree)}
    if git_dir and Path(git_dir).resolve() == folder:
        return {"GIT_DIR": str(folder)}  # git may refuse to find a bare repository by itself
    return {}


def _is_ambient(top: Path, git_dir: Path) -> bool:
    """Whether this is the repository that the inherited git variables speak of."""
    if inherited := os.environ.get("GIT_DIR"):
        return Path(inherited).resolve() == git_dir.resolve()
    return apparent_top(Path.cwd().resolve()) == top


def _run(
    arguments: tuple[str, ...], folder: Path, environment: dict[str, str], stdin: str = ""
) -> subprocess.CompletedProcess[bytes]:
    command = [*_GIT, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, input=os.fsencode(stdin), capture_output=True)


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
    return lines[0].removeprefix("fatal: ").removeprefix("error: ").rstrip(".")
