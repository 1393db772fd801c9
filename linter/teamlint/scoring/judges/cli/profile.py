"""The profile of a CLI judge, and the helpers that the tools' modules share."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.scoring.judges.call import Call
from teamlint.scoring.judges.cli.account import Account
from teamlint.scoring.judges.verify.canaries import Verification
from teamlint.scoring.store.json import Json, compact, parse, present

SUFFIX = ".evidence"
REQUEST = (
    "Judge the work as your instructions say, and reply with the JSON object alone. You may read the files in the "
    f"working directory, where settings and instructions for AI tools have `{SUFFIX}` added to their names.\n"
)


class Job(NamedTuple):
    """A call to a CLI judge, with the program, the user and the folders that it gets."""

    call: Call
    prompt: str
    executable: Path
    account: Account
    scratch: Path  # private to this call, and removed after it

    @property
    def work(self) -> Path:
        """The working directory: a copy of the evidence."""
        return self.scratch / "work"

    @property
    def home(self) -> Path:
        """An empty home, for a tool that cannot be told to ignore what is in the real one."""
        return self.scratch / "home"

    @property
    def answer(self) -> Path:
        """The file for a tool that writes its answer to one."""
        return self.scratch / "answer.json"


class Command(NamedTuple):
    """How to start a tool for a job."""

    arguments: Sequence[str]
    variables: Mapping[str, str]
    input: str
    files: Mapping[Path, str]  # to write first
    logins: Mapping[Path, Path]  # the user's own file, by where the tool looks for it
    provider: Any = None  # the user's settings that were passed on, whose keys must not be shown
    logins_in_place: Sequence[Path] = ()  # the tool finds these itself, and their keys must not be shown either
    more_path: Sequence[Path] = ()


class Reading(NamedTuple):
    """What a tool's output says."""

    answer: Any = None
    error: str | None = None  # in the tool's words
    signed_out: bool = False
    model: str | None = None
    usage: Json | None = None


class Profile(NamedTuple):
    """All that teamlint knows of a CLI judge and its variants."""

    access: str  # what it can do to the evidence: `read` or `full`
    sign_in: str  # a sentence of advice, with `{tool}`
    default_model: Callable[[str, Account], str | None]  # that the user's settings name, given the tool's id
    command: Callable[[Job], Command]
    read: Callable[[str, str], Reading]  # given its output and its errors
    # Names that it obeys in a project, besides its own dot folder. In lower case, since some file systems ignore case.
    settings_files: tuple[str, ...] = ()
    instruction_files: tuple[str, ...] = ()
    home_variable: str | None = None  # moves its folder in the user's home, but not a variant's
    verification: Verification | None = None  # None if no way is known to point it at the mock server


def records(output: str) -> list[Json]:
    """The lines that are JSON objects."""
    found = []
    for line in output.split("\n"):
        if line.lstrip().startswith("{"):
            try:
                found.append(parse(line))
            except ValueError:
                continue
    return found


def usage_of(inputs: Sequence[Any], outputs: Sequence[Any], dollars: Sequence[Any] = ()) -> Json | None:
    """The sums of whatever among them is a count or a price."""

    def tokens(counts: Sequence[Any]) -> int | None:
        usable = [count for count in counts if type(count) is int and 0 <= count < 2**40]
        return sum(usable) if usable else None

    cost = round(sum(each for each in dollars if type(each) in (int, float) and 0 < each < 2**40), 10)
    price = {"amount": cost, "unit": "USD"} if cost else None
    return present(inputTokens=tokens(inputs), outputTokens=tokens(outputs), cost=price) or None


def json_argument(value: Any) -> str:
    """JSON without the characters that Windows would obey on the way through an npm wrapper."""
    return re.sub(r"[&|<>^%!]", lambda found: f"\\u{ord(found[0]):04x}", compact(value))


def option(name: str, value: str | None) -> list[str]:
    return [name, value] if value else []
