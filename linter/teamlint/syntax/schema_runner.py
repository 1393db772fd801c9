"""Running a team's own schemas in a process apart, with limits on its time and memory.

Nothing interrupts the validator inside this process. Even a pattern that is matched in linear time can take minutes on
a long text, and a few nested `$ref`s can stand for billions of checks.
"""

import json
import sys
import time
import weakref
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, TypedDict

from teamlint.errors import CannotRun, reason_of

MAX_SECONDS = 10  # for all the schemas of one config together


class Violation(TypedDict):
    """One thing that a schema found wrong. It holds no value."""

    keyword: str
    path: list[str | int]
    details: dict[str, Any]


class SchemaStopped(Exception):
    """The process reached a limit."""


class SchemaRunner:
    """The process starts with the first question, and ends with this object."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._seconds: float = MAX_SECONDS

    def why_invalid(self, schema: object) -> Violation | None:
        violation: Violation | None = self._ask(schema, []).get("invalid")
        return violation

    def violations(self, schema: object, values: list[Any]) -> list[list[Violation]]:
        """Those of each value, under a valid schema."""
        return self._ask(schema, values)["errors"] if values else []

    def _ask(self, schema: object, values: list[Any]) -> dict[str, Any]:
        if self._seconds <= 0:
            raise SchemaStopped
        question = json.dumps([self._seconds, schema, values]).encode() + b"\n"
        process = self._process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        started = time.monotonic()
        with suppress(OSError):  # it has ended, so no answer follows
            process.stdin.write(question)
            process.stdin.flush()
        line = process.stdout.readline()
        self._seconds -= time.monotonic() - started
        if not line.endswith(b"\n"):
            self._process = None
            raise SchemaStopped
        answer: dict[str, Any] = json.loads(line)
        return answer

    def _start(self) -> "Popen[bytes]":
        library = find_spec("jsonschema_rs")
        assert library
        # Isolated, so that it imports nothing from the current folder, which may be a stranger's repo.
        program = [sys.executable, "-I", "-S", Path(__file__).with_name("schema_worker.py")]
        try:
            process = Popen(
                [*map(str, program), str(Path(str(library.origin)).parents[1])], stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
        except OSError as error:
            raise CannotRun(f"The process for house rules did not start: {reason_of(error)}. Try again.") from error
        weakref.finalize(self, _stop, process)
        return process


def _stop(process: "Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
