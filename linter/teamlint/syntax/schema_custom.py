"""A JSON Schema that a team wrote: its mistakes, and words for what it finds that never quote the value."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from teamlint.findings import Fault, Span
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema_messages import expectation
from teamlint.syntax.schema_runner import Violation
from teamlint.wording import counted, listed, near_miss, quote, suggestion

# The keywords of draft 2020-12, by what they hold.
_SCHEMA = (
    *("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then"),
    *("unevaluatedItems", "unevaluatedProperties"),
)
_LIST_OF_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SCHEMAS_BY_NAME = ("$defs", "definitions", "dependentSchemas", "patternProperties", "properties")
_KEYWORDS = (
    *(*_SCHEMA, *_LIST_OF_SCHEMAS, *_SCHEMAS_BY_NAME, "$ref", "const", "dependentRequired", "enum", "format", "type"),
    *("exclusiveMaximum", "exclusiveMinimum", "maximum", "minimum", "multipleOf", "pattern", "required", "uniqueItems"),
    *(bound + what for bound in ("min", "max") for what in ("Contains", "Items", "Length", "Properties")),
    *("$comment", "default", "deprecated", "description", "examples", "readOnly", "title", "writeOnly"),
)
_OF_A_FILE = ("$id", "$schema")  # a schema that was copied from a file starts with these
_INSTEAD = {
    "additionalItems": "Write `prefixItems` and `items`, as draft 2020-12 does.",
    "dependencies": "Write `dependentRequired` or `dependentSchemas`, as draft 2020-12 does.",
}
_LOCAL_REF = "Put the schema under `$defs`, and write `$ref: '#/$defs/NAME'`."
_DRAFT = r"https?://json-schema\.org/(?:draft-0[467]/|draft/(?:2019-09|2020-12)/)?schema#?"


def standalone(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema without the addresses of itself and its draft."""
    return {key: value for key, value in schema.items() if key not in _OF_A_FILE}


def keyword_faults(schema: Node) -> Iterator[Fault]:
    """What a validator would pass over in silence, or look for elsewhere."""
    subschemas = dict(_subschemas(schema, "#"))
    if (draft := schema["$schema"]) and not re.fullmatch(_DRAFT, draft.text):
        help = "Remove it. A house rule is read as draft 2020-12."
        yield Fault("invalid", draft.span, "`$schema` names no draft of JSON Schema", help)
    for subschema in subschemas.values():
        for key, value in subschema.entries.items():
            if key == "$ref" and value.string is None:
                yield Fault("invalid", value.span, "`$ref` must be text", "Put it in quotes: `#` starts a comment.")
            elif key == "$ref" and not value.text.startswith("#"):
                yield Fault("invalid", value.span, "a house rule's `$ref` cannot lead to a file or a URL", _LOCAL_REF)
            elif key == "$ref" and unquote(value.text) not in subschemas:
                help = suggestion(value.text, subschemas, _LOCAL_REF)
                yield Fault("invalid", value.span, f"there is no schema at {quote(value.text)}", help)
            elif not (key in _KEYWORDS or key.startswith("x-") or (key in _OF_A_FILE and subschema is schema)):
                advice = _LOCAL_REF if key.startswith("$") else "A key of the resource belongs under `properties`."
                help = _INSTEAD.get(key) or suggestion(key, _KEYWORDS, advice)
                yield Fault("invalid", value.key_span, f"{quote(key)} is not a keyword of a house rule's schema", help)


def _subschemas(schema: Node, pointer: str) -> Iterator[tuple[str, Node]]:
    yield pointer, schema
    for key, value in schema.entries.items():
        if key in _SCHEMA:
            yield from _subschemas(value, f"{pointer}/{key}")
        for index, item in enumerate(value.items) if key in _LIST_OF_SCHEMAS else ():
            yield from _subschemas(item, f"{pointer}/{key}/{index}")
        for name, inner in value.entries.items() if key in _SCHEMAS_BY_NAME else ():
            yield from _subschemas(inner, f"{pointer}/{key}/{name.replace('~', '~0').replace('/', '~1')}")


