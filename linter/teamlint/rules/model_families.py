"""The model family of a step and of a judge, for the members for whom the repo alone settles it."""

from collections.abc import Iterator

from teamlint.resolve.audience import Audience
from teamlint.resolve.models import choose_agent_model, choose_model
from teamlint.rules.context import Lint
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.team.agents import Agent
from teamlint.team.aliases import Alias
from teamlint.team.kinds import Item
from teamlint.team.tools import Tool, model_family
from teamlint.team.workflows import Step, Workflow, reference

Families = Iterator[tuple[str, Audience]]


def judge_families(lint: Lint, scorer: Item) -> Families:
    tools = _tools(lint, scorer.node["tool"], [tool for tool in lint.team.tools.values() if tool.judges])
    if scorer.node:
        yield from _of_model(lint, scorer.node["model"], tools, lint.resolver.audience(scorer))


def step_families(lint: Lint, workflow: Workflow, step: Step) -> Families:
    """Of a prompt step, or of each one that a workflow step runs."""
    pending = [(step, workflow.node["defaults"]["model"], lint.resolver.audience(workflow))]
    called: set[Item] = {workflow}
    while pending:
        current, default, audience = pending.pop()
        if current.kind == "prompt":
            yield from _of_prompt(lint, current, default, audience)
        pending += [(inner, default, audience) for inner in (current.inline.steps if current.inline else ())]
        for callee in lint.resolver.definitions(kinds.WORKFLOW).get(current.callee or "", []):
            if isinstance(callee, Workflow) and callee not in called:
                called.add(callee)
                inherited = callee.node["defaults"]["model"] or default
                pending += [(inner, inherited, audience & lint.resolver.audience(callee)) for inner in callee.top.steps]


def _of_prompt(lint: Lint, step: Step, default: Node, audience: Audience) -> Families:
    runners = [tool for tool in lint.team.tools.values() if tool.runs_steps]
    if step.node["model"] or "agent" not in step.node:
        yield from _of_model(lint, step.node["model"] or default, _tools(lint, step.node["tool"], runners), audience)
        return
    for agent in lint.resolver.definitions(kinds.AGENT).get(reference(step.node["agent"]) or "", []):
        if not isinstance(agent, Agent) or not agent.node:
            continue
        tools = _tools(lint, step.node["tool"], list(filter(agent.reaches, runners)))
        for alias, who in _aliases(lint, agent.node["model"], audience & lint.resolver.audience(agent)):
            own = {tool: choose_agent_model(agent, tool, lint.team.aliases, alias).model for tool in tools}
            for fallback, members in _aliases(lint, default, who):
                bare = [tool for tool in tools if not own[tool]]
                families = {model_family(model, tool.base) for tool, model in own.items() if model}
                yield from _if_certain(families | _families(lint, default, bare, fallback), members)


def _of_model(lint: Lint, model: Node, tools: list[Tool], audience: Audience) -> Families:
    for alias, who in _aliases(lint, model, audience):
        yield from _if_certain(_families(lint, model, tools, alias), who)


def _families(lint: Lint, model: Node, tools: list[Tool], alias: Alias | None) -> set[str | None]:
    """One for each tool that can run: a tool that the alias does not map cannot."""
    written = (model["name"] if model.type == "mapping" else model).string
    if written is None or model.type == "mapping" or "{{" in written:
        return {model_family(None if "{{" in (written or "") else written, tool.base) for tool in tools}
    chosen = {tool: choose_model(written, tool, lint.team.aliases, alias).model for tool in tools}
    return {model_family(name, tool.base) for tool, name in chosen.items() if name}


def _if_certain(families: set[str | None], audience: Audience) -> Families:
    if audience and len(families) == 1 and (family := families.pop()):
        yield family, audience


def _aliases(lint: Lint, model: Node, audience: Audience) -> list[tuple[Alias | None, Audience]]:
    """Each definition that `model` may stand for, and the lack of any, with the members concerned."""
    if model.string not in lint.team.aliases.names:
        return [(None, audience)]
    resolution = lint.resolver.resolve(kinds.ALIAS, model.text)
    defined = [(item, audience & who) for item, who in resolution.receivers.items() if isinstance(item, Alias)]
    return [*defined, (None, audience & resolution.lacking)]


def _tools(lint: Lint, pinned: Node, able: list[Tool]) -> list[Tool]:
    if name := reference(pinned):
        return [tool for tool in able if tool.id == name]
    return [tool for tool in able if tool.id in lint.settings.tools] or able
