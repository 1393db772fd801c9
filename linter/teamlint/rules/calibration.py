"""Faults under `calibration/` that would stop `teamlint calibrate`."""

from collections.abc import Iterator

from teamlint.findings import Fault, Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import reported
from teamlint.rules.rule import Rule, check
from teamlint.wording import joined

INVALID_CALIBRATION = Rule("invalid-calibration", "fail", "scorers", "Something under `calibration/` cannot be used.")
UNPAIRED_CASE = Rule("unpaired-case", "fail", "scorers", "A calibration case has no answer, or an answer no case.")
STALE_RECORDING = Rule("stale-recording", "warn", "scorers", "A judge's recorded answers predate an edit.")


@check(INVALID_CALIBRATION, UNPAIRED_CASE, STALE_RECORDING)
def calibration_faults(ctx: RuleContext) -> Iterator[Finding]:
    if not ctx.team.tree.children("calibration"):
        return
    from teamlint.team.calibration import Calibration, Recording

    calibration = Calibration(ctx.team)
    if not calibration.is_used:
        return
    yield from _invalid(calibration.faults)
    for suite in map(calibration.suite, calibration.folders):
        yield from _invalid(suite.faults)
        yield from (reported(fault, UNPAIRED_CASE) for fault in suite.unpaired)
        if not suite.definitions or not (recording := Recording(suite)).exists:
            continue
        yield from _invalid(recording.faults)
        if not (recording.faults or suite.faults or suite.unpaired) and (changes := recording.changes()):
            message = f"{joined(changes)} after these answers were recorded, so replaying them fails"
            yield STALE_RECORDING.at(Span(recording.path), message, recording.remedy)


def _invalid(faults: list[Fault]) -> Iterator[Finding]:
    # The leak scan reports a file that cannot be read.
    return (reported(fault, INVALID_CALIBRATION) for fault in faults if fault.kind != "unreadable")
