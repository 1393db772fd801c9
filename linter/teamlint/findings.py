"""What a rule reports, and where."""

from typing import Literal, NamedTuple

Level = Literal["fail", "warn", "info"]
LEVELS: tuple[Level, ...] = ("fail", "warn", "info")

NESTING = "namespaces do not nest"  # a root cause that shows in manifests and in every kind's folder


class Span(NamedTuple):
    """Code-point offsets into a file's decoded text. Without offsets, the whole file or folder."""

    path: str  # relative to the team root
    start: int | None = None
    end: int | None = None


class Note(NamedTuple):
    """A second place that explains a finding."""

    span: Span
    message: str


class Fix(NamedTuple):
    """The one right answer: `text` in place of `span`, or for a whole file, `text` as its new path.

    A safe fix only lets teamai read a file that it refuses. Any other puts into effect something that
    teamai passes over today, and so changes what members of a working team receive.
    """

    span: Span
    text: str
    safe: bool = True


class Transition(NamedTuple):
    """What a change replaces, and with what. Neither holds an env value or a secret."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Finding(NamedTuple):
    rule: str
    level: Level
    check: str  # teamai's category
    span: Span
    message: str
    help: str
    contexts: tuple[str, ...] = ()
    related: tuple[Note, ...] = ()
    fix: Fix | None = None
    review_fails: bool = False  # it does little harm, but teamai's own review fails it, and so does that profile
    root_cause: str = ""  # findings that share one are reported as one
    transition: Transition | None = None  # set if it is about a change, and not about the tree


FaultKind = Literal[
    "unreadable", "encoding", "limit", "syntax", "frontmatter", "invalid", "unknown-key", "dropped", "stray"
]


class Cause(NamedTuple):
    """A message and its help. One that other code must recognise is a constant, and is told by identity."""

    message: str
    help: str


class Fault(NamedTuple):
    """Something wrong inside one file, found while loading it. A rule turns it into a finding."""

    kind: FaultKind
    span: Span
    message: str
    help: str
    level: Level = "fail"
    related: tuple[Note, ...] = ()
    fix: Fix | None = None
    cause: Cause | None = None  # of a syntax error
    without_value: Cause | None = None  # for a wrong value: the words to use where it may be a secret
    root_cause: str = ""


class Position(NamedTuple):
    """A line and a column. Both count from 1, and columns count code points."""

    line: int
    column: int
