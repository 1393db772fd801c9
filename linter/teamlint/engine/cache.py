"""The cache of clean files, which lets a repeated run skip what it has scanned. It holds only hashes."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

import teamlint
from teamlint.source.git import apparent_top
from teamlint.source.scanner import KEY_BYTES, CleanFiles
from teamlint.source.tree import Tree

MOST_FILES = 64
MOST_KEYS = 200_000  # in one file


@contextmanager
def open_cache(path: Path, trees: Sequence[Tree]) -> Iterator[CleanFiles]:
    """The cache for the repo at `path`. One that is lost, damaged or cannot be written only costs time."""
    repo = Path(os.path.realpath(path))
    repo = apparent_top(repo) or repo
    base = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(os.path.realpath(base if os.path.isabs(base) else os.path.expanduser("~/.cache"))) / "teamlint"
    if any(folder.is_relative_to(top) for top in (repo, *(tree.top for tree in trees if tree.top))):
        # A branch could bring a cache of its own.
        yield CleanFiles()
        return
    file = folder / f"clean-{sha256(ascii((str(repo), *_installation())).encode()).hexdigest()[:32]}"
    clean = CleanFiles(_read(file))
    yield clean
    if len(clean.known) > len(clean.earlier):
        current = clean.known & clean.used
        keys = [*current, *islice(clean.known - current, 2 * len(current))]  # with room for other branches
        with suppress(OSError):
            _write(file, b"".join(keys[:MOST_KEYS]))


def _installation() -> Iterator[object]:
    """All that changes with this teamlint or its libraries. A version would not: it is installed from any commit."""
    yield sys.version
    with suppress(OSError):  # installing a library touches its folder
        yield [os.stat(folder).st_mtime_ns for folder in sys.path if folder.endswith("-packages")]
    # In a checkout, the schemas lie beside `linter/`.
    for part in ("", "leaks", "rules", "source", "syntax", "team", "schemas", "../../schemas"):
        with suppress(FileNotFoundError), os.scandir(os.path.join(teamlint.__path__[0], part)) as entries:
            yield sorted((each.path, each.stat().st_mtime_ns) for each in entries if each.is_file())


def _read(file: Path) -> list[bytes]:
    """Damage cannot turn one key into another, so any bytes will do."""
    with suppress(OSError), file.open("rb") as stream:
        data = stream.read(MOST_KEYS * KEY_BYTES)
        return [data[start : start + KEY_BYTES] for start in range(0, len(data), KEY_BYTES)]
    return []


def _write(file: Path, data: bytes) -> None:
    """In place, since a reader that meets half a file only misses some keys."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.write_bytes(data)
    for old in sorted(file.parent.glob("clean-*"), key=os.path.getmtime)[:-MOST_FILES]:
        old.unlink()
