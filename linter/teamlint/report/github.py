"""GitHub Actions workflow commands, which become annotations."""

from collections.abc import Iterable, Mapping

from teamlint.engine.results import Report, Result, Scope
from teamlint.report.concise import headline
from teamlint.report.details import gaps, notes, shown, verdict
from teamlint.report.terminal import log_line, log_safe

_COMMANDS = {"fail": "error", "warn": "warning", "info": "notice"}


def render(report: Report, *, verbose: bool = False) -> str:
    commands = [_command(result, report.scope) for result in shown(report, verbose)]
    closing = [*(gaps(report.scope) if verbose else ()), verdict(report, verbose)]
    return "".join(f"{line}\n" for line in [*commands, *map(log_line, closing)])


def _command(result: Result, scope: Scope) -> str:
    path, start, end = result.place
    properties: dict[str, str | int] = {"file": path}
    if start and end:
        properties |= {"line": start.line, "endLine": end.line}
        if start.line == end.line:
            properties |= {"col": start.column, "endColumn": end.column}
    properties["title"] = f"teamlint {result.rule}"
    # Only ten of a level become annotations, and the log shows just the message, so that names the place too.
    return command(_COMMANDS[result.level], properties, [headline(result), *notes(result, scope)])


def command(name: str, properties: Mapping[str, str | int], lines: Iterable[str]) -> str:
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{name} {listed}::{'%0A'.join(_data(log_line(line)) for line in lines)}"


def _data(text: str) -> str:
    return text.replace("%", "%25")


def _property(text: str) -> str:
    return _data(log_safe(text)).replace(":", "%3A").replace(",", "%2C")
