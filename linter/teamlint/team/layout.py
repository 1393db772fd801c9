"""Walking one type's folder: its root, its namespaces, and resources in folder form."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from teamlint.findings import Fault, Span
from teamlint.kinds import SKILL, Kind
from teamlint.releases import Quirk
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.names import why_unsafe

MAX_FOLDER_BYTES = 1_048_576

_SKIPPED = frozenset({"__pycache__", "node_modules", ".git", ".DS_Store"})
_GENERATED = ("stats/", "votes/", "members/", "sessions/", "teamwiki/", "workflows/runs/")


class Found(NamedTuple):
    namespace: str | None
    name: str
    path: str
    entry: Entry
    marker: str | None = None  # the path of the file that makes this folder one resource

    def stem(self, suffix: str) -> str | None:
        """The name without `suffix`, if this is a regular file that ends in it."""
        return self.name[: -len(suffix)] if self.entry is Entry.FILE and self.name.endswith(suffix) else None


def is_skipped(name: str) -> bool:
    """Whether teamai's directory scans pass over this name."""
    return name in _SKIPPED or name.endswith(".pyc")


def survey(tree: Tree, folder: str, marker: str | None = None) -> Iterator[Found]:
    """What lies at the root and in each namespace. A folder that cannot be a namespace is not entered."""
    for found in children(tree, folder, None, marker):
        if found.entry is Entry.FOLDER and not found.marker and not why_unsafe(found.name):
            if not is_skipped(found.name):
                yield from children(tree, found.path, found.name, marker)
        else:
            yield found


def marker_of(kind: Kind, quirks: Collection[Quirk]) -> str | None:
    """The file that makes a folder one resource, for a release with these quirks."""
    return None if Quirk.NO_FOLDER_FORMS in quirks and kind is not SKILL else kind.marker


def files_named(tree: Tree, folder: str, name: str, marker: str | None = None) -> list[Found]:
    """A list file, such as `env.yaml`, at the root and in each namespace."""
    return [found for found in survey(tree, folder, marker) if found.name == name and found.entry is not Entry.FOLDER]


def is_generated(path: str) -> bool:
    """Whether teamai writes this file itself, so that only a leak in it is the team's concern."""
    return path.startswith(_GENERATED)


def is_copied(path: str) -> bool:
    """Whether no directory scan on the way to this path passes over it."""
    return ".pyc/" not in f"{path}/" and _SKIPPED.isdisjoint(path.split("/"))


def copied_files(tree: Tree, prefixes: tuple[str, ...]) -> list[str]:
    """The regular files that teamai's scans find under any of these prefixes."""
    return [
        path
        for path, entry in tree.entries.items()
        if entry is Entry.FILE and path.startswith(prefixes) and is_copied(path)
    ]


def files_below(tree: Tree, folder: str) -> list[str]:
    """The regular files that teamai's scans find, at any depth."""
    return sorted(
        path
        for path, entry in tree.below(folder)
        if entry is Entry.FILE and is_copied(path) and not path.endswith("/.removed")
    )


def children(tree: Tree, folder: str, namespace: str | None, marker: str | None) -> Iterator[Found]:
    for name, entry in tree.children(folder).items():
        path = f"{folder}/{name}"
        marked = marker and tree.children(path).get(marker, Entry.FOLDER) is not Entry.FOLDER
        yield Found(namespace, name, path, entry, f"{path}/{marker}" if marked else None)


def folder_contents(tree: Tree, folder: str) -> list[tuple[str, Entry]]:
    """Everything below a folder, in path order. teamai ignores names that start with `.`."""
    return sorted((path, entry) for path, entry in tree.below(folder) if "/." not in path[len(folder) :])


def folder_faults(tree: Tree, folder: str, marker: str, noun: str) -> Iterator[Fault]:
    """Links, files that are not UTF-8 text, and too many bytes."""
    total = 0
    for path, entry in folder_contents(tree, folder):
        if entry is not Entry.FILE:
            message = f"a {entry.value} makes the whole {noun} folder invalid"
            yield Fault("invalid", Span(path), message, "Replace it with a copy of what it stands for.")
            continue
        file = tree.read(path)
        total += file.size - (file.text or "").count("\r\n")
        if path != marker and not file.is_utf8:
            message = f"a file that is not UTF-8 text makes the whole {noun} folder invalid"
            yield Fault("invalid", Span(path), message, "Save it as UTF-8, or move it out of the folder.")
    if total > MAX_FOLDER_BYTES:
        message = f"the {noun} folder holds {total:,} bytes, and teamai accepts at most {MAX_FOLDER_BYTES:,}"
        yield Fault("invalid", Span(marker), message, "Shorten or remove its support files.")
