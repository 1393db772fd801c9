"""What an unquoted word means. teamai reads `.yaml` files and frontmatter with different parsers."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from teamlint.syntax.nodes import NodeType

Scalar = tuple[NodeType, bool | int | float | str | None]

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), ("null", None)),
    **dict.fromkeys(("true", "True", "TRUE"), ("boolean", True)),
    **dict.fromkeys(("false", "False", "FALSE"), ("boolean", False)),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), ("number", None)),
    **{sign + word: ("number", None) for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_NUMBER_STARTS = frozenset("0123456789+-.")
# Longer runs of digits are beyond a double, and too slow to convert.
_MOST_DIGITS = 400
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_MOMENT = (
    r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt]|[ \t]+)[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]*)?"
    r"(?:[ \t]*(?:Z|[-+][0-9]{1,2}(?::[0-9]{2})?))?"
)


class Dialect(NamedTuple):
    numeric: Callable[[str], Scalar | None]
    is_legacy: bool  # merges `<<` keys, refuses unknown tags, and is lax about indentation

    def plain(self, text: str) -> Scalar:
        if text in _WORDS:
            return _WORDS[text]
        if text[0] in _NUMBER_STARTS and len(text) <= _MOST_DIGITS:
            return self.numeric(text) or ("string", text)
        return "string", text


def _number(value: float) -> Scalar:
    """JavaScript has one number type, so `1e3` and `1000` are the same value."""
    if abs(value) < 2**53:
        return "number", int(value) if value == int(value) else value
    return "number", float(value) if abs(value) < 1e308 and math.isfinite(value) else None


def _core_numeric(text: str) -> Scalar | None:
    if re.fullmatch(r"0o[0-7]+|0x[0-9a-fA-F]+", text):
        return _number(int(text, 0))
    if re.fullmatch(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)" + _EXPONENT, text):
        return _number(float(text))
    return None


def _legacy_numeric(text: str) -> Scalar | None:
    if text.endswith("_"):
        return None
    digits = text.replace("_", "")
    if re.fullmatch(r"[-+]?(?:0|[1-9][0-9_]*|0b[01_]+|0x[0-9a-fA-F_]+)", text):
        return _number(int(digits, 0))
    if re.fullmatch(r"[-+]?0[0-7_]+", text):
        return _number(int(digits, 8))
    if re.fullmatch(r"(?:[-+]?(?:0|[1-9][0-9_]*)(?:\.[0-9_]*)?|\._*[0-9][0-9_]*)" + _EXPONENT, text):
        return _number(float(digits))
    if re.fullmatch(r"[-+]?(?:[1-9][0-9_]*(?::[0-5]?[0-9])+|[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*)", text):
        total = 0.0
        for part in digits.lstrip("+-").split(":"):
            total = total * 60 + float(part)
        return _number(-total if text[0] == "-" else total)
    return ("date", None) if re.fullmatch(f"{_DAY}|{_MOMENT}", text) else None


CORE = Dialect(_core_numeric, is_legacy=False)
"""YAML 1.2 with the core schema, as npm's `yaml` 2 reads it."""

FRONTMATTER = Dialect(_legacy_numeric, is_legacy=True)
"""js-yaml 3 with its safe schema."""
