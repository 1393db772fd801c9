"""A YAML value that knows where it was written."""

from typing import Any, Literal

from teamlint.findings import Span

NodeType = Literal["missing", "null", "boolean", "number", "string", "date", "list", "mapping"]

_NO_ENTRIES: dict[str, "Node"] = {}
_NO_ITEMS: list["Node"] = []


class Node:
    """Indexing never raises: an absent key gives a node of type `missing`, which is falsy.

    So `step["scorers"]["names"].items` is safe on a file of any shape, and rules need no guards
    for faults that the schema has already reported.
    """

    __slots__ = (
        "data",
        "end",
        "entries",
        "is_alias",
        "items",
        "key",
        "path",
        "start",
        "style",
        "text",
        "type",
    )

    def __init__(self, type: NodeType, path: str, start: int, end: int, data: Any = None, text: str = "") -> None:
        self.type = type
        self.path = path
        self.start = start
        self.end = end
        self.data = data  # as JSON; None for a date or a number that is not finite
        self.text = text  # a scalar's text, whatever its type
        self.style = ""  # a scalar's quote or block indicator, or a collection's tag
        self.entries = _NO_ENTRIES
        self.items = _NO_ITEMS
        self.key: Node | None = None  # for a value in a mapping
        self.is_alias = False

    def __getitem__(self, key: str) -> "Node":
        return self.entries.get(key, MISSING)

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def __bool__(self) -> bool:
        return self.type != "missing"

    def __repr__(self) -> str:
        return f"Node({self.type}, {self.data!r})"

    @property
    def string(self) -> str | None:
        return self.text if self.type == "string" else None

    @property
    def number(self) -> float | None:
        return self.data if self.type == "number" else None

    @property
    def strings(self) -> list["Node"]:
        """The items of a list that are strings."""
        return [item for item in self.items if item.type == "string"]

    @property
    def span(self) -> Span:
        """Where the value stands. An empty value is pointed at through its key."""
        if self.start == self.end and self.key:
            return self.key.span
        return Span(self.path, self.start, self.end)

    @property
    def key_span(self) -> Span:
        """The shortest span that identifies this value: its key, or its own first key."""
        if self.key:
            return self.key.span
        first = next(iter(self.entries.values()), None)
        return first.key.span if first and first.key and not self.is_alias else self.span


MISSING = Node("missing", "", 0, 0)
