"""The fixes that a report offers: tried as `--fix` would try them, and placed by line and column."""

from collections.abc import Collection

from teamlint.engine.only import is_within
from teamlint.engine.repairs import Repair, repair_of
from teamlint.engine.results import Offer, Place, Replacement, Result
from teamlint.engine.run import Run
from teamlint.engine.trials import Held, Trials

# A trial costs about one lint, so their number falls with the files that a team has to parse.
_MOST_TRIALS, _PARSED_IN_TRIALS = 12, 1000
_FOR_EDITS, _LEAST_FOR_EDITS = 10, 6  # a report that carries edits takes ten times as many, and never too few


def with_offers(run: Run, results: list[Result], only: Collection[str]) -> list[Result]:
    """These of the run's results, each with the verdict on its fix."""
    findings = {result.fingerprint: finding for finding, result in zip(run.findings, run.results, strict=True)}
    fixable = {
        result.fingerprint: finding
        for result in results
        if result.fix
        and (not run.flags.only or is_within(result.place.path, only))
        and repair_of(run, finding := findings[result.fingerprint])
    }
    wanted = [finding for finding in fixable.values() if run.flags.with_edits or finding.level != "info"]
    verdicts = Trials(run, wanted, most=_allowance(run)).verdicts
    made: set[object] = set()

    def offered(result: Result) -> Result:
        if result.fingerprint not in fixable:
            return result._replace(fix=None)
        verdict = verdicts.get(fixable[result.fingerprint])
        if isinstance(verdict, Held):
            return result._replace(fix=None, fix_held=verdict.reason)
        if verdict is None:
            return result
        return result._replace(fix="safe" if verdict.safe else "unsafe", offer=_placed(run, verdict, made))

    return list(map(offered, results))


def _allowance(run: Run) -> float:
    trials = min(_MOST_TRIALS, _PARSED_IN_TRIALS / max(1, len(run.ctx.team.documents.opened)))
    return max(_LEAST_FOR_EDITS, int(trials * _FOR_EDITS)) if run.flags.with_edits else int(trials)


def _placed(run: Run, repair: Repair, made: set[object]) -> Offer:
    """What two findings share goes to the first, so that a program that applies every edit applies it once."""
    placer, path = run.placer, repair.path
    edits = tuple(
        Replacement(Place(placer.path(path), *placer.positions(path, edit.start, edit.end)), edit.text)
        for edit in repair.edits
        if (path, edit) not in made
    )
    is_new = (path, repair.new_path) not in made
    renames = ((placer.path(path), placer.path(repair.new_path)),) if repair.new_path and is_new else ()
    made.update((path, part) for part in (*repair.edits, repair.new_path))
    return Offer(repair.title, edits, renames)
