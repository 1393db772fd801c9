"""What teamai demands of a scorer or workflow in folder form."""

from collections.abc import Iterator

from teamlint.findings import Fault, Span
from teamlint.source.decoding import UTF8
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.layout import MAX_FOLDER_BYTES


def folder_contents(tree: Tree, folder: str) -> list[tuple[str, Entry]]:
    """In path order. teamai ignores names that start with `.`."""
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
        if path != marker and (file.binary or file.encoding != UTF8):
            message = f"a file that is not UTF-8 text makes the whole {noun} folder invalid"
            yield Fault("invalid", Span(path), message, "Save it as UTF-8, or move it out of the folder.")
    if total > MAX_FOLDER_BYTES:
        message = f"the {noun} folder holds {total:,} bytes, and teamai accepts at most {MAX_FOLDER_BYTES:,}"
        yield Fault("invalid", Span(marker), message, "Shorten or remove its support files.")
