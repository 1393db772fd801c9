"""What a run found, ready for any output format: placed, masked and sorted."""

from hashlib import sha256
from typing import Literal, NamedTuple

from teamlint.findings import LEVELS, Level, Position, Transition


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


class Replacement(NamedTuple):
    place: Place
    text: str


class Offer(NamedTuple):
    """A fix that was tried, and removes its finding."""

    title: str
    edits: tuple[Replacement, ...]
    renames: tuple[tuple[str, str], ...]  # each path with its new one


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
    key: tuple[str, ...] = ()  # what the fingerprint is made of, after the rule and the path
    content: str = ""  # for a finding about a whole file, a digest of that file
    commit: str | None = None  # for a leak in history: its place is in this commit's version of the file
    root_cause: str = ""
    transition: Transition | None = None
    custom_rule: tuple[str, Level] | None = None  # the summary and level of a house or plugin rule
    offer: Offer | None = None  # None beside a `fix` that was not tried
    fix_held: str | None = None  # why its fix is held back


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:32]


def fingerprint(rule: str, path: str, key: tuple[str, ...]) -> str:
    """Baselines store this, so its recipe is fixed. It holds no line number and no message."""
    return digest(rule, path, *key)


class Scope(NamedTuple):
    source: str
    files: int
    contexts: int
    suppressed: int
    skipped: dict[str, str]  # the reason, by path
    not_checked: list[str]
    base: str | None = None  # findings that this branch already had count as suppressed
    commits: int = 0  # scanned for leaks, one by one
    compared: bool = False  # with an earlier revision, so that the rules about a change ran
    language: str | None = None  # the team's own, from teamai.yaml
    only: tuple[str, ...] = ()  # the paths that the report is limited to
    elsewhere: dict[Level, int] | None = None  # the findings that this leaves out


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
