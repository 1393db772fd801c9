"""The interface for a team's own rules. With the command line, it is all that teamlint keeps stable."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

__all__ = ["Problem", "Repo", "Resource", "Rule"]


class Problem(NamedTuple):
    """One finding. With a `line`, it marks that line. Without, it concerns the whole file."""

    path: str
    message: str
    help: str
    line: int | None = None


class Resource(NamedTuple):
    name: str
    namespace: str | None
    path: str
    data: Mapping[str, Any]
    """Its YAML or frontmatter. Empty if it has none, or if that does not parse."""


class Repo(Protocol):
    """A team, as staged or committed if that is what is being linted. Paths are relative to its root."""

    @property
    def paths(self) -> Sequence[str]: ...

    def text(self, path: str) -> str | None:
        """A file's text. None if it is missing, unreadable or binary."""

    def resources(self, kind: str) -> Sequence[Resource]:
        """All of a kind: `skill`, `rule`, `agent`, `workflow`, `scorer`, `hook`, `mcp` or `env`."""


class Rule(NamedTuple):
    """Reported as `<plugin>/<id>`."""

    id: str
    level: Literal["fail", "warn", "info"]
    summary: str
    check: Callable[[Repo], Iterable[Problem]]
