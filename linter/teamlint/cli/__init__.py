"""The `teamlint` command: its entry point, and how it ends."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from teamlint.errors import CannotRun


def main() -> NoReturn:
    # A run is short and makes no garbage worth collecting.
    gc.disable()
    try:
        status = _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except CannotRun as error:
        _stop(str(error))
    except OSError as error:
        _stop(
            f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}. Mend that, and run it again."
        )
    except Exception as error:
        if os.environ.get("TEAMLINT_DEBUG"):
            raise
        # The error's own text is left out, since it may quote a secret.
        _stop(f"Internal error ({type(error).__name__}). Please report it; TEAMLINT_DEBUG=1 shows where it arose.")
    _exit_at_once(status)


def _run() -> int:
    """The hook's command line needs no parser, and importing click is an eighth of its run."""
    arguments = sys.argv[2:] if sys.argv[1:2] == ["check"] else sys.argv[1:]
    if arguments in ([], ["--staged"], ["--staged", "--base=HEAD"]) and "_TEAMLINT_COMPLETE" not in os.environ:
        from teamlint.cli.plain import plain_check

        return plain_check(staged=bool(arguments), base="HEAD" if len(arguments) > 1 else None)
    from teamlint.cli.group import run_command

    return run_command()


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
