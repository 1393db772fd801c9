"""What is wrong on this machine, as opposed to in the team repo."""

from typing import NamedTuple

from teamlint.findings import Level


class Problem(NamedTuple):
    level: Level
    id: str  # public, like a rule's
    message: str
    help: str
    path: str | None = None
    line: int | None = None
