"""Tombstones: the `.removed` lists, whose names teamai deletes from members' machines after every pull."""

import posixpath
import re

from teamlint import kinds
from teamlint.findings import Span
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.items import Item
from teamlint.team.markdown import full_name


class Tombstones:
    def __init__(self, tree: Tree) -> None:
        self.lines: dict[tuple[kinds.Kind, str], Span] = {}
        for kind in (kinds.SKILL, kinds.RULE, kinds.AGENT):
            if tree.entry(path := f"{kind.folder}/.removed") is Entry.FILE:
                lines = re.finditer(r"\S(?:.*\S)?", tree.read(path).text or "")
                self.lines |= {(kind, posixpath.normpath(f"./{line[0]}")): Span(path, *line.span()) for line in lines}

    def of(self, item: Item) -> Span | None:
        """The line that deletes it. Only a rule keeps its namespace in the name under which it is installed."""
        return self.lines.get((item.kind, full_name(item) if item.kind is kinds.RULE else item.name))

    @property
    def sweeping(self) -> list[Span]:
        """The lines that lead to a tool's whole folder of skills, or out of it."""
        lines = self.lines.items()
        return [span for (kind, name), span in lines if kind is kinds.SKILL and name.partition("/")[0] in (".", "..")]
