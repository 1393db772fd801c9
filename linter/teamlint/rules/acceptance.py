"""Findings that a team has accepted where they stand: by a comment, or in detect-secrets' baseline."""

from collections.abc import Callable, Collection, Iterable, Iterator

from teamlint.findings import Finding
from teamlint.rules.comments import MAX_COMMENTS, Comment, find_comments
from teamlint.rules.known_secrets import KnownSecrets
from teamlint.rules.rule import Rule
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.wording import quote, suggestion

INVALID_IGNORE = Rule("invalid-ignore", "warn", "format", "An ignore comment is malformed, or names no rule.")
UNUSED_IGNORE = Rule("unused-ignore", "warn", "format", "An ignore comment accepts no finding.")


class Acceptance:
    """`trusted` is the revision that decides what is accepted: `tree` itself, an earlier one, or none."""

    def __init__(self, tree: Tree, trusted: Tree | None, note: Callable[[str], None]) -> None:
        self._tree = tree
        self._trusted = trusted
        self._known_secrets = KnownSecrets(tree, trusted, note)
        self._comments: dict[str, list[Comment]] = {}
        self._used: set[tuple[object, str]] = set()
        self.accepted = 0

    def accepts(self, finding: Finding) -> bool:
        comments = [comment for comment in self._in(finding.span.path) if comment.accepts(finding)]
        self._used |= {(comment.span, finding.rule) for comment in comments}
        accepted = any(map(self._is_trusted, comments)) or self._known_secrets.accepts(finding)
        self.accepted += accepted
        return accepted

    def faults(self, paths: Iterable[str], known: Collection[str], ran: Collection[str]) -> Iterator[Finding]:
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
                    if rule not in known:
                        help = suggestion(rule, known, "`teamlint rules` lists the ids.")
                        yield INVALID_IGNORE.at(span, f"there is no rule {quote(rule)}", help)
                    elif rule in ran and not comment.is_pragma and (comment.span, rule) not in self._used:
                        where = "in this file" if comment.covers is None else "on the line that this comment covers"
                        yield UNUSED_IGNORE.at(span, f"{quote(rule)} finds nothing {where}", "Remove it.")

    def _in(self, path: str) -> list[Comment]:
        if path not in self._comments:
            self._comments[path] = _comments_of(self._tree, path)
        return self._comments[path]

    def _is_trusted(self, comment: Comment) -> bool:
        if self._trusted is None or self._trusted is self._tree:
            return self._trusted is not None
        return any(earlier.wording == comment.wording for earlier in _comments_of(self._trusted, comment.span.path))


def _comments_of(tree: Tree, path: str) -> list[Comment]:
    return list(find_comments(path, tree.read(path).text or "")) if tree.entry(path) is Entry.FILE else []
