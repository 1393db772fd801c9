"""The clone that is being set up, and a record of what was done to it."""

import os
import posixpath
import shlex
from pathlib import Path
from typing import Literal, NamedTuple

from teamlint.engine.config import Config
from teamlint.engine.run import Run
from teamlint.errors import CannotRun, NoTeam
from teamlint.rules.leaks import INTERNAL_ADDRESS
from teamlint.rules.settings import Flags
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.open import Source, open_trees
from teamlint.source.roots import CONFIG_FILE, EMBEDDED_ROOT, SETTINGS_FILE
from teamlint.source.store import Blob, MemoryStore
from teamlint.source.tree import Tree
from teamlint.wording import quote

Part = Literal["config", "hook", "ci"]


class Change(NamedTuple):
    part: Part
    action: Literal["wrote", "removed", "kept", "skipped"]
    path: str | None
    detail: str


class NextStep(NamedTuple):
    """Something left for the user to do."""

    text: str
    snippet: str = ""


class GitSite:
    """A repository whose files are being set up. `target` is the team's folder, where it has to be named."""

    def __init__(self, repository: Repository, target: str = "") -> None:
        self.repository = repository
        self.top = repository.top
        self.target = target
        self.changes: list[Change] = []
        self.steps: list[NextStep] = []

    @property
    def argument(self) -> str:
        """The target as the end of a shell command."""
        return f" {shlex.quote(self.target)}" if self.target else ""

    def git(self, *arguments: str) -> str:
        """What git prints, which is nothing if it fails."""
        return self.repository.ask(*arguments)

    def read(self, path: str | Path) -> str:
        """A file's text, which is empty if it cannot be read."""
        file = self.top / path
        try:
            return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
        except OSError:
            return ""

    def name(self, path: Path) -> str:
        return (path.relative_to(self.top) if path.is_relative_to(self.top) else path).as_posix()

    def create(self, part: Part, path: str, text: str, purpose: str) -> None:
        """A file for the team to commit."""
        file = self.top / path
        if not Path(os.path.realpath(file.parent)).is_relative_to(self.top):
            self.skip(
                part, path, "a link leads its folder out of the repository", NextStep(f"Write {path} yourself:", text)
            )
        else:
            self.write(part, file, text, purpose)

    def write(self, part: Part, file: Path, text: str, purpose: str, mode: int = 0o666) -> bool:
        """Whether the file was written. One that exists is never touched."""
        name = self.name(file)
        if os.path.lexists(file):
            self.keep(part, name, "it is up to date" if self.read(file) == text else "it exists already")
            return False
        try:
            _write_new(file, text, mode)
        except OSError as error:
            cause = f"{error.strerror}: {self.name(Path(error.filename or file))}"
            self.skip(part, name, cause, NextStep(f"Make {name} writable, and run this again."))
            return False
        self.changes.append(Change(part, "wrote", name, purpose))
        return True

    def keep(self, part: Part, path: str, reason: str) -> None:
        self.changes.append(Change(part, "kept", path, reason))

    def skip(self, part: Part, path: str | None, reason: str, remedy: NextStep) -> None:
        self.changes.append(Change(part, "skipped", path, reason))
        if remedy not in self.steps:
            self.steps.append(remedy)


class Site(GitSite):
    """A clone that holds a team."""

    def __init__(self, path: Path) -> None:
        with open_trees(Source(path)) as trees:
            self.roots = [tree.prefix for tree in trees]
            self.misnamed_configs = {tree.prefix: _misnamed_config(tree) for tree in trees}
        try:
            super().__init__(find_repository(path.resolve() if path.is_dir() else path.resolve().parent))
        except NoRepository as error:
            raise CannotRun(f"Set-up needs a git repository: {error}") from error
        for root in self.roots:
            if not (self.top / root / SETTINGS_FILE).is_file():
                raise NoTeam(f"{quote(root or '.')} has no {SETTINGS_FILE}. Add one, and run it again.")
        self.target = self._target()

    @property
    def is_embedded(self) -> bool:
        """Whether this is a product's repo, in teamai's single-repo mode."""
        return all(posixpath.basename(root) == EMBEDDED_ROOT for root in self.roots)

    def _target(self) -> str:
        """The PATH that `teamlint check` needs at the clone's top. Empty where it finds the team by itself."""
        if self.is_embedded and not (self.top / SETTINGS_FILE).exists():
            return ""
        folder = posixpath.commonpath(self.roots)
        if "$" in folder or not folder.isprintable():
            raise CannotRun(f"CI would misread the folder name {quote(folder)}. Rename it, and run it again.")
        return folder and f"./{folder}"


def _misnamed_config(tree: Tree) -> str | None:
    """A file that is meant as the team's config, where none has the right name."""
    faults = [] if CONFIG_FILE in tree.entries else Config(tree, with_plugins=False).faults
    return next((fault.span.path for fault in faults), None)


def _write_new(file: Path, text: str, mode: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(text.encode())
    except OSError:
        file.unlink()  # The next run would keep half a file.
        raise


IGNORE_COMMENT = f"  # teamlint: ignore[{INTERNAL_ADDRESS.id}]"


def reported_lines(site: Site, path: str, text: str) -> set[int]:
    """The lines, from 1, that would be reported if the file held this text. The rule itself is asked."""
    root = next((root for root in site.roots if not root or path.startswith(f"{root}/")), None)
    if root is None:
        return set()
    settings = [posixpath.join(root, name) for name in (CONFIG_FILE, SETTINGS_FILE)]
    texts = {name: site.read(name) for name in settings} | {path: text}
    blobs = {name: Blob(data, len(data)) for name, each in texts.items() if (data := each.encode())}
    tree = Tree(MemoryStore(blobs), root, root)
    # Selecting the rule by its id would switch it back on.
    results = Run(tree, Flags(select=("leaks",)), tree).results
    places = [result.place for result in results if result.rule == INTERNAL_ADDRESS.id]
    return {place.start.line for place in places if place.path == path and place.start}


def with_ignore_comments(site: Site, path: str, text: str) -> str:
    """The text with an ignore comment on each reported line. An unused comment would be a finding too."""
    reported = reported_lines(site, path, text)
    lines = enumerate(text.splitlines(), 1)
    return "".join(f"{line}{IGNORE_COMMENT if number in reported else ''}\n" for number, line in lines)
