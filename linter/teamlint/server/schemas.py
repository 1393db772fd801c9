"""What the schemas say about one place in a file."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from teamlint.rules.context import RuleContext
from teamlint.server.cursor import Route
from teamlint.source.roots import CONFIG_FILE
from teamlint.syntax.schema import Schema, load_schema, schema_folder
from teamlint.team.documents import Document


class Shape:
    """All the schemas that may apply to one value. Both sides of an `if` do, since the value is not yet typed."""

    def __init__(self, root: Schema, schemas: Iterable[Any]) -> None:
        self._root = root
        self._schemas = [branch for schema in schemas for branch in self._branches(schema)]

    @classmethod
    def of(cls, document: Document) -> "Shape":
        has_schema = (schema_folder() / f"{document.role}.schema.json").is_file()
        root = load_schema(document.role) if has_schema else {}
        return cls(root, [root])

    def at(self, route: Route) -> "Shape":
        shape = self
        for key in route:
            shape = Shape(self._root, (_below(schema, key) for schema in shape._schemas))
        return shape

    @property
    def keys(self) -> list[str]:
        listed = (each for schema in self._schemas for each in schema.get("properties", {}).items())
        return list(dict.fromkeys(key for key, value in listed if value is not False and "not" not in value))

    @property
    def required(self) -> set[str]:
        return {key for schema in self._schemas for key in schema.get("required", ())}

    @property
    def values(self) -> list[str]:
        """Those that it names, as YAML."""
        found = [value for schema in self._schemas for value in (*schema.get("enum", ()), *schema.get("examples", ()))]
        found += [schema["const"] for schema in self._schemas if "const" in schema]
        found += [True, False] * ("boolean" in self._types and "string" not in self._types)
        return list(dict.fromkeys(value if isinstance(value, str) else json.dumps(value) for value in found))

    @property
    def needs_list(self) -> bool:
        return "array" in self._types and "string" not in self._types

    @property
    def description(self) -> str:
        return next((str(schema["description"]) for schema in self._schemas if "description" in schema), "")

    @property
    def _types(self) -> set[str]:
        named = (schema.get("type", ()) for schema in self._schemas)
        return {name for each in named for name in ([each] if isinstance(each, str) else each)}

    def _branches(self, schema: Any) -> Iterator[Schema]:
        if isinstance(schema, dict):
            yield schema
            inner = [*schema.get("allOf", ()), schema.get("then"), schema.get("else")]
            if "$ref" in schema:
                inner.append(self._root["definitions"][schema["$ref"].rpartition("/")[2]])
            for each in inner:
                yield from self._branches(each)


def _below(schema: Schema, key: str | None) -> Any:
    if key is None:
        return schema.get("items")
    return schema.get("properties", {}).get(key, schema.get("additionalProperties"))


def document_at(ctx: RuleContext, path: str) -> Document | None:
    return ctx.settings.file if path == CONFIG_FILE else ctx.team.document(path)
