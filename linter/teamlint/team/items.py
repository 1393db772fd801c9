"""One named thing that teamai can deliver."""

from teamlint.findings import Span
from teamlint.kinds import Kind
from teamlint.syntax.nodes import MISSING, Node


class Item:
    """One resource, from one file or list entry.

    A broken file is still an item: it takes part in precedence, and its users get no finding.
    """

    def __init__(
        self,
        kind: Kind,
        name: str,
        namespace: str | None,
        span: Span,
        node: Node = MISSING,
        folder: str | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.namespace = namespace  # the folder's name as on disk; None at the root
        self.span = span  # the whole file, or an entry's name in it
        self.path = span.path
        self.node = node  # missing if the file does not parse, or has no YAML
        self.folder = folder  # for a resource in folder form

    def __repr__(self) -> str:
        return f"<{self.kind.noun} {self.name} in {self.path}>"
