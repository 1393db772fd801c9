"""A log as a person would have seen it, without what terminals, CI and agents' tools put around it."""

import re
from contextlib import suppress

from teamlint.scoring.store.json import parse

_CURSOR_UP = re.compile(r"\x1b\[([0-9]{0,4})[AF]")
_LINE_START = re.compile(r"\x1b\[(?:[01]?G|999D)")
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[()][0-B]|[78=>M])|[\0\x0f\ufeff]"
)
_DATE, _TIME = r"\d{4}-\d\d-\d\d[T ]", r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIX = re.compile(
    rf"""\n(?:
        (?:[^\t\n]{{1,200}}+\t[^\t\n]{{1,200}}+\t)?{_DATE}{_TIME}(?:\ \d\d[OE]\+?)?  # GitHub, `gh run view`, GitLab
      | \[(?:{_DATE})?{_TIME}\] | {_TIME}  # Jenkins, `ts`
      | \#\d{{1,4}}\ \d{{1,6}}\.\d{{1,3}}  # docker build
      | [\w.-]{{1,80}}[-_]\d{{1,3}}\ {{1,40}}\|  # docker compose
      | [\w@/.-]{{1,80}}+:test(?::[\w-]{{1,40}})?:  # Turborepo
    )(?:\ |(?=\n))""",
    re.VERBOSE,
)
_OUTPUT_KEYS = ("output", "aggregated_output", "stdout", "stderr")


def plain_text(text: str) -> str:
    """Every line of the result has a newline before and after it, which lets patterns start with a literal."""
    text = _unwrapped(text)
    if "\x1b" in text:
        text = _LINE_START.sub("\r", _without_redrawn_lines(text))
    text = _ESCAPE.sub("", text).replace("\r\n", "\n")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    text = _PREFIX.sub("\n", f"\n{text}\n")
    # After a carriage return, the line is written again.
    return "\n".join([line.rstrip().rpartition("\r")[2] for line in text.split("\n")])


def _unwrapped(text: str) -> str:
    """Codex keeps a command's output inside a JSON object."""
    if text.lstrip().startswith("{"):
        with suppress(ValueError):
            result = parse(text)
            if parts := [result[key] for key in _OUTPUT_KEYS if isinstance(result.get(key), str)]:
                return "\n".join(dict.fromkeys(parts))
    return text


def _without_redrawn_lines(text: str) -> str:
    """Jest and Vitest draw running totals, which look like summaries, and move the cursor up to erase them."""
    first, *rest = _CURSOR_UP.split(text)
    lines = first.split("\n")
    for count, after in zip(rest[::2], rest[1::2], strict=True):
        del lines[-1 - int(count or 1) :]
        lines += after.split("\n")
    return "\n".join(lines)
