"""The env variables that a team sets, for its members or for one MCP server."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Span
from teamlint.kinds import Kind
from teamlint.syntax.nodes import Node
from teamlint.team.entries import references
from teamlint.team.items import Item

_MOST_READINGS = 100

Items = Callable[[Kind], Iterable[Item]]


class Assignment(NamedTuple):
    item: Item  # a variable, or the server in whose `env` it stands
    name: str
    span: Span  # of the name
    value: Node


def assignments(items: Items) -> Iterator[Assignment]:
    for variable in items(kinds.VARIABLE):
        yield Assignment(variable, variable.name, variable.span, variable.node["value"])
    for server in items(kinds.SERVER):
        for name, value in server.node["env"].entries.items():
            yield Assignment(server, name, value.key_span, value)


class Variables:
    """The values that each of the team's variables has, in any namespace."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.values: dict[str, list[str]] = {}
        for item in items:
            self.values.setdefault(item.name, []).append(item.node["value"].text)

    def used_in(self, text: str) -> frozenset[tuple[str, str]]:
        return frozenset((name, value) for name in references(text) for value in self.values.get(name, ()))

    def filled(self, text: str) -> list[str]:
        """Each text that it can become. A variable that the team does not set stays as it is."""
        texts = [text]
        for name in dict.fromkeys(references(text)):
            values = self.values.get(name, [f"${{{name}}}"])
            texts = [each.replace(f"${{{name}}}", value) for each in texts for value in values][:_MOST_READINGS]
        return texts
