"""One finding for each cause, and that cause named where the eye cannot see it, as with a look-alike character."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterable

from teamlint.engine.corrections import corrected
from teamlint.engine.only import is_within
from teamlint.engine.results import Offer, Related, Result
from teamlint.findings import LEVELS, Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import LOOK_ALIKE, UNKNOWN_KEY
from teamlint.rules.versions import NEEDS_NEWER_TEAMAI
from teamlint.source.roots import CONFIG_FILE
from teamlint.syntax.look_alikes import LookAlike

_UNICODE_FORMS = (
    "The two names look the same, but one is decomposed Unicode, with accents as separate characters. "
    "Write both in the composed form (NFC)."
)
# By id, since a run loads only the rules that it needs.
_TOLD_BY = {
    "alias-near-miss": "alias-removed",
    "unknown-rule": "enforced-rule-removed",
}
_DANGLING = ("unknown-agent", "dependency-not-received", "broken-skill-link", "dangling-relation")


def with_causes(ctx: RuleContext, findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause. A look-alike keeps its own only if it explains no failure or warning."""
    found = list(findings)
    too_new = {finding.span for finding in found if finding.rule == NEEDS_NEWER_TEAMAI.id}
    found = [finding for finding in found if finding.rule != UNKNOWN_KEY.id or finding.span not in too_new]
    found = _without_echoes(found)
    named: set[Span] = set()
    for index, finding in enumerate(found):
        if finding.rule == LOOK_ALIKE.id or finding.check in ("leaks", "safety") or finding.transition:
            continue
        if cause := _look_alike_at(ctx, finding.span):
            # A fix for the symptom, such as renaming the key, could drop the value that hides in it.
            help = f"{cause.message[0].upper()}{cause.message[1:]}. {cause.help}"
            found[index] = finding._replace(help=help, fix=None)
            if finding.level != "info":
                named.add(cause.span)
        elif _names_two_forms(finding.message + finding.help):
            found[index] = finding._replace(help=_UNICODE_FORMS)
    kept = (finding for finding in found if finding.rule != LOOK_ALIKE.id or finding.span not in named)
    return [corrected(ctx.team.tree, finding) for finding in kept]


def _without_echoes(found: list[Finding]) -> list[Finding]:
    """Of a finding about a change and one about the tree that it leaves, only the one that says more."""
    changes = {(each.rule, each.span) for each in found if each.transition}
    if not changes:
        return found
    reported: dict[str, list[range]] = {}
    for each in found:
        if each.rule in _DANGLING and each.span.start is not None:
            reported.setdefault(each.span.path, []).append(range(each.span.start, each.span.end or 0))
    return [
        each
        for each in found
        if (_TOLD_BY.get(each.rule), each.span) not in changes
        and not (
            each.rule == "resource-removed" and any(each.span.start in it for it in reported.get(each.span.path, ()))
        )
    ]


def merged(results: list[Result], only: Collection[str] = ()) -> list[Result]:
    """Those that share a root cause become the worst of them, which lists the others' places.

    It comes after baselines, so that accepting one place accepts no other. Of equals, one in `only` leads.
    """
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.root_cause or result.fingerprint, []).append(result)
    kept = {}
    for group in groups.values():
        first = min(group, key=lambda each: (LEVELS.index(each.level), not is_within(each.place.path, only)))
        others = [each for each in group if each is not first and each.place != first.place]
        places = (
            Related(each.place, "also here" if each.message == first.message else each.message) for each in others
        )
        related = dict.fromkeys((*places, *(note for each in (first, *group) for note in each.related)))
        contexts = dict.fromkeys(label for each in (first, *group) for label in each.contexts)
        kept[first.fingerprint] = (
            _with_fixes_of(group, first)._replace(related=tuple(related), contexts=tuple(contexts))
            if group[1:]
            else first
        )
    return [kept[result.fingerprint] for result in results if result.fingerprint in kept]


def _with_fixes_of(group: list[Result], first: Result) -> Result:
    """A merged finding offers the edits of all its places."""
    first = first._replace(fix_held=next(filter(None, (each.fix_held for each in group)), None))
    fixable = [each for each in group if each.offer] or [each for each in group if each.fix]
    if not fixable:
        return first
    offers = [each.offer for each in fixable if each.offer]
    edits, renames = (edit for it in offers for edit in it.edits), (pair for it in offers for pair in it.renames)
    return first._replace(
        fix="safe" if all(each.fix == "safe" for each in fixable) else "unsafe",
        offer=Offer(offers[0].title, tuple(edits), tuple(renames)) if offers else None,
    )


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
