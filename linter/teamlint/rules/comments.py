"""Comments that accept a finding in place: teamlint's own, and detect-secrets' pragma."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from teamlint.findings import Finding, Span
from teamlint.source.store import MAX_CHARACTERS

CREDENTIAL_RULE = "leaked-credential"
MAX_COMMENTS = 2500

_OPENER = r"(?:#|//|/\*|<!--|--|;)[ \t]*"
_IGNORE = _OPENER + r"(teamlint:[ \t]*(ign[a-z-]*|disable[a-z-]*|noqa)(?:[ \t]?\[([^\[\]\n]{0,500})\])?)"
_PRAGMA = _OPENER + r"(pragma: ?(?:allow|white)list[ -](nextline[ -])?secret)"
_ONLY_A_COMMENT = r"[ \t]*(?:(?:#|//|<!--)[^\n]*|\r)?\n"
_MARGIN = 1000


class Comment(NamedTuple):
    span: Span
    rules: dict[str, Span]  # empty if the comment is malformed
    covers: tuple[int, int] | None  # the offsets of a line; None for the whole file
    is_pragma: bool
    wording: str  # its line and the line that it covers, by which another revision recognises it

    def accepts(self, finding: Finding) -> bool:
        if finding.rule not in self.rules or self.covers is None:
            return finding.rule in self.rules
        return finding.span.start is not None and self.covers[0] <= finding.span.start <= self.covers[1]


def may_hold_comments(text: str) -> bool:
    return "teamlint:" in text


def find_comments(path: str, text: str) -> Iterator[Comment]:
    """Those past the limits accept nothing, so what they cover is reported."""
    return islice(_comments(path, text[:MAX_CHARACTERS]), MAX_COMMENTS)


def _comments(path: str, text: str) -> Iterator[Comment]:
    if may_hold_comments(text):
        for found in re.finditer(_IGNORE, text):
            if not _is_quoted_as_code(path, text, found.start()):
                names = re.finditer(r"[^,\s]+", found[3] or "") if found[2] in ("ignore", "ignore-file") else ()
                at = found.start(3)
                rules = {name[0]: Span(path, at + name.start(), at + name.end()) for name in names}
                yield _comment(path, text, found, rules, whole_file=found[2] == "ignore-file", is_pragma=False)
    if "pragma:" in text:
        for found in re.finditer(_PRAGMA, text):
            if _stands_alone(text, found.start()) or not found[2]:
                rules = {CREDENTIAL_RULE: Span(path, *found.span(1))}
                yield _comment(path, text, found, rules, whole_file=False, is_pragma=True)


def _comment(
    path: str, text: str, found: re.Match[str], rules: dict[str, Span], *, whole_file: bool, is_pragma: bool
) -> Comment:
    own = covered = _line_around(text, found.start())
    if bool(found[2]) if is_pragma else _stands_alone(text, found.start()):
        below = own[1] + 1
        skippable = re.compile(_ONLY_A_COMMENT)
        reach = below if is_pragma else below + 10 * _MARGIN
        while (skipped := skippable.match(text, below, reach)) and not _is_heading(path, skipped[0]):
            below = skipped.end()
        covered = _line_around(text, min(below, len(text)))
    lines = [own] if whole_file else [own, covered]
    wording = "\n".join(text[start : min(end, start + 10 * _MARGIN)].strip() for start, end in lines)
    return Comment(Span(path, *found.span(1)), rules, None if whole_file else covered, is_pragma, wording)


def _line_around(text: str, offset: int) -> tuple[int, int]:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, end if end >= 0 else len(text)


def _before_on_line(text: str, offset: int) -> str:
    return text[max(0, offset - _MARGIN) : offset].rpartition("\n")[2]


def _stands_alone(text: str, offset: int) -> bool:
    return not _before_on_line(text, offset).strip()


def _is_heading(path: str, line: str) -> bool:
    return path.endswith(".md") and line.startswith("#") and "teamlint:" not in line


def _is_quoted_as_code(path: str, text: str, offset: int) -> bool:
    """A document that explains these comments shows them between backticks."""
    return path.endswith(".md") and _before_on_line(text, offset).count("`") % 2 == 1
