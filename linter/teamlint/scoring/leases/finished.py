"""Remembering the runs whose sampled work all has labels, so that a driver's poll need not read them again.

It holds for as long as the run's file is unchanged and the log of labels has only grown.
"""

import os
from contextlib import suppress

from teamlint.scoring.canon import parse
from teamlint.scoring.files import read_bytes, write_json
from teamlint.scoring.home import Home
from teamlint.scoring.labels.store import log_path
from teamlint.scoring.refusal import Refusal


class FinishedRuns:
    """Make it before the log is read. `identities` are those of `runs.index`."""

    def __init__(self, home: Home) -> None:
        self._path = home.path("cache", "finished.json")
        self._basis, self._size = home.install_id, 0
        self.identities: set[str] = set()
        with suppress(OSError, Refusal, ValueError, LookupError, TypeError):
            log = os.stat(log_path(home))
            self._basis, self._size = f"{home.install_id} {log.st_ino}", log.st_size
            cached = parse(read_bytes(self._path) or "")
            if cached["basis"] == self._basis and cached["size"] <= self._size:
                self.identities = set(cached["runs"])

    def remember(self, identities: set[str]) -> None:
        if identities != self.identities and self._size:
            with suppress(Refusal):
                write_json(self._path, {"basis": self._basis, "size": self._size, "runs": list(identities)})
