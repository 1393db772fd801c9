"""Rules and claudemd files: the text that tools load into every session."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding
from teamlint.rules.context import RuleContext
from teamlint.rules.files import INVALID_ENCODING, INVALID_FRONTMATTER, INVALID_YAML, UNKNOWN_KEY, reported
from teamlint.rules.rule import Rule, check
from teamlint.syntax.frontmatter import why_missing
from teamlint.syntax.schema import validate
from teamlint.team.documents import Document
from teamlint.team.markdown import open_rule, readable, soften
from teamlint.wording import near_miss, quote

INVALID_RULE = Rule("invalid-rule", "warn", "format", "A rule's frontmatter has the wrong shape.")

_SCOPE_KEYS = ("paths", "globs")
_HEAD = 2000


@check(INVALID_RULE, UNKNOWN_KEY, INVALID_YAML, INVALID_FRONTMATTER, INVALID_ENCODING)
def rules(ctx: RuleContext) -> Iterator[Finding]:
    team = ctx.team
    if team.tree.children("rules/teamai-recall"):
        ctx.could_not_check("whether teamai accepts rules/teamai-recall in place of its own recall rule")
    for rule in readable(team.tree, team.items[kinds.RULE]):
        document = open_rule(team.documents, rule)
        if document.root:
            yield from (INVALID_RULE.at(f.span, f.message, f.help) for f in validate(document.root, "rule"))
            yield from _mistyped_scope(document)
        elif not document.body_start and _meant_a_scope(document.text):
            yield reported(why_missing(rule.path, document.text)._replace(level="warn"), INVALID_FRONTMATTER)


def _mistyped_scope(document: Document) -> Iterator[Finding]:
    if any(key in document.root for key in _SCOPE_KEYS):
        return
    for key, value in document.root.entries.items():
        if meant := near_miss(key, _SCOPE_KEYS):
            message = f"teamai ignores {quote(key)}, so the rule applies to every file"
            yield UNKNOWN_KEY.at(value.key_span, message, f"Did you mean {quote(meant)}?", level="warn")


def _meant_a_scope(text: str) -> bool:
    """Whether the text opens like frontmatter with `paths`, rather than with a horizontal line."""
    head = text[:_HEAD].lstrip()
    return head.startswith("---") and re.search(r"(?m)^(?:paths|globs):", head.partition("\n\n")[0]) is not None


@check(INVALID_ENCODING)
def claudemd(ctx: RuleContext) -> Iterator[Finding]:
    """Opening a file is enough for its faults to be reported."""
    for item in readable(ctx.team.tree, ctx.team.items[kinds.CLAUDEMD]):
        soften(ctx.team.documents.text(item.path, "claudemd"), "encoding")
    return iter(())
