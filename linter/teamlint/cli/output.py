"""Writing to standard output, whatever it is connected to."""

import io
import os
import sys

from teamlint.report.terminal import unstyled


def emit(text: str, colour: str = "never", *, for_program: bool = False) -> None:
    """A program gets UTF-8. A person gets what the terminal can show, with escapes for the rest."""
    if sys.stdout is None:  # closed by the caller, who wants only the exit status
        return
    if for_program and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if not _wants_colour(colour):
        text = unstyled(text)
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _wants_colour(choice: str) -> bool:
    if choice != "auto":
        return choice == "always"
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
