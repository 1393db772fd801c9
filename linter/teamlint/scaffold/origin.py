"""Where teammates and CI can get teamlint."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.scaffold.addresses import IGNORE_COMMENT, reported_lines
from teamlint.scaffold.site import Site

# Both end up in YAML and in shell lines, so they may hold nothing that either reads.
_REMOTE = (
    r"(?:(?:https?|git)://|ssh://(?:\w[\w.-]*@)?)\w[\w.-]*(?::\d+)?/[\w.~%+/-]+"
    r"|(?:\w[\w.-]*@)?\w[\w.-]+:(?!//)[\w.~%+/-]+"
)
_REVISION = r"\w[\w.+/-]*"


class Origin(NamedTuple):
    url: str
    rev: str

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file://")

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


def find_origin(url: str | None, rev: str | None) -> Origin | None:
    """From the flags, else from how this copy was installed."""
    if rev is not None and not re.fullmatch(_REVISION, rev):
        raise CannotRun("--rev is not a git revision. Give a tag or a full commit id.")
    installed = _installed()
    if url is None:
        if rev and not installed:
            raise CannotRun("--rev needs --url, since this teamlint was not installed from a git URL.")
        return installed and Origin(installed.url, rev or installed.rev)
    url = _checked(url.removeprefix("git+"))
    if rev:
        return Origin(url, rev)
    if installed and installed.url == url:
        return installed
    raise CannotRun("--url needs --rev, so that every member runs the same teamlint. Give a tag or a full commit id.")


def _checked(url: str) -> str:
    if re.fullmatch(_REMOTE, url) or re.fullmatch(r"file:///[\w.~%+/-]+", url):
        return url
    if os.path.isdir(url):
        return Path(url).resolve().as_uri()
    # The value is not repeated, since it may hold a password.
    if re.match(r"\w+://[^/]*@", url):
        raise CannotRun("--url holds a login, which would be committed. Give the URL without it.")
    raise CannotRun("--url is neither a git URL nor a folder. Give the URL that teamlint is cloned from.")


def _installed() -> Origin | None:
    try:
        record = json.loads(metadata.distribution("teamlint").read_text("direct_url.json") or "{}")
        url = re.sub(r"^(https?://)[^/]*@", r"\1", record["url"])
        commit = record["vcs_info"]["commit_id"]
        is_usable = (
            record["vcs_info"]["vcs"] == "git" and re.fullmatch(_REMOTE, url) and re.fullmatch(_REVISION, commit)
        )
    except (metadata.PackageNotFoundError, ValueError, KeyError, TypeError):
        return None
    return Origin(url, commit) if is_usable else None
