"""Definitions of names, and references to them."""

from typing import Literal, NamedTuple

from teamlint import kinds
from teamlint.findings import Span
from teamlint.resolve.audience import Audience
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.items import Item

RESOURCES = {kind.id: kind for kind in (kinds.SCORER, kinds.ALIAS, kinds.AGENT, kinds.WORKFLOW, kinds.SKILL)}
KINDS = (*RESOURCES, "role", "project", "namespace")

# What surrounds a name, which decides how another is spelt there.
Form = Literal["name", "path", "link", "pattern", "command", "symlink"]


class Definition(NamedTuple):
    """One of the things that go by a name. A namespace has one for each of its folders."""

    kind: str
    name: str
    span: Span  # the name as written; the whole file or folder, if only its path has it
    audience: Audience
    item: Item | None = None


class Home(NamedTuple):
    """A file or folder that is named after something."""

    kind: str
    name: str
    ending: str = ""


class Reference(NamedTuple):
    """A place where a name is written.

    Besides `KINDS`, its kind may be `prompt`, for a step's text file, or `model`, for a model that is no alias.
    """

    kind: str
    name: str
    span: Span  # the whole value, if YAML escapes the name or takes it from an anchor
    key: str  # the keys that lead to it, or a word for a place outside YAML
    user: Item | None = None  # the resource that it is part of
    declares: bool = False
    form: Form = "name"
    home: str | None = None  # for a part of a path, the file or folder that it leads to
    node: Node = MISSING  # the YAML value that holds it
    inside: tuple[int, int] = (0, 0)  # its offsets in that value


class Part(NamedTuple):
    """A name inside some text."""

    kind: str
    name: str
    start: int
    end: int
    home: str | None = None
