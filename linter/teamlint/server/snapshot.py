"""A team at one moment, linted, and its places as an editor names them."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from lsprotocol import types as lsp

from teamlint.engine.causes import merged
from teamlint.engine.members import members_of
from teamlint.engine.repairs import Repair
from teamlint.engine.results import Result
from teamlint.engine.run import Run, not_in_baseline, scope_of
from teamlint.engine.trials import Held, tried
from teamlint.findings import Span
from teamlint.references.index import Index
from teamlint.references.model import RESOURCES
from teamlint.report.members import Writer
from teamlint.resolve.member import Members
from teamlint.rules.settings import Flags
from teamlint.server.buffers import Buffer
from teamlint.server.positions import Positions
from teamlint.source.memo import Memo
from teamlint.source.scanner import Scanner
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.items import Item


class Snapshot:
    """`root` is the team's folder as the editor spells it, and `buffers` are the open files that `tree` holds."""

    def __init__(self, tree: Tree, memo: Memo, root: Path, buffers: Mapping[str, Buffer], encoding: str) -> None:
        self.tree = tree
        self.buffers = buffers
        self.run = Run(tree, Flags(), tree, Scanner(tree, memo))
        self.ctx = self.run.ctx
        reported = not_in_baseline(self.run, Flags(), tree)
        self.results, self.scope = merged(reported), scope_of(self.run, reported)
        self.index = Index(self.ctx.resolver)
        self.write = Writer(self.ctx)
        self._root = root
        self._encoding = encoding
        self._verdicts: dict[str, Repair | Held | None] = {}  # by fingerprint
        self._positions: dict[str, Positions] = {}

    @cached_property
    def members(self) -> Members:
        return members_of(self.ctx)

    def verdict(self, result: Result) -> Repair | Held | None:
        """On its fix. An editor asks again at each move of the cursor, and a trial lints the team."""
        if result.fingerprint not in self._verdicts:
            at = [each.fingerprint for each in self.run.results].index(result.fingerprint)
            self._verdicts[result.fingerprint] = tried(self.run, self.run.findings[at])
        return self._verdicts[result.fingerprint]

    def resource(self, path: str) -> Item | None:
        """The scorer, agent, workflow or skill that a file is."""
        items = (item for kind in RESOURCES.values() for item in self.ctx.team.items[kind])
        return next((item for item in items if item.span == Span(path)), None)

    def mask(self, text: str) -> str:
        return self.run.placer.mask(self.write.text(text))

    def text(self, path: str) -> str:
        return self.tree.read(path).decoded

    def positions(self, path: str) -> Positions:
        if path not in self._positions:
            text = self.buffers[path].text if path in self.buffers else self.text(path)
            self._positions[path] = Positions(text, self._encoding)
        return self._positions[path]

    def uri(self, path: str) -> str:
        if path in self.buffers:
            return self.buffers[path].uri
        return (self._root / os.fsdecode(path.encode("utf-8", "surrogateescape"))).as_uri()

    def location(self, span: Span) -> lsp.Location:
        """An editor opens only files, so a folder's first file stands for it."""
        if span.start is not None and span.end is not None:
            return lsp.Location(self.uri(span.path), self.positions(span.path).range(span.start, span.end))
        inside = (path for path, entry in self.tree.below(span.path) if entry is Entry.FILE)
        first = min(inside, key=lambda path: (path.count("/"), path), default=span.path)
        return lsp.Location(self.uri(first), lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0)))
