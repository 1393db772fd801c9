"""From a name to its definitions and its uses."""

from lsprotocol import types as lsp

from teamlint.findings import Span
from teamlint.references.model import RESOURCES
from teamlint.server.snapshot import Snapshot


def definitions(snapshot: Snapshot, path: str, offset: int) -> list[lsp.Location]:
    """Those that some member gets at this place, or all of them if nobody gets any."""
    reference = snapshot.index.at(path, offset)
    targets = snapshot.index.targets(reference) if reference else {}
    return [snapshot.location(each.span) for each in [each for each, who in targets.items() if who] or targets]


def references(snapshot: Snapshot, path: str, offset: int, *, with_definitions: bool) -> list[lsp.Location]:
    if not (symbol := symbol_at(snapshot, path, offset)):
        return []
    spans = [each.span for each in snapshot.index.references(*symbol) if with_definitions or not each.declares]
    defined = [each.span for each in snapshot.index.definitions(*symbol)] if with_definitions else []
    return [snapshot.location(span) for span in dict.fromkeys([*defined, *spans])]


def symbol_at(snapshot: Snapshot, path: str, offset: int) -> tuple[str, str] | None:
    """The kind and the name at a cursor. On a file's first line, those of the resource that the file is."""
    if reference := snapshot.index.at(path, offset):
        return reference.kind, reference.name
    if "\n" in snapshot.text(path)[:offset]:
        return None
    items = (item for kind in RESOURCES.values() for item in snapshot.ctx.team.items[kind])
    return next(((item.kind.id, item.name) for item in items if item.span == Span(path)), None)
