"""A draft as a unified diff, with secrets masked."""

from collections.abc import Iterator
from difflib import unified_diff

from teamlint.engine.placer import Placer
from teamlint.rules.context import RuleContext
from teamlint.source.draft import Draft
from teamlint.source.store import Entry, join


def masked_diff(draft: Draft, before: RuleContext, after: RuleContext) -> Iterator[str]:
    """The lines of the diff. `before` is of the draft's tree, and `after` of the tree that it makes."""
    old_files = Placer(before, [], [change.origin for change in draft.changes.values() if change.origin])
    new_files = Placer(after, [], draft.changes)
    for path, change in sorted(draft.changes.items()):
        old, new = join(draft.tree.prefix, change.origin or path), join(draft.tree.prefix, path)
        lines = [f"diff --git a/{old} b/{new}"]
        if change.origin is None:
            lines.append("new file mode 100644")
        elif old != new:
            lines += [f"rename from {old}", f"rename to {new}"]
        if change.after != change.before:
            if draft.tree.entry(change.origin or "") is Entry.LINK:
                was, now = ([target.decode("utf-8", "replace")] for target in (change.before, change.after))
            else:
                was = _lines(old_files.masked_text(change.origin)) if change.origin else []
                now = _lines(new_files.masked_text(path))
            source = f"a/{old}" if change.origin else "/dev/null"
            lines += unified_diff(was, now, source, f"b/{new}", lineterm="")
        yield from (new_files.mask(old_files.mask(line)) for line in lines)


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
