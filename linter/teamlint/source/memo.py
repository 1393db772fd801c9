"""What one run has worked out about single files, kept for the next run of the same process."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from teamlint.source.scanner import CleanFiles, R, Ts


class Memo(CleanFiles):
    """It holds parsed files and findings, so unlike the keys of clean files it never leaves memory."""

    def __init__(self) -> None:
        super().__init__()
        self._recent: dict[object, Any] = {}
        self._older: dict[object, Any] = {}

    def recall(self, function: Callable[[*Ts], R], *arguments: *Ts) -> R:
        key = function, arguments
        try:
            result: R = self._recent[key]
        except KeyError:
            result = self._recent[key] = self._older.pop(key) if key in self._older else function(*arguments)
        return result

    def unless_found_clean(self, found: Iterator[R], inputs: Hashable) -> Iterator[R]:
        is_clean = inputs is not None
        if inputs not in self._recent and inputs not in self._older:
            for each in found:
                is_clean = False
                yield each
        if is_clean:
            self._recent[inputs] = None

    def forget_unused(self) -> None:
        """Drops all that nothing has asked for since the last call."""
        self._older, self._recent = self._recent, {}
        self.known &= self.used
        self.used = set()
