"""JSON for a judge to read."""

from typing import Any

from teamlint.scoring.store.json import compact

_DEEPEST_INDENTED = 6


def readable(value: Any) -> str:
    return f"{_indented(value, 0)}\n"


def _indented(value: Any, depth: int) -> str:
    """What fits on a line stays on one, since every unit counts against the prompt's limit."""
    line = compact(value)
    if not isinstance(value, dict | list) or not value or (depth and len(line) <= 120) or depth > _DEEPEST_INDENTED:
        return line
    if isinstance(value, dict):
        parts = [f"{compact(key)}: {_indented(item, depth + 1)}" for key, item in value.items()]
    else:
        parts = [_indented(item, depth + 1) for item in value]
    indent = "\n" + "  " * depth
    return f"{line[0]}{indent}  {f',{indent}  '.join(parts)}{indent}{line[-1]}"
