"""Where a calibration keeps its evidence while it runs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from teamlint.scoring.store import lock
from teamlint.scoring.store.files import make_folder, names_in, remove, writing
from teamlint.scoring.store.home import Home


@contextmanager
def evidence_folder(home: Home) -> Iterator[Path]:
    """Each run locks its own, so one that is not locked was left by a run that was killed."""
    folder = home.path("calibration", "evidence", uuid4().hex)
    own = _lock_on(folder)
    try:
        with lock.hold(home, "calibration"):
            for name in names_in(folder.parent):
                _remove_unless_locked(folder.parent / name)
            make_folder(folder)
            with writing(folder):
                own.acquire()
        yield folder
    finally:
        own.release()
        remove(folder)


def _remove_unless_locked(folder: Path) -> None:
    with suppress(OSError):  # which filelock's Timeout is
        with _lock_on(folder):
            pass
        remove(folder)


def _lock_on(folder: Path) -> FileLock:
    return FileLock(folder / "lock", timeout=0, mode=0o600)
