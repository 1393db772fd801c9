"""Running a judge's process within limits of time and output, and leaving nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread, current_thread, main_thread
from types import FrameType
from typing import IO, NamedTuple, NoReturn

MOST_OUTPUT = 32 << 20

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_PAUSE = 0.02
_PATIENCE = 10.0


class Ended(NamedTuple):
    output: str
    errors: str
    status: int | None  # None if it did not end by itself
    not_started: str | None = None  # why
    cut_short: str | None = None  # why, to follow the tool's name


@contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    """A private folder, which is removed even if a signal ends the command."""
    with (
        on_ending_signals(_unwind),
        TemporaryDirectory(prefix="teamlint-judge-", dir=parent, ignore_cleanup_errors=True) as folder,
    ):
        yield Path(os.path.realpath(folder))


def supervise(
    command: Sequence[str],
    variables: Mapping[str, str],
    *,
    folder: Path,
    input: Path,
    scratch: Path,
    timeout: float,
    check: Callable[[], None],
) -> Ended:
    """Runs a command under the supervisor, which leaves no process behind. `check` is called often, and may raise."""
    report = scratch / "ended.json"
    psutil = find_spec("psutil")
    assert psutil
    places = {"folder": folder, "input": input, "scratch": scratch, "report": report}
    orders = {"command": command, "variables": variables, "libraries": Path(str(psutil.origin)).parents[1], **places}
    deadline, cut_short = time.monotonic() + timeout, None
    supervisor = subprocess.Popen(
        [sys.executable, "-I", "-S", _SUPERVISOR],
        env={name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH", "LANG") if name in os.environ},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert supervisor.stdout
    assert supervisor.stderr
    streams = [_Stream(supervisor.stdout), _Stream(supervisor.stderr)]
    try:
        _tell(supervisor, json.dumps(orders, default=str))
        while supervisor.poll() is None and not any(stream.overflows for stream in streams):
            check()
            if time.monotonic() > deadline:
                cut_short = f"did not answer within {timeout:g} s"
                break
            time.sleep(_PAUSE)
    finally:
        _stop(supervisor)
    output, errors = (stream.text() for stream in streams)
    if any(stream.overflows for stream in streams):
        cut_short = f"printed more than {MOST_OUTPUT >> 20} MB"
    try:
        ending = json.loads(report.read_bytes())
    except (OSError, ValueError):
        ending = {}
    return Ended(output, errors, ending.get("status"), ending.get("error"), cut_short)


class _Stream(Thread):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._data = bytearray()
        self.overflows = False
        self.start()

    def run(self) -> None:
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), 1 << 16):
                self.overflows = self.overflows or len(self._data) + len(chunk) > MOST_OUTPUT
                if not self.overflows:
                    self._data += chunk

    def text(self) -> str:
        self.join(_PATIENCE)
        return bytes(self._data).decode("utf-8", "replace")


def _tell(supervisor: subprocess.Popen[bytes], line: str) -> None:
    assert supervisor.stdin
    with suppress(OSError):  # it has ended
        supervisor.stdin.write(line.encode() + b"\n")
        supervisor.stdin.flush()


def _stop(supervisor: subprocess.Popen[bytes]) -> None:
    assert supervisor.stdin
    try:
        _tell(supervisor, "stop")
        supervisor.wait(_PATIENCE)
    except subprocess.TimeoutExpired:
        supervisor.kill()
        supervisor.wait()
    finally:
        with suppress(OSError):
            supervisor.stdin.close()


def _unwind(number: int, _: object) -> NoReturn:
    raise SystemExit(128 + number)


_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def on_ending_signals(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Handles SIGTERM and SIGHUP so that clean-up runs: in the main thread, unless already handled or ignored."""
    may_handle = current_thread() is main_thread()
    taken = [number for number in _ENDING if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def make_project_root(work: Path) -> None:
    """Makes an empty repository, since tools take settings and plugins from as far up as the nearest one."""
    for folder in ("objects", "refs"):
        (work / ".git" / folder).mkdir(parents=True)
    (work / ".git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")
