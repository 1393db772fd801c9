"""Agents: `agents/[<ns>/]<name>.yaml`, and the Markdown forms."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Fault, Span
from teamlint.releases import Quirk
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.documents import Documents
from teamlint.team.items import Item
from teamlint.team.layout import marker_of, survey
from teamlint.team.tools import TOOLS, Tool

_REQUIRED = ("name", "description", "instructions")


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
    unwritten: Collection[str] = ()  # the tools that lose only this agent, on a release that goes on

    @property
    def is_markdown(self) -> bool:
        """teamai copies such a file as it is, and resolves no alias in it."""
        return self.path.endswith(".md")

    @property
    def model(self) -> str | None:
        """A release that does not refuse a number writes it."""
        model = self.node["model"]
        return model.text if model.type in ("string", "number", "boolean") else None

    def reaches(self, tool: Tool) -> bool:
        if self.is_markdown:
            return tool.takes_markdown_agents
        if tool.id in self.unwritten:
            return False
        targets = self.node["targets"]
        if targets.type != "list" and not targets.string:  # teamai searches a text for the id, as it does a list
            return tool.takes_agents
        return tool.takes_agents and (tool.id in targets.data or tool.base in targets.data)

    def reached(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        if not (self.is_markdown or self.unwritten or "targets" in self.node):
            return tuple([tool for tool in tools if tool.takes_agents])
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
        own = tool.extras_id or tool.base
        return extras[own][key] or extras[tool.extras_parent or own][key]


def load_agents(documents: Documents, tools: Collection[Tool]) -> Iterator[Agent]:
    quirks = documents.release.quirks
    for found in survey(documents.tree, kinds.AGENT.folder, marker_of(kinds.AGENT, quirks)):
        if name := found.stem(".yaml"):
            document = documents.yaml(found.path, "agent")
            document.check_shape()
            if Quirk.AGENTS_UNCHECKED in quirks and all((document.root[key].string or "").strip() for key in _REQUIRED):
                document.soften("invalid")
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
        if not agent.is_markdown and document.is_valid:
            agent.abort = _abort(agent, tools, quirks)
            if abort := agent.abort or render_fault(agent, TOOLS["copilot"]):  # which says more than its shape does
                values = [node for node in agent.node.entries.values() if node.span == abort.span]
                spans = {
                    abort.span,
                    *(span for node in values for span in (node.key_span, *(it.span for it in node.items))),
                }
                document.faults = [fault for fault in document.faults if fault.span not in spans]
        yield agent


def _abort(agent: Agent, tools: Collection[Tool], quirks: Collection[Quirk]) -> Fault | None:
    """A value that teamai accepts, and then throws on."""
    targets, goes_on = agent.node["targets"], Quirk.RENDER_FAULTS_SKIPPED in quirks
    is_set = targets.type not in ("missing", "null") if goes_on else targets.type == "mapping" or targets.data
    if is_set and targets.type not in ("list", "string"):
        return Fault("invalid", targets.span, "`targets` is not a list", "Write it as `targets: [claude, codex]`.")
    # Copilot's own faults would stop few members' pulls, so they are left to a rule.
    at_risk = () if _is_plain(agent.node) else tools
    faults = {tool.id: fault for tool in at_risk if tool.id != "copilot" and (fault := render_fault(agent, tool))}
    if goes_on:  # such a release takes each letter of a text for a tool
        agent.unwritten = [tool.id for tool in tools if tool.id in faults or targets.type == "string"]
        return None
    return next(iter(faults.values()), None)


def render_fault(agent: Agent, tool: Tool) -> Fault | None:
    """What teamai throws on as it writes this tool's file of a YAML agent."""
    node = agent.node
    if _is_plain(node) or not agent.reaches(tool):
        return None
    allowed = node["tools"]
    if allowed.type == "null" and tool.agent_format != "toml" and tool.base != "opencode":
        return Fault("invalid", allowed.span, "`tools` has no value", "List the tools, or remove the key.")
    if tool.base == "copilot" and allowed and allowed.string is None and not _is_list_of_texts(allowed):
        return Fault("invalid", allowed.span, "`tools` is not a list of names", "Write it as `tools: [Read, Grep]`.")
    extras = node["tool_extras"][tool.extras_id or tool.base]
    for value in _with_inner(extras, node["model"]):
        if tool.agent_format == "toml" and any(item.type == "null" for item in value.items):
            return Fault("invalid", value.span, "a list for Codex holds a null, which TOML lacks", "Remove the item.")
        if tool.agent_format == "markdown" and value.style in ("!!set", "!!omap"):
            return Fault("invalid", value.span, f"teamai cannot write a `{value.style}`", "Write a list or a mapping.")
    if (header := agent.prompt_header([tool])) and not header.is_parsed and not header.is_script:
        message = "teamai takes the `---` that starts `instructions` for frontmatter, which does not parse"
        return Fault("invalid", node["instructions"].key_span, message, "Remove that line, or put text above it.")
    return None


def _is_plain(agent: Node) -> bool:
    """Whether it has nothing that any tool's renderer could throw on."""
    allowed, model = agent["tools"], agent["model"]
    has_odd_tools = allowed and allowed.string is None and not _is_list_of_texts(allowed)
    has_odd_model = bool(model.items)
    has_header = agent["instructions"].text.removeprefix("\ufeff").startswith("---")
    return not (has_odd_tools or has_odd_model or has_header or "tool_extras" in agent)


def _is_list_of_texts(node: Node) -> bool:
    return node.type == "list" and node.strings == node.items


def _with_inner(*nodes: Node) -> list[Node]:
    found = list(nodes)
    for each in found:
        found += [*each.entries.values(), *each.items]
    return found
