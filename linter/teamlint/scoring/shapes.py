"""Checking JSON against the schemas in `schemas/scoring/`."""

from typing import Any

import jsonschema_rs

from teamlint.scoring.canon import canon, encoded, parse
from teamlint.syntax.schema import load_schema, load_validator
from teamlint.wording import joined, listed, quote

_TYPES = {"object": "an object", "array": "a list", "string": "a string", "integer": "an integer", "number": "a number"}


def fits(name: str, value: Any) -> bool:
    try:
        return load_validator(f"scoring/{name}").is_valid(value)
    except ValueError:
        return load_validator(f"scoring/{name}").is_valid(_representable(value))


def why_unfit(name: str, value: Any) -> str | None:
    """The first fault, as a phrase that quotes no value. A schema's `x-expected` words a pattern or a choice."""
    if fits(name, value):
        return None
    error = next(load_validator(f"scoring/{name}").iter_errors(_representable(value)))
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error.instance_path)
    if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Required):
        return f"{quote(f'{place}.{error.kind.property}'.removeprefix('.'))} is missing"
    schema: Any = load_schema(f"scoring/{name}")
    for part in error.schema_path[:-1]:
        schema = schema[part]
    return f"{quote(place.removeprefix('.')) if place else 'it'} must be {_expected(schema)}"


def _representable(value: Any) -> Any:
    """The validator takes neither half a surrogate pair nor an infinite number."""
    return parse(encoded(canon(value).replace("\\ud", "\\uf")))


def _expected(schema: dict[str, Any]) -> str:
    if "x-expected" in schema:
        return str(schema["x-expected"])
    if "enum" in schema or "const" in schema:
        return listed(map(str, schema.get("enum") or [schema["const"]]), "or")
    types = schema.get("type", [])
    kind = joined([_TYPES.get(each, f"a {each}") for each in ([types] if isinstance(types, str) else types)], "or")
    if schema.get("minLength") or schema.get("minItems"):
        return f"{kind} that is not empty"
    return f"{kind} of at least {schema['minimum']}" if "minimum" in schema else kind or "of another shape"
