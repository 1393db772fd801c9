"""The AI tools that teamai delivers to, the makers of their models, and a team's own instances of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint.findings import Fault, Span
from teamlint.releases import Release
from teamlint.team.documents import Document, Documents
from teamlint.team.layout import survey
from teamlint.wording import correction, listed, quote, suggestion


class Tool(NamedTuple):
    id: str
    is_known: bool = True  # to the release that reads the team
    takes_agents: bool = True
    alias_fallback: str | None = None  # whose entry it uses in an alias that has none for it
    extras_parent: str | None = None  # whose `tool_extras` it inherits
    extras_id: str | None = None  # whose `tool_extras` it gets in place of its own
    effort_field: str | None = None
    takes_model: bool = True  # from an agent's `model`
    takes_markdown_agents: bool = False
    runs_steps: bool = False
    judges: bool = False
    has_launcher: bool = False  # teamlint can run it as a judge too
    mcp_transports: tuple[str, ...] = ("stdio", "http", "sse")
    agent_format: str = "markdown"  # of the file that teamai renders from a YAML agent
    hook_events: tuple[str, ...] | None = None  # the only ones that teamai 0.25.0 writes for it
    extends: str | None = None  # for a team's own instance of a tool

    @property
    def base(self) -> str:
        """The id under which aliases and `tool_extras` speak of this tool."""
        return self.extends or self.id


_NO_SSE = ("stdio", "http")
_CLAUDE = Tool(
    "claude", effort_field="effort", takes_markdown_agents=True, runs_steps=True, judges=True, has_launcher=True
)
_CODEX = Tool(
    "codex",
    effort_field="model_reasoning_effort",
    runs_steps=True,
    judges=True,
    has_launcher=True,
    mcp_transports=_NO_SSE,
    agent_format="toml",
)
_CURSOR_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")

TOOLS: dict[str, Tool] = {
    tool.id: tool
    for tool in (
        _CLAUDE,
        _CLAUDE._replace(id="claude-internal", alias_fallback="claude", mcp_transports=()),
        _CLAUDE._replace(id="tclaude", alias_fallback="claude", extras_parent="claude"),
        _CODEX,
        _CODEX._replace(id="codex-internal", alias_fallback="codex", mcp_transports=()),
        _CODEX._replace(id="tcodex", alias_fallback="codex", extras_parent="codex", mcp_transports=()),
        Tool(
            "opencode", effort_field="variant", runs_steps=True, judges=True, has_launcher=True, mcp_transports=_NO_SSE
        ),
        Tool(
            "codebuddy",
            effort_field="effort",
            takes_markdown_agents=True,
            runs_steps=True,
            judges=True,
            has_launcher=True,
        ),
        Tool("workbuddy", runs_steps=True, judges=True),
        Tool("qoder", effort_field="effort"),
        Tool("qoder-cn", alias_fallback="qoder", effort_field="effort"),
        Tool("cursor", judges=True, hook_events=_CURSOR_EVENTS),
        Tool("copilot", hook_events=(*_CURSOR_EVENTS, "PreToolUse", "SessionEnd")),
        Tool("kiro", agent_format="json"),
        Tool("zcode"),
        Tool("omp", takes_markdown_agents=True),
        Tool("joycode", takes_markdown_agents=True, mcp_transports=()),
        Tool("muse"),
        Tool("trae"),
        Tool("trae-cn"),
        Tool("agy", runs_steps=True, judges=True),
        Tool("pi", takes_agents=False, judges=True),
        Tool("openclaw", takes_agents=False, mcp_transports=()),
        Tool("hermes", takes_agents=False, mcp_transports=()),
        Tool("dsh", takes_agents=False, mcp_transports=()),
    )
}


def tools_of(release: Release) -> dict[str, Tool]:
    """Every tool, as this release delivers to it."""
    tools = {id: tool._replace(**release.tools.get(id, {})) for id, tool in TOOLS.items()}
    return {id: tool if tool.is_known else absent(tool) for id, tool in tools.items()}


def absent(tool: Tool) -> Tool:
    """The tool under a release that does not know it."""
    return Tool(tool.id, is_known=False, takes_agents=False, mcp_transports=(), hook_events=(), extends=tool.extends)


def unknown_tool(id: str) -> Tool:
    """A tool that a team declares. It is taken to do everything, so that it causes no finding."""
    return Tool(id, effort_field="effort", takes_markdown_agents=True, runs_steps=True, judges=True)


_MODEL_NAMES = {
    "anthropic": r"claude|opus|opusplan|sonnet|haiku|fable",
    "openai": r"gpt|chatgpt|codex|o[1345](?![0-9])",
    "google": r"gemini|gemma",
    "deepseek": r"deepseek",
    "alibaba": r"qwen|qwq",
    "zhipu": r"glm|chatglm",
    "moonshot": r"kimi",
    "tencent": r"hunyuan",
    "bytedance": r"doubao",
    "minimax": r"minimax",
    "xai": r"grok",
    "meta": r"llama|codellama",
    "mistral": r"mistral|mixtral|codestral|devstral|magistral",
}
# The other tools serve models of many makers.
_TOOL_MAKERS = {
    **dict.fromkeys(("claude", "claude-internal", "tclaude"), "anthropic"),
    **dict.fromkeys(("codex", "codex-internal", "tcodex"), "openai"),
}


def model_family(model: str | None, tool: str | None) -> str | None:
    """The maker, from the model's name or else from the tool's id. None if unknown, which matches no other."""
    # What stands before the last `/` is a provider, which may serve anyone's models.
    name = (model or "").lower().rpartition("/")[2]
    makers = "|".join(f"(?P<{maker}>{names})" for maker, names in _MODEL_NAMES.items())
    found = re.search(rf"(?<![a-z0-9])(?:{makers})(?![a-z])", name) if name else None
    return found.lastgroup if found else _TOOL_MAKERS.get(tool or "")


MARKER = "TOOL.yaml"

_EXTENSIBLE = ("claude", "codex")


def load_instances(documents: Documents, shipped: dict[str, Tool]) -> Iterator[Tool]:
    """Loads the team's tool instances.

    A broken instance is still a tool, so that the files which name it get no finding.
    """
    first: dict[str, Document] = {}
    for found in survey(documents.tree, "tools", MARKER):
        name = found.name if found.marker else found.stem(".yaml")
        if not name:
            continue
        document = documents.yaml(found.marker or found.path, "tool")
        root = document.root
        if root and not (found.marker or "schemaVersion" in root or "extends" in root or root["name"].text == name):
            message = "teamai reads YAML files here as tool instances, and refuses this one"
            help = "Move it out of `tools/`, or give it `schemaVersion`, `name` and `extends`."
            document.faults.append(Fault("invalid", Span(document.path), message, help, "warn"))
            continue
        document.check_shape()
        _check_names(document, name, shipped)
        if first.setdefault(name, document) is not document:
            message = f"{quote(first[name].path)} has this name too. Every namespace counts, so teamai uses neither"
            document.reject(Span(document.path), message, "Rename one, or remove it.")
        if name not in shipped:
            base = shipped.get(root["extends"].text, shipped[_EXTENSIBLE[0]])
            yield base._replace(id=name, extends=base.id)


def _check_names(document: Document, name: str, shipped: dict[str, Tool]) -> None:
    written, base = document.root["name"], document.root["extends"]
    if written.string and written.text != name:
        message = f"the tool instance is named {quote(written.text)}, but its path says {quote(name)}"
        help = f"Write {quote(f'name: {name}')}, or rename it on disk."
        document.reject(written.span, message, correction(help, written.text, name, safe=True))
    choices = f"Extend {listed(_EXTENSIBLE, 'or')}."
    if base.string and base.text not in shipped:
        message = f"{quote(base.text)} is not a tool that teamai ships"
        document.reject(base.span, message, suggestion(base.text, shipped, choices))
    elif base.string and base.text not in _EXTENSIBLE:
        # Only a warning, since teamai means to allow more.
        message = f"no known release of teamai supports an instance of {quote(base.text)}"
        help = f"{choices} To move another tool's files, use `toolPaths` in `teamai.yaml`."
        document.faults.append(Fault("invalid", base.span, message, help, "warn"))
    if name in shipped and base.text in _EXTENSIBLE and base.text not in (name, shipped[name].alias_fallback):
        message = f"an instance named after the shipped tool {quote(name)} must extend that tool"
        document.reject(base.span, message, "Give the instance a name of its own.")
    for key in ("command", "home"):
        if name in shipped and key in document.root:
            message = f"an instance named after the shipped tool {quote(name)} may set only `paths`"
            document.reject(document.root[key].key_span, message, "Give the instance a name of its own.")
