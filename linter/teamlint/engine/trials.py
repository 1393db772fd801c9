"""Choosing the fixes that remove their findings and add no failure or warning.

Each trial lints the whole team, so fixes are tried together, and apart only where it is unclear which one is at fault.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from teamlint.engine.effects import Objection, Witness
from teamlint.engine.repairs import Repair, edits_by_file, repair_of, shows_secret
from teamlint.engine.run import Run
from teamlint.errors import CannotRun
from teamlint.findings import LEVELS, Finding, Span
from teamlint.source.draft import Draft
from teamlint.source.edits import Edit, combined, in_result, touch
from teamlint.wording import quote

_MOST_FOLLOW_UPS = 5  # of one repair, where each fix calls for another

_Batch = dict[Finding, Repair]


class Held(NamedTuple):
    """A fix that is not made. The reason follows "since", and is masked."""

    reason: str


def tried(run: Run, finding: Finding) -> Repair | Held | None:
    """The verdict on one finding's fix, by itself. None if it has none."""
    return Trials(run, [finding]).verdicts.get(finding)


class Trials:
    """Verdicts on the fixes of these findings. The safe ones hold together, and so do all.

    A finding has no verdict if it has no fix, if that needs `unsafe`, or if `most` trials did not get to it.
    """

    def __init__(
        self, run: Run, findings: Iterable[Finding], *, unsafe: bool = True, most: float = float("inf")
    ) -> None:
        self._run = run
        self._trials_left = most
        self._passed: _Batch = {}
        self._held: dict[Finding, Held] = {}
        self._blamed: dict[tuple[str, str, str], _Batch] = {}  # by the objection that may turn out to be another's
        self._cleared: set[Finding] = set()
        self._follow_ups: Counter[Finding] = Counter()
        proposed = {finding: repair for finding in findings if (repair := repair_of(run, finding))}
        self._unsafe = {finding: repair for finding, repair in proposed.items() if not repair.safe}
        self._settle({finding: repair for finding, repair in proposed.items() if repair.safe}, unsafe=False)
        if unsafe:
            self._settle(self._unsafe, unsafe=True)

    @property
    def verdicts(self) -> dict[Finding, Repair | Held]:
        return {**self._held, **self._passed}

    @property
    def repairs(self) -> list[Repair]:
        return list(self._passed.values())

    @cached_property
    def _witness(self) -> Witness:
        return Witness(self._run)

    def _settle(self, proposed: _Batch, *, unsafe: bool) -> None:
        # A fix in a file that others depend on shows its faults in those, where other fixes would get the blame.
        shared = {finding: repair for finding, repair in proposed.items() if _is_shared(repair.path)}
        batches = [_without(proposed, shared), shared]
        while batches and self._trials_left > 0:
            batch = batches.pop()
            if not unsafe:
                self._unsafe |= {finding: repair for finding, repair in batch.items() if not repair.safe}
                batch = _without(batch, self._unsafe)
            if batch := self._fitting(batch):
                self._trials_left -= 1
                batches += self._try(batch)

    def _fitting(self, batch: _Batch) -> _Batch:
        """Less the repairs that cannot be made beside the others."""
        draft, kept = Draft(self._run.ctx.team.tree), {}
        edits: dict[str, list[Edit]] = {}
        moves: dict[str, str] = {}
        for finding, repair in (self._passed | batch).items():
            path, new_path = repair.path, repair.new_path
            others = edits.setdefault(path, [])
            new = {edit: near for edit in repair.edits if edit not in (near := _neighbours(edit, others))}
            if any(touch(edit, other) for edit, near in new.items() for other in near):
                self._held[finding] = Held("another fix changes the same text")
            elif new_path and moves.get(path) != new_path and (path in moves or not draft.move(path, new_path)):
                self._held[finding] = Held(f"{quote(self._run.placer.path(new_path))} is taken")
            else:
                for edit in new:
                    insort(others, edit)
                moves |= {path: new_path} if new_path else {}
                kept[finding] = repair
        return _without(kept, self._passed)

    def _try(self, batch: _Batch) -> list[_Batch]:
        """The batches that are left to try, last first."""
        try:
            after, objections = self._witness.with_repairs(self._passed | batch)
        except CannotRun:
            if len(batch) > 1:
                return _split(batch, [list(batch)])
            self._held |= dict.fromkeys(batch, Held("teamlint could not run with it"))
            return []
        if not objections:
            self._passed |= batch
            return []
        cleared = self._clear(objections)
        trial = _Trial(after, self._passed, batch)
        suspects = {objection: trial.suspects(objection) for objection in objections}
        guilty: dict[Finding, list[Objection]] = {}
        for objection, (first, *others) in suspects.items():
            if not others:
                guilty.setdefault(first, []).append(objection)
        if not guilty:
            return [cleared, *_split(batch, suspects.values())]
        left = dict(batch)
        for finding, own in guilty.items():
            self._follow_ups[finding] += 1
            repair = trial.followed_up(finding, own) if self._follow_ups[finding] <= _MOST_FOLLOW_UPS else None
            if repair and not shows_secret(self._run, repair):
                left[finding] = repair
                continue
            objection = min(own, key=lambda each: LEVELS.index(each.finding.level))
            self._held[finding] = Held(self._run.placer.mask(trial.reason(finding, objection)))
            if objection.of != finding and finding not in self._cleared and len(batch) > 1:
                self._blamed.setdefault(_identity(objection), {})[finding] = batch[finding]
            del left[finding]
        return [cleared, left]

    def _clear(self, objections: list[Objection]) -> _Batch:
        """The repairs that were held back for an objection which stands without them. Each gets one more trial."""
        cleared = {
            finding: repair for each in objections for finding, repair in self._blamed.pop(_identity(each), {}).items()
        }
        self._cleared.update(cleared)
        self._held = {finding: held for finding, held in self._held.items() if finding not in cleared}
        return cleared


