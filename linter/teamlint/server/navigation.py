"""From a name to its definitions and its uses."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from teamlint.server.snapshot import Snapshot
from teamlint.team.workflows import Step


def definitions(snapshot: Snapshot, path: str, offset: int) -> list[lsp.Location]:
    """Those that some member gets at this place, or all of them if nobody gets any."""
    if not (reference := snapshot.index.at(path, offset)):
        return [snapshot.location(step.node["id"].span) for step in _needed(snapshot, path, offset)]
    targets = snapshot.index.targets(reference)
    return [snapshot.location(each.span) for each in [each for each, who in targets.items() if who] or targets]


def _needed(snapshot: Snapshot, path: str, offset: int) -> Iterator[Step]:
    """The step that an item of `needs` names."""
    for step in (step for workflow in snapshot.ctx.team.workflows if workflow.path == path for step in workflow.steps):
        for need in step.needs:
            if need.start <= offset <= need.end and need.text in step.flow.by_id:
                yield step.flow.by_id[need.text]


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
    item = None if "\n" in snapshot.text(path)[:offset] else snapshot.resource(path)
    return (item.kind.id, item.name) if item else None
