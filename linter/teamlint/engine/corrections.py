"""The fix that a finding's help stands for, where that offers one word for another, as in "Did you mean"."""

import json
import posixpath
import re

from teamlint.findings import Finding, Fix, Span
from teamlint.rules.files import INVALID_IGNORE
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.wording import Suggestion

_NEEDS_NO_ESCAPE = r"[^\x00-\x1f\x7f\"'\\]+"


def corrected(tree: Tree, finding: Finding) -> Finding:
    """The finding with a fix, if its help offers a word for one that it marks."""
    help, span = finding.help, finding.span
    if finding.fix or not isinstance(help, Suggestion) or tree.entry(span.path) is not Entry.FILE:
        return finding
    # What only warns is delivered today, so fixing it changes what members receive.
    safe = help.safe and (finding.level == "fail" or finding.rule == INVALID_IGNORE.id)
    if span.start is None or span.end is None:
        folder, name = posixpath.split(span.path)
        return finding._replace(fix=Fix(span, posixpath.join(folder, help.meant), safe) if name == help.word else None)
    if not help.word or "\n" in help.word:
        return finding
    text = tree.read(span.path).decoded
    marked = text[span.start : span.end]
    found = list(re.finditer(rf"(?i)(?<![\w-])(?:{'|'.join(map(re.escape, _spellings(help.word)))})(?![\w-])", marked))
    # Other places may use an anchored value, and an alias is written elsewhere.
    if len(found) != 1 or (marked[0] in "&*!" and marked != help.word):
        return finding
    start, end = span.start + found[0].start(), span.start + found[0].end()
    written = _escaped(help.meant, text[start - 1 : start], text[end : end + 1])
    return finding._replace(fix=Fix(Span(span.path, start, end), written, safe) if written else None)


def _spellings(word: str) -> list[str]:
    """As it stands, and as it would in quotes. Many programs that write YAML escape all that is not ASCII."""
    return [json.dumps(word)[1:-1], json.dumps(word, ensure_ascii=False)[1:-1], word.replace("'", "''"), word]


def _escaped(word: str, before: str, after: str) -> str | None:
    """None if it needs an escape, and only the whole string could tell which."""
    if re.fullmatch(_NEEDS_NO_ESCAPE, word):
        return word
    if before == after == '"':
        return json.dumps(word, ensure_ascii=False)[1:-1]
    return word.replace("'", "''") if before == after == "'" and word.isprintable() else None
