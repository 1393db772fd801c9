"""Replacing secrets with `<REDACTED:tag>`: known values, the protocol's shapes, and whatever the linter finds."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from teamlint.leaks import find_leaks
from teamlint.scoring.canon import compact, encoded
from teamlint.scoring.secret_shapes import TAGS, Span, shaped_secrets, tag_of
from teamlint.scoring.secret_values import SHORTEST_GUESSED, known_secrets

if TYPE_CHECKING:
    from teamlint.scoring.setup import Setup

Redact = Callable[[str], str]

MARKER = re.compile(r"(?:<|&lt;)REDACTED:(\w{1,200})(?:>|&gt;)", re.ASCII)


class Redactor:
    """Never changes once made, so threads can share one. Text that it has redacted passes unchanged."""

    def __init__(self, known: Mapping[str, str]) -> None:
        names = {value: re.sub(r"(?a)\W", "_", name)[:200] for value, name in known.items()}
        self._known = {spelling: name for value, name in names.items() for spelling in _spellings(value)}
        self._tags = {*TAGS, *names.values()}

    def __call__(self, text: str, path: str = "") -> str:
        """`path` tells program code from other text."""
        return masked(text, self.spans(text, path))

    def spans(self, text: str, path: str = "") -> list[Span]:
        """They may overlap. The one that should give the tag comes first."""
        leaks = (leak for leak in find_leaks(text, path) if leak.kind == "credential")
        found = [*shaped_secrets(text), *(Span(leak.start, leak.end, tag_of(leak.label)) for leak in leaks)]
        known = sorted(self._known_spans(text), key=lambda span: span.start - span.end)
        spans = known + sorted(found, key=lambda span: TAGS.index(span.tag))
        return self._outside_markers(text, spans) if spans else []

    def _known_spans(self, text: str) -> Iterator[Span]:
        for value, name in self._known.items():
            end = 0
            while (start := text.find(value, end)) >= 0:
                end = start + len(value)
                neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
                if len(value) >= SHORTEST_GUESSED or not re.search(r"(?a)\w", neighbours):
                    yield Span(start, end, name)
                else:
                    end = start + 1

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


def redactor(setup: "Setup | None") -> Redactor:
    """Without a setup, no secret is known to be declared."""
    return Redactor(known_secrets(setup.team if setup else None))


def masked(text: str, spans: Iterable[Span]) -> str:
    """Spans that overlap become one marker, with the tag of the first of them."""
    joined: list[tuple[int, int, tuple[int, str]]] = []
    for rank, (start, end, tag) in sorted(enumerate(spans), key=lambda each: each[1].start):
        if joined and start < joined[-1][1]:
            first, last, best = joined.pop()
            joined.append((first, max(last, end), min(best, (rank, tag))))
        else:
            joined.append((start, end, (rank, tag)))
    parts, position = [], 0
    for start, end, (_, tag) in joined:
        parts += [text[position:start], f"<REDACTED:{tag}>"]
        position = end
    return "".join([*parts, text[position:]])


def redact_value(value: Any, redact: Redact, key: str = "") -> Any:
    """JSON data, string by string, so that no escape hides a secret and the result is still JSON."""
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


def _spellings(value: str) -> set[str]:
    """As it is, and as JSON, a URL, XML or a file from Windows would hold it."""
    in_json = (json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (False, True))
    in_xml = (escape(value), escape(value, quote=False))
    return {value, *in_json, *in_xml, quote(encoded(value), safe=""), value.replace("\n", "\r\n")}
