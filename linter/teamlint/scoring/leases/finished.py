"""Remembering the runs whose sampled work all has labels, so that a driver's poll need not read them again.

It holds for as long as the run's file is unchanged and the log of labels has only grown.
"""

import zlib
from contextlib import suppress

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.store.files import read_bytes, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import parse


class FinishedRuns:
    """`identities` are those of `runs.index`."""

    def __init__(self, home: Home, log: bytes) -> None:
        self._path, self._install_id, self._log = home.path("cache", "finished.json"), home.install_id, log
        self.identities: set[str] = set()
        with suppress(ScoringError, ValueError, LookupError, TypeError):
            cached = parse(read_bytes(self._path) or "")
            if cached["basis"] == self._basis(cached["size"]):
                self.identities = set(cached["runs"])

    def remember(self, identities: set[str]) -> None:
        if identities != self.identities and (size := len(self._log)):
            with suppress(ScoringError):
                write_json(self._path, {"basis": self._basis(size), "size": size, "runs": list(identities)})

    def _basis(self, size: int) -> str:
        return f"{self._install_id} {zlib.crc32(memoryview(self._log)[:size])}"
