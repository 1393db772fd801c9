"""The one table of the AI tools that teamai delivers to."""

from typing import NamedTuple


class Tool(NamedTuple):
    id: str
    takes_agents: bool = True
    alias_fallback: str | None = None  # whose entry it uses in an alias that has none for it
    extras_parent: str | None = None  # whose `tool_extras` it inherits
    effort_field: str | None = None
    takes_markdown_agents: bool = False
    runs_steps: bool = False
    judges: bool = False
    mcp_transports: tuple[str, ...] = ("stdio", "http", "sse")
    extends: str | None = None  # for a team's own instance of a tool

    @property
    def base(self) -> str:
        """The id under which aliases and `tool_extras` speak of this tool."""
        return self.extends or self.id


_NO_SSE = ("stdio", "http")
_CLAUDE = Tool("claude", effort_field="effort", takes_markdown_agents=True, runs_steps=True, judges=True)
_CODEX = Tool("codex", effort_field="model_reasoning_effort", runs_steps=True, judges=True, mcp_transports=_NO_SSE)

TOOLS: dict[str, Tool] = {
    tool.id: tool
    for tool in (
        _CLAUDE,
        _CLAUDE._replace(id="claude-internal", alias_fallback="claude", mcp_transports=()),
        _CLAUDE._replace(id="tclaude", alias_fallback="claude", extras_parent="claude"),
        _CODEX,
        _CODEX._replace(id="codex-internal", alias_fallback="codex", mcp_transports=()),
        _CODEX._replace(id="tcodex", alias_fallback="codex", extras_parent="codex", mcp_transports=()),
        Tool("opencode", effort_field="variant", runs_steps=True, judges=True, mcp_transports=_NO_SSE),
        Tool("codebuddy", effort_field="effort", takes_markdown_agents=True, runs_steps=True, judges=True),
        Tool("workbuddy", runs_steps=True),
        Tool("qoder", effort_field="effort"),
        Tool("qoder-cn", alias_fallback="qoder", effort_field="effort"),
        Tool("cursor"),
        Tool("copilot"),
        Tool("kiro"),
        Tool("zcode"),
        Tool("omp", takes_markdown_agents=True),
        Tool("joycode", takes_markdown_agents=True, mcp_transports=()),
        Tool("muse"),
        Tool("trae"),
        Tool("trae-cn"),
        Tool("agy", runs_steps=True),
        Tool("pi", takes_agents=False),
        Tool("openclaw", takes_agents=False, mcp_transports=()),
        Tool("hermes", takes_agents=False, mcp_transports=()),
        Tool("dsh", takes_agents=False, mcp_transports=()),
    )
}

# Whether these take an `effort` is not known, so none is reported as dropped.
EFFORT_UNCONFIRMED = ("agy",)
# Nor whether these can judge.
JUDGE_UNCONFIRMED = ("agy",)


def unknown_tool(id: str) -> Tool:
    """A tool that a team declares. It is taken to do everything, so that it causes no finding."""
    return Tool(id, effort_field="effort", takes_markdown_agents=True, runs_steps=True, judges=True)
