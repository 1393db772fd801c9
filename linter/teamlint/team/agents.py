"""Agents: `agents/[<ns>/]<name>.yaml`, and the Markdown forms."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Fault, Span
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.documents import Documents
from teamlint.team.items import Item
from teamlint.team.layout import survey
from teamlint.team.tools import Tool


class PromptHeader(NamedTuple):
    """A leading `---` block of `instructions`, which teamai takes for frontmatter when it renders Markdown."""

    language: str  # what follows the `---` on its line
    is_parsed: bool
    rest: str  # the prompt that is left

    @property
    def is_script(self) -> bool:
        return self.language.lower() in ("js", "javascript")


class Agent(Item):
    abort: Fault | None = None  # why pull stops at this agent

    @property
    def is_markdown(self) -> bool:
        """teamai copies such a file as it is, and resolves no alias in it."""
        return self.path.endswith(".md")

    def reaches(self, tool: Tool) -> bool:
        if self.is_markdown:
            return tool.takes_markdown_agents
        targets = self.node["targets"]
        if targets.type != "list" and not targets.string:  # teamai searches a text for the id, as it does a list
            return tool.takes_agents
        return tool.takes_agents and (tool.id in targets.data or tool.base in targets.data)

    def reached(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        return tuple(filter(self.reaches, tools))

    def prompt_header(self, tools: Iterable[Tool]) -> PromptHeader | None:
        text = "" if self.is_markdown else (self.node["instructions"].string or "").removeprefix("\ufeff")
        opening = re.match(r"---(?!-)(.*)", text)
        if not opening or not any(self.reaches(tool) and tool.agent_format == "markdown" for tool in tools):
            return None
        language, (block, _, rest) = opening[1].strip(), text[opening.end() :].partition("\n---")
        is_yaml = language.lower() in ("", "yaml", "yml", "json")
        is_parsed = isinstance(parse_yaml(self.path, block, FRONTMATTER), Node) if is_yaml else not block.strip()
        return PromptHeader(language, is_parsed, rest.strip())

    def unpinned(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        """The tools for which `tool_extras` sets no model."""
        if "tool_extras" not in self.node:
            return tools
        return tuple(tool for tool in tools if not self.extra(tool, "model"))

    def extra(self, tool: Tool, key: str) -> Node:
        """A key of the tool's own `tool_extras`, else of those that it inherits."""
        extras = MISSING if self.is_markdown else self.node["tool_extras"]
        return extras[tool.base][key] or extras[tool.extras_parent or tool.base][key]


def load_agents(documents: Documents, tools: Collection[Tool]) -> Iterator[Agent]:
    for found in survey(documents.tree, kinds.AGENT.folder, kinds.AGENT.marker):
        if name := found.stem(".yaml"):
            document = documents.yaml(found.path, "agent")
            document.check_shape()
        elif name := found.name if found.marker else found.stem(".md"):
            document = documents.markdown(found.marker or found.path, "markdown-agent", required=False)
            document.soften("syntax", "encoding")
            document.explain_unparsed(
                "a tool that reads YAML strictly skips the agent, or loses its description, `tools` and `model`"
            )
        else:
            continue
        folder = found.path if found.marker else None
        agent = Agent(kinds.AGENT, name, found.namespace, Span(document.path), document.root, folder)
        if not agent.is_markdown and document.is_valid and (abort := _abort(agent, tools)):
            agent.abort = abort
            spans = {abort.span, *(node.key_span for node in agent.node.entries.values() if node.span == abort.span)}
            document.faults = [fault for fault in document.faults if fault.span not in spans]
        yield agent


def _abort(agent: Agent, tools: Collection[Tool]) -> Fault | None:
    """A value that teamai accepts, and then throws on as it renders the agent."""
    targets, allowed = agent.node["targets"], agent.node["tools"]
    if targets.type == "mapping" or (targets.type not in ("list", "string") and targets.data):
        return Fault("invalid", targets.span, "`targets` is not a list", "Write it as `targets: [claude, codex]`.")
    reads_tools = (tool for tool in tools if tool.agent_format != "toml" and tool.base != "opencode")
    if allowed.type == "null" and any(map(agent.reaches, reads_tools)):
        return Fault("invalid", allowed.span, "`tools` has no value", "List the tools, or remove the key.")
    if (header := agent.prompt_header(tools)) and not header.is_parsed and not header.is_script:
        message = "teamai takes the `---` that starts `instructions` for frontmatter, which does not parse"
        return Fault("invalid", agent.node["instructions"].key_span, message, "Remove that line, or put text above it.")
    return None
