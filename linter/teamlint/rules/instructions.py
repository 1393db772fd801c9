"""Rules and claudemd files: the text that tools load into every session."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding
from teamlint.kinds import Kind
from teamlint.rules.context import RuleContext, Scan
from teamlint.rules.files import (
    DOCUMENT_RULES,
    INVALID_FRONTMATTER,
    UNKNOWN_KEY,
    document_findings,
    reported,
)
from teamlint.rules.rule import Rule, check
from teamlint.source.tree import File
from teamlint.syntax.frontmatter import why_missing
from teamlint.syntax.schema import validate
from teamlint.team.documents import Document
from teamlint.team.markdown import is_readable, open_copied
from teamlint.wording import did_you_mean, near_miss, quote

INVALID_RULE = Rule("invalid-rule", "warn", "format", "A rule's frontmatter has the wrong shape.")

_SCOPE_KEYS = ("paths", "globs")
_HEAD = 2000


def _check_file(file: File, kind: Kind) -> Iterator[Finding]:
    if not is_readable(file):
        return
    document = open_copied(file, kind)
    yield from document_findings(document)
    if document.root:
        yield from (INVALID_RULE.at(each.span, each.message, each.help) for each in validate(document.root, "rule"))
        yield from _mistyped_scope(document)
    elif kind is kinds.RULE and not document.body_start and _meant_a_scope(document.text):
        yield reported(why_missing(file.path, document.text)._replace(level="warn"), INVALID_FRONTMATTER)


_FILES = Scan(
    _check_file, lambda ctx: {path: kind for path, kind in ctx.team.copied.items() if kind is not kinds.SKILL}
)


@check(INVALID_RULE, *DOCUMENT_RULES, scans=[_FILES])
def instructions(ctx: RuleContext) -> Iterator[Finding]:
    return (finding for _, findings in ctx.scan(_FILES) for finding in findings)


def _mistyped_scope(document: Document) -> Iterator[Finding]:
    if any(key in document.root for key in _SCOPE_KEYS):
        return
    for key, value in document.root.entries.items():
        if meant := near_miss(key, _SCOPE_KEYS):
            message = f"teamai ignores {quote(key)}, so the rule applies to every file"
            yield UNKNOWN_KEY.at(value.key_span, message, did_you_mean(key, meant), level="warn")


def _meant_a_scope(text: str) -> bool:
    """Whether the text opens like frontmatter with `paths`, rather than with a horizontal line."""
    head = text[:_HEAD].lstrip()
    return head.startswith("---") and re.search(r"(?m)^(?:paths|globs):", head.partition("\n\n")[0]) is not None
