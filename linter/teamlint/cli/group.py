"""Parsing the command line. Each subcommand's module is imported only when it runs."""

import importlib
import os
from typing import TYPE_CHECKING

import click

from teamlint import __version__
from teamlint.errors import CannotRun

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_LINTING = ("check", "show", "impact", "doctor", "rules", "refs", "rename", "new", "init", "hook", "server")
_SCORING = ("runs", "score", "judge", "labels", "calibrate")
_MODULES = {name: name for name in (*_LINTING, *_SCORING)} | {"review": "check"}
_DEFAULT_COMMAND = "check"
_TAKE_A_NAME = ("--branch", "--base", "--config-from", "--commits-since", "--oldest-teamai", "--only")
_OWN_OPTIONS = ("--help", "-h", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__package__}.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and (not args or args[0] not in (*_MODULES, *_OWN_OPTIONS)):
            if args and not args[0].startswith("-") and not os.path.exists(args[0]):
                _refuse_mistyped_command(args[0])
            is_command = len(args) > 1 and args[-1] in _MODULES and args[-2] not in _TAKE_A_NAME
            # Most teams have a folder `rules`, but `--lang zh rules` asks for the list.
            if is_command and ("--lang" in args or not os.path.exists(args[-1])):
                raise CannotRun(f"`{args[-1]}` is a command. Put it before its options.")
            args = [_DEFAULT_COMMAND, *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        default = self.get_command(ctx, _DEFAULT_COMMAND)
        assert default
        return super().shell_complete(ctx, incomplete) + default.shell_complete(click.Context(default), incomplete)


@click.group(cls=_Commands, no_args_is_help=False, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="teamlint %(version)s")
def teamlint() -> None:
    """Lint a TeamAI team repo by computing what every member would receive, and judge agent work with its scorers.

    Without a command, runs `check`.
    """


def run_command() -> int:
    try:
        return teamlint.main(prog_name="teamlint", standalone_mode=False) or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "teamlint"
        raise CannotRun(f"{error.format_message()} See `{command} --help`.") from error
    except click.Abort as error:
        raise KeyboardInterrupt from error


def _refuse_mistyped_command(word: str) -> None:
    from teamlint.wording import nearest, quote

    if meant := nearest(word, _MODULES):
        raise CannotRun(f"{quote(word)} is neither a command nor a folder. Did you mean {quote(meant)}?")
