"""Running the part of each check that depends on one file alone, on every core, and only where it may find something.

The cache and the other cores only ever say that a file is clean. Every finding is computed here, in this process, so
neither can change a result, and neither holds any text.
"""

import mmap
import os
import signal
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar

from teamlint.source.tree import File, Tree

A = TypeVar("A", bound=Hashable)
R = TypeVar("R")

# A pure function of a file and one argument, whose `repr` stands for all else that the result depends on.
Find = Callable[[File, A], Iterable[R]]

KEY_BYTES = 24

# Less than this is scanned before another process has started.
_BYTES_PER_WORKER = 500_000
_MOST_WORKERS = 15
_OPEN, _TAKEN, _CLEAN = range(3)

_Task = tuple[Find[Any, Any], File, Any]


class CleanFiles:
    """The keys of the scans that found nothing. A key is a hash of a function, its argument and a file."""

    def __init__(self, earlier: Iterable[bytes] = ()) -> None:
        self.earlier = set(earlier)
        self.used: set[bytes] = set()

    def __contains__(self, key: bytes) -> bool:
        return key in self.earlier or key in self.used


class Scanner:
    """The scans of one tree."""

    def __init__(self, tree: Tree, clean: CleanFiles | None = None) -> None:
        self.tree = tree
        self._clean = clean or CleanFiles()
        self._found: dict[bytes, list[Any]] = {}
        self._hashes: dict[str, bytes] = {}
        self._function_hash = cache(_function_hash)
        self._tasks: dict[bytes, int] = {}  # each one's place in `_states`
        self._states: mmap.mmap | bytearray = bytearray()

    def scan(self, find: Find[A, R], files: Mapping[str, A]) -> Iterator[tuple[File, list[R]]]:
        """The files in which it finds something."""
        for file in self.tree.stream(list(files)):
            if found := self.result(find, file, files[file.path]):
                yield file, found

    def result(self, find: Find[A, R], file: File, argument: A) -> list[R]:
        key = self._key(find, file, argument)
        if key in self._found:
            return self._found[key]
        if key not in self._clean and not self._take(key) and (found := list(find(file, argument))):
            self._found[key] = found
            return found
        self._clean.used.add(key)
        return []

    @contextmanager
    def helped(self, scans: Sequence[tuple[Find[Any, Any], Mapping[str, Any]]]) -> Iterator[None]:
        """While it is open, other cores work through these scans from the end, until they meet this process."""
        kept = {file.path: file for file in self.tree.preload({path: None for _, files in scans for path in files})}
        tasks = {
            key: (find, file, argument)
            for find, files in scans
            for path, argument in files.items()
            if (file := kept.get(path)) and (key := self._key(find, file, argument)) not in self._clean
        }
        workers: list[int] = []
        if count := _worker_count(sum(file.size for file in {file for _, file, _ in tasks.values()})):
            self._tasks, self._states = dict(zip(tasks, range(len(tasks)), strict=True)), mmap.mmap(-1, len(tasks))
            with suppress(OSError):  # no process is to be had
                workers += (_start_worker(list(tasks.values()), self._states) for _ in range(count))
        try:
            yield
        finally:
            for worker in workers:
                _stop_worker(worker)

    def _take(self, key: bytes) -> bool:
        """Whether a worker has found it clean. If not, the workers leave it to this process."""
        if (index := self._tasks.get(key)) is None:
            return False
        if self._states[index] == _CLEAN:
            return True
        self._states[index] = _TAKEN
        return False

    def _key(self, find: Find[A, R], file: File, argument: A) -> bytes:
        if file.path not in self._hashes:
            whole = sha256(ascii((file.path, file.size, file.error, file.is_binary)).encode())
            whole.update(file.data)
            self._hashes[file.path] = whole.digest()[:16]
        return self._function_hash(find, argument) + self._hashes[file.path]


def _function_hash(find: Find[Any, Any], argument: Hashable) -> bytes:
    return sha256(ascii((find.__module__, find.__qualname__, argument)).encode()).digest()[: KEY_BYTES - 16]


def _worker_count(size: int) -> int:
    """Forking is safe only in a process without threads, and has been tested only on Linux."""
    with suppress(OSError):
        # The kernel also counts the threads that `threading` did not start.
        if sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1:
            return min(len(os.sched_getaffinity(0)) - 1, size // _BYTES_PER_WORKER, _MOST_WORKERS)
    return 0


def _start_worker(tasks: list[_Task], states: mmap.mmap) -> int:
    """A bare fork, since `multiprocessing` takes longer to import than a second core would save."""
    if process := os.fork():
        return process
    try:
        os.closerange(0, 256)  # a pipe left open here would keep git, or the reader of our output, waiting
        for index in reversed(range(len(tasks))):
            if states[index] == _OPEN:  # two processes may take one task, which only wastes it
                states[index] = _TAKEN
                find, file, argument = tasks[index]
                if not list(find(file, argument)):
                    states[index] = _CLEAN
    finally:
        os._exit(0)


def _stop_worker(process: int) -> None:
    with suppress(ChildProcessError):  # it has ended, and our own parent told us to ignore SIGCHLD
        if not os.waitpid(process, os.WNOHANG)[0]:
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)
