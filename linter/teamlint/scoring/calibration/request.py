"""What the user asks of a calibration that calls a judge."""

from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.judges.call import TIMEOUT


class Request(NamedTuple):
    tool: str | None = None
    model: str | None = None
    repeats: int = 1
    jobs: int = 1
    timeout: float = TIMEOUT
    record: bool = False
    note: str | None = None
    compare_rubric: Path | None = None
    compare_tool: str | None = None
    compare_model: str | None = None
    compare_without_tests: bool = False
    panel: tuple[str, ...] = ()  # each `TOOL` or `TOOL:MODEL`

    @property
    def compares(self) -> bool:
        return any((self.compare_rubric, self.compare_tool, self.compare_model, self.compare_without_tests))
