"""Adding an answer to `answers.yaml` as text, so that its comments and layout stay."""

import json
from collections.abc import Mapping

from teamlint.syntax.dialects import CORE
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.names import is_token

EMPTY = "version: 1\ncases:\n"


def answer_line(name: str, answer: Mapping[str, str]) -> str:
    fields = ", ".join(f"{key}: {_scalar(value)}" for key, value in answer.items())
    return f"{_scalar(name)}: {{ {fields} }}"


def with_answer(text: str, name: str, answer: Mapping[str, str]) -> str | None:
    """None unless the new text parses as the old one with just this answer added."""
    before = parse_yaml("", text, CORE)
    if not isinstance(before, Node) or not before["cases"] or name in before["cases"]:
        return None
    cases, entry = before["cases"], answer_line(name, answer)
    if text.startswith("{", cases.start):
        edited = f"{text[: cases.start + 1]} {entry}{',' if cases.entries else ' '}{text[cases.start + 1 :]}"
    else:
        edited = _with_line(text, cases, entry)
    old = cases.data if cases.type == "mapping" else {}
    after = parse_yaml("", edited, CORE)
    expected = before.data | {"cases": old | {name: answer}}
    return edited if isinstance(after, Node) and after.data == expected else None


def _with_line(text: str, cases: Node, entry: str) -> str:
    """Below the last indented line of the block."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = (text if text.endswith("\n") else text + newline).split("\n")
    own_line, own_column = _place(text, cases)
    last = own_line
    for at, line in enumerate(lines[own_line + 1 :], own_line + 1):
        if line.strip() and line[: own_column + 1].isspace():
            last = at
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    indent = next((_place(text, each)[1] for each in cases.entries.values()), own_column + 2)
    lines.insert(last + 1, " " * indent + entry + newline[:-1])
    return "\n".join(lines)


def _place(text: str, value: Node) -> tuple[int, int]:
    """The line and column of its key, from 0."""
    start = value.key_span.start or 0
    return text.count("\n", 0, start), start - text.rfind("\n", 0, start) - 1


def _scalar(text: str) -> str:
    return text if is_token(text) and CORE.plain(text)[0] == "string" else json.dumps(text, ensure_ascii=False)
