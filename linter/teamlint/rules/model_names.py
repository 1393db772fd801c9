"""Model names that the tool which gets them cannot run: mistyped, in look-alike letters, or another vendor's."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.models import near_aliases, retyping
from teamlint.rules.rule import Rule, check
from teamlint.rules.spelling import slip
from teamlint.syntax.look_alikes import in_ascii
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.agents import Agent
from teamlint.team.tools import Tool
from teamlint.team.vendors import VENDORS, Vendor
from teamlint.team.workflows import Workflow
from teamlint.wording import did_you_mean, quote

MODEL_NEAR_MISS = Rule("model-near-miss", "warn", "models", "A model name is mistyped, or has look-alike letters.")
FOREIGN_MODEL = Rule("foreign-model", "warn", "models", "A tool is given another vendor's model, with no gateway.")
ALIAS_IN_EXTRAS = Rule("alias-in-tool-extras", "warn", "models", "`tool_extras` names an alias, which is not resolved.")


class _Named(NamedTuple):
    """One place that names a model."""

    model: Node
    tools: tuple[Tool, ...] = ()  # that surely get it
    resolves: bool = True  # an alias may stand here
    extras: Node = MISSING  # of its agent, which may point it at a gateway


@check(MODEL_NEAR_MISS, FOREIGN_MODEL)
def model_names(ctx: RuleContext) -> Iterator[Finding]:
    # Any name may be an alias of a file that does not parse.
    aliases = ctx.team.aliases.names if all(file.root for file in ctx.team.aliases.broken) else None
    has_gateway = cache(lambda id: _has_gateway(ctx, id))
    found: dict[Span, Finding] = {}
    for named in _places(ctx):
        model = named.model
        may_be_alias = named.resolves and (aliases is None or model.text in aliases)
        if not model.string or (may_be_alias and model.text.isascii()) or model.span in found:
            continue
        direct = [] if may_be_alias else [id for id in _direct(named) if not has_gateway(id)]
        faults = (_unknown_to(VENDORS[id], model) for id in direct)
        if finding := _look_alike(model) or next(filter(None, faults), None):
            found[model.span] = finding
    if found:
        explained = {model.span for model, _ in near_aliases(ctx)}
        for span, finding in found.items():
            if span not in explained and all(fault.span != span for fault in ctx.team.documents[span.path].faults):
                yield finding


@check(ALIAS_IN_EXTRAS)
def aliases_in_extras(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        for tool, extras in _extras(ctx, agent):
            model = extras["model"]
            # Cursor has a model `fast` of its own.
            if model.string not in ctx.team.aliases.names or (tool.id, model.text) == ("cursor", "fast"):
                continue
            is_mapped = any(model.text in alias.models for alias in ctx.team.aliases.items)
            if not is_mapped and all(served.text != model.text for served in _served(ctx)):
                yield ALIAS_IN_EXTRAS.at(
                    model.span,
                    f"teamai resolves no alias in `tool_extras`, so {quote(tool.id)} gets {quote(model.text)} "
                    "as a model name",
                    "Move it to the agent's own `model`, or name a model here.",
                )


def _look_alike(model: Node) -> Finding | None:
    meant = in_ascii(model.text)
    # An odd space is a finding of the file's own.
    if meant == model.text or not meant.isascii() or meant.count(" ") != model.text.count(" "):
        return None
    message = f"{quote(model.text)} only looks like {quote(meant)}, and tools get it as it is written"
    return MODEL_NEAR_MISS.at(model.span, message, did_you_mean(model.text, meant, more=retyping(model.text)))


def _unknown_to(vendor: Vendor, model: Node) -> Finding | None:
    name = model.text.lower()
    if re.match(vendor.foreign_models, name):
        return FOREIGN_MODEL.at(
            model.span,
            f"{vendor.name} cannot run {quote(model.text)}, another vendor's model, and the team sets up no gateway",
            "Name one of its own models, or use an alias that maps each tool. Declare a gateway in models/models.yaml.",
        )
    short, bracket, variant = name.partition("[")
    if found := slip(short, vendor.models):
        help = did_you_mean(name, found.meant + bracket + variant)
        return MODEL_NEAR_MISS.at(model.span, f"{vendor.name} has no model {quote(model.text)}", help)
    return None


def _direct(named: _Named) -> Iterator[str]:
    """The ids of its tools that talk to their own vendor. A company's build or an instance may talk to anything."""
    for tool in named.tools:
        vendor = VENDORS.get(tool.id)
        if vendor and vendor.foreign_models and not any(key in named.extras for key in vendor.gateway_keys):
            yield tool.id


