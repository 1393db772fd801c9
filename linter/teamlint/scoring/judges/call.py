"""One call to a judge: what it is given, and what comes back."""

from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from teamlint.scoring.store.json import Json

TIMEOUT = 600.0


class JudgeOptions(NamedTuple):
    """The user's flags."""

    tool: str | None = None
    model: str | None = None
    timeout: float = TIMEOUT


class Call(NamedTuple):
    tool: str
    evidence: Path  # a folder that holds `prompt.md`
    schema: Json  # of the answer
    model: str | None = None
    effort: str | None = None
    timeout: float = TIMEOUT
    untrusted: tuple[Path, ...] = ()  # repos from which no program may be run
    cancel: Event | None = None  # once set, the call ends soon with KeyboardInterrupt


class Reply(NamedTuple):
    answer: Any  # an object, or text that should hold one; not yet validated
    access: str  # `answer` or `read`
    model: str | None = None  # as the server named it
    usage: Json | None = None  # {inputTokens?, outputTokens?, cost?: {amount, unit}}
    output: str = ""  # all that was printed or returned, kept if the answer is of no use
