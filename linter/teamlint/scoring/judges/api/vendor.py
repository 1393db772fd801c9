"""The profile of an API judge: what differs from one API to another."""

from collections.abc import Callable, Mapping
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from teamlint.scoring.store.json import Json, at, compact, present, string_at

_MOST_TOKENS = 10**12


class Ending(Enum):
    COMPLETE = auto()
    REFUSED = auto()
    CUT_OFF = auto()
    OFF_SCHEMA = auto()


class Format(IntEnum):
    """How a request asks for JSON, besides in its prompt. Each is tried if the server refuses the one before."""

    SCHEMA = auto()
    OBJECT = auto()
    NONE = auto()


class Question(NamedTuple):
    prompt: str
    schema: Json
    model: str
    effort: str | None
    temperature: float | None = None
    format: Format = Format.SCHEMA


class Completion(NamedTuple):
    ending: Ending
    text: str  # the answer, else what the server said of its ending
    cuts_prompts: bool = False  # whether this server is known to, without an error


class Vendor(NamedTuple):
    keys: Mapping[str, str]  # the header for each variable; the first that is set counts
    base_variable: str
    default_base: str
    paths: tuple[str, ...]  # after a base URL that does not end in `/v1`, in the order tried
    base_advice: str
    headers: Mapping[str, str]
    request: Callable[[Question, str], Json]  # also given the endpoint's host
    completion: Callable[[Any], Completion | None]  # None for a body that is no reply of this API
    usage: Callable[[Any], Json]


def text_of(content: Any) -> str:
    """The text of a string, an object or a list of blocks, without the blocks of thinking."""
    if isinstance(content, list):
        return "".join(string_at(block, "text") for block in content if at(block, "type") in ("text", None))
    return compact(content) if isinstance(content, dict) else string_at(content)


def tokens(body: Any, inputs: tuple[str, ...], output: str) -> Json:
    """The sum of the named counts under `usage`. A count that is not there is left out, not taken as 0."""

    def total(*names: str) -> int | None:
        counts = (at(body, "usage", name) for name in names)
        usable = [count for count in counts if type(count) is int and 0 <= count < _MOST_TOKENS]
        return sum(usable) if usable else None

    return present(inputTokens=total(*inputs), outputTokens=total(output))


def typed(schema: Json) -> Json:
    """The schema with a `type` beside each `enum` of strings, which strict modes ask for."""
    if "properties" in schema:
        return schema | {"properties": {name: typed(each) for name, each in schema["properties"].items()}}
    if "enum" in schema and all(isinstance(value, str) for value in schema["enum"]):
        return {"type": "string"} | schema
    return schema
