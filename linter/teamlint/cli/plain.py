"""`teamlint check` with every option at its default, as the hook runs it."""

from pathlib import Path

from teamlint.cli.output import emit
from teamlint.engine.lint import lint_source
from teamlint.engine.results import Report
from teamlint.errors import NoTeam
from teamlint.report import text
from teamlint.rules.settings import Flags
from teamlint.source.open import Source


def plain_check(*, staged: bool, base: str | None) -> int:
    report = lint_or_name_clone(Source(Path("."), staged), Flags(base=base))
    emit(text.render(report), "auto")
    return int(report.reaches("fail"))


def lint_or_name_clone(source: Source, flags: Flags) -> Report:
    """Where there is no team, the error names the clone that teamai uses there."""
    try:
        return lint_source(source, flags)
    except NoTeam as error:
        from teamlint.machine.clones import clone_hint

        raise NoTeam(f"{error}{clone_hint(source.path)}") from error
