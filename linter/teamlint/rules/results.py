"""What a run found, ready for any output format: placed, masked and sorted."""

from typing import Literal, NamedTuple

from teamlint.findings import LEVELS, Level, Position


class Excerpt(NamedTuple):
    """Part of one source line, with secrets masked. `start` and `end` index the marked text in it."""

    text: str
    start: int
    end: int


class Place(NamedTuple):
    path: str
    start: Position | None = None
    end: Position | None = None  # one past the last character


class Related(NamedTuple):
    place: Place
    message: str


class Result(NamedTuple):
    level: Level
    check: str
    rule: str
    message: str
    help: str
    place: Place
    excerpt: Excerpt | None
    contexts: tuple[str, ...]
    related: tuple[Related, ...]
    fingerprint: str
    fix: Literal["safe", "unsafe"] | None = None
    marked: str = ""  # a digest of the marked text alone, to recognise the finding in another revision


class Scope(NamedTuple):
    source: str
    files: int
    contexts: int
    suppressed: int
    skipped: dict[str, str]  # the reason, by path
    not_checked: list[str]
    base: str | None = None  # findings that this branch already had count as suppressed


class Report(NamedTuple):
    branch: str | None
    results: list[Result]
    scope: Scope

    @property
    def counts(self) -> dict[Level, int]:
        return {level: sum(result.level == level for result in self.results) for level in LEVELS}

    def reaches(self, level: Level) -> bool:
        """Whether any finding is at this level or a worse one."""
        return any(self.counts[each] for each in LEVELS[: LEVELS.index(level) + 1])
