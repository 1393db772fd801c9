"""What every source of files offers, wherever it keeps them."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple, Protocol

MAX_FILE_BYTES = 64 * 1024 * 1024
# Past this, text is scanned for leaks but not parsed.
MAX_CHARACTERS = 2_000_000
# Enough of a file to tell text from binary data.
HEAD_BYTES = 8192
NOT_IN_CLONE = "its content is not in this clone, which is partial or damaged"


class Entry(Enum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "symbolic link"
    SUBMODULE = "submodule"
    SPECIAL = "special file"


class Blob(NamedTuple):
    data: bytes = b""  # only the first HEAD_BYTES of a file over MAX_FILE_BYTES; a link's target
    size: int = 0
    error: str | None = None

    @classmethod
    def of(cls, data: bytes) -> "Blob":
        return cls(data, len(data))


class Store(Protocol):
    """A source of files. Paths are relative to the store's top and use `/`. The top itself is the empty string."""

    def has(self, path: str) -> bool: ...

    def entries(self, folder: str) -> dict[str, Entry]:
        """Everything but folders, at any depth below `folder`, by its path from there."""

    def listed_paths(self) -> Sequence[str]:
        """Every path in the store, or none if finding them would take a walk of the disk."""

    def read(self, paths: Sequence[str]) -> Iterator[Blob]: ...

    def object_id(self, path: str) -> str | None:
        """The name that git has for a file's content, if that is known without reading it."""

    def close(self) -> None: ...


class MemoryStore:
    """A few files that have been read already."""

    def __init__(self, blobs: dict[str, Blob]) -> None:
        self._blobs = blobs

    def has(self, path: str) -> bool:
        return path in self._blobs

    def entries(self, folder: str) -> dict[str, Entry]:
        prefix = folder and folder + "/"
        return {path[len(prefix) :]: Entry.FILE for path in self._blobs if path.startswith(prefix)}

    def listed_paths(self) -> Sequence[str]:
        return list(self._blobs)

    def read(self, paths: Sequence[str]) -> Iterator[Blob]:
        return (self._blobs[path] for path in paths)

    def object_id(self, path: str) -> str | None:
        return None

    def close(self) -> None:
        """Nothing stays open between reads."""


def join(*parts: str) -> str:
    return "/".join(filter(None, parts))
