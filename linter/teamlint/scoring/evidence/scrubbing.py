"""Redacting text whose form would hide a secret, or be broken by a marker: patches and logs."""

import re
from bisect import bisect_right
from itertools import accumulate

from teamlint.leaks.masking import Span, mask_spans
from teamlint.scoring.redaction import MARKER, Redact, Redactor

_HUNK = re.compile(r"(?m)^(@@ -[\d,]++ \+[\d,]++ @@ ?)(.*+(?:\n[-+ \\].*+|\n+(?=\n[-+ ]))*+)")
_PATH = re.compile(r'(?m)^(?:---|\+\+\+) "?[ab]/([^\t\n"]*)')
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-9A-Z])")
_KEY_LINES = re.compile(r"(?:[ \t]*+(?![0-9A-Fa-f]{64})[A-Za-z0-9+/]{64,76}+\r?\n){3,}+")
_XML = re.compile(r"\s*+<(?:\?xml|!|testsuite|coverage|report)")


def redact_patch(patch: str, redact: Redactor) -> str:
    """Redacts each side of a hunk as the file's own text. Every line stays, so the counts hold."""
    parts, position, path = [], 0, ""
    for hunk in _HUNK.finditer(patch):
        header = patch[position : hunk.start()]
        path = [path, *_PATH.findall(header)][-1]
        parts += [redact(header), hunk[1], _redact_hunk(hunk[2], path, redact)]
        position = hunk.end()
    return "".join([*parts, redact(patch[position:])])


def redact_log(log: str, redact: Redact) -> str:
    text = redact(colourless(log))
    return MARKER.sub(r"&lt;REDACTED:\1&gt;", text) if _XML.match(text) else text


def colourless(text: str) -> str:
    """The text without terminal codes, since one just before a token would hide where it starts."""
    return _TERMINAL_CODE.sub("", text)


def _secrets_in_excerpt(text: str, path: str, redact: Redactor) -> list[Span]:
    """The secrets in part of a file. An edit in the middle of a private key shows neither of its ends."""
    body = text.partition("\n")[2].rstrip()
    is_inside_a_key = _KEY_LINES.fullmatch(f"{body}\n")
    return [Span(0, len(text), "pem")] if is_inside_a_key else redact.spans(text, path)


def _redact_hunk(hunk: str, path: str, redact: Redactor) -> str:
    # After `@@`, git quotes an earlier line of the file, so that counts as context too.
    lines = f" {hunk}".split("\n")
    found: dict[int, list[Span]] = {}
    for side in ("+", "-"):
        numbers = [number for number, line in enumerate(lines) if line[:1] in ("", " ", side)]
        texts = [lines[number][1:] for number in numbers]
        starts = [0, *accumulate(len(text) + 1 for text in texts)]
        for start, end, tag in _secrets_in_excerpt("\n".join(texts), path, redact):
            for at in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
                first, last = max(start - starts[at], 0), min(end - starts[at], len(texts[at]))
                if first < last:
                    found.setdefault(numbers[at], []).append(Span(first + 1, last + 1, tag))
    for number, line in enumerate(lines):
        if number in found:
            lines[number] = mask_spans(line, found[number])
        elif line.startswith("\\"):
            lines[number] = redact(line)
    return "\n".join(lines)[1:]
