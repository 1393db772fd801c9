"""`--fix` and `--diff`: the fixes that pass their trials, made in a draft until none is left."""

from collections.abc import Iterator

from teamlint.engine.only import is_within, moved, paths_in, require_checked
from teamlint.engine.patch import masked_diff
from teamlint.engine.repairs import make
from teamlint.engine.results import Result
from teamlint.engine.run import Run
from teamlint.engine.trials import Held, Trials
from teamlint.rules.settings import Flags
from teamlint.source.draft import Draft
from teamlint.source.scanner import Scanner
from teamlint.source.tree import Tree

# One fix can clear the way for another that was held back.
_MOST_ROUNDS = 10


class Fixer:
    def __init__(self, tree: Tree, flags: Flags, *, unsafe: bool) -> None:
        self.draft = Draft(tree)
        self.applied = 0
        self.held: list[Result] = []  # the findings whose fixes were held back, each with the reason
        self._first = self._last = Run(tree, flags, tree)
        require_checked(tree, flags.only, self._first.skipped)
        for _ in range(_MOST_ROUNDS):
            if not self._round(unsafe):
                break
            drafted = self.draft.as_tree()
            self._last = Run(drafted, flags, drafted, Scanner(drafted, self._first.ctx.scanner.clean))

    def diff(self) -> Iterator[str]:
        return masked_diff(self.draft, self._first.ctx, self._last.ctx)

    def _round(self, unsafe: bool) -> bool:
        """Whether it fixed anything."""
        run, draft = self._last, self.draft
        only = paths_in(draft.tree, moved(run.flags.only, draft)) if run.flags.only else [""]
        findings = [each for each in run.findings if each.fix and is_within(each.span.path, only)]
        trials = Trials(run, [each for each in findings if draft.can_save(each.span.path)], unsafe=unsafe)
        verdicts = trials.verdicts
        self.held = [
            result._replace(fix_held=verdict.reason)
            for finding, result in zip(run.findings, run.results, strict=True)
            if isinstance(verdict := verdicts.get(finding), Held)
        ]
        make(trials.repairs, run.ctx.team.tree, draft)
        self.applied += sum(len(repair.steps) for repair in trials.repairs)
        return bool(trials.repairs)
