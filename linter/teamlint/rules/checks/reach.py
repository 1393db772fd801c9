"""Agents that are not delivered to the tool on which they are wanted."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note
from teamlint.rules.checks.markdown_agents import is_readme
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.agents import Agent
from teamlint.team.workflows import reference
from teamlint.wording import listed, quote

AGENT_REACHES_NO_TOOL = Rule("agent-reaches-no-tool", "warn", "format", "None of the team's tools gets an agent.")
STEP_TOOL_LACKS_AGENT = Rule("step-tool-lacks-agent", "warn", "workflows", "A step's tool does not get its agent.")

_TO_YAML = "Write the agent as YAML, with its text under `instructions`"


@check(AGENT_REACHES_NO_TOOL)
def unreached_agents(lint: Lint) -> Iterator[Finding]:
    tools = tuple(lint.team.tools[id] for id in lint.settings.tools)
    for agent in lint.team.agents if tools else ():
        if agent.reached(tools) or not _has_sound_targets(lint, agent) or is_readme(agent):
            continue
        span, cause, help = agent.node["targets"].key_span, "`targets` names none of them", "Add one to `targets`."
        if not any(tool.takes_agents for tool in tools):
            span, cause, help = agent.span, "none of them takes agents", "Write it as a skill."
        elif agent.is_markdown:
            span, cause, help = agent.span, "none of them takes Markdown agents", f"{_TO_YAML}."
        yield AGENT_REACHES_NO_TOOL.at(
            span,
            f"the agent {quote(agent.name)} reaches none of the team's tools "
            f"({listed(lint.settings.tools, most=4)}), since {cause}",
            help,
            contexts=lint.labels(lint.resolver.audience(agent)),
        )


@check(STEP_TOOL_LACKS_AGENT)
def pinned_steps(lint: Lint) -> Iterator[Finding]:
    for workflow in lint.team.workflows:
        for step in workflow.steps:
            tool, name = lint.team.tools.get(reference(step.node["tool"]) or ""), reference(step.node["agent"])
            if step.kind != "prompt" or not name or not tool or not tool.runs_steps:
                continue
            lacking = {
                agent: both
                for agent, who in lint.resolver.resolve(kinds.AGENT, name).receivers.items()
                if isinstance(agent, Agent) and not agent.reaches(tool) and _has_sound_targets(lint, agent)
                if (both := who & lint.resolver.audience(workflow))
            }
            if lacking:
                is_markdown = any(agent.is_markdown for agent in lacking)
                advice = _TO_YAML if is_markdown else f"Add {quote(tool.id)} to the agent's `targets`"
                yield STEP_TOOL_LACKS_AGENT.at(
                    step.node["tool"].span,
                    f"the step runs on {quote(tool.id)}, to which teamai does not deliver its agent {quote(name)}",
                    f"{advice}, or name a tool that gets it.",
                    contexts=lint.labels(*lacking.values()),
                    related=list(map(_limit, lacking)),
                )


def _limit(agent: Agent) -> Note:
    if agent.is_markdown:
        return Note(agent.span, "only some tools take Markdown agents")
    return Note(agent.node["targets"].key_span, "the agent goes only to these")


def _has_sound_targets(lint: Lint, agent: Agent) -> bool:
    """An empty list, a wrong id and a broken file each have a finding of their own."""
    if agent.is_markdown:
        return True
    targets, tools = agent.node["targets"], lint.team.tools
    if not lint.team.documents[agent.path].is_valid or (targets and not targets.items):
        return False
    return all(id.text in tools and tools[id.text].takes_agents for id in targets.items)
