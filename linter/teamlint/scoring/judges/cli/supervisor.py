"""The supervisor: a program that runs one judge, and ends every process that the judge started.

It reads its orders as one line of JSON. A second line means stop. If its input ends instead, teamlint has been
killed, and it removes the scratch folder too. It imports nothing of teamlint, so that it starts quickly.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from threading import Event, Thread
from typing import Any

_PR_SET_CHILD_SUBREAPER = 36
_GRACE = 1.0  # seconds, in which a tool can finish writing a login
_PATIENCE = 5.0
_PAUSE = 0.02


class ProcessTree:
    """The processes below this one. Linux hands it the orphans. Elsewhere they must be seen beforehand."""

    def __init__(self) -> None:
        self._seen: set[Any] = set()
        self.adopts = False
        if sys.platform == "linux":
            with suppress(ImportError, OSError, AttributeError):
                import ctypes

                self.adopts = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0

    def living(self) -> list[Any]:
        import psutil

        self._seen.update(psutil.Process().children(recursive=True))
        found = []
        for process in self._seen:
            with suppress(psutil.Error):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def end(self) -> None:
        if self.adopts and not _has_children():
            return
        import psutil

        start, asked = time.monotonic(), set()
        while (living := self.living()) and time.monotonic() - start < _PATIENCE:
            for process in living:
                with suppress(psutil.Error):
                    if time.monotonic() - start > _GRACE:
                        process.kill()
                    elif process not in asked:
                        asked.add(process)
                        process.terminate()
            time.sleep(_PAUSE)
        if self.adopts:
            _has_children()


def _has_children() -> bool:
    """Whether any child is left, after collecting those that have ended."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _line() -> bytes:
    """A line of input, unbuffered: a thread that holds a buffer's lock would keep the interpreter from ending."""
    line = b""
    while not line.endswith(b"\n") and (more := os.read(0, 1 << 16)):
        line += more
    return line


def _run(orders: dict[str, Any], stop: Event) -> dict[str, Any]:
    tree = ProcessTree()
    try:
        with open(orders["input"], "rb") as input:
            judge = subprocess.Popen(
                orders["command"], cwd=orders["folder"], env=orders["variables"], stdin=input, start_new_session=True
            )
    except (OSError, ValueError) as error:
        return {"error": (getattr(error, "strerror", None) or str(error)).lower()}
    while (status := judge.poll()) is None and not stop.wait(_PAUSE if tree.adopts else 5 * _PAUSE):
        if not tree.adopts:
            tree.living()
    tree.end()
    if sys.platform != "win32" and not tree.adopts:
        with suppress(OSError):
            os.killpg(judge.pid, signal.SIGKILL)
    return {"status": status}


def main() -> None:
    first, _, early = _line().partition(b"\n")
    orders = json.loads(first)
    sys.path.append(orders["libraries"])
    stop, orphaned = Event(), Event()

    def listen() -> None:
        if not (early or _line()):
            orphaned.set()
        stop.set()

    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    Thread(target=listen, daemon=True).start()
    ending = _run(orders, stop)
    if orphaned.is_set():
        shutil.rmtree(orders["scratch"], ignore_errors=True)
    else:
        with open(orders["report"], "w") as report:
            json.dump(ending, report)


if __name__ == "__main__":
    main()
