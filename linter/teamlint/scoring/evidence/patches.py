"""A patch for a prompt: in parts if it is long, and with the code around its changes."""

import re
from collections.abc import Iterator

from teamlint.scoring.evidence.truncate import pieces, units
from teamlint.scoring.test_results.risk import changes_in

_HUNK = re.compile(r"(?m)^@@ -[0-9,]+ \+([0-9]{1,12})(?:,([0-9]{1,12}))? @@")
_GOES_ON = "[… this file's diff goes on from the part before …]\n"
_LONG_CONTEXT = re.compile(r"(?m)^( .{500}).{20,}")
_MARGINS = (40, 20, 8)  # lines
_SMALL_FILE = 6_000


def by_file(patch: str) -> list[str]:
    start = "diff --git " if re.search("(?m)^diff --git ", patch) else r"--- .*\n\+\+\+ "
    return list(filter(None, re.split(f"(?m)^(?={start})", patch)))


def with_short_context(patch: str) -> str:
    """Unchanged lines are shortened, or a minified neighbour would make a small change a large prompt."""
    return _LONG_CONTEXT.sub(r"\1[… the rest of this unchanged line …]", patch)


def split(patch: str, limit: int) -> list[str]:
    """All of the patch, in parts within the limit. A file is divided only if it fits in none."""
    parts, size = [""], 0
    for piece in (piece for file in by_file(patch) for piece in _divided(file, limit)):
        if parts[-1] and size + units(piece) > limit:
            parts, size = [*parts, ""], 0
        parts[-1] += piece
        size += units(piece)
    return parts


def _divided(file: str, limit: int) -> Iterator[str]:
    if units(file) <= limit:
        yield file
        return
    lead = file.partition("\n")[0][: limit // 8] + "\n" + _GOES_ON
    for number, piece in enumerate(pieces(file, limit - units(lead) - 1)):
        yield lead * bool(number) + piece + "\n" * (not piece.endswith("\n"))


def changed_lines(patch: str) -> dict[str, list[range]]:
    """The lines that each file's hunks cover, from 0. A new or deleted file is in the patch whole, and is left out."""
    found: dict[str, list[range]] = {}
    for file in by_file(patch):
        for change in changes_in(file)[:1] if "\n@@ -0,0 " not in file and "\n+++ /dev/null" not in file else ():
            hunks = ((int(start) - 1, int(count or 1)) for start, count in _HUNK.findall(file))
            found.setdefault(change.path, []).extend(range(start, start + count) for start, count in hunks)
    return {path: hunks for path, hunks in found.items() if hunks}


def surroundings(text: str, hunks: list[range]) -> str | None:
    """A small file whole, and of a large one the lines around its hunks. None where those are too long to help."""
    if units(text) <= _SMALL_FILE:
        return text
    lines = text.removesuffix("\n").split("\n")
    for margin in _MARGINS:
        windows: list[list[int]] = []
        for hunk in sorted(hunks, key=lambda hunk: hunk.start):
            start, end = max(hunk.start - margin, 0), min(hunk.stop + margin, len(lines))
            if windows and start <= windows[-1][1]:
                windows[-1][1] = max(end, windows[-1][1])
            elif start < end:
                windows.append([start, end])
        shown = "".join(
            f"[lines {start + 1} to {end} of {len(lines)}]\n" + "\n".join(lines[start:end]) + "\n"
            for start, end in windows
        )
        if units(shown) <= _SMALL_FILE * len(windows):
            return shown or None
    return None