def schema_fault(schema: Node, violation: Violation) -> Fault:
    """Why the validator refuses a schema."""
    node, _ = _locate(schema, violation["path"])
    if violation["details"].get("format") == "regex" or violation["path"][-1:] == ["patternProperties"]:
        span = node.span if node.string else node.key_span
        help = "Check its syntax and its size. It cannot look ahead or behind, or refer to a group: use `not` instead."
        return Fault("invalid", span, "this is not a regular expression that a house rule can use", help)
    if violation["path"][-1:] == ["format"] and node.string:
        help = "Name one such as `date`, `email` or `uri`, or write a `pattern`."
        return Fault("invalid", node.span, f"there is no format {quote(node.text)}", help)
    span, problem = next(problems(schema, violation, "the schema"))
    help = "Write it as JSON Schema, draft 2020-12, asks."
    return Fault("invalid", span, f"the schema is invalid: {problem}", help)


def problems(root: Node, violation: Violation, whole: str) -> Iterator[tuple[Span, str]]:
    """Each place at fault, with what is wrong there. `whole` is what the root is called."""
    node, field = _locate(root, violation["path"])
    keyword, details, subject = violation["keyword"], violation["details"], quote(field) if field else whole
    if "unexpected" in details:
        for key in details["unexpected"]:
            yield node[key].key_span, f"{subject} cannot have the key {quote(key)}"
    elif keyword == "required":
        typo = near_miss(details["property"], node.entries)
        yield (node[typo] if typo else node).key_span, f"{subject} lacks the key {quote(details['property'])}"
    elif keyword == "anyOf" and (branches := details["branches"]):
        ways = dict.fromkeys(problem for each in branches for _, problem in problems(root, each, whole))
        yield _span(node), f"{subject} fits none of the schema's choices ({'; '.join(list(ways)[:_MOST_WAYS])})"
    else:
        yield _span(node), f"{subject} {_demand(keyword, details)}"


_MOST_WAYS = 4
_DEMANDS = {
    "pattern": "must match `{pattern}`",
    "format": "must have the format `{format}`",
    "minimum": "must be {limit} or more",
    "maximum": "must be {limit} or less",
    "exclusiveMinimum": "must be more than {limit}",
    "exclusiveMaximum": "must be less than {limit}",
    "multipleOf": "must be a multiple of {multiple_of}",
    "uniqueItems": "cannot hold an item twice",
    "contains": "has no item of the required form",
    "not": "has a form that the schema forbids",
    "falseSchema": "is not allowed",
    "oneOf": "must fit exactly one of the schema's choices",
}
_COUNTED = {"Length": "character", "Items": "item", "Properties": "key", "Contains": "fitting item"}


def _demand(keyword: str, details: dict[str, Any]) -> str:
    if keyword == "type":
        return f"must be {expectation({'type': details['types']}) or 'empty'}"
    if keyword in ("const", "enum"):
        choices = details["options"] if keyword == "enum" else [details["expected_value"]]
        return f"must be {listed((each if isinstance(each, str) else json.dumps(each) for each in choices), 'or')}"
    if noun := _COUNTED.get(keyword[3:]):
        return f"must have at {'least' if keyword.startswith('min') else 'most'} {counted(details['limit'], noun)}"
    return _DEMANDS[keyword].format_map(details) if keyword in _DEMANDS else f"breaks the schema's {quote(keyword)}"


def _locate(root: Node, path: list[str | int]) -> tuple[Node, str]:
    """The node at the end of a path, and its name in the form `labels[1].score`."""
    node, field = root, ""
    for step in path:
        if node.type == "list":
            node, field = node.items[int(step)], f"{field}[{step}]"
        elif str(step) in node:
            node, field = node[str(step)], f"{field}.{step}"
    return node, field.removeprefix(".")


def _span(node: Node) -> Span:
    return node.key_span if node.type in ("mapping", "list") else node.span
