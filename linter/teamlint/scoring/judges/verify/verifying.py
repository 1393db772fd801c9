"""Verifying one tool with one model, and keeping the verdict."""

from pathlib import Path
from typing import NamedTuple

from teamlint.machine.files import shown
from teamlint.machine.judge_tools import SearchPath
from teamlint.scoring.judges.cli.running import executable_of, family_of
from teamlint.scoring.judges.models import API_TOOLS
from teamlint.scoring.judges.verify.checks import PASSED, Check, checks_of
from teamlint.scoring.judges.verify.probes import FAMILIES
from teamlint.scoring.judges.verify.trial import run_trial
from teamlint.scoring.judges.verify.verdicts import keep, subject_of
from teamlint.scoring.rubrics import BEST_EFFORT, VERIFIED
from teamlint.scoring.store.home import machine_home
from teamlint.scoring.store.json import Json, present


class Verdict(NamedTuple):
    tool: str
    model: str | None
    isolation: str
    path: str | None = None
    checks: tuple[Check, ...] = ()
    reason: str | None = None  # why there are no checks

    @property
    def json(self) -> Json:
        return present(**self._asdict() | {"checks": [check.json for check in self.checks]})


def verify(tool: str, model: str | None, untrusted: tuple[Path, ...] = ()) -> Verdict:
    """Raises ScoringError if it cannot be tried."""
    if tool in API_TOOLS:
        return Verdict(tool, model, VERIFIED, reason="an API judge has no tools, so there is nothing to confine")
    executable = executable_of(tool, untrusted)
    if family_of(tool) not in FAMILIES:
        reason = "no way is known to point it at the loopback model"
        return Verdict(tool, model, BEST_EFFORT, shown(executable), reason=reason)
    home = machine_home()
    # Before the trial: a program that is replaced meanwhile must not get this verdict.
    subject = subject_of(home, tool, executable, model, SearchPath(*untrusted))
    checks = checks_of(run_trial(tool, executable, subject.model, untrusted))
    isolation = VERIFIED if all(check.outcome == PASSED for check in checks) else BEST_EFFORT
    keep(home, subject, isolation, [check.json for check in checks])
    return Verdict(tool, subject.model, isolation, shown(executable), tuple(checks))
