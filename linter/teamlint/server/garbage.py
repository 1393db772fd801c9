"""Collecting garbage between edits, where nobody waits for it."""

import gc

_LINTS_BETWEEN_FULL = 200


class Collector:
    """Each lint leaves the last one's model, which is full of cycles, beside far more parsed files that stay.

    So what stays is frozen, which hides it from a collection. Only a rare full one frees what has died among that.
    """

    def __init__(self) -> None:
        self._teams: object = None
        self._lints = 0

    def after_lint(self, teams: object) -> None:
        self._lints += 1
        if teams == self._teams and self._lints < _LINTS_BETWEEN_FULL:
            gc.collect()
            return
        self._teams, self._lints = teams, 0
        gc.unfreeze()
        gc.collect()
        gc.freeze()
