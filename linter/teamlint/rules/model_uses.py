"""Every place that names a model, with who would resolve it and on which tools."""

from collections.abc import Hashable, Iterator
from itertools import chain, count, repeat
from typing import NamedTuple

from teamlint import kinds
from teamlint.resolve.audience import Audience
from teamlint.resolve.models import Callees, prompt_steps
from teamlint.rules.context import RuleContext
from teamlint.syntax.nodes import Node
from teamlint.team.agents import Agent
from teamlint.team.items import Item
from teamlint.team.tools import Tool
from teamlint.team.workflows import Step, Workflow
from teamlint.wording import quote

_MOST_CALLS = 5000


class Use(NamedTuple):
    """One way in which a `model` value comes to be resolved. Many places share one, so results can be cached."""

    audience: Audience
    tools: tuple[Tool, ...]  # that would resolve it
    reviewed_on: tuple[Tool, ...]  # teamai's review passes it if one of these is mapped; empty if it always does
    optional: bool = False  # other tools get a model without it, and the team may use only those
    behind: str | None = None  # an agent's alias: the value counts only on the tools that this one leaves out
    pinned: bool = False  # a step names the tool, so the team surely uses it


class ModelSetting(NamedTuple):
    model: Node
    noun: str  # to start a sentence
    effect: str  # of an alias without a model
    uses: Iterator[tuple[Use, Step | None]]  # each with the step that relies on a default or on an agent


