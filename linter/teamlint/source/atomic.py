"""Writing a file so that a crash leaves either the old one or the new one."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from teamlint.errors import CannotRun, reason_of
from teamlint.wording import quote


def replace_file(path: Path, data: bytes) -> None:
    """Keeps the owner and permissions of the file that it replaces. A link is replaced, never followed."""
    try:
        old = path.lstat() if path.is_file() and not path.is_symlink() else None
        handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".teamlint-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if old and hasattr(os, "chown"):
                with suppress(PermissionError):  # only root may give a file away
                    os.chown(temporary, old.st_uid, old.st_gid)
            os.chmod(temporary, old.st_mode if old else 0o644)
            os.replace(temporary, path)
        except BaseException:
            os.unlink(temporary)
            raise
    except OSError as error:
        raise _unwritten(path, error) from error


def replace_link(path: Path, target: bytes) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".teamlint-") as folder:
            os.symlink(os.fsdecode(target), Path(folder, "link"))
            os.replace(Path(folder, "link"), path)
    except OSError as error:
        raise _unwritten(path, error) from error


def _unwritten(path: Path, error: OSError) -> CannotRun:
    return CannotRun(f"{quote(str(path))} cannot be written, and is unchanged: {reason_of(error)}. Fix that first.")
