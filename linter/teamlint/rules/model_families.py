"""The model family of a step and of a judge, for the members for whom the repo alone settles it."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.resolve.audience import Audience
from teamlint.resolve.models import choose_agent_model, choose_model
from teamlint.rules.context import RuleContext
from teamlint.syntax.nodes import Node
from teamlint.team.agents import Agent
from teamlint.team.aliases import Alias
from teamlint.team.items import Item
from teamlint.team.tools import Tool, model_family
from teamlint.team.workflows import Step, Workflow, reference

Families = Iterator[tuple[str, Audience]]


def judge_families(ctx: RuleContext, scorer: Item) -> Families:
    tools = _tools(ctx, scorer.node["tool"], [tool for tool in ctx.team.tools.values() if tool.judges])
    if scorer.node:
        yield from _of_model(ctx, scorer.node["model"], tools, ctx.resolver.audience(scorer))


def step_families(ctx: RuleContext, workflow: Workflow, step: Step) -> Families:
    """Of a prompt step, or of each one that a workflow step runs."""
    pending = [(step, workflow.node["defaults"]["model"], ctx.resolver.audience(workflow))]
    called: set[Item] = {workflow}
    while pending:
        current, default, audience = pending.pop()
        if current.kind == "prompt":
            yield from _of_prompt(ctx, current, default, audience)
        pending += [(inner, default, audience) for inner in (current.inline.steps if current.inline else ())]
        for callee in ctx.resolver.definitions(kinds.WORKFLOW).get(current.callee or "", []):
            if isinstance(callee, Workflow) and callee not in called:
                called.add(callee)
                inherited = callee.node["defaults"]["model"] or default
                pending += [(inner, inherited, audience & ctx.resolver.audience(callee)) for inner in callee.top.steps]


def _of_prompt(ctx: RuleContext, step: Step, default: Node, audience: Audience) -> Families:
    runners = [tool for tool in ctx.team.tools.values() if tool.runs_steps]
    if step.node["model"] or "agent" not in step.node:
        yield from _of_model(ctx, step.node["model"] or default, _tools(ctx, step.node["tool"], runners), audience)
        return
    for agent in ctx.resolver.definitions(kinds.AGENT).get(reference(step.node["agent"]) or "", []):
        if not isinstance(agent, Agent) or not agent.node:
            continue
        tools = _tools(ctx, step.node["tool"], list(filter(agent.reaches, runners)))
        for alias, who in _aliases(ctx, agent.node["model"], audience & ctx.resolver.audience(agent)):
            own = {tool: choose_agent_model(agent, tool, ctx.team.aliases, alias).model for tool in tools}
            for fallback, members in _aliases(ctx, default, who):
                bare = [tool for tool in tools if not own[tool]]
                families = {model_family(model, tool.base) for tool, model in own.items() if model}
                yield from _if_certain(families | _families(ctx, default, bare, fallback), members)


def _of_model(ctx: RuleContext, model: Node, tools: list[Tool], audience: Audience) -> Families:
    for alias, who in _aliases(ctx, model, audience):
        yield from _if_certain(_families(ctx, model, tools, alias), who)


def _families(ctx: RuleContext, model: Node, tools: list[Tool], alias: Alias | None) -> set[str | None]:
    """One for each tool that can run: a tool that the alias does not map cannot."""
    written = (model["name"] if model.type == "mapping" else model).string
    if written is None or model.type == "mapping" or "{{" in written:
        return {model_family(None if "{{" in (written or "") else written, tool.base) for tool in tools}
    chosen = {tool: choose_model(written, tool, ctx.team.aliases, alias).model for tool in tools}
    return {model_family(name, tool.base) for tool, name in chosen.items() if name}


def _if_certain(families: set[str | None], audience: Audience) -> Families:
    if audience and len(families) == 1 and (family := families.pop()):
        yield family, audience


def _aliases(ctx: RuleContext, model: Node, audience: Audience) -> list[tuple[Alias | None, Audience]]:
    """Each definition that `model` may stand for, and the lack of any, with the members concerned."""
    if model.string not in ctx.team.aliases.names:
        return [(None, audience)]
    resolution = ctx.resolver.resolve(kinds.ALIAS, model.text)
    defined = [(item, audience & who) for item, who in resolution.receivers.items() if isinstance(item, Alias)]
    return [*defined, (None, audience & resolution.lacking)]


def _tools(ctx: RuleContext, pinned: Node, able: list[Tool]) -> list[Tool]:
    if name := reference(pinned):
        return [tool for tool in able if tool.id == name]
    return [tool for tool in able if tool.id in ctx.settings.tools] or able
