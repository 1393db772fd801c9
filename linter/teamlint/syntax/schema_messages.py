"""Words and fixes for a value of the wrong shape: what a schema wants, what the value is, and which key was meant."""

import json
import re
from collections.abc import Collection
from typing import Any

from teamlint.findings import Fix, Span
from teamlint.syntax.nodes import Node
from teamlint.wording import counted, is_misspelling, joined, listed, near_miss, nearest, quote, suggestion

_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "`true` or `false`",
    "array": "a list",
    "object": "a mapping",
}


def expectation(schema: dict[str, Any], types: dict[str, str] = _TYPES) -> str:
    """What a schema wants, as a phrase. `types` has the words for each type, which by default are YAML's."""
    if "x-expected" in schema:
        return str(schema["x-expected"])
    if choices := _choices(schema):
        return listed(choices, "or")
    kind = joined((types[name] for name in allowed_types(schema) if name in types), "or")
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


def remedy(schema: dict[str, Any], node: Node, *, quotes_value: bool = True) -> str:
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
            return suggestion(node.text, choices, fallback, safe=True)
        if "array" in types and "string" not in types and "x-help" not in schema and node.text.strip():
            return f"Write it as a list: {quote(f'[{node.text}]')}." if quotes_value else "Put it in a list."
    if "x-help" in schema:
        return fallback
    if node.type == "null" and node.key:
        return "Write `[]` for an empty list." if _may_be_empty_list(schema) else "Give it a value."
    if node.type in ("number", "boolean", "date") and types == ["string"] and not choices:
        return f"Put it in quotes: {quote(json.dumps(node.text))}." if quotes_value else "Put it in quotes."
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


BOOLEAN_WORDS = {
    **dict.fromkeys(("yes", "y", "on", "true"), "true"),
    **dict.fromkeys(("no", "n", "off", "false"), "false"),
}
PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"

_NAMES = r"\w[\w./-]*(?:, ?\w[\w./-]*)*"

# Keys that look like another, under which their value would pass and mean something else.
_FALSE_FRIENDS = {
    "model": ("mode", "modes", "module", "modules"),
    "timeout": ("timeoutminutes", "timeoutms"),
}
_LEAST_LIKENESS = 0.8
_MOST_KEYS_COMPARED = 100


def rename_key(mapping: Node, key: str, known: Collection[str], *, safe: bool, guess: bool = True) -> Fix | None:
    """The fix for a key that stands for one known key, which is absent and which no other key stands for.

    Unless the two are spelt alike, it is a guess, and so unsafe.
    """
    if len(mapping.entries) > _MOST_KEYS_COMPARED:
        return None
    unused = [name for name in known if name not in mapping]

    def meanings(written: str) -> list[str]:
        return _resembled(written, known) or list(filter(None, [meant_key(written, unused) if guess else None]))

    meant = meanings(key)
    if len(meant) != 1 or meant[0] in mapping or is_false_friend(key, meant[0]):
        return None
    if not is_misspelling(key, meant[0]) and _plain(key) not in _WORDS_BY_KEY.get(meant[0], ()):
        return None
    if any(meant[0] in meanings(other) for other in mapping.entries if other != key and other not in known):
        return None
    span = _bare_text(mapping[key].key)
    return span and Fix(span, meant[0], safe and bool(_resembled(key, known)))


def is_false_friend(written: str, key: str) -> bool:
    return _plain(written) in _FALSE_FRIENDS.get(key, ())


def retype(node: Node, types: Collection[str]) -> Fix | None:
    """The fix for a scalar that was written as another type than the one that it plainly stands for."""
    if _bare_text(node) is None:
        return None
    if node.type == "string" and "boolean" in types and node.text.lower() in BOOLEAN_WORDS:
        return Fix(node.span, BOOLEAN_WORDS[node.text.lower()])
    if node.type == "string" and {"number", "integer"} & set(types) and re.fullmatch(PLAIN_NUMBER, node.text):
        return Fix(node.span, node.text)
    if node.type == "string" and "array" in types and "string" not in types and re.fullmatch(_NAMES, node.text):
        if "," in node.text:  # which may be one item, or several
            return None if node.style else Fix(node.span, f"[{node.text}]", safe=False)
        return Fix(node.span, f"[{node.style}{node.text}{node.style}]")
    if node.type in ("number", "boolean", "date") and list(types) == ["string"]:
        return Fix(node.span, f'"{node.text}"')
    return None


def unquoted_choice(node: Node, schema: dict[str, Any]) -> Fix | None:
    """The fix for a number that is allowed, and stands in quotes."""
    return retype(node, ["number"]) if node.text in _choices(schema) else None


def _resembled(key: str, known: Collection[str]) -> list[str]:
    from difflib import get_close_matches

    close = get_close_matches(key[:100], list(known), len(known) or 1, _LEAST_LIKENESS)
    return [name for name in known if name in close or near_miss(key, [name])]


def _bare_text(node: Node | None) -> Span | None:
    """A scalar's text inside its quotes. None if it has an anchor, a tag or an escape, or is an alias."""
    if not node or node.is_alias or not node.text:
        return None
    quotes = 1 if node.style in ("'", '"') else 0
    if node.end - node.start != len(node.text) + 2 * quotes:
        return None
    return Span(node.path, node.start + quotes, node.end - quotes)


# Lower case, without `_` and `-`. A word that stands for several keys means the first that fits.
_WORDS_BY_KEY = {
    "transport": ("type", "transporttype"),
    "servers": ("mcpservers", "contextservers", "mcp"),
    "url": ("serverurl", "httpurl", "endpoint", "uri"),
    "headers": ("httpheaders",),
    "args": ("arguments", "argv"),
    "env": ("environment", "envvars"),
    "variables": ("env", "vars", "environment"),
    "command": ("run", "cmd", "script", "exec"),
    "needs": ("dependson", "depends", "dependencies", "deps", "after", "runafter"),
    "workflow": ("uses",),
    "steps": ("jobs", "tasks"),
    "if": ("when", "condition"),
    "for_each": ("matrix", "withitems"),
    "continue_on_failure": ("continueonerror", "allowfailure", "ignoreerrors"),
    "timeout": ("timeoutminutes", "timeoutsec", "timeoutseconds", "timeoutms"),
    "schemaVersion": ("apiversion", "version"),
    "event": ("on", "trigger", "hookeventname"),
    "instructions": ("prompt", "systemprompt", "developerinstructions"),
    "prompt": ("instructions",),
    "agent": ("subagenttype",),
    "tools": ("allowedtools",),
    "id": ("name",),
    "key": ("name",),
    "name": ("id",),
}


def meant_key(written: str, known: Collection[str]) -> str | None:
    """The known key that another format's word, or a typo, stands for."""
    word = _plain(written)
    synonyms = (key for key, words in _WORDS_BY_KEY.items() if word in words and key in known)
    return next(synonyms, None) or nearest(written, known)


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")
