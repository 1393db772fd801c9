"""`teamlint check` with every option at its default, as the hook runs it."""

from pathlib import Path

from teamlint.cli.output import emit
from teamlint.report import text
from teamlint.rules.engine import lint_source
from teamlint.rules.settings import Flags
from teamlint.source.opening import Source


def plain_check(*, staged: bool) -> int:
    report = lint_source(Source(Path("."), staged), Flags())
    emit(text.render(report), "auto")
    return int(report.reaches("fail"))
