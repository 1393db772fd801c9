"""The parts of `docs/reference/team-repo.md` that come from the schemas, the table of kinds and the starters.

Each lies between `<!-- PART ARGUMENTS -->` and `<!-- end -->` in the page.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from teamlint.kinds import KINDS, Kind
from teamlint.scaffold.new import STARTERS
from teamlint.syntax.schema import Schema, load_schema
from teamlint.syntax.schema_messages import expectation
from teamlint.wording import joined, quote

_SHORTER = {
    "text that is not blank": "text",
    "text of letters, digits, `.`, `_` and `-` that starts with a letter or digit": "a name",
    "an expression, with no `{{ }}` around it": "an expression",
}
_OF_NO_USE = ("No longer supported", "Deprecated", "Not read", "Accepted, with no effect")


def refreshed(page: str) -> str:
    writers: dict[str, Callable[..., Iterable[str]]] = {"layout": _layout, "keys": _keys, "starter": _starter}

    def part(found: re.Match[str]) -> str:
        lines = writers[found[2]](*found[3].split())
        return "\n".join([found[1], *lines, ""])

    return re.sub(r"(?ms)^(<!-- (layout|keys|starter)([^\n]*) -->)\n.*?(?=^<!-- end -->)", part, page)


def _layout() -> Iterator[str]:
    yield from ["| Resource | Path | Listed under |", "|---|---|---|"]
    for kind in KINDS:
        yield _row(kind.noun, joined(map(quote, _paths(kind)), "or"), quote(kind.key) + " †" * kind.shares_unlisted)


def _paths(kind: Kind) -> list[str]:
    names = [*filter(None, [kind.list_file]), *(f"NAME{ending}" for ending in kind.endings)]
    first, *others = [*names, *([f"NAME/{kind.marker}"] if kind.marker else [])] or ["**"]
    return [f"{kind.folder}/[NS/]{first}", *others]


def _starter(name: str) -> list[str]:
    language = "markdown" if name.endswith(".md") else "yaml"
    return [f"```{language}", (STARTERS / name).read_text(encoding="utf-8").rstrip(), "```"]


def _keys(source: str, *opened: str) -> Iterator[str]:
    """`source` is a schema's name, or `NAME#DEFINITION`. The keys in `opened` get a row for each of their own."""
    name, _, definition = source.partition("#")
    root = load_schema(name)

    def rows(owner: Schema, prefix: str) -> Iterator[str]:
        for key, written in owner["properties"].items():
            schema, path = _resolved(written, root), prefix + key
            if schema["description"].startswith(_OF_NO_USE):
                continue
            value = expectation(schema) if path in opened else _value(schema, root)
            default = f" {json.dumps(schema['default'])} by default." if "default" in schema else ""
            label = f"**{quote(path)}**" if key in owner.get("required", ()) else quote(path)
            yield _row(label, value, schema["description"] + default)
            if path in opened:
                yield from rows(schema.get("items", schema), path + ("[]." if "items" in schema else "."))

    yield from ["| Key | Value | Meaning |", "|---|---|---|"]
    yield from rows(root["definitions"][definition] if definition else root, "")


def _resolved(schema: Schema, root: Schema) -> Schema:
    parts = [schema, *schema.get("allOf", ())]
    reference = next((part["$ref"] for part in parts if "$ref" in part), None)
    return root["definitions"][reference.rpartition("/")[2]] | schema if reference else schema


def _value(schema: Schema, root: Schema) -> str:
    """What a value may be, with the keys of a mapping and the items of a list."""
    schema = _resolved(schema, root)
    if "x-expected" in schema:
        return _SHORTER.get(schema["x-expected"], expectation(schema))
    if "properties" in schema:
        return quote("{ " + ", ".join(schema["properties"]) + " }")
    if "else" in schema:
        return ", or ".join(_value(schema[branch], root) for branch in ("else", "then") if branch in schema)
    items = _resolved(schema.get("items", {}), root)
    if schema.get("type") == "array" and items.keys() - {"type"}:
        has_table = "id" in items.get("required", ())
        return f"{expectation(schema)}, each {items['title'] if has_table else _value(items, root)}"
    return expectation(schema) or "any"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(refreshed(path.read_text(encoding="utf-8")).encode())
