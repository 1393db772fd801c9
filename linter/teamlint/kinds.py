"""The one table of the kinds of resource: where each lies, what it is made of, and how teamai delivers it."""

from enum import Enum
from typing import Literal


class Unfiltered(Enum):
    """What a member gets whom no role or project filters."""

    ALL_ACTIVE = "every folder is active"
    ROOT_ONLY = "only the root is read"
    NO_REPEATS = "everything, but any repeated name is a clash"
    FIRST_COPY = "one copy of each name: the root's, else the first folder's"
    EVERYTHING = "everything, and nothing is replaced"


# What a kind's files are to a member's model: text that it follows, other text that it may read, or neither.
Content = Literal["instructions", "text", "data"]


class Kind:
    """A kind of resource. With no `marker`, `endings` or `list_file`, every file in its folder is one."""

    def __init__(
        self,
        id: str,
        noun: str,
        folder: str,
        unfiltered: Unfiltered,
        clash: str | None = None,
        *,
        key: str | None = None,
        marker: str | None = None,
        endings: tuple[str, ...] = (),
        list_file: str | None = None,
        content: Content = "instructions",
        is_parsed: bool = False,
        nests: bool = False,
        shares_unlisted: bool = False,
        filters_root: bool = False,
    ) -> None:
        self.id = id  # public, in JSON and for plugins
        self.noun = noun
        self.folder = folder
        self.unfiltered = unfiltered
        self.clash = clash  # what a name in two active namespaces does; None if both are delivered
        self.key = key or folder  # under `resources` in the manifests
        self.marker = marker  # the file that makes a folder one resource
        self.endings = endings  # of the files that are one resource each
        self.list_file = list_file  # the file whose entries are the resources
        self.content = content
        self.is_parsed = is_parsed or bool(list_file)  # teamai reads it, where it would only copy another
        self.nests = nests  # files count at any depth below a namespace
        self.shares_unlisted = shares_unlisted  # a folder that no manifest lists counts as the root
        self.filters_root = filters_root  # a member with a role or project gets no root item

    def __repr__(self) -> str:
        return f"<kind {self.id}>"

    @property
    def is_any_file(self) -> bool:
        return not (self.marker or self.endings or self.list_file)

    @property
    def is_held_whole(self) -> bool:
        """Whether one clash costs a member everything of this kind."""
        return self.clash is not None and self.unfiltered is not Unfiltered.ALL_ACTIVE

    @property
    def folds_namespaces(self) -> bool:
        """Whether a listed namespace finds a folder that differs in case."""
        return self.list_file is not None


_ALL, _ROOT, _EVERYTHING = Unfiltered.ALL_ACTIVE, Unfiltered.ROOT_ONLY, Unfiltered.EVERYTHING
_HELD = "teamai holds back all "

# fmt: off
# In the order in which reports list them.
KINDS = [
    SKILL := Kind("skill", "skill", "skills", Unfiltered.FIRST_COPY, _HELD + "skills",
                  marker="SKILL.md", filters_root=True),
    RULE := Kind("rule", "rule", "rules", _EVERYTHING,
                 key="knowledge", marker="RULE.md", endings=(".md",), nests=True),
    CLAUDEMD := Kind("claudemd", "claudemd file", "claudemd", _EVERYTHING,
                     key="knowledge", endings=(".md",)),
    AGENT := Kind("agent", "agent", "agents", Unfiltered.NO_REPEATS, _HELD + "agents",
                  marker="AGENT.md", endings=(".yaml", ".md"), is_parsed=True),
    VARIABLE := Kind("env", "env variable", "env", _ROOT, _HELD + "env variables",
                     list_file="env.yaml", content="data"),
    SECRET := Kind("secret", "secret", "env", _ROOT, _HELD + "secrets",
                   list_file="secrets.yaml", content="data"),
    HOOK := Kind("hook", "hook", "hooks", _ROOT, _HELD + "hooks",
                 marker="HOOK.yaml", list_file="hooks.yaml", content="text"),
    SERVER := Kind("mcp", "MCP server", "mcp", _ROOT, _HELD + "MCP servers",
                   marker="MCP.yaml", list_file="mcp.yaml", content="text"),
    PROFILE := Kind("profile", "model profile", "models", _ROOT, _HELD + "model profiles",
                    list_file="models.yaml", content="data"),
    ALIAS := Kind("alias", "alias", "models", _ROOT, "no alias loads",
                  list_file="aliases.yaml", content="data"),
    WORKFLOW := Kind("workflow", "workflow", "workflows", _ALL, "it cannot run",
                     marker="WORKFLOW.yaml", endings=(".yaml",), is_parsed=True),
    SCORER := Kind("scorer", "scorer", "scorers", _ALL, "teamai uses none of them",
                   marker="SCORER.md", endings=(".md",), content="text", is_parsed=True, shares_unlisted=True),
    DRIVER := Kind("driver", "driver", "drivers", _ALL, "no run can start with it",
                   key="workflows", marker="DRIVER.yaml", endings=(".yaml",), content="data", is_parsed=True),
    RUNTIME := Kind("runtime", "runtime", "runtimes", _ALL, "no run can start with it",
                    key="workflows", marker="RUNTIME.yaml", endings=(".yaml",), content="data", is_parsed=True),
    SANDBOX := Kind("sandbox", "sandbox profile", "sandboxes", _ALL, "no run can start with it",
                    key="workflows", marker="SANDBOX.yaml", endings=(".yaml",), content="data", is_parsed=True),
    SUITE := Kind("benchmark", "benchmark suite", "benchmarks", _ALL, "neither runs",
                  marker="SUITE.yaml", content="data", is_parsed=True),
    PROMPT := Kind("prompt", "prompt file", "prompts", _ALL, "teamai cannot choose between them"),
    DOC := Kind("doc", "doc", "docs", _EVERYTHING,
                content="text", shares_unlisted=True),
    WIKI := Kind("wiki", "wiki page", "teamwiki/evidence/code", _EVERYTHING,
                 key="wiki", content="data", shares_unlisted=True),
    LEARNING := Kind("learning", "learning", "learnings", _ROOT,
                     content="text"),
]
# fmt: on


def prefixes(*contents: Content) -> tuple[str, ...]:
    """The folders of the kinds with such content, each with its `/`."""
    return tuple(dict.fromkeys(f"{kind.folder}/" for kind in KINDS if kind.content in contents))


def parsed_prefixes() -> tuple[str, ...]:
    """The folders whose files teamai parses, each with its `/`."""
    return ("manifest/", *dict.fromkeys(f"{kind.folder}/" for kind in KINDS if kind.is_parsed))
