"""How scoring says no, and how it warns."""

import sys
from contextlib import suppress
from typing import Any

from teamlint.errors import CannotRun
from teamlint.report.logs import log_safe

_said: set[str] = set()


class Refusal(CannotRun):
    """`score` prints the code, the message and the details. Any other command prints the message and exits 2."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


def warn(message: str) -> None:
    """One line on standard error, once in a process."""
    if message not in _said and sys.stderr:
        _said.add(message)
        with suppress(OSError):
            print(f"teamlint: {log_safe(message)}", file=sys.stderr, flush=True)
