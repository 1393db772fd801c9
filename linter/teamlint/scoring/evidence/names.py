"""File names for what a run, a repo or a scorer has named, none of which can be trusted."""

import re
import sys

from teamlint.scoring.store.json import digest, encoded

_ORDINARY = re.compile(r"\w[\w.\[\]#@+~ -]*")
_LONGEST = 160  # bytes, which leaves room for a suffix
# Also as NTFS and HFS+ read it.
_GIT_FOLDER = re.compile(r"(?i)(?:\.git|git~1)[. ]*")
_IGNORED_BY_HFS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_NOT_IN_A_NAME = re.compile('[\0-\x1f\ud800-\udfff\\\\:*?"<>|]' if sys.platform == "win32" else "[\0\ud800-\udfff]")


def file_name(name: str) -> str:
    """An ordinary name as it is. Any other is spelled plainly, with a digest that keeps it apart."""
    if _ORDINARY.fullmatch(name) and len(encoded(name)) <= _LONGEST:
        return name
    plain = re.sub(r"[^A-Za-z0-9]+", "-", name)[:60].strip("-")
    return f"{plain or 'unnamed'}-{digest(name)[:12]}"


def is_safe_path(path: str) -> bool:
    """Whether it stays below its folder, and cannot make that folder a git repository."""
    names = path.split("/")
    is_git = any(_GIT_FOLDER.fullmatch(_IGNORED_BY_HFS.sub("", name)) for name in names)
    return not (is_git or {"", ".", ".."}.intersection(names) or _NOT_IN_A_NAME.search(path))


class Names:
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
