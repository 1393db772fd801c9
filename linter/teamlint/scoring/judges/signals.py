"""Turning a signal that would end the process at once into an exception, so that clean-up runs."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from types import FrameType

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def on_ending_signals(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """One that is already handled, or ignored as under `nohup`, is left so. Only the main thread can do this."""
    may_handle = current_thread() is main_thread()
    taken = [number for number in _ENDING if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
