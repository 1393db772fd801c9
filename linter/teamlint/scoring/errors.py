"""The errors that stop a scoring command, and warnings that do not."""

import sys
from contextlib import suppress
from typing import Any

from teamlint.errors import CannotRun
from teamlint.report.terminal import log_safe

_said: set[str] = set()


class ScoringError(CannotRun):
    """A scoring command cannot go on. `score` prints the code, message and details; any other command exits 2."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


def warn(message: str) -> None:
    """Prints one line on standard error, once in a process."""
    if message not in _said and sys.stderr:
        _said.add(message)
        with suppress(OSError):
            print(f"teamlint: {log_safe(message)}", file=sys.stderr, flush=True)


class JudgeFailure(ScoringError):
    """A call that gave no answer, with what it cost and printed.

    Its code is `judge_tool_unavailable`, `judge_model_unavailable`, `judge_failed` or `judge_answer_invalid`.
    """

    is_permanent = False  # the judge refused this very prompt, and would again

    def __init__(self, code: str, message: str, usage: dict[str, Any] | None = None, output: str = "") -> None:
        super().__init__(code, message)
        self.usage = usage
        self.output = output
