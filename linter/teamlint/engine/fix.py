"""`--fix` and `--diff`: fixes are applied in memory and linted again until none is left, then saved or shown."""

import codecs
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from typing import NamedTuple

from teamlint.engine.run import Run
from teamlint.errors import CannotRun
from teamlint.findings import Finding, Fix
from teamlint.rules.settings import Flags
from teamlint.source.atomic import replace_file
from teamlint.source.store import Blob, Entry, join
from teamlint.source.tree import Tree
from teamlint.wording import quote


class FileEdit(NamedTuple):
    origin: str  # the path on disk
    before: bytes
    after: bytes


class Draft:
    """A store whose top is the team root."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._entries = dict(tree.entries)
        self.changes: dict[str, FileEdit] = {}  # by the file's new path

    def as_tree(self) -> Tree:
        return Tree(self, "", self._tree.prefix)

    def can_save(self, path: str) -> bool:
        """False for a file that a sparse checkout leaves off the disk."""
        return path in self.changes or self._tree.on_disk(path).exists()

    def edit(self, path: str, before: str, after: str) -> bool:
        """False for a file that is not UTF-8, which could not be saved again byte for byte."""
        change = self._change(path)
        mark = change.after.removesuffix(before.encode())
        if mark not in (b"", codecs.BOM_UTF8):
            return False
        self.changes[path] = change._replace(after=mark + after.encode())
        return True

    def rename(self, path: str, new_path: str) -> bool:
        """False if that would replace a file, even one that git ignores."""
        taken = self._tree.on_disk(new_path)
        is_another = taken.exists() and not taken.samefile(self._tree.on_disk(self._change(path).origin))
        if new_path in self._entries or is_another or taken.is_symlink():
            return False
        self.changes[new_path] = self._change(path)
        self.changes.pop(path, None)
        self._entries[new_path] = self._entries.pop(path)
        return True

    def has(self, path: str) -> bool:
        return path in self._entries

    def entries(self, folder: str) -> dict[str, Entry]:
        return dict(self._entries)

    def listed_paths(self) -> Sequence[str]:
        return list(self._entries)

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        for path in paths:
            change = self.changes.get(path)
            yield Blob.of(change.after) if change else self._tree.blob(path)

    def object_id(self, path: str) -> str | None:
        return None

    def close(self) -> None:
        """The tree's own store stays open."""

    def _change(self, path: str) -> FileEdit:
        if path in self.changes:
            return self.changes[path]
        data = self._tree.blob(path).data
        return FileEdit(path, data, data)


# One fix can reveal another: a renamed file is read for the first time, a renamed key's value is checked.
_MOST_ROUNDS = 10


class Fixer:
    def __init__(self, tree: Tree, flags: Flags, *, unsafe: bool) -> None:
        self._tree = tree
        self._draft = Draft(tree)
        self.applied = 0
        self._first = self._last = Run(tree, flags, tree)
        for _ in range(_MOST_ROUNDS):
            findings = [each for each in self._last.findings if each.fix and (unsafe or each.fix.safe)]
            applied = self._apply(self._last.ctx.team.tree, findings)
            if not applied:
                break
            self.applied += applied
            drafted = self._draft.as_tree()
            self._last = Run(drafted, flags, drafted)

    @property
    def files(self) -> int:
        return len(self._draft.changes)

    def save(self) -> None:
        for path, change in self._draft.changes.items():
            location = self._tree.on_disk(change.origin)
            if location.read_bytes() != change.before:
                raise CannotRun(f"{quote(change.origin)} changed while it was being fixed. Run --fix again.")
            if change.after != change.before:
                replace_file(location, change.after)
            if path != change.origin:
                location.rename(self._tree.on_disk(path))

    def diff(self) -> Iterator[str]:
        """The lines of a unified diff, with secrets masked."""
        for path, change in sorted(self._draft.changes.items()):
            old, new = join(self._tree.prefix, change.origin), join(self._tree.prefix, path)
            before, after = self._first.placer.masked_text(change.origin), self._last.placer.masked_text(path)
            header = [
                f"diff --git a/{old} b/{new}",
                *([f"rename from {old}", f"rename to {new}"] if old != new else []),
            ]
            lines = unified_diff(_lines(before), _lines(after), f"a/{old}", f"b/{new}", lineterm="")
            yield from map(self._first.placer.mask, [*header, *lines])

    def _apply(self, tree: Tree, findings: list[Finding]) -> int:
        by_path: dict[str, list[Fix]] = {}
        for finding in findings:
            if finding.fix and tree.entry(finding.span.path) is Entry.FILE and self._draft.can_save(finding.span.path):
                by_path.setdefault(finding.span.path, []).append(finding.fix)
        return sum(self._apply_to_file(tree, path, list(dict.fromkeys(fixes))) for path, fixes in by_path.items())

    def _apply_to_file(self, tree: Tree, path: str, fixes: list[Fix]) -> int:
        if renaming := next((fix for fix in fixes if fix.span.start is None), None):
            return self._draft.rename(path, renaming.text)
        before = text = tree.read(path).text or ""
        applied, untouched_until = 0, len(text)
        for fix in sorted(fixes, key=lambda fix: fix.span.start or 0, reverse=True):
            _, start, end = fix.span
            if end is not None and end <= untouched_until:
                text, untouched_until = text[:start] + fix.text + text[end:], start or 0
                applied += 1
        return applied if text != before and self._draft.edit(path, before, text) else 0


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
