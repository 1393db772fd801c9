"""Doing one piece of work on a second core. `multiprocessing` costs more to import than that would save."""

import marshal
import os
import sys
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def has_spare_core() -> bool:
    """Forking is safe only in a process without threads, and has been tested only on Linux."""
    try:
        # The kernel also counts the threads that `threading` did not start.
        return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1 and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class Background(Generic[T]):
    """Starts `work` in a copy of this process. Its result must be made of plain lists, tuples, text and numbers."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._child: tuple[int, int] | None = None
        if not has_spare_core():
            return
        reader, writer = os.pipe()
        try:
            process = os.fork()
        except OSError:
            os.close(reader)
        else:
            if process == 0:
                _serve(work, writer)
            self._child = process, reader
        os.close(writer)

    def result(self) -> T:
        """If the copy did not start or did not finish, the work is done here."""
        if self._child:
            (process, reader), self._child = self._child, None
            with open(reader, "rb") as pipe:
                data = pipe.read()
            try:
                finished = os.waitpid(process, 0)[1] == 0
            except ChildProcessError:  # our own parent told us to ignore SIGCHLD, so the status is lost
                finished = False
            if finished:
                value: T = marshal.loads(data)
                return value
        return self._work()


def _serve(work: Callable[[], Any], writer: int) -> None:
    status = 1
    try:
        # A pipe that stayed open here would keep git, or whoever reads our output, waiting.
        os.closerange(0, writer)
        os.closerange(writer + 1, writer + 256)
        with open(writer, "wb") as pipe:
            pipe.write(marshal.dumps(work()))
        status = 0
    finally:
        os._exit(status)
