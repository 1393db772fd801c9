"""`teamlint runs tests`."""

import gc
import sys
from pathlib import Path

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import json_flag
from teamlint.errors import CannotRun, reason_of
from teamlint.report.terminal import columns, log_json
from teamlint.scoring.redaction import redactor
from teamlint.scoring.store.json import Json
from teamlint.scoring.test_results.strength import every_result
from teamlint.source.decoding import decode
from teamlint.wording import quote

_KNOWN = "pytest, go test, cargo test, Jest, Vitest, Mocha, node --test and JUnit XML"


@click.command("tests")
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
@json_flag
def command(file: str, as_json: bool) -> int:
    """Show the test results in a log. `-` reads standard input.

    Exits 0 whenever the log can be read, whether or not its tests passed.
    """
    gc.enable()
    data = _read(file)
    decoded = decode(data)
    # A test may print binary data into a log that is otherwise text.
    found = every_result(decoded.text if decoded else data.decode(errors="replace"), redactor(None))
    if as_json:
        emit(log_json(found), for_program=True)
    else:
        emit(_table(found))
    return 0


def _read(file: str) -> bytes:
    if file == "-" and sys.stdin is None:
        raise CannotRun("Standard input is closed. Give the log's path.")
    try:
        return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise CannotRun(f"{quote(file)} cannot be read: {reason_of(error)}. Give a log file, or `-`.") from error


def _table(found: Json) -> str:
    if not found["results"]:
        return f"No test summary was recognised. teamlint reads {_KNOWN}.\n"
    rows = [["Framework", "Passed", "Failed", "Errored", "Time"]]
    for each in found["results"]:
        time = "-" if each["duration_s"] is None else f"{each['duration_s']:,.2f} s"
        rows.append([each["framework"], *(f"{each[key]:,}" for key in ("passed", "failed", "errored")), time])
    note = "The log also holds a test run whose summary is missing or not recognised.\n"
    return columns(rows, right=(1, 2, 3, 4)) + (note if found["test_framework_unknown"] else "")
