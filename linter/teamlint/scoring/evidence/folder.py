"""An evidence folder: safe names for its files, which come from outside, and putting it in place whole."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from teamlint.scoring.store.files import make_folder, remove, writing
from teamlint.scoring.store.json import digest, encoded

_ORDINARY = re.compile(r"\w[\w.\[\]#@+~ -]*")
_LONGEST = 160  # bytes, which leaves room for a suffix
# Also as NTFS and HFS+ read it.
_GIT_FOLDER = re.compile(r"(?i)(?:\.git|git~1)[. ]*")
_IGNORED_BY_HFS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_NOT_IN_A_NAME = re.compile('[\0-\x1f\ud800-\udfff\\\\:*?"<>|]' if sys.platform == "win32" else "[\0\ud800-\udfff]")

READY = ".ready"

_DEEPEST = 200
# The fault lies in the name, and not in the disk.
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


def file_name(name: str) -> str:
    """A safe name for a file: an ordinary name as it is, any other spelled plainly and with a digest."""
    if _ORDINARY.fullmatch(name) and len(encoded(name)) <= _LONGEST:
        return name
    plain = re.sub(r"[^A-Za-z0-9]+", "-", name)[:60].strip("-")
    return f"{plain or 'unnamed'}-{digest(name)[:12]}"


def is_safe_path(path: str) -> bool:
    """Whether a path stays below its folder, and cannot make that folder a git repository."""
    names = path.split("/")
    is_git = any(_GIT_FOLDER.fullmatch(_IGNORED_BY_HFS.sub("", name)) for name in names)
    return not (is_git or {"", ".", ".."}.intersection(names) or _NOT_IN_A_NAME.search(path))


class UniqueNames:
    """Hands out each name once, even on a file system that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, stem: str, suffix: str = "") -> str:
        name, number = stem + suffix, 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{stem}~{number}{suffix}"
        self._taken.add(name.casefold())
        return name


def prompt_file(part: int) -> str:
    return "prompt.md" if part == 1 else f"prompt-{part}.md"


def is_ready(folder: Path) -> bool:
    return os.path.isfile(folder / READY)


class DraftFolder:
    """An evidence folder while it is written. Its files are private, and not synced: they can be built again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._folders = {""}

    def write(self, path: str, text: str) -> None:
        self.make_folder(path.rpartition("/")[0])
        with open(self._path / path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(encoded(text))

    def admit(self, path: str, text: str) -> bool:
        """Writes a file whose path comes from outside. False if no file can have that path here."""
        if not is_safe_path(path) or path.count("/") > _DEEPEST:
            return False
        try:
            self.write(path, text)
        except UnicodeEncodeError:
            return False
        except OSError as error:
            if error.errno in _BAD_NAME:
                return False
            raise
        return True

    def make_folder(self, path: str) -> None:
        if path not in self._folders:
            self.make_folder(path.rpartition("/")[0])
            (self._path / path).mkdir(0o700, exist_ok=True)
            self._folders.add(path)


@contextmanager
def drafting(folder: Path, *, clear: bool) -> Iterator[DraftFolder]:
    """A draft that becomes `folder` at the end, unless another process has made that ready meanwhile.

    `clear` drops a folder that is there and not ready.
    """
    temporary = folder.with_name(f"{folder.name}.tmp-{os.getpid()}-{os.urandom(3).hex()}")
    make_folder(folder.parent)
    try:
        with writing(folder):
            temporary.mkdir(0o700)
            draft = DraftFolder(temporary)
            yield draft
            # The marker moves with the files, so nobody can take them for an unfinished build.
            draft.write(READY, "")
            if clear:
                _empty_unless_ready(folder)
            _put_in_place(temporary, folder)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def _put_in_place(temporary: Path, folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
    try:
        os.rename(temporary, folder)
    except OSError:
        if not is_ready(folder):
            raise


def _empty_unless_ready(folder: Path) -> None:
    if sys.platform == "win32" or os.path.islink(folder) or os.path.isfile(folder):
        if not is_ready(folder):
            remove(folder)
        return
    with suppress(FileNotFoundError):
        # Through a handle, since by now the name may lead to another process's finished folder.
        handle = os.open(folder, os.O_RDONLY)
        try:
            names = os.listdir(handle)
            for name in () if READY in names else names:
                shutil.rmtree(name, ignore_errors=True, dir_fd=handle)
                with suppress(OSError):
                    os.unlink(name, dir_fd=handle)
        finally:
            os.close(handle)