def _has_gateway(ctx: RuleContext, id: str) -> bool:
    """Whether some members may reach any model through this tool."""
    team, vendor = ctx.team, VENDORS[id]
    variables = (item.name for kind in (kinds.VARIABLE, kinds.SECRET) for item in team.entries[kind].written)
    groups = (group for profile in team.items[kinds.PROFILE] for group in profile.node["model_groups"].items)
    files = (file for kind in (kinds.VARIABLE, kinds.PROFILE) for file in team.entries[kind].files.values())
    return (
        any(re.fullmatch(vendor.gateway_variables, name) for name in variables)
        or any(protocol.text in vendor.protocols for group in groups for protocol in group["protocols"].items)
        or any(tool.extends == id for tool in team.tools.values())
        or any(file.is_unparsed for file in files)
    )


def _places(ctx: RuleContext) -> Iterator[_Named]:
    team = ctx.team
    chosen = tuple(team.tools[id] for id in ctx.settings.tools)
    for agent in team.agents:
        yield from _of_agent(ctx, agent, chosen)
    for alias in team.aliases.items:
        for id, entry in alias.node.entries.items():
            for index, option in enumerate(entry.items or [entry]):
                is_used = index == 0 and id in team.tools  # teamai takes only the first of a list
                yield _Named(option["model"] or option, (team.tools[id],) if is_used else (), resolves=False)
    for workflow in team.workflows:
        yield from _of_workflow(ctx, workflow, chosen)
    yield from (_Named(scorer.node["model"]) for scorer in team.scorers.items)
    yield from (_Named(model) for suite in team.suites for model in suite.values("model"))
    yield from map(_Named, _served(ctx))


def _of_agent(ctx: RuleContext, agent: Agent, chosen: tuple[Tool, ...]) -> Iterator[_Named]:
    targets = () if agent.is_markdown else agent.node["targets"].strings
    named = tuple(ctx.team.tools[id.text] for id in targets if id.text in ctx.team.tools) or chosen
    model = agent.node["model"]
    # A name that is nearly one of Claude Code's is meant for it, whichever tools the team has.
    if not named and model.string and slip(model.text.lower().partition("[")[0], VENDORS["claude"].models):
        named = (ctx.team.tools["claude"],)
    yield _Named(model)
    for tool in agent.unpinned(agent.reached(named)):
        yield _Named(model, (tool,), extras=agent.node["tool_extras"][tool.id])
    for tool, extras in _extras(ctx, agent):
        # An alias here has a rule of its own.
        yield _Named(extras["model"], (tool,), extras=extras)


def _of_workflow(ctx: RuleContext, workflow: Workflow, chosen: tuple[Tool, ...]) -> Iterator[_Named]:
    runners = tuple(tool for tool in chosen if tool.runs_steps)
    yield _Named(workflow.default_model)
    for step in workflow.steps:
        if step.kind == "prompt":
            tool = ctx.team.tools.get(step.tool or "")
            tools = (tool,) if tool else runners if len(runners) == 1 and "tool" not in step.node else ()
            default = MISSING if "agent" in step.node else workflow.default_model
            yield _Named(step.node["model"]["name"] or step.node["model"] or default, tools)


def _extras(ctx: RuleContext, agent: Agent) -> Iterator[tuple[Tool, Node]]:
    for id, extras in () if agent.is_markdown else agent.node["tool_extras"].entries.items():
        if (tool := ctx.team.tools.get(id)) and tool.takes_agents and not tool.extends:
            yield tool, extras


def _served(ctx: RuleContext) -> Iterator[Node]:
    """The models of the team's gateways."""
    for profile in ctx.team.items[kinds.PROFILE]:
        for group in profile.node["model_groups"].items:
            yield from group["models"].strings
