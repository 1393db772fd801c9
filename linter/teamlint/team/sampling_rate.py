"""A scorer's text apart from `samplingRate`, which chooses the work to judge and changes no answer."""

import re
from collections.abc import Iterator

from teamlint.syntax.frontmatter import find_block

# Only a plain number on a line of its own: under an anchor, the value could be another key's too.
_LINE = re.compile(r"""^(["']?samplingRate["']?[ \t]*:[ \t]+)[0-9.]+((?:[ \t]+#.*|[ \t]*\r?)\n)""", re.MULTILINE)
_BETWEEN_KEYS = re.compile(r"^(?![ \t-])", re.MULTILINE)
_USUAL_RATES = [f"{tenths / 10:g}" for tenths in range(1001) if tenths < 10 or tenths % 5 == 0]


def without_rate(text: str) -> str:
    before, keys, after = _around_frontmatter(text)
    return before + _LINE.sub("", keys) + after


def at_other_rates(text: str) -> Iterator[str]:
    """The texts that differ at most in having no rate, or a usual one. A hash of an earlier text is sought in them."""
    before, keys, after = _around_frontmatter(text)
    plain = "samplingRate: ", "\r\n" if keys.endswith("\r\n") else "\n"
    spellings = dict.fromkeys([*_LINE.findall(keys), plain])
    keys = _LINE.sub("", keys)
    yield before + keys + after
    for place in _BETWEEN_KEYS.finditer(keys):
        head, tail = before + keys[: place.start()], keys[place.start() :] + after
        yield from (f"{head}{key}{rate}{end}{tail}" for key, end in spellings for rate in _USUAL_RATES)


def _around_frontmatter(text: str) -> tuple[str, str, str]:
    unmarked = text.removeprefix("\ufeff")  # a pin keeps its byte order mark
    if (block := find_block(unmarked)) is None:
        return "", "", text
    mark = len(text) - len(unmarked)
    return text[: mark + block.start], unmarked[block.start : block.end], unmarked[block.end :]
