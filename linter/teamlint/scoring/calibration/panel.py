"""Judges of several model families, each family voting by itself."""

from collections.abc import Sequence
from typing import NamedTuple

from teamlint.scoring.calibration.statistics import Ballot
from teamlint.scoring.calibration.trials import Trial, failures_json, rubric_json, scope_of
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.store.json import Json
from teamlint.team.calibration import Suite
from teamlint.team.tools import model_family
from teamlint.wording import joined, quote

# The judge was there, and what it said is its own fault.
_BAD_ANSWER = "judge_answer_invalid"


class PanelSkipped(Exception):
    """The panel cannot vote. The message says why."""


class Panel(NamedTuple):
    """The judges that vote, and those that do not."""

    seated: list[Judge]
    left_out: list[Judge]  # of no known family


def seat(judges: Sequence[Judge]) -> Panel:
    """The panel of these judges. Raises PanelSkipped with fewer than two families."""
    distinct = list({(judge.tool, judge.model, judge.effort): judge for judge in judges}.values())
    panel = Panel([each for each in distinct if family_of(each)], [each for each in distinct if not family_of(each)])
    families = sorted({str(family_of(judge)) for judge in panel.seated})
    if len(families) < 2:
        has = f"only {quote(families[0])}" if families else "none"
        unknown = joined(quote(name_of(judge)) for judge in panel.left_out)
        why = f" The maker of {unknown} is not known, so it counts as no family." if unknown else ""
        raise PanelSkipped(f"A panel needs two model families, and this one has {has}.{why}")
    return panel


def family_of(judge: Judge) -> str | None:
    return model_family(judge.model, judge.tool)


def name_of(judge: Judge) -> str:
    return f"{judge.tool}:{judge.model}" if judge.model else judge.tool


def unavailable(judge: Judge, cause: str) -> PanelSkipped:
    return PanelSkipped(
        f"{quote(name_of(judge))} is unavailable, and the other families do not stand in for it. {cause}"
    )


def panel_result(suite: Suite, panel: Panel, trials: Sequence[Trial]) -> Json:
    """Each family's result, from the seated judges' trials. Raises PanelSkipped if one missed a case."""
    by_family: dict[str, list[tuple[Judge, Trial]]] = {}
    for judge, trial in zip(panel.seated, trials, strict=True):
        _require_own_family(judge, trial)
        by_family.setdefault(str(family_of(judge)), []).append((judge, trial))
    families = [_family_result(name, members) for name, members in sorted(by_family.items())]
    return {
        "status": "drift" if any(family["drift"] for family in families) else "agreed",
        "rubric": rubric_json(trials[0].rubric),
        "scope": scope_of(suite, trials),
        "families": families,
        "leftOut": [name_of(judge) for judge in panel.left_out],
    }


def _require_own_family(judge: Judge, trial: Trial) -> None:
    """Refuses a gateway that answered with another maker's model, which would make two families one."""
    for model in trial.judge["reportedModels"]:
        if model_family(model, None) not in (None, family_of(judge)):
            raise unavailable(judge, f"Its server answered with {quote(model)}, which is of another family.")


def _family_result(family: str, members: Sequence[tuple[Judge, Trial]]) -> Json:
    trials = [trial for _, trial in members]
    ballots = [_together(same_case) for same_case in zip(*(trial.ballots for trial in trials), strict=True)]
    undecided = {each.case for each in ballots if None in each.leaders}
    for judge, trial in members:
        for failure in trial.failures:
            if failure.code != _BAD_ANSWER and (failure.case in undecided or not trial.was_answered):
                raise unavailable(judge, failure.message)
    failures = [failure for trial in trials for failure in trial.failures]
    return {
        "family": family,
        "judges": [trial.judge | {"usage": trial.usage} for trial in trials],
        "drift": [each.case for each in ballots if not each.is_correct],
        "cases": [each.json for each in ballots],
        "failures": failures_json(failures),
    }


def _together(same_case: Sequence[Ballot]) -> Ballot:
    return same_case[0]._replace(votes=tuple(vote for each in same_case for vote in each.votes))
