"""Quick fixes and renames, as edits that the editor makes. The server writes no file."""

import os
from collections.abc import Iterator, Mapping, Sequence

from lsprotocol import types as lsp

from teamlint.engine.rename import plan_rename
from teamlint.engine.repairs import Repair
from teamlint.errors import CannotRun
from teamlint.language import Language
from teamlint.references.model import KINDS
from teamlint.references.rename import Rename
from teamlint.report.terminal import inert
from teamlint.server.diagnostics import Diagnostics
from teamlint.server.navigation import symbol_at
from teamlint.server.snapshot import Snapshot
from teamlint.source.edits import Edit
from teamlint.wording import counted, listed, quote

_MOST_TRIED = 5  # in one request, since each lints the team again


class Edits:
    """For an editor with these capabilities."""

    def __init__(self, capabilities: lsp.ClientCapabilities) -> None:
        can = (
            capabilities.workspace and capabilities.workspace.workspace_edit
        ) or lsp.WorkspaceEditClientCapabilities()
        self._can_move = lsp.ResourceOperationKind.Rename in (can.resource_operations or ())
        self._takes_versions = bool(can.document_changes) or self._can_move

    def quick_fixes(self, snapshot: Snapshot, path: str, at: lsp.Range, language: Language) -> list[lsp.CodeAction]:
        """Of the findings on these lines. Each has been tried: it removes its finding and adds none."""
        actions, diagnostics = [], Diagnostics(snapshot, language)
        fixable = [each for each in snapshot.results if each.fix and diagnostics.is_at(each, path, at)]
        for result in fixable[:_MOST_TRIED]:
            repair = snapshot.verdict(result)
            if isinstance(repair, Repair) and (self._can_move or not repair.new_path):
                moves = {repair.path: repair.new_path} if repair.new_path else {}
                title = inert(repair.title) + ("" if repair.safe else " (changes what members receive)")
                edit = self._edit(snapshot, {repair.path: repair.edits}, moves)
                kind, fixed = lsp.CodeActionKind.QuickFix, [diagnostics.of(result)[1]]
                actions.append(lsp.CodeAction(title, kind, fixed, is_preferred=repair.safe, edit=edit))
        return actions

    def rename(self, snapshot: Snapshot, path: str, offset: int, new: str) -> tuple[lsp.WorkspaceEdit, list[str]]:
        """The edit, and what its author should know."""
        kind, old = _renamed(snapshot, path, offset)
        plan = plan_rename(snapshot.tree, kind, old, new.strip())
        if plan.links or (plan.moves and not self._can_move):
            what = "point a symbolic link elsewhere" if plan.links else "move files"
            raise CannotRun(f"This editor cannot {what}. Save, and run `teamlint rename`.")
        for changed, (origin, *_) in plan.draft(snapshot.tree).changes.items():
            needs_disk = origin != changed or origin not in snapshot.buffers
            if origin and needs_disk and not os.path.lexists(snapshot.tree.on_disk(origin)):
                raise CannotRun(f"{quote(snapshot.mask(origin))} is not on disk. Save it, or check it out, first.")
        return self._edit(snapshot, plan.edits, plan.moves), [snapshot.mask(note) for note in _notes(plan)]

    def _edit(
        self, snapshot: Snapshot, edits: Mapping[str, Sequence[Edit]], moves: Mapping[str, str]
    ) -> lsp.WorkspaceEdit:
        by_path = {
            path: [lsp.TextEdit(snapshot.positions(path).range(start, end), text) for start, end, text in each]
            for path, each in edits.items()
            if each
        }
        if not self._takes_versions:
            return lsp.WorkspaceEdit({snapshot.uri(path): each for path, each in by_path.items()})
        in_place = [lsp.TextDocumentEdit(_versioned(snapshot, path), each) for path, each in by_path.items()]
        moved = [lsp.RenameFile(snapshot.uri(old), snapshot.uri(new)) for old, new in moves.items()]
        return lsp.WorkspaceEdit(document_changes=[*in_place, *moved])


def prepare_rename(snapshot: Snapshot, path: str, offset: int) -> lsp.PrepareRenamePlaceholder:
    _, name = _renamed(snapshot, path, offset)
    reference = snapshot.index.at(path, offset)
    place = snapshot.location(reference.span).range if reference else snapshot.positions(path).range(offset, offset)
    return lsp.PrepareRenamePlaceholder(place, name)


def _renamed(snapshot: Snapshot, path: str, offset: int) -> tuple[str, str]:
    kind, name = symbol_at(snapshot, path, offset) or ("", "")
    if kind not in KINDS:
        raise CannotRun(f"Put the cursor on the name of a {', '.join(KINDS[:-1])} or {KINDS[-1]}.")
    if snapshot.mask(name) != name:
        raise CannotRun("This name holds a secret. Change it by hand.")
    if name not in snapshot.index.names(kind):
        raise CannotRun(f"The team defines no {kind} {quote(name)}, so there is nothing to rename.")
    return kind, name


def _notes(plan: Rename) -> Iterator[str]:
    yield from plan.notes
    if plan.mentions:
        files = listed(sorted({plan.follow(each.span)[0] for each in plan.mentions}))
        yield f"The old name is left in prose, {counted(len(plan.mentions), 'time')}: see {files}."


def _versioned(snapshot: Snapshot, path: str) -> lsp.OptionalVersionedTextDocumentIdentifier:
    """With its version, an editor refuses the edit if the text has changed since."""
    buffer = snapshot.buffers.get(path)
    return lsp.OptionalVersionedTextDocumentIdentifier(snapshot.uri(path), buffer.version if buffer else None)
