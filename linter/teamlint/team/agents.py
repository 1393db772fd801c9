"""Agents: `agents/[<ns>/]<name>.yaml`, and the Markdown forms."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Span
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.documents import Documents
from teamlint.team.items import Item
from teamlint.team.layout import survey
from teamlint.team.tools import Tool


class Agent(Item):
    @property
    def is_markdown(self) -> bool:
        """teamai copies such a file as it is, and resolves no alias in it."""
        return self.path.endswith(".md")

    def reaches(self, tool: Tool) -> bool:
        if self.is_markdown:
            return tool.takes_markdown_agents
        targets = self.node["targets"]
        if targets.type != "list":
            return tool.takes_agents
        return tool.takes_agents and (tool.id in targets.data or tool.base in targets.data)

    def reached(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        return tuple(filter(self.reaches, tools))

    def unpinned(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        """The tools for which `tool_extras` sets no model."""
        if "tool_extras" not in self.node:
            return tools
        return tuple(tool for tool in tools if not self.extra(tool, "model"))

    def extra(self, tool: Tool, key: str) -> Node:
        """A key of the tool's own `tool_extras`, else of those that it inherits."""
        extras = MISSING if self.is_markdown else self.node["tool_extras"]
        return extras[tool.base][key] or extras[tool.extras_parent or tool.base][key]


def load_agents(documents: Documents) -> Iterator[Agent]:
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
        yield Agent(kinds.AGENT, name, found.namespace, Span(document.path), document.root, folder)
