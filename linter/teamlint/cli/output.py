"""Writing reports to standard output, whatever it is connected to, and to files."""

import importlib
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path

from teamlint.engine.lint import lint_source
from teamlint.engine.results import Report
from teamlint.errors import CannotRun, NoTeam, reason_of
from teamlint.language import ENGLISH, Language, choose
from teamlint.report.terminal import unstyled
from teamlint.rules.settings import Flags
from teamlint.source.open import Source
from teamlint.wording import quote


def emit(text: str, colour: str = "never", *, for_program: bool = False) -> None:
    """Prints a report. A program gets UTF-8. A person gets what the terminal can show, with escapes for the rest."""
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


def printed_language(asked: str | None, team: str | None) -> Language:
    """The language for what `emit` prints."""
    return choose(asked, team, encoding=(sys.stdout and sys.stdout.encoding) or "utf-8")


FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")

Destination = tuple[str, Path]


def render(name: str, report: Report, *, verbose: bool, language: Language = ENGLISH) -> str:
    """Programs read every format but `text`, so only that has a language."""
    options = {"language": language} if name == "text" else {}
    text: str = importlib.import_module(f"teamlint.report.{name}").render(report, verbose=verbose, **options)
    return text


def write_reports(wanted: list[Destination], rendered: Callable[[str], str]) -> None:
    for name, path in wanted:
        refuse_links(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(unstyled(rendered(name)).encode("utf-8", "backslashreplace"))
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


def lint_and_print(
    source: Source,
    flags: Flags,
    format_name: str = "text",
    colour: str = "auto",
    *,
    verbose: bool = False,
    statistics: bool = False,
    lang: str | None = None,
) -> Report:
    """Prints the report of a source. Where that has no team, the error names the clone that teamai uses."""
    try:
        report = lint_source(source, flags)
    except NoTeam as error:
        from teamlint.machine.clones import clone_hint

        raise NoTeam(f"{error}{clone_hint(source.path)}") from error
    language = printed_language(lang, report.scope.language) if format_name == "text" else ENGLISH
    if statistics:
        from teamlint.report.statistics import render as counts

        text = counts(report, as_json=format_name == "json", language=language)
    else:
        text = render(format_name, report, verbose=verbose, language=language)
    emit(text, colour, for_program=format_name not in ("text", "concise"))
    if flags.only and format_name == "gitlab":  # which has no place for the scope
        from teamlint.report.details import verdict

        print(verdict(report, verbose), file=sys.stderr)
    return report
