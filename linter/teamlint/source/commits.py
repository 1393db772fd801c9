"""A range of commits: their messages, and the files that each one adds or changes."""

from collections.abc import Collection, Iterable
from contextlib import closing
from typing import NamedTuple

from teamlint.source.git import Repository
from teamlint.source.objects import ObjectStore, entry_of, nul_fields
from teamlint.source.store import Blob, Entry


class Range(NamedTuple):
    """The commits that one commit has and some others lack."""

    commits: list[str]  # parents before their children
    boundary: list[str]  # their parents outside the range


def commit_range(repository: Repository, tip: str, known: Iterable[str]) -> Range:
    """`tip` and `known` are object ids."""
    wanted = _lines([tip, *(f"^{id}" for id in known)])
    ids = repository.run("rev-list", "--topo-order", "--reverse", "--boundary", "--stdin", stdin=wanted).stdout.split()
    return Range([id.decode() for id in ids if id[:1] != b"-"], [id[1:].decode() for id in ids if id[:1] == b"-"])


def changed_files(repository: Repository, commits: list[str], folders: Collection[str]) -> dict[str, dict[str, str]]:
    """For each commit, the blob id of each file that it writes below `folders`.

    A merge counts only for the files that differ from all of its parents.
    """
    options = ("--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    pathspecs = [] if "" in folders else [f":(top,literal){folder}" for folder in folders]
    fields = iter(nul_fields(repository.run("diff-tree", *options, "--", *pathspecs, stdin=_lines(commits)).stdout))
    changes: dict[str, dict[str, str]] = {commit: {} for commit in commits}
    files: dict[str, str] = {}
    for field in fields:
        if not field.startswith(":"):
            files = changes[field]
            continue
        parents, details, path = field.count(":"), field.split(), next(fields)
        mode, id = details[parents], details[-2]
        if id.strip("0") and entry_of(mode) is Entry.FILE:
            files[path] = id
    return changes


def messages(repository: Repository, ids: list[str]) -> dict[str, Blob]:
    """The message of each commit or annotated tag."""
    with closing(ObjectStore(repository, {id: (Entry.FILE, id) for id in ids}, complete=True)) as store:
        bodies = [blob.data.partition(b"\n\n")[2] for blob in store.read(ids)]
    return {id: Blob(body, len(body)) for id, body in zip(ids, bodies, strict=True)}


def _lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)
