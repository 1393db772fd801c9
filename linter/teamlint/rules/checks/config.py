"""Mistakes in teamlint's own config."""

from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.baseline import Baseline
from teamlint.rules.checks.files import reported
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check

INVALID_CONFIG = Rule("invalid-config", "fail", "structure", "`.teamlint.yaml` or the baseline holds a mistake.")


@check(INVALID_CONFIG)
def config_faults(lint: Lint) -> Iterator[Finding]:
    faults = [*lint.settings.faults, Baseline(lint.team.tree).problem]
    return (reported(fault, INVALID_CONFIG) for fault in faults if fault)
