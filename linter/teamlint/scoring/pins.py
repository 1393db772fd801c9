"""Freezing one of the team's scorers."""

import os

from teamlint.machine.clones import Clone
from teamlint.scoring.rubrics import Pin
from teamlint.source.git import Repository
from teamlint.source.store import join
from teamlint.team.kinds import Item
from teamlint.team.layout import folder_contents


def pin_scorer(clone: Clone, scorer: Item) -> Pin:
    """`scorer` is valid."""
    tree, folder = clone.tree, scorer.folder
    paths = [path for path, _ in folder_contents(tree, folder)] if folder else [scorer.path]
    # The bytes, since the tree's text has no byte order mark and the hash covers it.
    data = {path: tree.blob(path).data for path in paths}
    texts = {path: each.decode("utf-8", "replace") for path, each in data.items()}
    content = texts.pop(scorer.path)
    files = {path.removeprefix(f"{folder}/"): text for path, text in texts.items()} if folder else None
    repository = clone.repository()
    revision = _shared_revision(repository, tree.prefix, data) if repository else None
    return Pin.freeze(content, scorer.path, files)._replace(team_revision=revision)


def _shared_revision(repository: Repository, prefix: str, data: dict[str, bytes]) -> str | None:
    """A commit that others can fetch, and that holds these very bytes: HEAD, else where HEAD left `origin`."""

    def answer(*arguments: str) -> list[str]:
        return os.fsdecode(repository.attempt(*arguments).stdout).split()

    unpushed = answer("rev-list", "--boundary", "HEAD", "--not", "--remotes=origin", "--")
    shared = [id[1:] for id in unpushed if id[0] == "-"] if unpushed else answer("rev-parse", "--verify", "-q", "HEAD")
    for commit in shared:
        held = (repository.attempt("cat-file", "blob", f"{commit}:{join(prefix, path)}") for path in data)
        if all(not done.returncode and done.stdout == each for done, each in zip(held, data.values(), strict=True)):
            return commit
    return None
