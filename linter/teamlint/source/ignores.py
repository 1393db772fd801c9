"""What `.gitignore` files hide, for where git cannot be asked."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from teamlint.errors import CannotRun
from teamlint.source.store import Entry, join
from teamlint.wording import quote

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]  # each with its folder, the innermost first
_LONGEST_IGNORE_FILE = 100_000


def read_ignores(folder: str, data: bytes) -> Ignores:
    from teamlint.source.patterns import compile_patterns

    text = data.decode("utf-8-sig", "surrogateescape")
    if len(text) > _LONGEST_IGNORE_FILE:
        name = quote(join(folder, ".gitignore"))
        raise CannotRun(f"{name} is longer than {_LONGEST_IGNORE_FILE:,} characters. Shorten it, or run git init.")
    lines = []
    for line in text.splitlines():
        try:
            compile_patterns([line])
        except (ValueError, re.error):
            continue  # git passes over a malformed pattern too
        lines.append(line)
    return ((folder and folder + "/", compile_patterns(lines)),)


def is_ignored(path: str, entry: Entry, ignores: Ignores) -> bool:
    """The innermost `.gitignore` with an opinion decides."""
    for prefix, patterns in ignores:
        verdict = patterns.check_file(path[len(prefix) :] + ("/" if entry is Entry.FOLDER else "")).include
        if verdict is not None:
            return verdict
    return False


def ignore_test(read: Callable[[str], bytes]) -> Callable[[str, Entry], bool]:
    """Tells whether a path is hidden, or lies in a hidden folder. `read` gives a file's bytes, if it has any."""

    @cache
    def in_force(folder: str) -> Ignores:
        own = read_ignores(folder, data) if (data := read(join(folder, ".gitignore"))) else ()
        return own + (in_force(folder.rpartition("/")[0]) if folder else ())

    @cache
    def is_hidden(path: str, entry: Entry) -> bool:
        folder = path.rpartition("/")[0]
        return bool(folder and is_hidden(folder, Entry.FOLDER)) or is_ignored(path, entry, in_force(folder))

    return is_hidden
