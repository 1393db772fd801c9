"""A draft as a unified diff, with secrets masked."""

from collections.abc import Iterator
from difflib import unified_diff

from teamlint.engine.placer import Placer
from teamlint.rules.context import RuleContext
from teamlint.source.draft import Draft
from teamlint.source.store import Entry, join


def masked_diff(draft: Draft, before: RuleContext, after: RuleContext) -> Iterator[str]:
    """The lines of the diff, for a draft without new files. `before` is of its tree, and `after` of the result."""
    old_files = Placer(before, [], [change.origin for change in draft.changes.values() if change.origin])
    new_files = Placer(after, [], draft.changes)
    for path, change in sorted(draft.changes.items()):
        origin = change.origin or path
        old, new = join(draft.tree.prefix, origin), join(draft.tree.prefix, path)
        lines = [f"diff --git a/{old} b/{new}"]
        if old != new:
            lines += [f"rename from {old}", f"rename to {new}"]
        if change.after != change.before:
            if draft.tree.entry(origin) is Entry.LINK:
                was, now = ([target.decode("utf-8", "replace")] for target in (change.before, change.after))
            else:
                was = _lines(old_files.masked_text(origin))
                now = _lines(new_files.masked_text(path))
            lines += unified_diff(was, now, f"a/{old}", f"b/{new}", lineterm="")
        yield from (new_files.mask(old_files.mask(line)) for line in lines)


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
