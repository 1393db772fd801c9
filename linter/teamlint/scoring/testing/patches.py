"""The files that a git patch changes."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

_HUNK = re.compile(r"@@ -[0-9]+(?:,([0-9]{1,12}))? \+[0-9]+(?:,([0-9]{1,12}))? @@")
_QUOTED = r'"(?:[^"\\]|\\[0-3][0-7][0-7]|\\[abfnrtv"\\])*+"'
_START = "diff --git "


class Change(NamedTuple):
    path: str
    added: int
    removed: int
    deleted: bool = False
    binary: bool = False
    renamed_from: str | None = None


def changes_in(diff_text: str) -> list[Change]:
    """One for each path, summed where the text joins several patches."""
    changes: dict[str, Change] = {}
    for change in _each_change(diff_text):
        if earlier := changes.get(change.path):
            change = change._replace(added=earlier.added + change.added, removed=earlier.removed + change.removed)
        changes[change.path] = change
    return list(changes.values())


def _each_change(text: str) -> Iterator[Change]:
    for section in re.split(f"(?m)^(?={_START})", text.removeprefix("\ufeff")):
        change, old = Change("", 0, 0), ""
        lines = iter(section.split("\n"))
        for line in lines:
            line = line.removesuffix("\r")
            if line.startswith(_START):
                change = change._replace(path=_path_named_twice(line.removeprefix(_START)))
            elif hunk := _HUNK.match(line):
                added, removed = _count(lines, int(hunk[1] or 1), int(hunk[2] or 1))
                change = change._replace(added=change.added + added, removed=change.removed + removed)
            elif line.startswith(("rename to ", "copy to ")):
                change = change._replace(path=_unquoted(line.split(" ", 2)[2]))
            elif line.startswith("rename from "):
                change = change._replace(renamed_from=_unquoted(line.split(" ", 2)[2]))
            elif line.startswith("deleted file mode "):
                change = change._replace(deleted=True)
            elif line.startswith(("Binary files ", "GIT binary patch")):
                change = change._replace(binary=True)
            elif line.startswith("--- "):
                old = _marked_path(line)
            elif line.startswith("+++ ") and not section.startswith(_START):  # a patch without git's headers
                if change.path:
                    yield change
                new = _marked_path(line)
                change = Change(old if new == "/dev/null" else new, 0, 0, deleted=new == "/dev/null")
        if change.path:
            yield change


def _count(lines: Iterator[str], old: int, new: int) -> tuple[int, int]:
    """Reads a hunk by its stated length, since a removed `-- x` looks just like a header."""
    added = removed = 0
    while (old > 0 or new > 0) and (line := next(lines, None)) is not None:
        added += line.startswith("+")
        removed += line.startswith("-")
        old -= not line.startswith(("+", "\\"))
        new -= not line.startswith(("-", "\\"))
    return added, removed


def _path_named_twice(names: str) -> str:
    """From `a/x y b/x y`, whose halves are equally long. A rename gives its names on later lines."""
    old, new = _unquoted(names[: len(names) // 2]), _unquoted(names[len(names) // 2 + 1 :])
    return new if old == new else new.partition("/")[2]


def _marked_path(line: str) -> str:
    return re.sub("^[ab]/", "", _unquoted(line[4:].partition("\t")[0]))


def _unquoted(name: str) -> str:
    if not re.fullmatch(_QUOTED, name):
        return name
    return (
        codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape").encode("latin-1").decode(errors="replace")
    )
