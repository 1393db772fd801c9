"""One line for each finding, for editors and grep."""

from teamlint.engine.results import Report, Result
from teamlint.report.details import gaps, location, shown, verdict
from teamlint.report.terminal import log_line


def render(report: Report, *, verbose: bool = False) -> str:
    lines = [*map(headline, shown(report, verbose)), *(gaps(report.scope) if verbose else ()), verdict(report, verbose)]
    return "".join(f"{log_line(line)}\n" for line in lines)


def headline(result: Result) -> str:
    return f"{location(result.place)}: {result.level}[{result.rule}] {result.message}"
