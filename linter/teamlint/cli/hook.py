"""`teamlint hook`."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from teamlint.cli.options import colour_option
from teamlint.cli.output import emit, printed_language
from teamlint.report.terminal import log_json, log_safe

if TYPE_CHECKING:
    from teamlint.gate.hooks import HookResult
    from teamlint.scaffold.machine import Installation

_path_argument = click.argument("path", type=click.Path(exists=True, path_type=Path), required=False)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_folder_option = click.option(
    "--path", "folder", metavar="FOLDER", default=".", help="The team's folder, if it is not the top or a `.teamai/`."
)


@click.group(no_args_is_help=False)
def hook() -> None:
    """Guard commits and pushes, those of `teamai push` too."""


@hook.command()
@_path_argument
@_json_option
def install(path: Path | None, as_json: bool) -> int:
    """Put the commit and push hooks into this clone, and into every clone that teamai keeps on this machine.

    A bare repo gets the pre-receive hook. Hooks that are there keep running. Exits 1 if a place was left unguarded.
    """
    return _change(path, as_json, install=True)


@hook.command()
@_path_argument
@_json_option
def uninstall(path: Path | None, as_json: bool) -> int:
    """Take teamlint's hooks out of the same clones. Exits 1 if one still runs it."""
    return _change(path, as_json, install=False)


@hook.command("pre-push")
@click.argument("remote", required=False)
@click.argument("url", required=False)
@_folder_option
@_json_option
@colour_option
def pre_push(remote: str | None, url: str | None, folder: str, as_json: bool, color: str) -> int:
    """Check what a push introduces, from git's lines on standard input. Exits 1 to refuse it."""
    from teamlint.gate import hooks

    return _report(hooks.pre_push(_input(), remote or url, folder), as_json, color)


@hook.command("pre-receive")
@_folder_option
@_json_option
@colour_option
def pre_receive(folder: str, as_json: bool, color: str) -> int:
    """The same on a server, with the config of its default branch."""
    from teamlint.gate import hooks

    return _report(hooks.pre_receive(_input(), folder), as_json, color)


def _input() -> str:
    is_piped = sys.stdin and not sys.stdin.isatty()
    return sys.stdin.buffer.read().decode("utf-8", "surrogateescape") if is_piped else ""


def _report(verdict: "HookResult", as_json: bool, color: str) -> int:
    from teamlint.report import push

    if as_json:
        emit(push.as_json(verdict))
    else:
        with redirect_stdout(sys.stderr):  # tools that call git show only this
            stated = next(filter(None, (ref.report.scope.language for ref in verdict.push.refs)), None)
            emit(push.as_text(verdict, printed_language(None, stated)), color)
    return int(bool(verdict.push.refused))


def _change(path: Path | None, as_json: bool, *, install: bool) -> int:
    from teamlint.scaffold.machine import change_hooks

    outcomes = change_hooks(path, install=install)
    complete = all(change.action != "skipped" for outcome in outcomes for change in outcome.changes)
    if as_json:
        clones = [
            {
                "path": each.path,
                "teamai": each.is_teamais,
                "changes": [change._asdict() for change in each.changes],
                "next": [step._asdict() for step in each.steps],
            }
            for each in outcomes
        ]
        emit(log_json({"version": 1, "complete": complete, "clones": clones}))
    else:
        blocks = ["".join(f"{log_safe(line)}\n" for line in _lines(outcome)) for outcome in outcomes]
        if install and not any(outcome.is_teamais for outcome in outcomes):
            blocks.append("teamai keeps no clone on this machine. Run this again after each `teamai init`.\n")
        emit("\n".join(blocks))
    return int(not complete)


def _lines(outcome: "Installation") -> Iterator[str]:
    yield outcome.path + (" (teamai pushes from here)" if outcome.is_teamais else "")
    for _, action, path, detail in outcome.changes:
        yield f"  {action:8} {f'{path}: ' if path else ''}{detail}"
    if not outcome.changes:
        yield "  It has no hook of teamlint's."
    for text, snippet in outcome.steps:
        yield f"  Next: {text}"
        yield from (f"      {line}" for line in snippet.splitlines())
