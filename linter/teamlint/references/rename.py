"""The edits and moves that give something a new name."""

import posixpath
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.findings import Span
from teamlint.references.edits import edited_bytes, edits_for
from teamlint.references.index import Index
from teamlint.references.mentions import Mention, mentions_of
from teamlint.references.notes import notes_for
from teamlint.references.refusals import refusals
from teamlint.source.draft import Draft, moved
from teamlint.source.edits import Edit, applied, offset_after
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.wording import quote


class Rename(NamedTuple):
    """Paths and offsets are those before the rename. The edits come first, and then the moves, in their order."""

    kind: str
    old: str
    new: str
    edits: dict[str, list[Edit]]
    moves: dict[str, str]  # of files and of whole folders
    links: dict[str, str]  # the new target of each symbolic link
    mentions: list[Mention]
    notes: list[str]

    def draft(self, tree: Tree) -> Draft:
        draft = Draft(tree)
        for path, edits in self.edits.items():
            draft.put(path, edited_bytes(tree.read(path), edits))
        for path, target in self.links.items():
            draft.relink(path, target.encode("utf-8", "surrogateescape"))
        for path, new_path in self.moves.items():
            if not (draft.move_folder if tree.entry(path) is Entry.FOLDER else draft.move)(path, new_path):
                raise CannotRun(f"{quote(new_path)} is in the way. Move it, or choose another name.")
        return draft

    def follow(self, span: Span) -> Span:
        """Where a place lies afterwards."""
        edits = self.edits.get(span.path, ())
        start, end = (offset and offset_after(offset, edits) for offset in (span.start, span.end))
        return Span(moved(span.path, self.moves), start, end)


def renaming(index: Index, kind: str, old: str, new: str) -> Rename:
    """Raises `CannotRun` for a rename that cannot be right. Whether the result is, only a lint of it tells."""
    if refusal := next(refusals(index, kind, old, new), None):
        raise CannotRun(refusal)
    tree = index.team.tree
    edits: dict[str, list[Edit]] = {}
    links = {}
    for path in dict.fromkeys(each.span.path for each in index.references(kind, old)):
        uses = [each for each in index.uses_in(path) if (each.kind, each.name) == (kind, old)]
        if in_target := [each for each in uses if each.form == "symlink"]:
            target = tree.blob(path).data.decode("utf-8", "surrogateescape")
            links[path] = applied(target, edits_for(in_target, None, new))
        if in_text := [each for each in uses if each.form != "symlink"]:
            file = tree.follow(path)
            edits[file] = sorted({*edits.get(file, ()), *edits_for(in_text, index.document(path), new)})
    notes = list(notes_for(index, kind, old, new))
    return Rename(kind, old, new, edits, _moves(index, kind, old, new), links, mentions_of(index, kind, old), notes)


def _moves(index: Index, kind: str, old: str, new: str) -> dict[str, str]:
    """The innermost first, so that each is still where it was."""
    homes = {path: home for path, home in index.paths.homes.items() if (home.kind, home.name) == (kind, old)}
    for path, entry in index.team.tree.entries.items():
        if entry is Entry.SUBMODULE and moved(path, dict.fromkeys(homes, "")) != path:
            raise CannotRun(
                f"{quote(path)} is a git repository of its own, which only `git mv` can move. "
                "Move it out of the way first, and back afterwards."
            )
    moves = {
        path: posixpath.join(posixpath.dirname(path), new + homes[path].ending)
        for path in sorted(homes, key=lambda path: (-path.count("/"), path))
    }
    return {path: new_path for path, new_path in moves.items() if path != new_path}
