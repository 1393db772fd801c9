"""Turning findings into results: lines and columns, masked excerpts, and fingerprints."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product
from typing import Literal

from teamlint.engine.excerpts import Lines, Masked, Range, cut_at_garbled, united, without_codes
from teamlint.engine.results import Excerpt, Place, Related, Result, digest, fingerprint
from teamlint.findings import Finding, Position, Span, Transition
from teamlint.leaks.masking import MASK
from teamlint.rules.context import RuleContext
from teamlint.rules.leaks import LEAKS
from teamlint.source.store import Entry, join

_LONGEST_QUOTE = 120
_REST_OF_TOKEN = r"(?:[.:]?[\w%+/=~|-])*+"
_ONCE_MASKED = r"[\w!@#$%^&*+./-]{6,}", r"\S{6,}", r"[^\s=]{6,}"
_MOST_READINGS = 300


class Placer:
    def __init__(self, ctx: RuleContext, findings: list[Finding], shown: Iterable[str] = ()) -> None:
        """`shown` are further files whose text will be quoted."""
        self._ctx = ctx
        spans = [span for finding in findings for span in (finding.span, *(note.span for note in finding.related))]
        quoted = {span.path for span in spans if span.start is not None} | {*shown}
        if findings or quoted:  # a message may borrow a name from a parsed file, and a line may repeat a secret of any
            quoted |= {*ctx.team.documents.opened, *(file.path for file, _ in ctx.scan(LEAKS))}
        self.mask = cache(ctx.secrets.masker(quoted))
        self._mask_all = cache(lambda labels: tuple(map(self._sentence, labels)))
        self._lines = cache(self._read_lines)
        # A fingerprint hashes a line less its credentials. A report shows less: no private value either.
        self._hashed = cache(self._without_credentials)
        self._shown = cache(self._without_private_values)
        self._seen: Counter[tuple[str, ...]] = Counter()

    def result(self, finding: Finding) -> Result:
        span, place = finding.span, self.place(finding.span)
        line = marked = ""
        excerpt = None
        if span.start is not None and span.end is not None:
            hashed, shown = self._hashed(span.path), self._shown(span.path)
            line, marked, excerpt = _identity(hashed, span.start, span.end)
            excerpt = excerpt if shown is hashed else shown.excerpt(span.start, span.end)
            if finding.check == "leaks":  # where there is one leak, a secret that no detector knows is likely
                excerpt = without_codes(excerpt)
            elif finding.check == "risk":
                excerpt = self._without_arguments(excerpt, span.path, span.start)
        # A finding about a change names hosts on purpose, which may share a word with the hidden rest of their URL.
        message = self._sentence(finding.message if finding.transition else self._without_value(finding.message, span))
        transition = finding.transition and Transition(*(tuple(map(self.mask, side)) for side in finding.transition))
        if transition:  # a baseline accepts this change, and no later one at the same place
            marked = digest(marked, message, *transition.after, self._content(finding))
        self._seen[finding.rule, place.path, line, marked] += 1
        key = line, marked, str(self._seen[finding.rule, place.path, line, marked])
        return Result(
            finding.level,
            finding.check,
            finding.rule,
            message,
            self._sentence(self._without_value(finding.help, span)),
            place,
            excerpt,
            self._mask_all(finding.contexts),
            tuple(Related(self.place(note.span), self._sentence(note.message)) for note in finding.related),
            fingerprint(finding.rule, place.path, key),
            self._fix(finding),
            marked,
            key,
            "" if excerpt else self._content(finding),
            root_cause=finding.root_cause,
            transition=transition,
        )

    def other_keys(self, span: Span) -> Iterator[tuple[str, str]]:
        """The line and mark of a finding as a release may have hashed them, whose scan took other parts for secrets."""
        if span.start is None or span.end is None:
            return
        lines, hashed = self._lines(span.path), self._hashed(span.path)
        first, last = lines.bounds(min(span.start, len(lines.text)))
        first, last = max(first, span.start - _LONGEST_QUOTE * 2), min(last, span.end + _LONGEST_QUOTE * 2)
        found = hashed.hidden_in(first, last)
        once_masked = dict.fromkeys(
            word.span() for pattern in _ONCE_MASKED for word in re.compile(pattern).finditer(lines.text, first, last)
        )
        readings = product([None, *once_masked], *(_shorter(lines.text, each) for each in found))
        for ranges in islice(readings, _MOST_READINGS):
            masked = Masked(lines, united(filter(None, ranges)), str)
            own = (new for old, new in zip(found, ranges[1:], strict=True) if new and old == (span.start, span.end))
            yield _identity(masked, *next(own, (span.start, span.end)))[:2]

    def path(self, path: str) -> str:
        return self.mask(join(self._ctx.team.tree.prefix, path)) or "."

    def excerpt(self, span: Span) -> Excerpt | None:
        return None if span.start is None or span.end is None else self._shown(span.path).excerpt(span.start, span.end)

    def masked_text(self, path: str) -> str:
        return self._shown(path).text()

    def hides(self, span: Span) -> bool:
        """Whether a report hides any of this text."""
        start = span.start or 0
        return bool(self._shown(span.path).hidden_in(start, max(span.end or 0, start + 1)))

    def positions(self, path: str, *offsets: int) -> list[Position]:
        return list(map(self._lines(path).position, offsets))

    def _fix(self, finding: Finding) -> Literal["safe", "unsafe"] | None:
        fix = finding.fix
        if not fix or (fix.span.start is not None and not self._ctx.team.tree.read(fix.span.path).is_utf8):
            return None
        return "safe" if fix.safe else "unsafe"

    def _read_lines(self, path: str) -> Lines:
        file = self._ctx.team.tree.read(path)
        return Lines(file.decoded, is_utf8=file.is_utf8)

    def _without_credentials(self, path: str) -> Masked:
        leaks = self._ctx.secrets.credentials(self._ctx.team.tree.read(path))
        return Masked(self._lines(path), [(leak.start, leak.end) for leak in leaks], self.mask)

    def _without_private_values(self, path: str) -> Masked:
        from teamlint.leaks.private import private_ranges  # which a run without findings never needs

        hashed, text, rest = self._hashed(path), self._lines(path).text, re.compile(_REST_OF_TOKEN, re.ASCII).match
        tokens = ((start, found.end()) for start, end in hashed.hidden if (found := rest(text, end, end + 4096)))
        hidden = united([*tokens, *self._ctx.scanner.clean.recall(private_ranges, text, path)])
        return hashed if hidden == hashed.hidden else Masked(hashed.lines, hidden, self.mask)

    def _without_arguments(self, excerpt: Excerpt, path: str, start: int) -> Excerpt:
        """The line of a command or an address, showing no more of it than the message does."""
        from teamlint.leaks.arguments import without_secrets

        shown = self._shown(path)
        line = shown.text(*shown.lines.bounds(min(start, len(shown.lines.text))))
        if (safe := without_secrets(line)) == line:
            return excerpt
        safe = self.mask(safe)
        safe = safe if len(safe) <= 2 * _LONGEST_QUOTE else safe[:_LONGEST_QUOTE] + "…"
        return Excerpt(safe, len(safe) - len(safe.lstrip()), len(safe))

    def _without_value(self, sentence: str, span: Span) -> str:
        """The sentence, quoting no word of a value that the report hides at this place."""
        if span.start is None or span.end is None or "`" not in sentence:
            return sentence
        shown = self._shown(span.path)
        hidden = shown.hidden_in(span.start, max(span.end, span.start + 1))[:_MOST_READINGS]
        words = {word for start, end in hidden for word in re.findall(r"[^\W_]{4,}", shown.lines.text[start:end])}

        def hide(quoted: re.Match[str]) -> str:
            return quoted[0] if words.isdisjoint(re.findall(r"[^\W_]{4,}", quoted[0])) else f"`{MASK}`"

        return re.sub(r"`[^`]*`", hide, sentence) if words else sentence

    def _sentence(self, text: str) -> str:
        def shorten(quoted: re.Match[str]) -> str:
            whole = f"`{cut_at_garbled(quoted[0][1:-1])}`"
            return whole if len(whole) <= _LONGEST_QUOTE else whole[: _LONGEST_QUOTE - 2] + "…`"

        return re.sub(r"`[^`]*`", shorten, self.mask(text))

    def place(self, span: Span) -> Place:
        if span.start is None or span.end is None:
            return Place(self.path(span.path))
        lines = self._lines(span.path)
        return Place(self.path(span.path), *map(lines.position, lines.trimmed(span.start, span.end)))

    def _content(self, finding: Finding) -> str:
        path = finding.span.path
        if finding.level == "info" or self._ctx.team.tree.entry(path) is not Entry.FILE:
            return ""
        file = self._ctx.team.tree.read(path)
        return digest(self._hashed(path).text() if file.text else str(file.size))


def _identity(masked: Masked, start: int, end: int) -> tuple[str, str, Excerpt]:
    """The line and the digest of the marked text, of which a fingerprint is made, and the excerpt that gives them."""
    excerpt, lines = masked.excerpt(start, end), masked.lines
    secrets = (lines.plain(lines.text[first:last]) for first, last in masked.hidden_in(start, end))
    # Sixteen bits tell a new secret from an accepted one, and are too few to recover it from.
    marked = digest(excerpt.text[excerpt.start : excerpt.end], *(digest(*secret.split())[:4] for secret in secrets))
    return excerpt.text.strip(), marked, excerpt


def _shorter(text: str, secret: Range) -> list[Range | None]:
    """A secret as it is found now, as unseen, and as ending or starting at one of its own signs."""
    start, end = secret
    signs = islice(re.compile(r"[^\w\s]").finditer(text, start + 1, end), 12)
    cuts = [at for sign in signs for at in sign.span() if at < end]
    return [secret, None, *((start, at) for at in cuts), *((at, end) for at in cuts[:2])]
