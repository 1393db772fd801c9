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
from typing import Any, TypeVar, TypeVarTuple

from teamlint.source.tree import File, Tree

A = TypeVar("A", bound=Hashable)
R = TypeVar("R")
Ts = TypeVarTuple("Ts")

# A pure function of a file and one argument, whose `repr` stands for all else that the result depends on.
Find = Callable[[File, A], Iterable[R]]

KEY_BYTES = 24

# The first worker pays for itself by compiling the patterns. Each further one has to do that again.
_BYTES_FOR_A_WORKER, _BYTES_PER_WORKER = 30_000, 500_000
_OPEN, _TAKEN, _CLEAN = range(3)

_Task = tuple[Find[Any, Any], File, Any]


class CleanFiles:
    """The keys of the scans that found nothing. A key is a hash of a function, its argument and a file."""

    def __init__(self, earlier: Iterable[bytes] = ()) -> None:
        self.earlier = frozenset(earlier)
        self.known = set(self.earlier)
        self.used: set[bytes] = set()  # the keys that this run has asked about, clean or not

    def unless_clean(self, find: Callable[[], list[R]], *inputs: object) -> list[R]:
        """What `find` finds, which must depend only on the `repr` of the inputs."""
        key = _hash(inputs)[:KEY_BYTES]
        self.used.add(key)
        if key not in self.known and (found := find()):
            return found
        self.known.add(key)
        return []

    def recall(self, function: Callable[[*Ts], R], *arguments: *Ts) -> R:
        """Calls a pure function. A `Memo` keeps the result for equal arguments, so the caller must not change it."""
        return function(*arguments)

    def unless_found_clean(self, found: Iterator[R], inputs: Hashable) -> Iterator[R]:
        """A `Memo` skips this generator if it gave nothing for equal inputs. They are all that it reads, or None."""
        return found


class Scanner:
    """The scans of one tree."""

    def __init__(self, tree: Tree, clean: CleanFiles | None = None) -> None:
        self.tree = tree
        self.clean = clean or CleanFiles()
        self._busy_cores = 0
        self._planned: dict[object, tuple[object, dict[str, bytes]]] = {}  # by function: its files, and `_unknown`
        self._found: dict[bytes, list[Any]] = {}
        self._hashes: dict[str, bytes] = {}  # by path
        self._prefix = cache(lambda find, argument: _hash((find.__module__, find.__qualname__, argument))[:8])
        self._shared: dict[bytes, tuple[mmap.mmap, int]] = {}  # where the workers note the state of each task

    def scan(self, find: Find[A, R], files: Mapping[str, A]) -> Iterator[tuple[File, list[R]]]:
        """The files in which it finds something."""
        planned, keys = self._planned.get(find, (None, {}))
        keys = keys if planned is files else self._unknown(find, files)
        for file in self.tree.stream(list(keys)):
            if found := self._result(keys[file.path], find, file, files[file.path]):
                yield file, found

    def result(self, find: Find[A, R], path: str, argument: A) -> list[R]:
        """What it finds in any one file, or behind a link."""
        if path not in self._hashes:
            self._hashes[path] = _file_hash(self.tree.read(path))
        key = self._prefix(find, argument) + self._hashes[path]
        self.clean.used.add(key)
        return [] if key in self.clean.known else self._result(key, find, self.tree.read(path), argument)

    @contextmanager
    def helped(self, scans: Sequence[tuple[Find[Any, Any], Mapping[str, Any]]]) -> Iterator[None]:
        """While it is open, other cores work through these scans from the end, until they meet this process."""
        self._planned |= {find: (files, self._unknown(find, files)) for find, files in scans}
        tasks = {
            key: (find, file, files[path])
            for find, files in scans
            for path, key in self._planned[find][1].items()
            if key not in self._shared and (file := self.tree.kept(path))
        }
        workers: list[int] = []
        size = sum(file.size for file in {file for _, file, _ in tasks.values()})
        if (count := min((size - _BYTES_FOR_A_WORKER) // _BYTES_PER_WORKER + 1, _spare_cores() - self._busy_cores)) > 0:
            self._busy_cores += count
            states = mmap.mmap(-1, len(tasks))
            self._shared |= {key: (states, index) for index, key in enumerate(tasks)}
            with suppress(OSError):  # no process is to be had
                workers += (_start_worker(list(tasks.values()), states) for _ in range(count))
        try:
            yield
        finally:
            for worker in workers:
                _stop_worker(worker)

    def _unknown(self, find: Find[A, R], files: Mapping[str, A]) -> dict[str, bytes]:
        """The key of each file that is not known to be clean."""
        hashes, prefix, known = self._hashes, self._prefix, self.clean.known
        unhashed = self.tree.stream([path for path in files if path not in hashes])
        hashes |= {file.path: self.clean.recall(_file_hash, file) for file in unhashed}
        keys = {path: prefix(find, argument) + hashes[path] for path, argument in files.items()}
        self.clean.used.update(keys.values())
        return {path: key for path, key in keys.items() if key not in known}

    def _result(self, key: bytes, find: Find[A, R], file: File, argument: A) -> list[R]:
        if key not in self._found and key not in self.clean.known:
            if not self._take(key) and (found := self.clean.recall(_found_by, find, file, argument)):
                self._found[key] = found
            else:
                self.clean.known.add(key)
        return self._found.get(key, [])

    def _take(self, key: bytes) -> bool:
        """Whether a worker has found it clean. If not, the workers leave it to this process."""
        if key not in self._shared:
            return False
        states, index = self._shared[key]
        if states[index] == _CLEAN:
            return True
        states[index] = _TAKEN
        return False


def _found_by(find: Find[A, R], file: File, argument: A) -> list[R]:
    return list(find(file, argument))


def _hash(value: object) -> bytes:
    return sha256(ascii(value).encode()).digest()


def _file_hash(file: File) -> bytes:
    whole = sha256(f"{file.path!a} {file.size} {file.error!a} {file.is_binary}\n".encode())
    whole.update(file.data)
    return whole.digest()[: KEY_BYTES - 8]


def _spare_cores() -> int:
    """Forking is safe only in a process without threads, and has been tested only on Linux."""
    with suppress(OSError):
        # The kernel also counts the threads that `threading` did not start.
        if sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1:
            return len(os.sched_getaffinity(0)) - 1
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
