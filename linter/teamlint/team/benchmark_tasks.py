"""The tasks of a benchmark suite, and the files that their checks add."""

import re
from collections.abc import Iterator
from itertools import accumulate

from teamlint.findings import Span
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document, Documents
from teamlint.team.layout import folder_contents
from teamlint.team.protected import check_globs, is_protected
from teamlint.wording import quote, shortlist, suggestion

# Of a task or an arm.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


def load_task(documents: Documents, path: str, suite_folder: str) -> Document:
    document = documents.yaml(path, "benchmark-task")
    document.check_shape()
    root = document.root
    check_globs(document, root["check"]["protect"])
    if document.is_valid:
        if not (root["check"] or root["successCriteria"]):
            document.reject(root.key_span, "nothing decides the task", "Add `check` or `successCriteria`.")
        check_nested_paths(document, root["covers"])
        _check_added(document, documents.tree, suite_folder)
    if not NAME.fullmatch(name := path.rpartition("/")[2].removesuffix(".yaml")):
        help = "Use letters, digits, `_` and `-`, and start with a letter or digit."
        document.reject(Span(path), f"{quote(name)} cannot be a task's name", help)
    return document


def _parents(path: str) -> Iterator[str]:
    return accumulate(path.split("/")[:-1], lambda parent, name: f"{parent}/{name}")


def check_nested_paths(document: Document, paths: Node) -> None:
    listed = {path.text for path in paths.items}
    for path in paths.items:
        if outer := next(filter(listed.__contains__, _parents(path.text)), None):
            message = f"{quote(path.text)} lies inside {quote(outer)}, which is listed too"
            document.reject(path.span, message, "List only one of them.")


def _check_added(document: Document, tree: Tree, suite_folder: str) -> None:
    root = document.root
    added, globs = root["check"]["add"], [glob.text for glob in root["check"]["protect"].items]
    if added.strings and not (root["solutionCommit"] or root["source"]["fix"]):
        message = "a plain path in `add` is read from `solutionCommit`, which the task lacks"
        document.reject(added.strings[0].span, message, "Add `solutionCommit`, or use `from` and `to`.")
    files: set[str] = set()
    folders: set[str] = set()
    for entry in added.items:
        at = entry["to"] or entry
        targets = [entry.text] if entry.string else _copied(document, tree, suite_folder, entry)
        if bare := next((path for path in targets if not is_protected(path, globs)), None):
            message = f"no glob in `protect` covers {quote(bare)}, so the agent could supply it"
            document.reject(at.span, message, "Add one that does.")
        elif taken := next((it for it in targets if it in folders or not files.isdisjoint([it, *_parents(it)])), None):
            message = f"{quote(taken)} is, holds or lies in a file that an earlier entry writes"
            document.reject(at.span, message, "Write each path once.")
        files.update(targets)
        folders.update(parent for path in targets for parent in _parents(path))


def _copied(document: Document, tree: Tree, suite_folder: str, entry: Node) -> list[str]:
    """The paths that an entry with `from` and `to` writes."""
    written, target = entry["from"], entry["to"].text
    source = f"{suite_folder}/{written.text}"
    if tree.entry(source) is Entry.FILE:
        return [target]
    targets = [target + path[len(source) :] for path, kind in folder_contents(tree, source) if kind is Entry.FILE]
    if not targets:
        present = (path[len(suite_folder) + 1 :] for path, kind in tree.below(suite_folder) if kind is Entry.FILE)
        advice = "Add it there, as a file and not a link, or correct the path."
        message = f"the suite's folder has no file or folder {quote(written.text)}"
        document.reject(written.span, message, suggestion(written.text, shortlist(written.text, present), advice))
    return targets
