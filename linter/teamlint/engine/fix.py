"""`--fix` and `--diff`: fixes are applied in memory and linted again until none is left, then saved or shown."""

from collections.abc import Iterator

from teamlint.engine.only import is_within, moved, paths_in
from teamlint.engine.patch import masked_diff
from teamlint.engine.run import Run
from teamlint.findings import Finding, Fix
from teamlint.rules.settings import Flags
from teamlint.source.draft import Draft
from teamlint.source.store import Entry
from teamlint.source.tree import Tree

# One fix can reveal another: a renamed file is read for the first time, a renamed key's value is checked.
_MOST_ROUNDS = 10


class Fixer:
    def __init__(self, tree: Tree, flags: Flags, *, unsafe: bool) -> None:
        self.draft = Draft(tree)
        self.applied = 0
        self._first = self._last = Run(tree, flags, tree)
        for _ in range(_MOST_ROUNDS):
            findings = [each for each in self._last.findings if each.fix and (unsafe or each.fix.safe)]
            if flags.only:
                only = paths_in(tree, moved(flags.only, self.draft))
                findings = [each for each in findings if is_within(each.span.path, only)]
            applied = self._apply(self._last.ctx.team.tree, findings)
            if not applied:
                break
            self.applied += applied
            drafted = self.draft.as_tree()
            self._last = Run(drafted, flags, drafted)

    @property
    def files(self) -> int:
        return len(self.draft.changes)

    def diff(self) -> Iterator[str]:
        return masked_diff(self.draft, self._first.ctx, self._last.ctx)

    def _apply(self, tree: Tree, findings: list[Finding]) -> int:
        by_path: dict[str, list[Fix]] = {}
        for finding in findings:
            if finding.fix and tree.entry(finding.span.path) is Entry.FILE and self.draft.can_save(finding.span.path):
                by_path.setdefault(finding.span.path, []).append(finding.fix)
        return sum(self._apply_to_file(tree, path, list(dict.fromkeys(fixes))) for path, fixes in by_path.items())

    def _apply_to_file(self, tree: Tree, path: str, fixes: list[Fix]) -> int:
        if renaming := next((fix for fix in fixes if fix.span.start is None), None):
            return self.draft.move(path, renaming.text)
        before = text = tree.read(path).text or ""
        applied, untouched_until = 0, len(text)
        for fix in sorted(fixes, key=lambda fix: fix.span.start or 0, reverse=True):
            _, start, end = fix.span
            if end is not None and end <= untouched_until:
                text, untouched_until = text[:start] + fix.text + text[end:], start or 0
                applied += 1
        return applied if text != before and self.draft.edit(path, before, text) else 0
