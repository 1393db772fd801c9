"""`teamlint calibrate`."""

from pathlib import Path
from typing import Any

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import (
    TeamOptions,
    emit_json,
    interrupted_by_signals,
    json_flag,
    judge_flags,
    team_options,
)
from teamlint.errors import CannotRun
from teamlint.scoring.calibration.suites import CalibrationOptions
from teamlint.scoring.judges.call import JudgeOptions

_EXIT_STATUS = {"failed": 1, "stale": 1, "drift": 1, "skipped": 3}
_COMPARING = ("compare_rubric", "compare_tool", "compare_model", "compare_without_tests")
# Each flag, with the flags that it leaves no room for and the reason.
_CLASHES = {
    "replay": (CalibrationOptions._fields, "a replay asks no judge"),
    "panel": (("tool", "model", *_COMPARING), "a panel names its own judges"),
    "record": (("panel", *_COMPARING), "a recording holds one judge's answers to the team's own rubric"),
}


@click.command(short_help="Measure a judge on cases with known answers.")
@click.argument("scorers", metavar="[SCORER]...", nargs=-1)
@judge_flags
@click.option("--repeats", metavar="N", type=click.IntRange(1, 100), help="Calls for each case. The default is 1.")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 64), help="Calls at a time. The default is 1.")
@click.option("--record", is_flag=True, help="Keep the judge's answers in the team repo.")
@click.option("--note", metavar="TEXT", help="With --record, a remark that every replay shows.")
@click.option("--replay", is_flag=True, help="Use the recorded answers, and ask no judge.")
@click.option(
    "--compare-rubric",
    metavar="PATH",
    type=click.Path(path_type=Path, readable=False),
    help="Compare with the scorer in this file or folder.",
)
@click.option("--compare-tool", metavar="ID", help="Compare with this tool.")
@click.option("--compare-model", metavar="NAME", help="Compare with this model.")
@click.option("--compare-without-tests", is_flag=True, help="Compare with a judge that gets no test evidence.")
@click.option("--panel", metavar="TOOL[:MODEL]", multiple=True, help="A judge on a cross-family panel. Repeatable.")
@team_options
@json_flag
def calibrate(
    scorers: tuple[str, ...],
    replay: bool,
    judge_options: JudgeOptions,
    where: TeamOptions,
    as_json: bool,
    **options: Any,
) -> int:
    """Measure a judge on the known-answer cases in calibration/SCORER/. Without a name, on all of them.

    Exits 1 for a missed threshold, a stale recording or drift, and 3 for a panel that had to be skipped.
    """
    from teamlint.scoring.calibration import suites, text, trials
    from teamlint.team.calibration import Calibration

    options |= {
        name: value for name, value in judge_options._asdict().items() if value != JudgeOptions._field_defaults[name]
    }
    given = {name: value for name, value in options.items() if value not in (None, False, ())}
    _refuse_clashes([*given, *(["replay"] if replay else [])])
    with interrupted_by_signals(), where.setup() as setup:
        calibration = Calibration(setup.team)
        chosen = suites.chosen_suites(setup, calibration, scorers)
        if replay:
            found = [trials.replay(setup, suite, calibration.thresholds(suite.scorer)) for suite in chosen]
        else:
            from teamlint.scoring.calibration.run import run_live

            found = run_live(setup, calibration, chosen, CalibrationOptions(**given))
    results = [{"scorer": suite.scorer, **result} for suite, result in zip(chosen, found, strict=True)]
    if as_json:
        emit_json({"published": False, "results": results})
    else:
        emit(text.results_text(results))
    statuses = {2 if "recordingError" in each else _EXIT_STATUS.get(each["status"], 0) for each in results}
    # CI may let a skipped panel through, so it must not hide another scorer's drift.
    return next((status for status in (2, 1, 3) if status in statuses), 0)


def _refuse_clashes(given: list[str]) -> None:
    for name, (others, reason) in _CLASHES.items():
        if name in given and (other := next((each for each in others if each in given), None)):
            raise CannotRun(f"--{name} does not go with --{other.replace('_', '-')}: {reason}. Leave one out.")
    if "note" in given and "record" not in given:
        raise CannotRun("--note is kept in a recording. Add --record, or leave it out.")
