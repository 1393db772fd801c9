"""Locks on the store. The system holds them, so a killed process leaves none behind."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.store.files import make_folder, read_bytes, writing
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import parse
from teamlint.wording import quote

_PAUSE = 0.025
_PATIENCE = 20.0  # seconds; a holder is alive, and holds it for milliseconds
_TRIES_FOR_TEAMAI = 40


@contextmanager
def hold(home: Home, name: str, patience: float = _PATIENCE) -> Iterator[None]:
    """Holds the lock of this name against other processes and threads. It cannot be taken twice."""
    path = home.path("locks", name)
    home.prepare()
    make_folder(path.parent)
    lock = FileLock(path, mode=0o600)
    try:
        with writing(path):
            lock.acquire(timeout=patience, poll_interval=_PAUSE)
    except ScoringError as error:
        if isinstance(error.__cause__, Timeout):
            raise _busy(path) from None
        raise
    try:
        yield
    finally:
        lock.release()


def wait_for_teamai(home: Home) -> None:
    """Waits for the protocol's own lock: a file that names a process, and counts for as long as that one lives."""
    path = home.path("scores", "attempts.lock")
    for _ in range(_TRIES_FOR_TEAMAI):
        if not _is_alive(_holder(path)):
            return
        time.sleep(_PAUSE)
    raise _busy(path)


def _busy(path: Path) -> ScoringError:
    return ScoringError("busy", f"Another process holds {quote(str(path))}. Try again.")


def _holder(path: Path) -> object:
    try:
        content = parse(read_bytes(path) or "null")
    except ValueError:
        return None
    return content.get("pid") if isinstance(content, dict) else content


def _is_alive(pid: object) -> bool:
    if type(pid) is not int or pid <= 0 or sys.platform == "win32":  # there, any signal would end the process
        return False
    try:
        os.kill(pid, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
