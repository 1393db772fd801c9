"""The refs that a push updates, as git or pre-commit states them, and what the remote has already."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.source.git import Repository

BRANCHES = "refs/heads/"

_ID = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
# A local ref is whatever the user typed, which can hold spaces.
_LINES = {
    "pre-push": rf".+ (?P<new>{_ID}) (?P<ref>\S+) (?P<old>{_ID})",
    "pre-receive": rf"(?P<old>{_ID}) (?P<new>{_ID}) (?P<ref>\S+)",
}
_USUAL_DEFAULTS = (BRANCHES + "main", BRANCHES + "master")


class Update(NamedTuple):
    """One ref of the remote, with its object ids. None stands for a ref that is created, or deleted."""

    ref: str
    old: str | None
    new: str | None

    @property
    def name(self) -> str:
        return self.ref.removeprefix(BRANCHES)


class Remote(NamedTuple):
    """The repository that receives a push, as it was before it."""

    tips: dict[str, str]  # object ids, by ref
    default: str | None  # the ref of its default branch


def read_updates(hook: str, text: str) -> list[Update]:
    """The ref updates that git gives a hook on standard input."""
    updates = []
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.fullmatch(_LINES[hook], line.rstrip("\r"), re.ASCII):
            updates.append(Update(found["ref"], _present(found["old"]), _present(found["new"])))
        elif line.strip():
            raise CannotRun(f"Line {number} of the input is not what git gives a {hook} hook. Pass it on unchanged.")
    return updates


def pre_commit_update(repository: Repository) -> tuple[Update, str] | None:
    """The one ref that pre-commit tells its hooks about, and the remote's name. It keeps git's lines to itself."""
    ref, remote = os.environ.get("PRE_COMMIT_REMOTE_BRANCH"), os.environ.get("PRE_COMMIT_REMOTE_NAME", "")
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if not (ref and new):
        return None
    id = repository.run("rev-parse", "--verify", "--end-of-options", new).stdout.decode().strip()
    return Update(ref, os.environ.get("PRE_COMMIT_FROM_REF"), id), remote


def tracked_remote(repository: Repository, name_or_url: str, updates: list[Update]) -> Remote:
    """The remote as this clone last saw it."""
    prefix = f"refs/remotes/{_remote_name(repository, name_or_url)}/"
    tips = {BRANCHES + ref.removeprefix(prefix): id for ref, id in _refs(repository, prefix)}
    tips.pop(BRANCHES + "HEAD", None)
    head = repository.ask("symbolic-ref", "--quiet", prefix + "HEAD")
    return _remote(tips, BRANCHES + head.removeprefix(prefix), updates)


def receiving_remote(repository: Repository, updates: list[Update]) -> Remote:
    """The server's own repository."""
    tips = dict(_refs(repository, BRANCHES, "refs/tags/"))
    return _remote(tips, repository.ask("symbolic-ref", "--quiet", "HEAD"), updates)


def _remote(tips: dict[str, str], head: str, updates: list[Update]) -> Remote:
    # An existing branch comes first: a new `main` must not bring its own config to a repo that has `master`.
    names = (head, *_USUAL_DEFAULTS)
    existing = (ref for ref in names if ref in tips)
    pushed = (ref for ref in names if any(update.ref == ref for update in updates))
    return Remote(tips, next(existing, None) or next(pushed, None))


def _remote_name(repository: Repository, name_or_url: str) -> str:
    settings = repository.ask("config", "--null", "--get-regexp", r"^remote\..*\.url$").split("\0")[:-1]
    urls = {key[len("remote.") : -len(".url")]: url for key, _, url in (each.partition("\n") for each in settings)}
    if name_or_url in urls:
        return name_or_url
    return next((name for name, url in urls.items() if _bare(url) == _bare(name_or_url)), name_or_url)


def _bare(url: str) -> str:
    return url.removeprefix("file://").rstrip("/").removesuffix(".git")


def _refs(repository: Repository, *prefixes: str) -> Iterator[tuple[str, str]]:
    lines = os.fsdecode(repository.run("for-each-ref", "--", *prefixes).stdout).split("\n")[:-1]
    return ((line.partition("\t")[2], line.partition(" ")[0]) for line in lines)


def _present(id: str) -> str | None:
    return id if id.strip("0") else None
