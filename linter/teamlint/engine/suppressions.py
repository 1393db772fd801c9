"""Findings that a team has accepted where they stand: by a comment, or in detect-secrets' baseline."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from teamlint.engine.registry import Registry
from teamlint.findings import Finding, Span
from teamlint.rules.context import Scan, every_file
from teamlint.rules.files import INVALID_IGNORE, UNUSED_IGNORE
from teamlint.rules.rule import Rule
from teamlint.source.store import MAX_CHARACTERS, Entry, join
from teamlint.source.tree import File, Tree
from teamlint.wording import quote, suggestion

if TYPE_CHECKING:
    from teamlint.rules.changes.diff import Diff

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
    text: str  # from its start to the end of its line, so with any reason that it gives

    def accepts(self, finding: Finding) -> bool:
        if finding.rule not in self.rules or self.covers is None:
            return finding.rule in self.rules
        return finding.span.start is not None and self.covers[0] <= finding.span.start <= self.covers[1]


def _find_mention(file: File, _: None) -> list[bool]:
    return [True] if file.text is not None and b"teamlint:" in file.data else []


# The files that may hold an ignore comment.
COMMENTS = Scan(_find_mention, every_file)


def find_comments(path: str, text: str) -> Iterator[Comment]:
    """Those past the limits accept nothing, so what they cover is reported."""
    return islice(_comments(path, text[:MAX_CHARACTERS]), MAX_COMMENTS)


def _comments(path: str, text: str) -> Iterator[Comment]:
    if "teamlint:" in text:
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
    own_text = text[found.start(1) : min(own[1], found.end() + _MARGIN)].strip()
    return Comment(Span(path, *found.span(1)), rules, None if whole_file else covered, is_pragma, wording, own_text)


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


SECRETS_BASELINE = ".secrets.baseline"


class KnownSecrets:
    def __init__(self, tree: Tree, trusted: Tree | None, note: Callable[[str], None]) -> None:
        self._tree = tree
        self._trusted = trusted
        self._note = note

    def accepts(self, finding: Finding) -> bool:
        path, start, end = finding.span
        if finding.rule != CREDENTIAL_RULE or start is None:
            return False
        known = self._entries.get(join(self._tree.prefix, path)) or self._entries.get(path)
        if not known:
            return False
        text = self._tree.read(path).decoded
        value, lead = text[start:end].replace("\0", ""), text[max(0, start - 200) : start]
        # It takes a webhook with its whole URL, and a JWT without its signature.
        url = re.search(r"https://\S*\Z", lead)
        if any(_hash(form) in known for form in (value, value.rpartition(".")[0] + ".", url[0] + value if url else "")):
            return True
        # Of a GitHub token or a private key it hashes only the marker, which any other would share.
        line = text.count("\n", 0, start) + 1
        header = re.search(r"(BEGIN[A-Z0-9 ]+)-----(\s*)\Z", lead)
        if header:
            return known.get(_hash(header[1])) == line - header[2].count("\n")
        return known.get(_hash(re.split(r"[_-]", value)[0])) == line

    @cached_property
    def _entries(self) -> dict[str, dict[str, int | None]]:
        """Each hash with its line, by path. An entry that an audit marked as a real secret is left out."""
        tree = self._trusted
        if tree is None:
            return {}
        file = tree.read(SECRETS_BASELINE) if SECRETS_BASELINE in tree.entries else tree.read_from_top(SECRETS_BASELINE)
        if file is None:
            return {}
        try:
            return {
                path.replace("\\", "/"): {
                    entry["hashed_secret"]: entry.get("line_number") for entry in entries if not entry.get("is_secret")
                }
                for path, entries in json.loads(file.data)["results"].items()
            }
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self._note(f"which secrets {SECRETS_BASELINE} accepts, since it is not a baseline of detect-secrets")
            return {}


def _hash(value: str) -> str:
    from hashlib import sha1

    return sha1(value.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()


class Acceptance:
    """The findings that comments and known secrets accept.

    `trusted` is the revision that decides what is accepted: `tree` itself, an earlier one, or none.
    """

    def __init__(self, tree: Tree, trusted: Tree | None, note: Callable[[str], None], diffs: Sequence["Diff"]) -> None:
        self._tree = tree
        self._trusted = trusted
        self._diffs = diffs
        self._fresh = cache(self._written_by_the_change)
        self._known_secrets = KnownSecrets(tree, trusted, note)
        self._comments: dict[str, list[Comment]] = {}
        self._used: set[tuple[object, str]] = set()
        self.accepted = 0

    def accepts(self, finding: Finding, *, counts: bool) -> bool:
        comments = [comment for comment in self._in(finding.span.path) if comment.accepts(finding)]
        if finding.transition and comments:
            comments = [comment for comment in comments if comment.span in self._fresh(finding.span.path)]
        self._used |= {(comment.span, finding.rule) for comment in comments}
        accepted = any(map(self._is_trusted, comments)) or self._known_secrets.accepts(finding)
        self.accepted += accepted and counts
        return accepted

    def faults(self, paths: Iterable[str], registry: Registry, has_run: Callable[[Rule], bool]) -> Iterator[Finding]:
        """To be called after every finding has been offered to `accepts`."""
        for path in paths:
            if len(self._in(path)) == MAX_COMMENTS:
                message = f"only the first {MAX_COMMENTS:,} ignore comments of a file count"
                yield INVALID_IGNORE.at(self._in(path)[-1].span, message, "Use `teamlint: ignore-file[rule]`.")
            for comment in self._in(path):
                if not comment.rules:
                    help = "Write `teamlint: ignore[rule]` for a line, or `teamlint: ignore-file[rule]` for the file."
                    yield INVALID_IGNORE.at(comment.span, "this comment is malformed, so it accepts nothing", help)
                for rule, span in comment.rules.items():
                    if not (known := registry.rule(rule)):
                        help = suggestion(rule, registry.ids, "`teamlint rules` lists the ids.", safe=True)
                        yield INVALID_IGNORE.at(span, f"there is no rule {quote(rule)}", help)
                    elif has_run(known) and not comment.is_pragma and (comment.span, rule) not in self._used:
                        where = "in this file" if comment.covers is None else "on the line that this comment covers"
                        yield UNUSED_IGNORE.at(span, f"{quote(rule)} finds nothing {where}", "Remove it.")

    def _in(self, path: str) -> list[Comment]:
        if path not in self._comments:
            self._comments[path] = _comments_of(self._tree, path)
        return self._comments[path]

    def _written_by_the_change(self, path: str) -> set[Span]:
        """The comments that it adds or rewords. Only those accept a change, so that none accepts the next one too."""
        fresh: set[Span] = set()
        for diff in self._diffs:
            base, own = diff.base_tree, list(self._in(path))
            origins = [path] if path in base.entries else [it for it in diff.touched if it not in self._tree.entries]
            old = [comment for origin in origins for comment in _comments_of(base, origin)]
            # Of several with the same text, those that stayed on their line pair first.
            for key in (attrgetter("text", "wording"), attrgetter("text")):
                for comment in list(old):
                    if twin := next((each for each in own if key(each) == key(comment)), None):
                        own.remove(twin)
                        old.remove(comment)
            spans = {comment.span for comment in own}
            fresh = spans if diff is self._diffs[0] else fresh & spans
        return fresh

    def _is_trusted(self, comment: Comment) -> bool:
        if self._trusted is None or self._trusted is self._tree:
            return self._trusted is not None
        return any(earlier.wording == comment.wording for earlier in _comments_of(self._trusted, comment.span.path))


def _comments_of(tree: Tree, path: str) -> list[Comment]:
    text = tree.read(path).decoded if tree.entry(path) is Entry.FILE else ""
    return list(_comments_in_utf16(path, text) if "\0" in text else find_comments(path, text))


def _comments_in_utf16(path: str, text: str) -> Iterator[Comment]:
    """The comments of a text that has NULs between its characters, and perhaps a byte order mark."""
    text = re.sub("\\A(?:\xff\xfe|\xfe\xff)", "\0\0", text[:MAX_CHARACTERS])
    offsets = [*(at for at, character in enumerate(text) if character != "\0"), len(text)]
    for comment in find_comments(path, text.replace("\0", "")):
        span = Span(path, offsets[comment.span.start or 0], offsets[comment.span.end or 0])
        covers = comment.covers and (offsets[comment.covers[0]], offsets[comment.covers[1]])
        yield comment._replace(span=span, rules=dict.fromkeys(comment.rules, span), covers=covers)
