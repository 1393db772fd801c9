"""A calibration that calls judges: one judge, two variants, or a panel."""

from collections.abc import Sequence
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.scoring.calibration import panel as panels
from teamlint.scoring.calibration.ask import CaseRunner, PreparedCase, Variant, keep_reasoning, open_runner, trial_of
from teamlint.scoring.calibration.panel import Panel, PanelSkipped
from teamlint.scoring.calibration.statistics import compare
from teamlint.scoring.calibration.suites import (
    CalibrationOptions,
    own_scorer,
    require_labels,
    rubric_in_file,
    team_rubric,
    writable_path,
)
from teamlint.scoring.calibration.trials import Trial, record, result_of
from teamlint.scoring.errors import JudgeFailure, ScoringError, warn
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.json import Json
from teamlint.team.calibration import Calibration, Suite, rubric_fingerprint
from teamlint.wording import quote

_UNAVAILABLE = ("judge_tool_unavailable", "judge_model_unavailable")


class Plan(NamedTuple):
    """Everything that one suite needs before its first call."""

    suite: Suite
    thresholds: dict[str, float]
    rubric_fingerprint: str  # from before the first call, as the rubric may be edited meanwhile
    panel: Panel | None
    prepared_cases: list[list[PreparedCase]]  # by variant


def run_live(
    setup: Setup, calibration: Calibration, suites: Sequence[Suite], options: CalibrationOptions
) -> list[Json]:
    """A result for each suite. Whatever can stop the run does so before the first call."""
    if options.compare_rubric and len(suites) > 1:
        raise ScoringError("calibration_invalid", "--compare-rubric stands in for one scorer. Name that one.")
    with open_runner(setup, options.calls.with_settings()) as runner:
        plans: list[Plan | PanelSkipped] = []
        for suite in suites:
            try:
                plans.append(_plan(setup, runner, suite, calibration.thresholds(suite.scorer), options))
            except PanelSkipped as skipped:
                plans.append(skipped)
        return [
            _skipped(plan) if isinstance(plan, PanelSkipped) else _run(setup, runner, plan, options) for plan in plans
        ]


def _plan(
    setup: Setup, runner: CaseRunner, suite: Suite, thresholds: dict[str, float], options: CalibrationOptions
) -> Plan:
    scorer = own_scorer(setup, suite)
    rubric = team_rubric(setup, scorer)
    require_labels(suite, rubric)
    if options.record:
        writable_path(setup, suite.recording_path)
    panel = panels.seat([_panel_judge(setup, rubric, each) for each in options.panel]) if options.panel else None
    variants = [Variant(rubric, judge) for judge in panel.seated] if panel else _variants(setup, suite, rubric, options)
    prepared_cases = [runner.prepared_cases(suite, variant) for variant in variants]
    return Plan(suite, thresholds, rubric_fingerprint(suite.tree, scorer), panel, prepared_cases)


def _variants(setup: Setup, suite: Suite, rubric: Rubric, options: CalibrationOptions) -> list[Variant]:
    first = Variant(rubric, _judge(setup, rubric, options.tool, options.model))
    if not options.compares:
        return [first]
    if options.compare_rubric:
        rubric = rubric_in_file(rubric.name, options.compare_rubric)
        require_labels(suite, rubric)
    is_same_model = not options.compare_model and (options.model or rubric.model == first.rubric.model)
    tool = first.judge.tool if is_same_model else options.tool  # another model may be another vendor's
    judge = _judge(setup, rubric, options.compare_tool or tool, options.compare_model or options.model)
    return [first, Variant(rubric, judge, with_tests=not options.compare_without_tests)]


def _judge(setup: Setup, rubric: Rubric, tool: str | None, model: str | None) -> Judge:
    untrusted = (setup.clone.extent,)
    return setup.local_judge(rubric, launch.offered_tools(tool, untrusted), model, launch.isolation_here(untrusted))


def _panel_judge(setup: Setup, rubric: Rubric, written: str) -> Judge:
    tool, _, model = written.partition(":")
    launch.require_launchable(tool)
    try:
        return _judge(setup, rubric, tool, model or None)
    except ScoringError as error:
        if error.code not in _UNAVAILABLE:
            raise
        raise panels.unavailable(Judge(tool, model), str(error)) from error


def _run(setup: Setup, runner: CaseRunner, plan: Plan, options: CalibrationOptions) -> Json:
    try:
        asked = runner.ask(plan.prepared_cases, options.repeats, options.jobs, _stop_panel if plan.panel else None)
        trials = [trial_of(each) for each in asked]
        result = panels.panel_result(plan.suite, plan.panel, trials) if plan.panel else _measured(plan, trials)
    except PanelSkipped as skipped:
        return _skipped(skipped)
    # The calls are paid for, so the figures are shown even if something cannot be kept.
    try:
        result["reasoningPath"] = str(keep_reasoning(setup.home, plan.suite.scorer, asked))
    except ScoringError as error:
        warn(str(error))
    return result | _recorded(setup, plan, trials[0], options.note) if options.record else result


def _recorded(setup: Setup, plan: Plan, trial: Trial, note: str | None) -> Json:
    if not trial.was_answered:
        warn(f"No call was answered, so {quote(plan.suite.recording_path)} was not written.")
        return {}
    try:
        return {"recording": record(setup, plan.suite, trial, plan.rubric_fingerprint, note)}
    except CannotRun as error:
        warn(str(error))
        return {"recordingError": str(error)}


def _measured(plan: Plan, trials: Sequence[Trial]) -> Json:
    results = [result_of(plan.suite, trial, plan.thresholds) for trial in trials]
    if len(results) == 1:
        return results[0]
    first, second = results
    paired = compare(trials[0].ballots, trials[1].ballots)
    status = "failed" if second["status"] == "failed" else first["status"]
    return {"status": status, "comparison": {"first": first, "second": second, **paired}}


def _stop_panel(judge: Judge, failure: JudgeFailure) -> None:
    if failure.code in _UNAVAILABLE:
        raise panels.unavailable(judge, str(failure))


def _skipped(skipped: PanelSkipped) -> Json:
    return {"status": "skipped", "reason": str(skipped)}
