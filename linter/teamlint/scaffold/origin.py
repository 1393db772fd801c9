"""Where teammates and CI can get teamlint: the origin that the flags name, or the one that this copy came from."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from teamlint.errors import CannotRun
from teamlint.scaffold.site import IGNORE_COMMENT, Site, reported_lines
from teamlint.source.git import NoRepository, Repository, find_repository


class Origin(NamedTuple):
    url: str
    rev: str

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file://")

    @property
    def uses_ssh(self) -> bool:
        return self.requirement.startswith("git+ssh://")

    @property
    def requirement(self) -> str:
        """As pip takes it, which does not read git's `host:path` form."""
        url = self.url if "://" in self.url else "ssh://" + re.sub(":/?", "/", self.url, count=1)
        return f"git+{url}@{self.rev}"

    @property
    def action(self) -> str | None:
        """As a workflow's `uses`, which reaches only github.com."""
        found = re.fullmatch(r"git\+\w+://(?:[^@/]+@)?github\.com/([^/]+/[^/@]+?)(?:\.git)?/?@.+", self.requirement)
        return f"{found[1]}@{self.rev}" if found else None

    def comment(self, site: Site, path: str) -> str:
        """What must end a line of this file that quotes the URL. It is empty unless the URL would be reported."""
        return IGNORE_COMMENT if reported_lines(site, path, f"repo: {json.dumps(self.url)}\n") else ""


# Both end up in YAML and in shell lines, so they may hold nothing that either reads.
_REMOTE = (
    r"(?:(?:https?|git)://|ssh://(?:\w[\w.-]*@)?)\w[\w.-]*(?::\d+)?/[\w.~%+/-]+"
    r"|(?:\w[\w.-]*@)?\w[\w.-]+:(?!//)[\w.~%+/-]+"
)
_REVISION = r"\w[\w.+/-]*"
_PACKAGE_IN_CLONE = "linter/teamlint"


class Pin(NamedTuple):
    origin: Origin | None
    caveats: tuple[str, ...] = ()  # why there is no origin, or why others may not get this teamlint from it


def find_pin(url: str | None, rev: str | None) -> Pin:
    if rev is not None and not re.fullmatch(_REVISION, rev):
        raise CannotRun("--rev is not a git revision. Give a tag or a full commit id.")
    if url is not None:
        url = _checked(url.removeprefix("git+"))
        if rev:
            return Pin(Origin(url, rev))
    installed = _installed()
    if url is not None and not (installed.origin and installed.origin.url == url):
        raise CannotRun(
            "--url needs --rev, so that every member runs the same teamlint. Give a tag or a full commit id."
        )
    if not rev:
        return installed
    if not installed.origin:
        raise CannotRun("--rev needs --url, since no git URL is known that this teamlint came from.")
    return Pin(Origin(installed.origin.url, rev))


def _checked(url: str) -> str:
    if usable := _usable(url, Path()):
        return usable
    # The value is not repeated, since it may hold a password.
    if re.match(r"\w+://[^/]*@", url):
        raise CannotRun("--url holds a login, which would be committed. Give the URL without it.")
    raise CannotRun("--url is neither a git URL nor a folder. Give the URL that teamlint is cloned from.")


def _usable(url: str, start: Path) -> str | None:
    if re.fullmatch(_REMOTE, url) or re.fullmatch(r"file:///[\w.~%+/-]+", url):
        return url
    return (start / url).resolve().as_uri() if url and os.path.isdir(start / url) else None


def _without_login(url: str) -> str:
    """An SSH user stays, since hosts give everyone the same one."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def _installed() -> Pin:
    """From the record that the installer left."""
    try:
        record = json.loads(metadata.distribution("teamlint").read_text("direct_url.json") or "{}")
        url = _without_login(record["url"])
        commit = None if "dir_info" in record else record["vcs_info"]["commit_id"]
        if commit is not None and not (record["vcs_info"]["vcs"] == "git" and re.fullmatch(_REVISION, commit)):
            return Pin(None)
    except (metadata.PackageNotFoundError, ValueError, KeyError, TypeError):
        return Pin(None)
    if url.startswith("file://"):
        return _from_clone(Path(url2pathname(urlsplit(url).path)), commit)
    return Pin(Origin(url, commit) if commit and re.fullmatch(_REMOTE, url) else None)


def _from_clone(folder: Path, commit: str | None) -> Pin:
    """The installer records no commit for a plain folder, so the clone's present one stands in."""

    def unknown(reason: str) -> Pin:
        return Pin(None, (f"This teamlint was installed from {folder}, {reason}.",))

    if not os.path.isdir(folder):
        return unknown("which is gone")
    try:
        clone = find_repository(folder.resolve())
    except NoRepository:
        return unknown("which git cannot read as a clone")
    rev = commit or clone.ask("rev-parse", "--verify", "--quiet", "HEAD")
    # A copy that lies in another project's clone must not take that project's URL.
    if clone.top != folder.resolve() or not (files := _package_files(clone, rev)):
        return unknown("which is no clone of teamlint")
    url = _usable(_without_login(clone.ask("config", "remote.origin.url")), clone.top)
    if not url:
        return unknown("which has no `origin` with a plain git URL")
    caveats = []
    if not clone.ask("for-each-ref", "--count=1", "--contains", rev, "refs/remotes/origin"):
        caveats.append(
            f"Push teamlint's commit {rev[:7]} from {folder}. No branch of its origin is known to hold it, "
            "and teammates and CI install it from there."
        )
    if not commit and not _is_running(clone, files):
        caveats.append(
            f"Teammates and CI get teamlint's commit {rev[:7]}, whose code differs from this copy's. "
            f"To run the same, install it again from {folder} with no uncommitted changes."
        )
    return Pin(Origin(url, rev), tuple(caveats))


def _package_files(clone: Repository, rev: str) -> dict[str, str]:
    """The object id of each file, by its path in the package."""
    entries = clone.ask("ls-tree", "-rz", f"{rev}:{_PACKAGE_IN_CLONE}").split("\0") if rev else []
    return {path: about.split()[-1] for about, _, path in (entry.partition("\t") for entry in entries if entry)}


def _is_running(clone: Repository, files: dict[str, str]) -> bool:
    package = Path(__file__).parent.parent
    done = clone.attempt("hash-object", "--stdin-paths", stdin="".join(f"{package / path}\n" for path in files))
    return done.stdout.decode().split() == list(files.values())