class ModelUses:
    def __init__(self, ctx: RuleContext) -> None:
        self._ctx = ctx
        self._resolver = ctx.resolver
        self._tools = ctx.team.tools
        chosen = ctx.settings.tools
        # An instance maps exactly as the tool that it extends, so it matters only where it is named.
        self._all = tuple(
            tool for id, tool in self._tools.items() if tool.takes_agents and (not tool.extends or id in chosen)
        )
        self._runners = tuple(tool for tool in self._all if tool.runs_steps)
        self._judges = self._narrowed(tuple(tool for tool in self._all if tool.judges))
        self._pinned = self._through_pinned_steps()

    @property
    def items(self) -> list[Item]:
        """Those that can name a model which teamai resolves."""
        team = self._ctx.team
        return [*(agent for agent in team.agents if not agent.is_markdown), *team.scorers.items, *team.workflows]

    def subjects(self) -> Iterator[ModelSetting]:
        return chain.from_iterable(map(self.subjects_in, self.items))

    def subjects_in(self, item: Item) -> Iterator[ModelSetting]:
        if isinstance(item, Agent):
            effect = "it silently runs on the default model"
            all_uses = chain(zip(self._of_agent(item), repeat(None)), self._pinned.get(item, ()))
            yield ModelSetting(item.node["model"], f"the agent {quote(item.name)}", effect, all_uses)
        elif isinstance(item, Workflow):
            for step in item.steps:
                if step.kind == "prompt" and "model" in step.node:
                    uses = zip(self._of_step(step, self._resolver.audience(item)), repeat(None))
                    yield ModelSetting(step.node["model"], f"the step {quote(step.path)}", "it fails", uses)
            effect = "the steps that rely on it fail"
            yield ModelSetting(item.default_model, "`defaults.model`", effect, self._of_default(item))
        else:
            uses = zip(self._of_scorer(item), repeat(None))
            yield ModelSetting(item.node["model"], f"the scorer {quote(item.name)}", "it cannot judge", uses)

    def all_read(self, item: Item) -> Hashable:
        """What decides an item's uses, beside the tools. None if the steps of another file have a say."""
        own = item.node, self._resolver.audience(item)
        if not isinstance(item, Workflow):
            return None if item in self._pinned else own
        definitions = self._resolver.definitions(kinds.WORKFLOW)
        called = (each for step in item.steps if step.callee for each in definitions.get(step.callee, ()))
        if not all(each.node["defaults"]["model"] for each in called):
            return None
        documents = self._ctx.team.documents
        agents = (each for step in item.steps if step.agent for each in self._agents(step))
        return own, *(
            (agent and (agent.path, agent.node, documents[agent.path].is_valid), who) for agent, who in agents
        )

    def _narrowed(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        """The team's own among these, unless it has none of them."""
        chosen = self._ctx.settings.tools
        return (chosen and tuple(tool for tool in tools if tool.id in chosen)) or tools

    def _of_agent(self, agent: Agent) -> Iterator[Use]:
        targets = [target.text for target in agent.node["targets"].strings]
        named = tuple(self._tools[id] for id in targets if id in self._tools and self._tools[id] not in self._all)
        reached = agent.reached(self._all + named)
        in_use = self._narrowed(reached)
        unpinned = agent.unpinned(in_use)
        any_pinned = len(agent.unpinned(reached)) < len(reached)
        optional = len(unpinned) < len(in_use) and not targets and not self._ctx.settings.tools
        yield Use(self._resolver.audience(agent), unpinned, () if any_pinned else reached, optional)

    def _through_pinned_steps(self) -> dict[Agent, list[tuple[Use, Step]]]:
        """For each agent, the steps that name their tool and can get a model from that agent alone."""
        workflows = self._ctx.team.workflows
        steps = {
            step: workflow
            for workflow in workflows
            for step in workflow.steps
            if step.kind == "prompt" and "agent" in step.node and "tool" in step.node and "model" not in step.node
        }
        for workflow in workflows:
            if steps and "model" in workflow.node["defaults"]:
                for step, _ in self._relying_on_default(workflow):
                    steps.pop(step, None)
        uses: dict[Agent, list[tuple[Use, Step]]] = {}
        for step, workflow in steps.items():
            tool = self._tools.get(step.tool or "")
            for agent, who in self._agents(step):
                if agent and tool and tool.runs_steps and (both := who & self._resolver.audience(workflow)):
                    use = Use(both, agent.unpinned(agent.reached((tool,))), (), optional=True, pinned=True)
                    uses.setdefault(agent, []).append((use, step))
        return uses

    def _of_scorer(self, scorer: Item) -> Iterator[Use]:
        yield Use(self._resolver.audience(scorer), self._judges, self._all)

    def _of_step(self, step: Step, audience: Audience) -> Iterator[Use]:
        for agent, who in self._agents(step) or [(None, audience)]:
            if both := audience & who:
                yield Use(both, self._step_tools(step, agent), self._all)

    def _of_default(self, workflow: Workflow) -> Iterator[tuple[Use, Step]]:
        for step, audience in self._relying_on_default(workflow):
            if "agent" not in step.node:
                yield from zip(self._of_step(step, audience), repeat(step))
            for agent, who in self._agents(step):
                if agent and (both := audience & who) and (use := self._behind_agent(step, agent, both)):
                    yield use, step

    def _behind_agent(self, step: Step, agent: Agent, audience: Audience) -> Use | None:
        """The default applies on each tool for which the agent's delivered file has no model."""
        team, model = self._ctx.team, agent.node["model"]
        is_alias = model.string in team.aliases.names and not agent.is_markdown
        if (model.string and not is_alias) or not team.documents[agent.path].is_valid:
            return None
        tools = self._step_tools(step, agent)
        unpinned = agent.unpinned(tools)
        reviewed_on = () if is_alias or agent.is_markdown else self._all
        return Use(audience, unpinned, reviewed_on, len(unpinned) < len(tools), model.text if is_alias else None)

    def _agents(self, step: Step) -> list[tuple[Agent | None, Audience]]:
        """The step's agent as each member gets it. Empty if the step names none, or one that is not here."""
        if not step.agent or step.agent not in self._resolver.definitions(kinds.AGENT):
            return []
        resolution = self._resolver.resolve(kinds.AGENT, step.agent)
        found = [(item, who) for item, who in resolution.receivers.items() if isinstance(item, Agent)]
        return [*found, *((None, who) for who in (resolution.lacking, *resolution.clashes))]

    def _step_tools(self, step: Step, agent: Agent | None) -> tuple[Tool, ...]:
        if step.tool:
            return (self._tools[step.tool],) if step.tool in self._tools else self._all
        reached = agent.reached(self._runners) if agent else ()
        return self._narrowed(reached or self._runners)

    def _relying_on_default(self, workflow: Workflow) -> Iterator[tuple[Step, Audience]]:
        """Prompt steps without a model, here and in called workflows that set no default of their own."""
        for each in prompt_steps(
            workflow, workflow.steps, self._resolver.audience(workflow), callees(self._ctx, workflow)
        ):
            if "model" not in each.step.node:
                yield each.step, each.call.audience


def callees(ctx: RuleContext, root: Workflow) -> Callees:
    """A way to follow the calls of one workflow for all members at once, up to a limit."""
    calls = count(1)

    def definitions(name: str, audience: Audience) -> list[tuple[Item, Audience]]:
        if next(calls) > _MOST_CALLS:
            ctx.could_not_check(f"`defaults.model` of {root.path}, past {_MOST_CALLS:,} calls")
            return []
        receivers = ctx.resolver.resolve(kinds.WORKFLOW, name).receivers
        return [(item, both) for item, who in receivers.items() if (both := audience & who)]

    return definitions
