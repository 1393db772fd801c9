"""Replacing secrets with `<REDACTED:tag>`: known values, the protocol's shapes, and whatever the linter finds."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any

from teamlint.leaks import placeholders
from teamlint.leaks.masking import Masker, Span, mask_spans
from teamlint.scoring.secrets import TAGS, known_secrets, shaped_secrets
from teamlint.scoring.store.json import compact
from teamlint.team.model import Team

Redact = Callable[[str], str]

MARKER = re.compile(placeholders.MARKER, re.ASCII)

# Also as JSON or a snapshot of a test spells it.
_COLOUR = re.compile(r"(?:\x1b|\\{1,4}+(?:u001[bB]|x1[bB]|033))\[[0-9;]{0,40}+[mK]")

_HUNK = re.compile(r"(?m)^(@@ -[\d,]++ \+[\d,]++ @@ ?)(.*+(?:\n[-+ \\].*+|\n+(?=\n[-+ ]))*+)")
_PATH = re.compile(r'(?m)^(?:---|\+\+\+) "?[ab]/([^\t\n"]*)')
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-9A-Z])")
_KEY_LINES = re.compile(r"(?:[ \t]*+(?![0-9A-Fa-f]{64})[A-Za-z0-9+/]{64,76}+\r?\n){3,}+")
_XML = re.compile(r"\s*+<(?:\?xml|!|testsuite|coverage|report)")


class Redactor:
    """Redacts text. It never changes once made, so threads can share one. Redacted text passes unchanged."""

    def __init__(self, known: Mapping[str, str]) -> None:
        names = {value: re.sub(r"(?a)\W", "_", name)[:200] for value, name in known.items()}
        self._known = Masker.escaped(names)
        self._tags = {*TAGS, *names.values()}

    def __call__(self, text: str, path: str = "") -> str:
        """The redacted text. `path` tells program code from other text."""
        return mask_spans(text, self.spans(text, path))

    def spans(self, text: str, path: str = "") -> list[Span]:
        """Where the secrets are. They may overlap, and the one that should give the tag comes first."""
        spans = self._found_in(text, path)
        if _COLOUR.search(text):
            spans += self._found_under_colours(text, path)
        return self._outside_markers(text, spans) if spans else []

    def _found_in(self, text: str, path: str) -> list[Span]:
        return self._known.spans(text) + shaped_secrets(text, path)

    def _found_under_colours(self, text: str, path: str) -> list[Span]:
        """The secrets that show once colour codes are taken out, which hide where a token starts or split it."""
        pieces = _COLOUR.split(text)
        ends = list(accumulate(map(len, pieces)))
        shifts = [0, *accumulate(map(len, _COLOUR.findall(text)))]
        return [
            Span(start + shifts[bisect_right(ends, start)], end + shifts[bisect_right(ends, end - 1)], tag)
            for start, end, tag in self._found_in("".join(pieces), path)
        ]

    def _outside_markers(self, text: str, spans: list[Span]) -> list[Span]:
        markers = list(MARKER.finditer(text))
        starts = [marker.start() for marker in markers]

        def is_marker(span: Span) -> bool:
            at = bisect_right(starts, span.start)
            if not at:
                return False
            if span.end > (marker := markers[at - 1]).end():
                # What follows the marker was left by the first pass, as in `token = <REDACTED:kv>(line)`.
                return span.tag == "kv" and span.start < marker.end()
            # A secret that is dressed as a marker is still a secret.
            return marker[1] in self._tags or span.start < marker.start(1)

        return [span for span in spans if not is_marker(span)]


def redactor(team: Team | None) -> Redactor:
    """A redactor that knows this machine's secrets. Without a team, none is known to be declared."""
    return Redactor(known_secrets(team))


def redact_value(value: Any, redact: Redact, key: str = "") -> Any:
    """JSON data, redacted string by string, so that no escape hides a secret and the result is still JSON."""
    if isinstance(value, dict):
        # In `{name: API_KEY, value: …}`, the name says what the value is.
        name = next((value[each] for each in ("name", "key") if isinstance(value.get(each), str)), "value")
        redacted: dict[str, Any] = {}
        for each, item in value.items():
            shown = redact(each)
            unique = f"{shown}~{len(redacted) + 1}" if shown in redacted else shown
            redacted[unique] = redact_value(item, redact, name if each == "value" else each)
        return redacted
    if isinstance(value, list | tuple):
        return [redact_value(item, redact, key) for item in value]
    if value is None or isinstance(value, bool):
        return value
    text = value if isinstance(value, str) else compact(value)
    redacted_text = redact(_under_key(text, redact, key) if key else text)
    return value if redacted_text == text else redacted_text


def _under_key(text: str, redact: Redact, key: str) -> str:
    before = f'"{redact(key[-100:])}": "'
    pair = redact(f'{before}{text}"')
    return pair.removeprefix(before).removesuffix('"') if pair.startswith(before) else text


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
