"""Every place that names a model, with who would resolve it and on which tools."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.resolve.audience import Audience
from teamlint.resolve.models import choose_agent_model
from teamlint.rules.lint import Lint
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.team.agents import Agent
from teamlint.team.aliases import Alias
from teamlint.team.tools import Tool
from teamlint.team.workflows import Step, Workflow, reference
from teamlint.wording import quote

_MOST_CALL_STATES = 5000


class Use(NamedTuple):
    """One way in which a `model` value comes to be resolved."""

    audience: Audience
    tools: tuple[Tool, ...]  # that would resolve it
    reviewed_on: tuple[Tool, ...]  # teamai's review passes it if one of these is mapped; empty if it always does
    optional: bool = False  # other tools get a model without it, and the team may use only those
    step: Step | None = None


class Subject(NamedTuple):
    model: Node
    noun: str  # to start a sentence
    effect: str  # of an alias without a model
    uses: Iterator[Use]


class ModelUses:
    def __init__(self, lint: Lint) -> None:
        self._lint = lint
        self._resolver = lint.resolver
        self._tools = lint.team.tools
        chosen = lint.settings.tools
        # An instance maps exactly as the tool that it extends, so it matters only where it is named.
        self._all = tuple(
            tool for id, tool in self._tools.items() if tool.takes_agents and (not tool.extends or id in chosen)
        )
        self._runners = tuple(tool for tool in self._all if tool.runs_steps)

    def subjects(self) -> Iterator[Subject]:
        team = self._lint.team
        for agent in team.agents:
            if not agent.is_markdown:
                effect = "it silently runs on the default model"
                yield Subject(agent.node["model"], f"the agent {quote(agent.name)}", effect, self._of_agent(agent))
        judges = self._narrowed(tuple(tool for tool in self._all if tool.judges))
        for scorer in team.scorers.items:
            use = Use(self._resolver.audience(scorer), judges, self._all)
            yield Subject(scorer.node["model"], f"the scorer {quote(scorer.name)}", "it cannot judge", iter([use]))
        for workflow in team.workflows:
            for step in workflow.steps:
                if step.kind == "prompt":
                    uses = self._of_step(step, self._resolver.audience(workflow))
                    yield Subject(step.node["model"], f"the step {quote(step.path)}", "it fails", uses)
            default = workflow.node["defaults"]["model"]
            yield Subject(default, "`defaults.model`", "the steps that rely on it fail", self._of_default(workflow))

    def outcomes(self, name: str) -> list[tuple[Alias | None, Audience]]:
        """Each definition of an alias with those who get it, and those who get none."""
        resolution = self._resolver.resolve(kinds.ALIAS, name)
        defined = [(item, who) for item, who in resolution.receivers.items() if isinstance(item, Alias)]
        return [(alias, who) for alias, who in [*defined, (None, resolution.lacking)] if who]

    def _narrowed(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        """The team's own among these, unless it has none of them."""
        return tuple(tool for tool in tools if tool.id in self._lint.settings.tools) or tools

    def _of_agent(self, agent: Agent) -> Iterator[Use]:
        targets = [target.text for target in agent.node["targets"].strings]
        named = tuple(self._tools[id] for id in targets if id in self._tools and self._tools[id] not in self._all)
        reached = tuple(filter(agent.reaches, self._all + named))
        in_use = self._narrowed(reached)
        unpinned = tuple(tool for tool in in_use if not agent.extra(tool, "model"))
        any_pinned = any(agent.extra(tool, "model") for tool in reached)
        optional = len(unpinned) < len(in_use) and not targets and not self._lint.settings.tools
        yield Use(self._resolver.audience(agent), unpinned, () if any_pinned else reached, optional)

    def _of_step(self, step: Step, audience: Audience) -> Iterator[Use]:
        for agent, who in self._agents(step) or [(None, audience)]:
            yield Use(audience & who, self._step_tools(step, agent), self._all, step=step)

    def _of_default(self, workflow: Workflow) -> Iterator[Use]:
        for step, audience in self._relying_on_default(workflow):
            if "agent" not in step.node:
                yield from self._of_step(step, audience)
            for agent, who in self._agents(step):
                if agent and agent.node:
                    yield from self._behind_agent(step, agent, audience & who)

    def _behind_agent(self, step: Step, agent: Agent, audience: Audience) -> Iterator[Use]:
        """The default applies on each tool for which the agent's delivered file has no model."""
        aliases, value = self._lint.team.aliases, agent.node["model"].string
        tools = self._step_tools(step, agent)
        is_alias = value in aliases.names and not agent.is_markdown
        for alias, who in self.outcomes(value) if value and is_alias else [(None, audience)]:
            bare = tuple(tool for tool in tools if not choose_agent_model(agent, tool, aliases, alias).model)
            reviewed_on = () if value or agent.is_markdown else self._all
            yield Use(audience & who, bare, reviewed_on, len(bare) < len(tools), step)

    def _agents(self, step: Step) -> list[tuple[Agent | None, Audience]]:
        """The step's agent as each member gets it. Empty if the step names none, or one that is not here."""
        name = reference(step.node["agent"])
        if name not in self._resolver.definitions(kinds.AGENT) or name is None:
            return []
        resolution = self._resolver.resolve(kinds.AGENT, name)
        found = [(item, who) for item, who in resolution.receivers.items() if isinstance(item, Agent)]
        return [*found, *((None, who) for who in (resolution.lacking, *resolution.clashes))]

    def _step_tools(self, step: Step, agent: Agent | None) -> tuple[Tool, ...]:
        if pinned := reference(step.node["tool"]):
            return (self._tools[pinned],) if pinned in self._tools else self._all
        reached = tuple(filter(agent.reaches, self._runners)) if agent else ()
        return self._narrowed(reached or self._runners)

    def _relying_on_default(self, workflow: Workflow) -> Iterator[tuple[Step, Audience]]:
        """Prompt steps without a model, here and in called workflows that set no default of their own."""
        pending = [(workflow, self._resolver.audience(workflow))]
        seen = set(pending)
        while pending:
            current, audience = pending.pop()
            for step in current.steps:
                if step.kind == "prompt" and "model" not in step.node:
                    yield step, audience
                receivers = self._resolver.resolve(kinds.WORKFLOW, step.callee).receivers if step.callee else {}
                for callee, who in receivers.items():
                    if not isinstance(callee, Workflow) or "model" in callee.node["defaults"]:
                        continue
                    if (both := audience & who) and (callee, both) not in seen:
                        seen.add((callee, both))
                        pending.append((callee, both))
            if len(seen) > _MOST_CALL_STATES:
                self._lint.could_not_check(f"`defaults.model` of {workflow.path}, past {_MOST_CALL_STATES:,} calls")
                return
