"""JSON as teamai writes and hashes it, safe access to parts of it, and checks against `schemas/scoring/`."""

import json
import math
import re
from decimal import Decimal
from hashlib import sha256
from typing import Any, NoReturn

import jsonschema_rs

from teamlint.syntax.schema import load_schema, load_validator
from teamlint.syntax.schema_messages import expectation
from teamlint.wording import quote

Json = dict[str, Any]

_LARGEST_EXACT = 2**53
# Every value that passes is printed again, by functions that recurse.
_DEEPEST = 200
_SURROGATE = re.compile("[\ud800-\udfff]")
# Numbers that Python prints unlike JavaScript. A string that looks like one only costs time.
_ODD_NUMBER = re.compile(r"\.0(?![0-9])|e[+-][0-9]{2}|NaN|Infinity")
_ENCODERS = {
    sort: json.JSONEncoder(separators=(",", ":"), sort_keys=sort, ensure_ascii=False) for sort in (False, True)
}

_TYPES = {
    "object": "an object",
    "array": "a list",
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "a boolean",
    "null": "null",
}

_DEEPEST_INDENTED = 6


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def parse(text: str | bytes) -> Any:
    """The value in JSON text, after any byte order mark. Raises ValueError for what is not JSON, NaN included."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text), "surrogatepass")
    try:
        value = _DECODER.decode(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if text.count("[") + text.count("{") > _DEEPEST and _is_too_deep(value):
        raise ValueError("it is nested too deeply")
    return value


def compact(value: Any) -> str:
    """JSON on one line, with keys in the order given."""
    return _printed(value, sort=False)


def canon(value: Any) -> str:
    """JSON on one line, with keys sorted as JavaScript sorts them. Ids are hashes of this."""
    return _printed(value, sort=True)


def digest(text: str) -> str:
    return sha256(encoded(text)).hexdigest()


def encoded(text: str) -> bytes:
    """The text as UTF-8. Half a surrogate pair becomes U+FFFD, as it does in JavaScript."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


def at(value: Any, *path: str | int) -> Any:
    """The part of a value at a path, or None where the path leads nowhere."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def table_at(value: Any, *path: str | int) -> Json:
    """The object at a path, or else an empty one."""
    return found if isinstance(found := at(value, *path), dict) else {}


def list_at(value: Any, *path: str | int) -> list[Any]:
    """The list at a path, or else an empty one."""
    return found if isinstance(found := at(value, *path), list) else []


def string_at(value: Any, *path: str | int) -> str:
    """The string at a path, or else an empty one."""
    return found if isinstance(found := at(value, *path), str) else ""


def text_at(value: Any, *path: str | int) -> str | None:
    """The string at a path, or None if there is none or it is empty."""
    return string_at(value, *path) or None


def present(**fields: Any) -> Json:
    """An object without its absent fields: the protocol omits them, and never writes null."""
    return {name: value for name, value in fields.items() if value is not None}


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_DEEPEST):
        containers = (each.values() if isinstance(each, dict) else each for each in level if type(each) in (dict, list))
        if not (level := [item for container in containers for item in container]):
            return False
    return True


def _printed(value: Any, *, sort: bool) -> str:
    """JSON as JavaScript prints it. Python's encoder is many times quicker, and agrees on ASCII and most numbers."""
    text = _ENCODERS[sort].encode(value)
    return text if text.isascii() and not _ODD_NUMBER.search(text) else _written(value, sort=sort)


def _written(value: Any, *, sort: bool) -> str:
    if isinstance(value, str):
        return _SURROGATE.sub(lambda half: f"\\u{ord(half[0]):04x}", json.dumps(value, ensure_ascii=False))
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass")) if sort else value
        return "{" + ",".join([f"{_written(key, sort=sort)}:{_written(value[key], sort=sort)}" for key in keys]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join([_written(item, sort=sort) for item in value]) + "]"
    return _number(value) if isinstance(value, float) else json.dumps(value)


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "null"
    if value == int(value) and abs(value) < _LARGEST_EXACT:
        return str(int(value))
    if 1e-6 <= abs(value) < 1e21:
        return format(Decimal(repr(value)), "f").removesuffix(".0")
    digits, _, exponent = repr(value).partition("e")
    return f"{digits}e{int(exponent):+}"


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
    expected = expectation(schema, _TYPES) or "of another shape"
    return f"{quote(place.removeprefix('.')) if place else 'it'} must be {expected}"


def _representable(value: Any) -> Any:
    """A stand-in that the validator takes: it has neither half a surrogate pair nor an infinite number."""
    return parse(encoded(canon(value).replace("\\ud", "\\uf")))


def readable(value: Any) -> str:
    """JSON for a judge to read."""
    return f"{_indented(value, 0)}\n"


def _indented(value: Any, depth: int) -> str:
    """Indented JSON in which what fits on a line stays on one, since every unit counts against the prompt's limit."""
    line = compact(value)
    if not isinstance(value, dict | list) or not value or (depth and len(line) <= 120) or depth > _DEEPEST_INDENTED:
        return line
    if isinstance(value, dict):
        parts = [f"{compact(key)}: {_indented(item, depth + 1)}" for key, item in value.items()]
    else:
        parts = [_indented(item, depth + 1) for item in value]
    indent = "\n" + "  " * depth
    return f"{line[0]}{indent}  {f',{indent}  '.join(parts)}{indent}{line[-1]}"
