"""The kinds of resource, how teamai delivers each, and one item of a kind."""

from enum import Enum
from typing import NamedTuple

from teamlint.findings import Span
from teamlint.syntax.nodes import MISSING, Node


class Unfiltered(Enum):
    """What a member gets whom no role or project filters."""

    ALL_ACTIVE = "every folder is active"
    ROOT_ONLY = "only the root is read"
    NO_REPEATS = "everything, but any repeated name is a clash"
    FIRST_COPY = "one copy of each name: the root's, else the first folder's"
    EVERYTHING = "everything, and nothing is replaced"


class Kind(NamedTuple):
    noun: str
    folder: str
    key: str  # under `resources` in the manifests
    unfiltered: Unfiltered
    clash: str | None  # what a name in two active namespaces does; None if both are delivered
    shares_unlisted: bool = False  # a folder that no manifest lists counts as the root
    filters_root: bool = False  # a member with a role or project gets no root item

    @property
    def is_held_whole(self) -> bool:
        """Whether one clash costs a member everything of this kind."""
        return self.clash is not None and self.unfiltered is not Unfiltered.ALL_ACTIVE

    @property
    def folds_namespaces(self) -> bool:
        """Whether a listed namespace finds a folder that differs in case."""
        return self.key in ("env", "hooks", "mcp", "models")


_ALL, _ROOT, _EVERYTHING = Unfiltered.ALL_ACTIVE, Unfiltered.ROOT_ONLY, Unfiltered.EVERYTHING

SKILL = Kind("skill", "skills", "skills", Unfiltered.FIRST_COPY, "teamai holds back all skills", filters_root=True)
RULE = Kind("rule", "rules", "knowledge", _EVERYTHING, None)
CLAUDEMD = Kind("claudemd file", "claudemd", "knowledge", _EVERYTHING, None)
AGENT = Kind("agent", "agents", "agents", Unfiltered.NO_REPEATS, "teamai holds back all agents")
VARIABLE = Kind("env variable", "env", "env", _ROOT, "teamai holds back all env variables")
SECRET = Kind("secret", "env", "env", _ROOT, "teamai holds back all secrets")
HOOK = Kind("hook", "hooks", "hooks", _ROOT, "teamai holds back all hooks")
SERVER = Kind("MCP server", "mcp", "mcp", _ROOT, "teamai holds back all MCP servers")
PROFILE = Kind("model profile", "models", "models", _ROOT, "teamai holds back all model profiles")
ALIAS = Kind("alias", "models", "models", _ROOT, "no alias loads")
WORKFLOW = Kind("workflow", "workflows", "workflows", _ALL, "it cannot run")
SCORER = Kind("scorer", "scorers", "scorers", _ALL, "teamai uses none of them", shares_unlisted=True)
PROMPT = Kind("prompt file", "prompts", "prompts", _ALL, "teamai cannot choose between them")
DOC = Kind("doc", "docs", "docs", _EVERYTHING, None, shares_unlisted=True)
WIKI = Kind("wiki page", "teamwiki/evidence/code", "wiki", _EVERYTHING, None, shares_unlisted=True)
LEARNING = Kind("learning", "learnings", "learnings", _ROOT, None)


class Item:
    """A broken file is still an item: it takes part in precedence, and its users get no finding."""

    def __init__(
        self,
        kind: Kind,
        name: str,
        namespace: str | None,
        span: Span,
        node: Node = MISSING,
        folder: str | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.namespace = namespace  # the folder's name as on disk; None at the root
        self.span = span  # the whole file, or an entry's name in it
        self.node = node  # missing if the file does not parse, or has no YAML
        self.folder = folder  # for a resource in folder form

    @property
    def path(self) -> str:
        return self.span.path

    def __repr__(self) -> str:
        return f"<{self.kind.noun} {self.name} in {self.path}>"
