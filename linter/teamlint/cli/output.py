"""Writing reports to standard output, whatever it is connected to, and to files."""

import importlib
import io
import os
import sys
from pathlib import Path

import click

from teamlint.engine.results import Report
from teamlint.errors import CannotRun, reason_of
from teamlint.wording import quote


def emit(text: str, colour: str = "never", *, for_program: bool = False) -> None:
    """A program gets UTF-8. A person gets what the terminal can show, with escapes for the rest."""
    if sys.stdout is None:  # closed by the caller, who wants only the exit status
        return
    if for_program and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if not _wants_colour(colour):
        text = click.unstyle(text)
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


FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")

Destination = tuple[str, Path]


def render(name: str, report: Report, *, verbose: bool) -> str:
    text: str = importlib.import_module(f"teamlint.report.{name}").render(report, verbose=verbose)
    return text


def destinations(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[Destination]:
    found = []
    for value in values:
        name, _, path = value.partition("=")
        if name not in FORMATS or not path:
            raise click.BadParameter(f"write FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}.")
        if path == "-":
            raise click.BadParameter("it writes a file. To print a report, use --format.")
        found.append((name, Path(path)))
    if len({path.resolve() for _, path in found}) < len(found):
        raise click.BadParameter("two reports would be written to one file.")
    return found


def write_reports(report: Report, wanted: list[Destination], *, verbose: bool) -> None:
    for name, path in wanted:
        refuse_links(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(click.unstyle(render(name, report, verbose=verbose)).encode("utf-8", "backslashreplace"))
        except OSError as error:
            reason = reason_of(error)
            raise CannotRun(f"{quote(str(path))} cannot be written: {reason}. Name another file.") from error


def refuse_links(path: Path) -> None:
    """CI writes to fixed names in the checkout, where a branch could have put a link to any file."""
    here, location = Path.cwd(), Path(os.path.abspath(path))
    for part in (location, *location.parents):
        if here in part.parents and part.is_symlink():
            link = quote(str(part.relative_to(here)))
            raise CannotRun(f"{link} is a symbolic link, so no report is written through it. Remove it.")
