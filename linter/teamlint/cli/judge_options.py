"""What the commands that call a judge have in common."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from teamlint.scoring.judges.call import TIMEOUT, Wishes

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


@contextmanager
def interrupted_by_signals() -> Iterator[None]:
    """Being told to end, or losing the terminal, then cleans up as Ctrl-C does."""
    is_main = threading.current_thread() is threading.main_thread()
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    taken = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]  # `nohup` keeps its meaning
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