class _Trial:
    """A team with a batch of repairs made, beside those that have passed."""

    def __init__(self, after: Run, passed: _Batch, batch: _Batch) -> None:
        self._after = after
        self._batch = batch
        self._edits = edits_by_file((passed | batch).values())
        self._by_file: dict[str, list[Finding]] = {}  # by the path that it has now
        for finding, repair in batch.items():
            self._by_file.setdefault(repair.new_path or repair.path, []).append(finding)
        self._placed = {path: dict(zip(edits, in_result(edits), strict=True)) for path, edits in self._edits.items()}

    def suspects(self, objection: Objection) -> list[Finding]:
        """The findings whose repairs are nearest to it: at its place, on its line, in its files, or anywhere."""
        if objection.of in self._batch:
            return [objection.of]
        spans = [objection.finding.span, *(note.span for note in objection.finding.related)]
        in_files = dict.fromkeys(finding for span in spans for finding in self._by_file.get(span.path, ()))
        on_lines = dict.fromkeys(finding for span in spans for finding in self._on_line(span))
        return list(on_lines or in_files or self._batch)

    def _on_line(self, span: Span) -> Iterator[Finding]:
        for finding in self._by_file.get(span.path, ()):
            repair = self._batch[finding]
            if repair.new_path:  # every line is read for the first time
                yield finding
            elif span.start is not None:
                text = self._after.ctx.team.tree.read(span.path).decoded
                starts = (self._placed[repair.path][edit].start for edit in repair.edits)
                if any(text.find("\n", *sorted((start, span.start))) < 0 for start in starts):
                    yield finding

    def followed_up(self, finding: Finding, objections: list[Objection]) -> Repair | None:
        """Its repair, with the fixes of the findings that it brings up in its own file. None if they have none."""
        repair = self._batch[finding]
        further: list[Edit] = []
        for objection in objections:
            step = repair_of(self._after, objection.finding)
            if not step or not step.edits or step.path != (repair.new_path or repair.path):
                continue
            if not any(touch(edit, other) for edit in step.edits for other in further):
                further += step.edits
                repair = repair._replace(steps=repair.steps + step.steps, safe=repair.safe and step.safe)
        edits, own = self._edits[repair.path], set(repair.edits)
        for later in sorted(further, reverse=True):  # so that the offsets of the rest still hold
            edit, replaced = combined(edits, later)
            if not own.issuperset(replaced):
                return None
            edits, own = sorted(set(edits).difference(replaced) | {edit}), own.difference(replaced) | {edit}
        return repair._replace(edits=tuple(sorted(own))) if further else None

    def reason(self, finding: Finding, objection: Objection) -> str:
        result = self._after.results[self._after.findings.index(objection.finding)]
        path, start, _ = result.place
        verb = "leave" if objection.of == finding else "bring up"
        place = f"{path}:{start.line}" if start else path
        return f"it would {verb} {result.level}[{result.rule}] at {place}: {result.message}"


def _neighbours(edit: Edit, edits: list[Edit]) -> list[Edit]:
    at = bisect_left(edits, edit)
    return edits[max(0, at - 1) : at + 1]


def _identity(objection: Objection) -> tuple[str, str, str]:
    return objection.finding.rule, objection.finding.span.path, objection.finding.message


def _is_shared(path: str) -> bool:
    return "/" not in path or path.startswith(("manifest/", "models/"))


def _without(batch: _Batch, others: Iterable[Finding]) -> _Batch:
    unwanted = set(others)
    return {finding: repair for finding, repair in batch.items() if finding not in unwanted}


def _split(batch: _Batch, groups: Iterable[list[Finding]]) -> list[_Batch]:
    """Half of each group of suspects waits for a later trial. The first of the batch never does, so this ends."""
    waiting = {finding for group in groups for finding in group[len(group) // 2 :]} - {next(iter(batch))}
    waiting = waiting or {next(reversed(batch))}
    return [{finding: batch[finding] for finding in batch if finding in waiting}, _without(batch, waiting)]
