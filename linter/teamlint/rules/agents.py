"""Agents whose name, tools or form are not what their author meant."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import (
    INVALID_FRONTMATTER,
    NAME_MISMATCH,
    UNKNOWN_TOOL,
    note_unparsed,
    reported,
)
from teamlint.rules.layout import is_readme
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.frontmatter import why_missing
from teamlint.syntax.schema import validate
from teamlint.team.agents import Agent
from teamlint.team.layout import is_copied
from teamlint.team.workflows import reference
from teamlint.wording import listed, quote, suggestion

INVALID_MARKDOWN_AGENT = Rule("invalid-markdown-agent", "fail", "format", "A Markdown agent cannot work as written.")
ALIAS_IN_MARKDOWN_AGENT = Rule(
    "alias-in-markdown-agent", "warn", "models", "A Markdown agent names an alias, which is never resolved."
)
AGENT_REACHES_NO_TOOL = Rule("agent-reaches-no-tool", "warn", "format", "None of the team's tools gets an agent.")
STEP_TOOL_LACKS_AGENT = Rule("step-tool-lacks-agent", "warn", "workflows", "A step's tool does not get its agent.")
EMPTY_TARGETS = Rule("empty-targets", "warn", "format", "An agent's `targets` is an empty list.")


@check(NAME_MISMATCH)
def names(ctx: RuleContext) -> Iterator[Finding]:
    for item in (*ctx.team.agents, *ctx.team.workflows):
        written = item.node["name"]
        if written.string and written.text.strip() and written.text != item.name:
            holder = "folder" if item.folder else "file"
            yield NAME_MISMATCH.at(
                written.span,
                f"the {item.kind.noun} is named {quote(written.text)}, but its {holder} says {quote(item.name)}",
                f"Write {quote(f'name: {item.name}')}, or rename the {holder}.",
                check="naming" if isinstance(item, Agent) else "workflows",
            )


@check(UNKNOWN_TOOL)
def agent_tools(ctx: RuleContext) -> Iterator[Finding]:
    known = [id for id, tool in ctx.team.tools.items() if tool.takes_agents]
    for agent in ctx.team.agents:
        if agent.is_markdown:
            continue
        effect = "" if any(map(agent.reaches, ctx.team.tools.values())) else ", so the agent reaches nobody"
        written = [(target.text, target.span, effect) for target in agent.node["targets"].strings]
        for id, extras in agent.node["tool_extras"].entries.items():
            written.append((id, extras.key_span, ", so these extras are never used"))
            if id in known and (base := ctx.team.tools[id].extends):
                message = f"{quote(id)} is an instance of {quote(base)}, so these extras are never used"
                help = f"An instance uses the extras of its tool. Write {quote(base)}."
                yield UNKNOWN_TOOL.at(extras.key_span, message, help, level="warn")
        for id, span, consequence in written:
            if id not in known:
                message = f"{quote(id)} is not a tool that takes agents{consequence}"
                help = suggestion(id, known, f"Use one of {listed(known, 'or', None)}.")
                yield UNKNOWN_TOOL.at(span, message, help, level="warn")


_TO_YAML = "Write the agent as YAML, with its text under `instructions`"


@check(INVALID_MARKDOWN_AGENT, ALIAS_IN_MARKDOWN_AGENT, INVALID_FRONTMATTER)
def markdown_agents(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        if not agent.is_markdown:
            continue
        document = ctx.team.documents[agent.path]
        yield from _check_folder(ctx, agent)
        if agent.node:
            yield from _check_frontmatter(ctx, agent)
        elif not document.faults and not is_readme(agent):
            yield reported(why_missing(agent.path, document.text)._replace(level="warn"), INVALID_FRONTMATTER)
    paths = (agent.path for agent in ctx.team.agents if agent.is_markdown)
    note_unparsed(ctx, paths, "the agent's name, model and read-only claim")


def _check_folder(ctx: RuleContext, agent: Agent) -> Iterator[Finding]:
    for path, entry in ctx.team.tree.below(agent.folder) if agent.folder else ():
        if entry in (Entry.LINK, Entry.SPECIAL) and is_copied(path) and "/." not in path:
            message = f"a {entry.value} in its folder keeps teamai from delivering the agent {quote(agent.name)}"
            yield INVALID_MARKDOWN_AGENT.at(Span(path), message, "Replace it with a regular file.")


def _check_frontmatter(ctx: RuleContext, agent: Agent) -> Iterator[Finding]:
    if is_readme(agent):
        return
    for fault in validate(agent.node, "markdown-agent"):
        yield INVALID_MARKDOWN_AGENT.at(fault.span, fault.message, fault.help, level="warn")
    for key in ("targets", "tool_extras"):
        if key in agent.node:
            message = f"{quote(key)} has no effect in a Markdown agent, which teamai copies as it is"
            yield INVALID_MARKDOWN_AGENT.at(agent.node[key].key_span, message, f"{_TO_YAML}.", level="warn")
    model = agent.node["model"]
    if model.string in ctx.team.aliases.names:
        yield ALIAS_IN_MARKDOWN_AGENT.at(
            model.span,
            f"teamai resolves no alias in a Markdown agent, so tools get {quote(model.text)} as a model name",
            f"{_TO_YAML}, or name a model here.",
            contexts=ctx.labels(ctx.resolver.audience(agent)),
        )


@check(AGENT_REACHES_NO_TOOL)
def unreached_agents(ctx: RuleContext) -> Iterator[Finding]:
    tools = tuple(ctx.team.tools[id] for id in ctx.settings.tools)
    for agent in ctx.team.agents if tools else ():
        if agent.reached(tools) or not _has_sound_targets(ctx, agent) or is_readme(agent):
            continue
        span, cause, help = agent.node["targets"].key_span, "`targets` names none of them", "Add one to `targets`."
        if not any(tool.takes_agents for tool in tools):
            span, cause, help = agent.span, "none of them takes agents", "Write it as a skill."
        elif agent.is_markdown:
            span, cause, help = agent.span, "none of them takes Markdown agents", f"{_TO_YAML}."
        yield AGENT_REACHES_NO_TOOL.at(
            span,
            f"the agent {quote(agent.name)} reaches none of the team's tools "
            f"({listed(ctx.settings.tools, most=4)}), since {cause}",
            help,
            contexts=ctx.labels(ctx.resolver.audience(agent)),
        )


@check(STEP_TOOL_LACKS_AGENT)
def pinned_steps(ctx: RuleContext) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        for step in workflow.steps:
            tool, name = ctx.team.tools.get(reference(step.node["tool"]) or ""), reference(step.node["agent"])
            if step.kind != "prompt" or not name or not tool or not tool.runs_steps:
                continue
            lacking = {
                agent: both
                for agent, who in ctx.resolver.resolve(kinds.AGENT, name).receivers.items()
                if isinstance(agent, Agent) and not agent.reaches(tool) and _has_sound_targets(ctx, agent)
                if (both := who & ctx.resolver.audience(workflow))
            }
            if lacking:
                is_markdown = any(agent.is_markdown for agent in lacking)
                advice = _TO_YAML if is_markdown else f"Add {quote(tool.id)} to the agent's `targets`"
                yield STEP_TOOL_LACKS_AGENT.at(
                    step.node["tool"].span,
                    f"the step runs on {quote(tool.id)}, to which teamai does not deliver its agent {quote(name)}",
                    f"{advice}, or name a tool that gets it.",
                    contexts=ctx.labels(*lacking.values()),
                    related=list(map(_limit, lacking)),
                )


def _limit(agent: Agent) -> Note:
    if agent.is_markdown:
        return Note(agent.span, "only some tools take Markdown agents")
    return Note(agent.node["targets"].key_span, "the agent goes only to these")


def _has_sound_targets(ctx: RuleContext, agent: Agent) -> bool:
    """An empty list, a wrong id and a broken file each have a finding of their own."""
    if agent.is_markdown:
        return True
    targets, tools = agent.node["targets"], ctx.team.tools
    if not ctx.team.documents[agent.path].is_valid or (targets and not targets.items):
        return False
    return all(id.text in tools and tools[id.text].takes_agents for id in targets.items)


@check(EMPTY_TARGETS)
def empty_targets(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        targets = agent.node["targets"]
        if not agent.is_markdown and targets.type == "list" and not targets.items:
            message = f"`targets` is empty, so no tool gets the agent {quote(agent.name)}"
            yield EMPTY_TARGETS.at(targets.span, message, "List the tools, or remove `targets` to reach them all.")
