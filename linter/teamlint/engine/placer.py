"""Turning findings into results: lines and columns, masked excerpts, and fingerprints."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cache
from typing import Literal

from teamlint.engine.results import Excerpt, Place, Related, Result, digest, fingerprint
from teamlint.findings import Finding, Position, Span
from teamlint.leaks.masking import MASK
from teamlint.leaks.model import Leak
from teamlint.rules.context import RuleContext
from teamlint.rules.leaks import LEAKS
from teamlint.source.store import Entry, join

_EXCERPT_MARGIN = 60
_LONGEST_MARK = 100
_LONGEST_QUOTE = 120
# How much of a line is masked before it is cut to size, so that no cut exposes half a secret.
_MASKED_MARGIN = 4096


def _cut_at_garbled(text: str) -> str:
    """Text that ends at its first garbled characters, which may be the label of a secret that follows."""
    return re.sub("(?s)(\ufffd++).+", r"\1…", text)


class _Lines:
    def __init__(self, text: str, credentials: list[Leak]) -> None:
        self.text = text
        self._credentials = credentials
        self._starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return Position(line, offset - self._starts[line - 1] + 1)

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        """The span inside the text, without the line breaks that end a block."""
        end = min(end, len(self.text))
        start = min(start, end)
        if start == len(self.text) and self.text.endswith("\n"):
            start = end = len(self.text.rstrip("\r\n"))
        return start, start + len(self.text[start:end].rstrip(" \t\r\n"))

    def bounds(self, offset: int) -> tuple[int, int]:
        """Where the line around `offset` starts and ends, without its line break."""
        line = bisect_right(self._starts, offset)
        start = self._starts[line - 1]
        end = self._starts[line] - 1 if line < len(self._starts) else len(self.text)
        return start, end - (end > start and self.text[end - 1] == "\r")

    def credentials(self, start: int, end: int) -> list[Leak]:
        first = bisect_right(self._credentials, start, key=lambda leak: leak.end)
        return self._credentials[first : bisect_left(self._credentials, end, key=lambda leak: leak.start)]

    def masked(self, start: int, end: int) -> str:
        pieces = []
        for leak in self.credentials(start, end):
            pieces += [self.text[start : max(start, leak.start)], MASK]
            start = leak.end
        return "".join([*pieces, self.text[start:end]])


class Placer:
    def __init__(self, ctx: RuleContext, findings: list[Finding]) -> None:
        self._ctx = ctx
        spans = [span for finding in findings for span in (finding.span, *(note.span for note in finding.related))]
        quoted = {span.path for span in spans if span.start is not None}
        if findings:  # a message may borrow a name from a parsed file, and a line may repeat a secret of any
            quoted |= {*ctx.team.documents.opened, *(file.path for file, _ in ctx.scan(LEAKS))}
        self.mask = cache(ctx.secrets.masker(quoted))
        self._mask_all = cache(lambda labels: tuple(map(self._sentence, labels)))
        self._lines = cache(self._read_lines)
        self._seen: Counter[tuple[str, ...]] = Counter()

    def result(self, finding: Finding) -> Result:
        place, excerpt = self._place(finding.span), self._excerpt(finding.span)
        marked = self._marked(finding.span, excerpt)
        key = self._key(finding.rule, place.path, excerpt.text.strip() if excerpt else "", marked)
        return Result(
            finding.level,
            finding.check,
            finding.rule,
            self._sentence(finding.message),
            self._sentence(finding.help),
            place,
            excerpt,
            self._mask_all(finding.contexts),
            tuple(Related(self._place(note.span), self._sentence(note.message)) for note in finding.related),
            fingerprint(finding.rule, place.path, key),
            self._fix(finding),
            marked,
            key,
            "" if excerpt else self._content(finding),
        )

    def path(self, path: str) -> str:
        return self.mask(join(self._ctx.team.tree.prefix, path)) or "."

    def masked_text(self, path: str) -> str:
        lines = self._lines(path)
        return lines.masked(0, len(lines.text))

    def _fix(self, finding: Finding) -> Literal["safe", "unsafe"] | None:
        fix = finding.fix
        if not fix or (fix.span.start is not None and not self._ctx.team.tree.read(fix.span.path).is_utf8):
            return None
        return "safe" if fix.safe else "unsafe"

    def _read_lines(self, path: str) -> _Lines:
        file = self._ctx.team.tree.read(path)
        return _Lines(file.decoded, self._ctx.secrets.credentials(file))

    def _sentence(self, text: str) -> str:
        def shorten(quoted: re.Match[str]) -> str:
            whole = f"`{_cut_at_garbled(quoted[0][1:-1])}`"
            return whole if len(whole) <= _LONGEST_QUOTE else whole[: _LONGEST_QUOTE - 2] + "…`"

        return re.sub(r"`[^`]*`", shorten, self.mask(text))

    def _place(self, span: Span) -> Place:
        if span.start is None or span.end is None:
            return Place(self.path(span.path))
        lines = self._lines(span.path)
        return Place(self.path(span.path), *map(lines.position, lines.trimmed(span.start, span.end)))

    def _excerpt(self, span: Span) -> Excerpt | None:
        if span.start is None or span.end is None:
            return None
        lines = self._lines(span.path)
        start, end = lines.trimmed(span.start, span.end)
        line_start, line_end = lines.bounds(start)
        end = max(start, min(end, line_end, start + _MASKED_MARGIN))
        for leak in lines.credentials(start, end):
            start, end = max(line_start, min(start, leak.start)), min(line_end, max(end, leak.end))
        before = self.mask(lines.masked(max(line_start, start - _MASKED_MARGIN), start))
        marked = self.mask(self._plain(span, lines.masked(start, end)))
        after = self.mask(lines.masked(end, min(line_end, end + _MASKED_MARGIN))).rstrip()
        if not self._ctx.team.tree.read(span.path).is_utf8:  # a secret's label may be garbled, and the secret not
            before, marked, after = "…" * bool(before), _cut_at_garbled(marked), "…" * bool(after)
        if len(before) > 2 * _EXCERPT_MARGIN:
            before = "…" + before[-_EXCERPT_MARGIN:]
        if len(marked) > _LONGEST_MARK:
            marked, after = marked[:_LONGEST_MARK], "…"
        elif len(after) > 2 * _EXCERPT_MARGIN:
            after = after[:_EXCERPT_MARGIN] + "…"
        return Excerpt(before + marked + after, len(before), len(before) + len(marked))

    def _marked(self, span: Span, excerpt: Excerpt | None) -> str:
        if not excerpt or span.start is None or span.end is None:
            return ""
        lines = self._lines(span.path)
        secrets = (
            self._plain(span, lines.text[leak.start : leak.end]) for leak in lines.credentials(span.start, span.end)
        )
        # Sixteen bits tell a new secret from an accepted one, and are too few to recover it from.
        return digest(excerpt.text[excerpt.start : excerpt.end], *(digest(*secret.split())[:4] for secret in secrets))

    def _plain(self, span: Span, text: str) -> str:
        """Without the NULs that UTF-16 has between its characters."""
        return text if self._ctx.team.tree.read(span.path).is_utf8 else text.replace("\0", "")

    def _key(self, rule: str, path: str, line: str, marked: str) -> tuple[str, ...]:
        self._seen[rule, path, line, marked] += 1
        return line, marked, str(self._seen[rule, path, line, marked])

    def _content(self, finding: Finding) -> str:
        path = finding.span.path
        if finding.level == "info" or self._ctx.team.tree.entry(path) is not Entry.FILE:
            return ""
        file = self._ctx.team.tree.read(path)
        return digest(self.masked_text(path) if file.text else str(file.size))
