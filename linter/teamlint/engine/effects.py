"""What some repairs do to a team's findings, learnt by linting the team with them made in memory."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from teamlint.engine.baseline import Baseline
from teamlint.engine.repairs import Repair, edits_by_file, make
from teamlint.engine.run import Run
from teamlint.findings import LEVELS, Finding
from teamlint.rules.settings import Flags
from teamlint.source.draft import Draft
from teamlint.source.edits import in_result, offset_after
from teamlint.source.scanner import Scanner
from teamlint.source.tree import Tree

_Key = tuple[str, str, int | None]  # a rule, a path and an offset


class Objection(NamedTuple):
    """A finding of the repaired team that speaks against a repair."""

    finding: Finding
    of: Finding | None  # the finding that should have gone from this very place, if there is one


class Witness:
    """Lints a team with nothing filtered: no flag or comment hides a finding from it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        settings = run.ctx.settings
        self._flags: Flags = run.flags._replace(
            profile="standard" if settings.profile == "fast" else run.flags.profile,
            unfiltered=True,
            no_ignores=True,
            member=None,
        )
        is_filtered = settings.select or settings.ignore or settings.profile == "fast" or run.flags.member
        hid_some = run.suppressed or any(finding.transition for finding in run.findings)
        self._before = self._lint(run.ctx.team.tree) if is_filtered or hid_some else run
        self._baseline = Baseline(run.trusted)
        self._recorded = self._recorded_in(self._before)

    def _lint(self, tree: Tree) -> Run:
        run = self._run
        trusted = tree if run.trusted is run.ctx.team.tree else run.trusted
        return Run(tree, self._flags, trusted, Scanner(tree, run.ctx.scanner.clean))

    def _recorded_in(self, run: Run) -> set[Finding]:
        left = {result.fingerprint for result in self._baseline.unaccepted(run.results, run.ctx.team.tree)}
        return {finding for finding, it in zip(run.findings, run.results, strict=True) if it.fingerprint not in left}

    def with_repairs(self, repairs: Mapping[Finding, Repair]) -> tuple[Run, list[Objection]]:
        tree = self._run.ctx.team.tree
        make(list(repairs.values()), tree, draft := Draft(tree))
        after = self._lint(draft.as_tree())
        return after, list(self._objections(repairs, after))

    def _objections(self, repairs: Mapping[Finding, Repair], after: Run) -> Iterator[Objection]:
        """Findings are paired by rule and place, since a repair may change how others are worded."""
        edits = edits_by_file(repairs.values())
        moves = {repair.path: repair.new_path for repair in repairs.values() if repair.new_path}

        def key_after(finding: Finding) -> _Key:
            path, start, _ = finding.span
            return finding.rule, moves.get(path, path), start and offset_after(start, edits.get(path, ()))

        # What marked a value may mark it with or without the quote or bracket that now opens it.
        openings = {
            (moves.get(path, path), now.end): now.start
            for path, own in edits.items()
            for edit, now in zip(own, in_result(own), strict=True)
            if edit.start == edit.end
        }

        def key_of(finding: Finding) -> _Key:
            path, start, _ = finding.span
            return finding.rule, path, start and openings.get((path, start), start)

        repaired = {key_after(finding): finding for finding in repairs}
        gone = {(each.rule, each.span, each.message) for each in repairs}
        standing: dict[_Key, list[Finding]] = {}
        for old in self._before.findings:
            if (old.rule, old.span, old.message) not in gone:
                standing.setdefault(key_after(old), []).append(old)
        recorded, messages = self._recorded_in(after), {(key, it.message) for key in standing for it in standing[key]}
        # What the baseline records was there before a broken file hid it. But a file may be `.yml` to end that fault.
        old_faults, renamed = () if self._run.flags.no_ignores else recorded, set(moves.values())
        for new in sorted(after.findings, key=lambda each: (key_of(each), each.message) not in messages):
            if alike := standing.get(key_of(new)):
                old = max(alike, key=lambda each: each.message == new.message)
                alike.remove(old)
                # A baseline lets go of a finding whose line is edited.
                if new.level != "info" and (_is_worse(new, old) or (old in self._recorded and new not in recorded)):
                    yield Objection(new, None)
            elif key_of(new) in repaired:
                yield Objection(new, repaired[key_of(new)])
            elif new.level != "info" and not (new in old_faults and renamed.isdisjoint(_paths(new))):
                yield Objection(new, None)


def _paths(finding: Finding) -> list[str]:
    return [finding.span.path, *(note.span.path for note in finding.related)]


def _is_worse(new: Finding, old: Finding) -> bool:
    """Whether its level is, or it hurts members whom it spared."""
    hurt = set(old.contexts)
    spreads = bool(hurt) and any(hurt.isdisjoint([label, *label.split(" + ")]) for label in new.contexts)
    return spreads or LEVELS.index(new.level) < LEVELS.index(old.level)
