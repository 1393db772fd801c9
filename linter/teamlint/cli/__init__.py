"""The `teamlint` command: its entry point, and how it ends."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from teamlint.errors import CannotRun, explained


def main() -> NoReturn:
    gc.set_threshold(100_000)  # a lint makes many objects and little garbage
    try:
        status = _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if os.environ.get("TEAMLINT_DEBUG") and not isinstance(error, (CannotRun, OSError)):
            raise
        _stop(explained(error))
    _exit_at_once(status)


def _run() -> int:
    """The usual command lines of `check` need no parser, and importing click would add a tenth to their time."""
    words = sys.argv[2:] if sys.argv[1:2] == ["check"] else sys.argv[1:]
    if "_TEAMLINT_COMPLETE" in os.environ or not {"--staged", "--base=HEAD", "--no-cache"}.issuperset(words):
        from teamlint.cli.group import run_command

        return run_command()
    from pathlib import Path

    from teamlint.cli.output import lint_and_print
    from teamlint.rules.settings import Flags
    from teamlint.source.open import Source

    flags = Flags(base="HEAD" if "--base=HEAD" in words else None, no_cache="--no-cache" in words)
    return int(lint_and_print(Source(Path(), staged="--staged" in words), flags).reaches("fail"))


def _exit_at_once(status: int) -> NoReturn:
    """Everything has been written by now, and taking the interpreter apart would add a tenth to a small run."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def _stop(message: str) -> NoReturn:
    from teamlint.report.terminal import log_safe

    if sys.stderr:
        print(f"teamlint: {log_safe(message)}", file=sys.stderr)
    sys.exit(2)
