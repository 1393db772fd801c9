"""A member's own files, read with the parsers and limits that a team's files get, and the problems found in them."""

import os
import shlex
import stat
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import reason_of
from teamlint.findings import Level, Span
from teamlint.source.store import MAX_FILE_BYTES, Blob, MemoryStore
from teamlint.source.tree import Tree
from teamlint.team.documents import Documents


class Problem(NamedTuple):
    """A finding about this machine."""

    level: Level
    id: str  # public, like a rule's
    message: str
    help: str
    path: str | None = None
    line: int | None = None


def home() -> Path:
    """As teamai finds it. Python ignores `HOME` on Windows."""
    return Path(os.environ.get("HOME") or os.path.expanduser("~"))


def teamai_home() -> Path:
    return home() / ".teamai"


def shown(path: Path) -> str:
    """A path with `~` for the home folder, so that a pasted report holds no user name."""
    for folder in (home(), Path(os.path.realpath(home()))):
        if folder != folder.parent and path.is_relative_to(folder):
            return Path("~", path.relative_to(folder)).as_posix()
    return str(path)


def shell_word(path: Path) -> str:
    """A path as it is shown, quoted for a command that the user can paste."""
    name = shown(path)
    return "~/" + shlex.quote(name[2:]) if name.startswith("~/") else shlex.quote(name)


class LocalFile:
    """One file as a tree of its own, in which it is called `name`. A link is followed, as dotfiles often are."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        self.name = name or path.name
        self.exists = os.path.exists(path)
        self.tree = Tree(MemoryStore({self.name: _read(path)} if self.exists else {}), "", "")
        self.documents = Documents(self.tree)

    @property
    def text(self) -> str | None:
        return self.tree.read(self.name).text if self.exists else None

    def problem(self, level: Level, id: str, message: str, help: str, span: Span | None = None) -> Problem:
        line = (self.text or "").count("\n", 0, span.start) + 1 if span and span.start is not None else None
        return Problem(level, id, message, help, shown(self.path), line)


def _read(path: Path) -> Blob:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return Blob(error="it is not a regular file")
        with path.open("rb") as file:
            return Blob(file.read(MAX_FILE_BYTES), status.st_size)
    except OSError as error:
        return Blob(error=reason_of(error))
