"""Naming the cause of a finding when the eye cannot see it: a look-alike character, or a name's Unicode form."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable

from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import LOOK_ALIKE, UNKNOWN_KEY
from teamlint.rules.settings import CONFIG_FILE
from teamlint.rules.versions import NEEDS_NEWER_TEAMAI
from teamlint.syntax.look_alikes import LookAlike

_UNICODE_FORMS = (
    "The two names look the same, but one is decomposed Unicode, with accents as separate characters. "
    "Write both in the composed form (NFC)."
)


def with_causes(ctx: RuleContext, findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause. A look-alike keeps its own only if it explains no failure or warning."""
    found = list(findings)
    too_new = {finding.span for finding in found if finding.rule == NEEDS_NEWER_TEAMAI.id}
    found = [finding for finding in found if finding.rule != UNKNOWN_KEY.id or finding.span not in too_new]
    named: set[Span] = set()
    for index, finding in enumerate(found):
        if finding.rule == LOOK_ALIKE.id or finding.check in ("leaks", "safety"):
            continue
        if cause := _look_alike_at(ctx, finding.span):
            # A fix for the symptom, such as renaming the key, could drop the value that hides in it.
            help = f"{cause.message[0].upper()}{cause.message[1:]}. {cause.help}"
            found[index] = finding._replace(help=help, fix=None)
            if finding.level != "info":
                named.add(cause.span)
        elif _names_two_forms(finding.message + finding.help):
            found[index] = finding._replace(help=_UNICODE_FORMS)
    return [finding for finding in found if finding.rule != LOOK_ALIKE.id or finding.span not in named]


def _look_alike_at(ctx: RuleContext, span: Span) -> LookAlike | None:
    """The one in the key or value at `span`. In prose, a finding on a part of the value has another cause."""
    document = ctx.settings.file if span.path == CONFIG_FILE else ctx.team.document(span.path)
    candidates = document.look_alikes if document else []
    after = bisect_right(candidates, span.start or 0, key=lambda each: each.scalar.start or 0)
    if not after or span.start is None:
        return None
    found = candidates[after - 1]
    if found.is_certain:
        return found if span.start < (found.scalar.end or 0) else None
    return found if span in (found.scalar, found.span) else None


def _names_two_forms(words: str) -> bool:
    if unicodedata.is_normalized("NFC", words):
        return False
    names = set(re.split(r"[`/\s]", words))
    return len({unicodedata.normalize("NFC", name) for name in names}) < len(names)
