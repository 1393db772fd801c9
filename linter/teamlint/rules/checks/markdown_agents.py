"""Agents in Markdown, which teamai copies without reading, and READMEs that it takes for resources."""

from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.checks.files import INVALID_ENCODING, INVALID_FRONTMATTER, INVALID_YAML, reported
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.rules.unparsed import note_unparsed
from teamlint.source.store import Entry
from teamlint.syntax.frontmatter import why_missing
from teamlint.syntax.schema import validate
from teamlint.team import kinds
from teamlint.team.agents import Agent
from teamlint.team.items import Item
from teamlint.team.layout import is_copied
from teamlint.team.texts import soften
from teamlint.wording import quote

INVALID_MARKDOWN_AGENT = Rule("invalid-markdown-agent", "fail", "format", "A Markdown agent cannot work as written.")
ALIAS_IN_MARKDOWN_AGENT = Rule(
    "alias-in-markdown-agent", "warn", "models", "A Markdown agent names an alias, which is never resolved."
)
README_AS_RESOURCE = Rule("readme-as-resource", "warn", "structure", "A README is delivered as an agent or a rule.")

_TO_YAML = "Write the agent as YAML, with its text under `instructions`"


@check(INVALID_MARKDOWN_AGENT, ALIAS_IN_MARKDOWN_AGENT, INVALID_FRONTMATTER, INVALID_YAML, INVALID_ENCODING)
def markdown_agents(lint: Lint) -> Iterator[Finding]:
    for agent in lint.team.agents:
        if not agent.is_markdown:
            continue
        document = lint.team.documents[agent.path]
        soften(document, "syntax", "encoding")
        yield from _check_folder(lint, agent)
        if agent.node:
            yield from _check_frontmatter(lint, agent)
        elif not document.faults and not is_readme(agent):
            yield reported(why_missing(agent.path, document.text)._replace(level="warn"), INVALID_FRONTMATTER)
    note_unparsed(
        lint,
        (lint.team.documents[agent.path] for agent in lint.team.agents if agent.is_markdown),
        loss="a tool that reads YAML strictly skips the agent, or loses its description, `tools` and `model`",
        unchecked="the agent's name, model and read-only claim",
    )


def _check_folder(lint: Lint, agent: Agent) -> Iterator[Finding]:
    for path, entry in lint.team.tree.below(agent.folder) if agent.folder else ():
        if entry in (Entry.LINK, Entry.SPECIAL) and is_copied(path) and "/." not in path:
            message = f"a {entry.value} in its folder keeps teamai from delivering the agent {quote(agent.name)}"
            yield INVALID_MARKDOWN_AGENT.at(Span(path), message, "Replace it with a regular file.")


def _check_frontmatter(lint: Lint, agent: Agent) -> Iterator[Finding]:
    if is_readme(agent):
        return
    for fault in validate(agent.node, "markdown-agent"):
        yield INVALID_MARKDOWN_AGENT.at(fault.span, fault.message, fault.help, level="warn")
    for key in ("targets", "tool_extras"):
        if key in agent.node:
            message = f"{quote(key)} has no effect in a Markdown agent, which teamai copies as it is"
            yield INVALID_MARKDOWN_AGENT.at(agent.node[key].key_span, message, f"{_TO_YAML}.", level="warn")
    model = agent.node["model"]
    if model.string in lint.team.aliases.names:
        yield ALIAS_IN_MARKDOWN_AGENT.at(
            model.span,
            f"teamai resolves no alias in a Markdown agent, so tools get {quote(model.text)} as a model name",
            f"{_TO_YAML}, or name a model here.",
            contexts=lint.labels(lint.resolver.audience(agent)),
        )


@check(README_AS_RESOURCE)
def readmes(lint: Lint) -> Iterator[Finding]:
    for kind, role in ((kinds.AGENT, "an agent"), (kinds.RULE, "a rule"), (kinds.CLAUDEMD, "instructions")):
        for item in filter(is_readme, lint.team.items[kind]):
            yield README_AS_RESOURCE.at(
                item.span,
                f"teamai delivers every Markdown file here, so members' tools get this README as {role}",
                "Move it to `docs/`, or give it a name that does not end in `.md`.",
                level="warn" if kind is kinds.AGENT else "info",
            )


def is_readme(item: Item) -> bool:
    """Also `README.zh-CN.md` and `README_en.md`, but not an agent such as `readme-writer`."""
    name = item.name.rpartition("/")[2].removesuffix(".md")
    if item.folder or not item.path.endswith(".md") or item.node["name"].string == name:
        return False
    return name.lower().partition(".")[0] == "readme" or name.startswith(("README_", "README-"))
