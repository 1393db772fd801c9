"""Which `{{ … }}` in a text teamai fills in. Most belong to other tools, and pass untouched."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint.syntax.expressions import FUNCTIONS, tokens

_ROOT = re.compile(r"\s*+(?:(?:inputs|steps|with|run)\.|(?P<item>item)(?![A-Za-z0-9_-]))")
_STEP_READ = re.compile(r"steps?\.[A-Za-z0-9_-]++\.(?:outcome|end|outputs|passes|results|choice|note)(?![\w-])")


class Braces(NamedTuple):
    """The offsets of what stands between `{{` and `}}`."""

    start: int
    end: int
    is_template: bool


def scan(text: str, *, has_item: bool, honours_escapes: bool = True) -> Iterator[Braces]:
    """Every pair of double braces that is not escaped. A command has no escapes."""
    offset = 0
    for piece in text.split("\\{{") if honours_escapes else [text]:
        close = 0
        while (first := piece.find("{{", close)) >= 0 and (close := piece.find("}}", first + 2)) >= 0:
            start = piece.rfind("{{", first, close) + 2
            if not (honours_escapes and piece.endswith("${{", 0, start)):
                yield Braces(offset + start, offset + close, _is_template(piece, start, close, has_item))
        offset += len(piece) + len("\\{{")


def _has_root(text: str, start: int, end: int, has_item: bool) -> bool:
    root = _ROOT.match(text, start, end)
    return root is not None and (has_item or not root["item"])


def _is_template(text: str, start: int, end: int, has_item: bool) -> bool:
    if _has_root(text, start, end, has_item):
        return True
    # Where a value may begin, any root counts. Inside a foreign call, only the read of a step does.
    state, callee = "strong", None
    for token in tokens(text, start, end):
        if token.text == "(" and callee:
            state = "strong" if callee in FUNCTIONS else "weak"
        elif token.text not in ("(", "!"):
            if state == "strong" and _has_root(text, token.start, end, has_item):
                return True
            if state != "off" and _STEP_READ.match(token.text):
                return True
            state = "off"
        callee = token.text if token.kind == "word" and "." not in token.text else None
    return False
