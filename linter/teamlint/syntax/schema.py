"""Checking nodes against the JSON Schemas, and rewording what the validator says.

Beside the standard keywords, a schema may hold:

- `title`: what a mapping is called in messages, such as "a label";
- `x-expected`: what the value must be, such as "a duration such as `90m`";
- `x-help`: how to fix a wrong value;
- `x-lenient`: teamai accepts any value here, so a wrong one only warns;
- `x-unknown-keys`: what teamai does with a key that is not listed; see `_UNKNOWN_KEYS`.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from teamlint.findings import Cause, Fault, Level, Span
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema_messages import (
    allowed_types,
    describe,
    expectation,
    is_false_friend,
    meant_key,
    remedy,
    rename_key,
    retype,
    unquoted_choice,
)
from teamlint.wording import did_you_mean, listed, near_miss, quote

if TYPE_CHECKING:
    import jsonschema_rs

Schema = dict[str, Any]

MAX_FAULTS = 1000

_UNKNOWN_KEYS: dict[str, tuple[Level, str]] = {
    "rejected": ("fail", ""),
    "drop-entry": ("fail", ", so teamai drops the whole entry"),
    "warned": ("warn", ", so teamai drops it"),
    "ignored": ("info", ", so teamai ignores it"),
}


def schema_folder() -> Path:
    """Inside the package when installed from a wheel, beside `linter/` in a checkout."""
    package = Path(__file__).parent.parent
    return package / "schemas" if (package / "schemas").is_dir() else package.parent.parent / "schemas"


@cache
def load_schema(name: str) -> Schema:
    schema: Schema = json.loads((schema_folder() / f"{name}.schema.json").read_bytes())
    return schema


@cache
def load_validator(name: str) -> "jsonschema_rs.Draft7Validator":
    import jsonschema_rs  # which a cached run never needs

    return jsonschema_rs.Draft7Validator(load_schema(name), pattern_options=jsonschema_rs.RegexOptions())


def validate(root: Node, name: str) -> list[Fault]:
    """One fault for each wrong value, missing key and unknown key."""
    validator = load_validator(name)
    if validator.is_valid(root.data):
        return []
    faults: dict[object, Fault] = {}
    for error in validator.iter_errors(root.data):
        schema, lenient = _subschema(load_schema(name), error.schema_path[:-1])
        if error.kind.name in ("minItems", "minLength"):
            schema = _outer_help(load_schema(name), error.schema_path[:-1]) | schema
        node, field = _locate(root, error)
        for fault in _reword(error, schema, node, field):
            if len(faults) == MAX_FAULTS:
                message = f"the file has more than {MAX_FAULTS:,} faults of shape, so the rest was not checked"
                return [*faults.values(), Fault("limit", Span(root.path), message, "Fix these, and run it again.")]
            # A missing key outranks the mistyped key that explains it; otherwise the first fault stands.
            identity = fault.span if fault.span != node.key_span else (fault.span, fault.message)
            if identity not in faults or faults[identity].kind == "unknown-key":
                faults[identity] = fault._replace(level="warn") if lenient else fault
    return list(faults.values())


def _subschema(schema: Any, path: list[str | int]) -> tuple[Schema, bool]:
    lenient = False
    for step in path:
        schema = schema[step]
        lenient = lenient or "x-lenient" in schema
    return schema, lenient


def _outer_help(root: Schema, path: list[str | int]) -> Schema:
    """A branch of `allOf` that refuses an empty value is fixed as the whole value would be."""
    outer = _subschema(root, path[:-3])[0] if path[-3:-2] == ["allOf"] else {}
    return {"x-help": outer["x-help"]} if "x-help" in outer else {}


def _locate(root: Node, error: "jsonschema_rs.ValidationError") -> tuple[Node, str]:
    """The node at fault, and its name in the form `labels[1].score`."""
    node, field = root, ""
    for step in error.instance_path:
        if node.type == "list" and isinstance(step, int):
            node, field = node.items[step], f"{field}[{step}]"
        elif child := node[str(step)] or node[""]:  # the validator leaves an empty key out of its path
            node, field = child, f"{field}.{step}"
    if "" in node and node.data != error.instance:
        node = node[""]
    return node, field.removeprefix(".")


def _reword(error: "jsonschema_rs.ValidationError", schema: Schema, node: Node, field: str) -> Iterator[Fault]:
    details: dict[str, Any] = error.kind.as_dict()
    if error.kind.name == "required":
        yield _missing_key(details["property"], schema, node, field)
    elif error.kind.name == "additionalProperties":
        typos = {_typo_of(key, schema, node) for key in schema.get("required", ()) if key not in node}
        yield from (_unknown_key(key, schema, node, field) for key in details["unexpected"] if key not in typos)
    elif error.kind.name == "propertyNames":
        key = details["error"].instance
        message = f"the name {quote(key)} must be {expectation(schema)}"
        yield Fault("invalid", node[key].key_span, message, schema.get("x-help", "Rename it."))
    elif error.kind.name == "uniqueItems":
        firsts: dict[str, Node] = {}
        for item in node.items:
            if firsts.setdefault(json.dumps(item.data, sort_keys=True), item) is not item:
                message = f"{quote(field)} lists {quote(item.text)} twice"
                yield Fault("invalid", item.span, message, "Remove the repeat.")
    else:
        subject = quote(field) if field else schema.get("title", "the file")
        demand = f"{subject} must be {expectation(schema)}"
        message = f"{demand}, but is {describe(node)}"
        unnamed = demand if node.type == "string" else f"{demand}, but is a {node.type}"
        without_value = Cause(unnamed, remedy(schema, node, quotes_value=False))
        multiline = node.type in ("mapping", "list") and node.key and node.data
        fix = retype(node, allowed_types(schema)) if error.kind.name == "type" else unquoted_choice(node, schema)
        span = node.key_span if multiline else node.span
        yield Fault("invalid", span, message, remedy(schema, node), fix=fix, without_value=without_value)


def _missing_key(key: str, schema: Schema, node: Node, field: str) -> Fault:
    known = schema.get("properties", {})
    owner = quote(field) if field else schema.get("title", "the file")
    message = f"{owner} lacks the required key {quote(key)}"
    if typo := _typo_of(key, schema, node):
        fix = rename_key(node, typo, known or [key], safe=True)
        return Fault("invalid", node[typo].key_span, message, f"Rename {quote(typo)} to {quote(key)}.", fix=fix)
    description = known.get(key, {}).get("description", "")
    return Fault("invalid", node.key_span, message, f"Add {quote(key)}. {description}".rstrip())


def _typo_of(missing: str, schema: Schema, node: Node) -> str | None:
    """The unknown key that was meant as this required one."""
    known = schema.get("properties", {})
    unknown = (key for key in node.entries if key not in known)
    return next((key for key in unknown if meant_key(key, known or [missing]) == missing), None)


def _unknown_key(key: str, schema: Schema, node: Node, field: str) -> Fault:
    level, effect = _UNKNOWN_KEYS[schema.get("x-unknown-keys", "rejected")]
    known = list(schema.get("properties", {}))
    unused = [name for name in known if name not in node]
    if level == "info" and near_miss(key, unused):
        level = "warn"
    meant = meant_key(key, unused)
    # A key that teamai silently ignores may well be the team's own.
    fix = rename_key(node, key, known, safe="x-unknown-keys" not in schema, guess=level != "info")
    if meant == "model" and is_false_friend(key, meant):
        elsewhere = "One tool's own key belongs under `tool_extras`." if "tool_extras" in known else "Remove it."
        help = f"{elsewhere} Rename it to `model` only if its value names one."
    elif meant:
        help = did_you_mean(key, meant) if fix else str(did_you_mean(key, meant))  # as plain text, it is no fix
    elif node[key].start == node[key].end and next(iter(node.entries)) != key and not node[key].is_alias:
        help = "Remove it. If a comma cut it off from the value before it, put that value in quotes."
    else:
        help = f"Remove it. The keys here are {listed(known)}."
    message = f"{quote(key)} is not a key of {schema.get('title') or quote(field)}{effect}"
    return Fault("unknown-key", node[key].key_span, message, help, level, fix=fix)
