"""The store's files: private to the user, synced, and whole or absent after a crash."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from teamlint.errors import reason_of
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.store.json import compact, encoded, parse, why_unfit
from teamlint.wording import quote

_TEMPORARY = ".tmp-"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failed write into an error that names the file and the cause."""
    try:
        yield
    except OSError as error:
        message = f"{quote(str(path))} cannot be written: {reason_of(error)}. Fix that, and run it again."
        raise ScoringError("storage_failed", message) from error


def make_folder(folder: Path) -> None:
    """Makes a folder and its parents, each of them private."""
    if not os.path.isdir(folder):
        make_folder(folder.parent)
        with writing(folder):
            folder.mkdir(0o700, exist_ok=True)
            _sync_folder(folder.parent)


def write_file(path: Path, content: str | bytes, *, once: bool = False) -> None:
    """Replaces a file whole. `once` leaves one that is there, even if another process has just written it."""
    if once and os.path.exists(path):
        return
    make_folder(path.parent)
    with writing(path):
        handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=_TEMPORARY)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(encoded(content) if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if once:
                _put_unless_there(temporary, path)
            else:
                os.replace(temporary, path)
        finally:
            Path(temporary).unlink(missing_ok=True)
        _sync_folder(path.parent)


def write_json(path: Path, value: Any, *, once: bool = False) -> None:
    write_file(path, compact(value) + "\n", once=once)


def append_line(path: Path, line: str) -> None:
    """Appends under the caller's lock. A torn last line is closed first, and a failed write is taken back."""
    make_folder(path.parent)
    with writing(path), open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = os.fstat(file.fileno()).st_size
        file.seek(max(size - 1, 0))
        data = (b"\n" if size and file.read(1) != b"\n" else b"") + encoded(line) + b"\n"
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                file.truncate(size)
            raise
        if not size:
            _sync_folder(path.parent)


def read_bytes(path: Path) -> bytes | None:
    """A file's bytes, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read(os.fstat(file.fileno()).st_size)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        message = f"{quote(str(path))} cannot be read: {reason_of(error)}. Fix that, and run it again."
        raise ScoringError("storage_failed", message) from error


def read_json(path: Path, shape: str | None = None) -> Any:
    """A file's value. None if it is absent, or with a warning if it is damaged. `shape` names a schema."""
    if (data := read_bytes(path)) is None:
        return None
    try:
        value = parse(data)
    except ValueError:
        fault: str | None = "it is not JSON"
    else:
        if not (fault := why_unfit(shape, value) if shape else None):
            return value
    warn(f"{quote(str(path))} is left out, since {fault}.")
    return None


def names_in(folder: Path, suffix: str = "") -> list[str]:
    """A folder's names, sorted, without the suffix, and without files that are still being written."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(name.removesuffix(suffix) for name in names if name.endswith(suffix) and not name.startswith("."))


def remove(path: Path) -> None:
    """Removes a file or a folder, if it is there. A link is removed, never followed."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    else:
        with writing(path):
            path.unlink(missing_ok=True)


def _put_unless_there(temporary: str, path: Path) -> None:
    try:
        os.link(temporary, path)
    except OSError:  # it is there by now, or this file system has no links
        if not os.path.exists(path):
            os.replace(temporary, path)


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # not every file system can
            handle = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)
