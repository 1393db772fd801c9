"""Completion of keys and values from the schemas, and of the names that the team defines."""

import json
from collections.abc import Iterator

from lsprotocol import types as lsp

from teamlint.engine.registry import all_rules
from teamlint.report.terminal import inert
from teamlint.server.cursor import Cursor, Route, cursor_at
from teamlint.server.schemas import Shape, document_at
from teamlint.server.snapshot import Snapshot
from teamlint.syntax.dialects import CORE
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml

_Kind = lsp.CompletionItemKind

# Where the id of a tool is the value: the role of the file, and the last key.
_TOOL_VALUES = {
    ("agent", "targets"),
    *((role, "tool") for role in ("workflow", "scorer")),
    *((role, "tools") for role in ("teamlint", "hooks", "hooks-folder", "mcp", "mcp-folder")),
}


def completions(snapshot: Snapshot, path: str, offset: int) -> list[lsp.CompletionItem]:
    document = document_at(snapshot.ctx, path)
    cursor = document and cursor_at(snapshot.text(path), offset, is_markdown=path.endswith(".md"))
    if not (document and cursor):
        return []
    place = _Place(snapshot, path, document.role, Shape.of(document).at(cursor.route), cursor)
    return [*(place.keys() if cursor.may_be_key else ()), *(place.values() if cursor.may_be_value else ())]


class _Place:
    def __init__(self, snapshot: Snapshot, path: str, role: str, shape: Shape, cursor: Cursor) -> None:
        self._snapshot = snapshot
        self._path = path
        self._role = role
        self._shape = shape
        self._cursor = cursor
        self._keys = _keys_of(cursor.route)
        self._range = snapshot.positions(path).range(cursor.start, cursor.end)
        self._is_quoted = snapshot.text(path)[: cursor.start].endswith(("'", '"'))

    def keys(self) -> Iterator[lsp.CompletionItem]:
        """Those that the mapping lacks, the required ones first."""
        taken, required = self._cursor.nodes[-1], self._shape.required
        colon = "" if self._cursor.has_colon or self._is_quoted else ": "
        for key in sorted(self._shape.keys, key=lambda key: key not in required):
            if key not in taken:
                item = self._item(key, key + colon, _Kind.Property, "required" if key in required else None)
                item.sort_text = f"{int(key not in required)}{key}"
                item.documentation = self._shape.at((key,)).description or None
                yield item
        for name, noun in self._shown(self._key_names()):
            if name not in taken:
                yield self._item(name, self._as_yaml(name) + colon, _Kind.Reference, noun)

    def values(self) -> Iterator[lsp.CompletionItem]:
        """Where only a list will do, each as a list of one."""
        route, nodes, needs_list = self._cursor.route, self._cursor.nodes, self._shape.needs_list
        taken = {item.text for item in nodes[-2].items} if route and route[-1] is None else set()
        form = "[{}]" if needs_list else "{}"
        for value in (self._shape.at((None,)) if needs_list else self._shape).values:
            if value not in taken:
                yield self._item(value, form.format(value), _Kind.EnumMember, None)
        for name, noun in self._shown(self._value_names()):
            if name not in taken:
                yield self._item(name, form.format(self._as_yaml(name)), _Kind.Reference, noun)

    def _key_names(self) -> dict[str, str]:
        role, keys = self._role, self._keys
        if (role, len(keys), *keys[:1]) in (("aliases", 2, "aliases"), ("agent", 1, "tool_extras")):
            tools = self._snapshot.ctx.team.tools.values()
            return {tool.id: "tool" for tool in tools if tool.takes_agents and not tool.extends}
        if (role, keys) == ("aliases", ("aliases",)):
            return dict.fromkeys(self._snapshot.index.names("alias"), "alias")  # to override one
        if role == "teamlint" and keys in (("rules",), ("overrides", "rules")):
            return dict.fromkeys(all_rules(), "rule")
        expected = self._snapshot.index.expected(self._path, keys, as_key=True)
        return dict.fromkeys(expected.names, expected.kind) if expected else {}

    def _value_names(self) -> dict[str, str]:
        role, keys = self._role, self._keys
        if keys and (role, keys[-1]) in _TOOL_VALUES:
            return dict.fromkeys(self._snapshot.ctx.team.tools, "tool")
        if keys == ("name",) and (item := self._snapshot.resource(self._path)):
            return {item.name: item.kind.noun}  # it has to be that of the file or folder
        if role == "workflow" and keys[-2:] in (("steps", "needs"), ("finally", "needs")):
            at = len(self._cursor.route) - 1 - self._cursor.route[::-1].index("needs")
            steps, own = self._cursor.nodes[at - 1 : at + 1]
            return {step["id"].text: "step" for step in steps.items if step is not own and step["id"].string}
        expected = self._snapshot.index.expected(self._path, keys)
        return dict.fromkeys(expected.names, expected.kind) if expected else {}

    def _shown(self, nouns: dict[str, str]) -> Iterator[tuple[str, str]]:
        """Less any name that holds a secret, or a character that a list would not show."""
        return ((name, noun) for name, noun in nouns.items() if inert(self._snapshot.mask(name)) == name)

    def _as_yaml(self, name: str) -> str:
        parsed = parse_yaml("", f"[{name}]", CORE)
        is_plain = isinstance(parsed, Node) and parsed.data == [name]
        return name if is_plain or self._is_quoted else json.dumps(name, ensure_ascii=False)

    def _item(self, label: str, text: str, kind: lsp.CompletionItemKind, detail: str | None) -> lsp.CompletionItem:
        return lsp.CompletionItem(label, kind=kind, detail=detail, text_edit=lsp.TextEdit(self._range, text))


def _keys_of(route: Route) -> tuple[str, ...]:
    return tuple(key for key in route if key is not None)
