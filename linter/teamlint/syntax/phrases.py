"""Words for what a schema wants, what a value is, and how to get from one to the other."""

import json
import re
from typing import Any

from teamlint.syntax.nodes import Node
from teamlint.syntax.repairs import BOOLEAN_WORDS, PLAIN_NUMBER
from teamlint.wording import counted, joined, listed, quote, suggestion

_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "`true` or `false`",
    "array": "a list",
    "object": "a mapping",
}


def expectation(schema: dict[str, Any]) -> str:
    if "x-expected" in schema:
        return str(schema["x-expected"])
    if choices := _choices(schema):
        return listed(choices, "or")
    kind = joined((_TYPES[name] for name in allowed_types(schema) if name in _TYPES), "or")
    if "minimum" in schema and "maximum" in schema:
        return f"{kind} from {schema['minimum']} to {schema['maximum']}"
    if "minimum" in schema:
        return f"{kind}, {schema['minimum']} or more"
    if "maxItems" in schema:
        return f"{kind} of {schema.get('minItems', 0)} to {schema['maxItems']} items"
    if "minItems" in schema:
        return f"{kind} of at least {counted(schema['minItems'], 'item')}"
    if "minProperties" in schema or "minLength" in schema:
        return f"{kind} that is not empty"
    return kind


def describe(node: Node) -> str:
    if node.type == "list":
        return f"a list of {counted(len(node.items), 'item')}" if node.items else "an empty list"
    if node.type == "mapping":
        return "a mapping" if node.entries else "an empty mapping"
    if node.type == "null":
        return f"null ({quote(node.text)})" if node.text else "empty"
    if node.type == "string":
        return f"the text {quote(node.text)}" if node.text.strip() else "blank"
    if node.type == "number" and node.data is None:
        return f"{quote(node.text)}, which is not finite"
    return f"the {node.type} {quote(node.text)}"


def remedy(schema: dict[str, Any], node: Node) -> str:
    types, choices = allowed_types(schema), _choices(schema)
    fallback = str(schema.get("x-help", f"Change it to {expectation(schema)}."))
    if node.type == "string":
        if node.text[:1] in ("“", "‘"):
            return "Curly quotes are part of the value. Use straight quotes, or none."
        if "boolean" in types and node.text.lower() in BOOLEAN_WORDS:
            return f"Write {quote(BOOLEAN_WORDS[node.text.lower()])}, without quotes."
        if {"number", "integer"} & set(types) and node.style and re.fullmatch(PLAIN_NUMBER, node.text):
            return "Remove the quotes."
        share = re.fullmatch(r"([0-9]{1,2}(?:\.[0-9]+)?|100) ?[%％]", node.text)
        if share and schema.get("maximum") in (1, 100):
            return f"Write {quote(format(float(share[1]) * schema['maximum'] / 100, 'g'))}, without `%`."
        if choices:
            return suggestion(node.text, choices, fallback)
        if "array" in types and "string" not in types and "x-help" not in schema and node.text.strip():
            return f"Write it as a list: {quote(f'[{node.text}]')}."
    if "x-help" in schema:
        return fallback
    if node.type == "null" and node.key:
        return "Write `[]` for an empty list." if _may_be_empty_list(schema) else "Give it a value."
    if node.type in ("number", "boolean", "date") and types == ["string"] and not choices:
        return f"Put it in quotes: {quote(json.dumps(node.text))}."
    if node.type == "mapping" and "string" in types and any(key.startswith("{") for key in node.entries):
        return "Put it in quotes: YAML reads an unquoted `{` as the start of a mapping."
    if types == ["object"] and (required := schema.get("required")):
        return f"Write a mapping with {listed(required)}."
    return fallback


def _may_be_empty_list(schema: dict[str, Any]) -> bool:
    return allowed_types(schema) == ["array"] and "minItems" not in schema


def allowed_types(schema: dict[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def _choices(schema: dict[str, Any]) -> list[str]:
    values = [schema["const"]] if "const" in schema else schema.get("enum", [])
    return [value if isinstance(value, str) else json.dumps(value) for value in values]
