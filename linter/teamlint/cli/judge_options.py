"""What the commands that call a judge have in common."""

import signal
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

import click

from teamlint.scoring.judges.call import TIMEOUT, Wishes
from teamlint.scoring.judges.signals import on_ending_signals

_LONGEST_TIMEOUT = 1500  # a call must end within its lease


def wish_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds --tool, --model and --timeout, which the command gets as `wishes`."""

    @click.option("--tool", metavar="ID", help="The judge: a CLI such as claude, or the API anthropic or openai.")
    @click.option("--model", metavar="NAME", help="A model or an alias, in place of the scorer's.")
    @click.option(
        "--timeout",
        metavar="SECONDS",
        type=click.IntRange(1, _LONGEST_TIMEOUT),
        default=int(TIMEOUT),
        help=f"How long one call may take. The default is {TIMEOUT:g}.",
    )
    @wraps(command)
    def with_wishes(tool: str | None, model: str | None, timeout: int, **options: Any) -> int:
        return command(wishes=Wishes(tool, model, timeout), **options)

    return with_wishes


def interrupted_by_signals() -> AbstractContextManager[None]:
    """Being told to end, or losing the terminal, then cleans up as Ctrl-C does."""
    return on_ending_signals(signal.default_int_handler)
