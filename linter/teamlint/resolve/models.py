"""The model of each agent, step and scorer on each tool, and the rule that decided it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from teamlint import kinds
from teamlint.resolve.audience import Audience
from teamlint.resolve.member import Cohort, Member
from teamlint.resolve.tools import skip_of
from teamlint.syntax.nodes import Node
from teamlint.team.agents import Agent
from teamlint.team.aliases import Alias, Aliases
from teamlint.team.items import Item
from teamlint.team.tools import Tool
from teamlint.team.workflows import Step, Workflow

MODEL_KINDS = (kinds.AGENT, kinds.WORKFLOW, kinds.SCORER)


class Reason(Enum):
    EXTRAS = "set in tool_extras"
    UNSET = "no model is set"
    HELD = "the aliases do not load"
    LITERAL = "written as a model name"
    ALIAS = "mapped by the alias"
    UNMAPPED = "the alias has no model for this tool"
    DROPPED = "the release writes no model for this tool"


class Choice(NamedTuple):
    reason: Reason
    model: str | None = None  # None leaves the tool to its default
    effort: str | None = None


def choose_model(value: str | None, tool: Tool, aliases: Aliases, alias: Alias | None) -> Choice:
    """The model that a tool gets for a value. `alias` is the definition of `value` that the member gets, if any."""
    if value is None:
        return Choice(Reason.UNSET)
    if aliases.broken:
        return Choice(Reason.HELD)
    if value not in aliases.names:
        return Choice(Reason.LITERAL, value)
    if option := alias and alias.option_for(tool):
        return Choice(Reason.ALIAS, option.model, option.effort if tool.effort_field else None)
    return Choice(Reason.UNMAPPED)


def choose_agent_model(agent: Agent, tool: Tool, aliases: Aliases, alias: Alias | None) -> Choice:
    value = agent.model
    if agent.is_markdown:
        return Choice(Reason.LITERAL, value) if value else Choice(Reason.UNSET)
    own_effort = agent.extra(tool, tool.effort_field).string if tool.effort_field else None
    if pinned := agent.extra(tool, "model"):
        return Choice(Reason.EXTRAS, None if pinned.type == "null" else pinned.text, own_effort)
    choice = choose_model(value, tool, aliases, alias) if tool.takes_model or not value else Choice(Reason.DROPPED)
    return choice._replace(effort=own_effort) if own_effort else choice


def alias_for(member: Member | Cohort, value: str | None) -> Alias | None:
    """The definition that a `model` value stands for, for this member."""
    alias = member.one(kinds.ALIAS, value)
    return alias if isinstance(alias, Alias) else None


class Call(NamedTuple):
    """A workflow as some members run it, with the `defaults.model` in force there."""

    workflow: Workflow
    default: Node
    audience: Audience
    caller: "PromptStep | None" = None


class PromptStep(NamedTuple):
    """A step in one call of its workflow."""

    step: Step
    call: Call

    @property
    def name(self) -> str:
        """As `workflow/outer.inner`."""
        paths, at = [self.step.path], self
        while at.call.caller:
            at = at.call.caller
            paths.append(at.step.path)
        return f"{at.call.workflow.name}/{'.'.join(reversed(paths))}"


# The definitions of a workflow's name, each with those of an audience who get it.
Callees = Callable[[str, Audience], Iterable[tuple[Item, Audience]]]


def prompt_steps(
    root: Workflow, steps: list[Step], audience: Audience, callees: Callees, *, only_inheriting: bool = True
) -> Iterator[PromptStep]:
    """The prompt steps among `steps` and in the workflows that they call: by default, those that set no default."""
    pending, seen = [Call(root, root.default_model, audience)], {(root, audience)}
    for call in pending:
        for step in sorted(call.workflow.steps if call.caller else steps, key=lambda step: step.node.start):
            if step.kind == "prompt":
                yield PromptStep(step, call)
            for callee, who in callees(step.callee, call.audience) if step.callee else ():
                if not isinstance(callee, Workflow) or (callee, who) in seen:
                    continue
                seen.add((callee, who))
                if not (only_inheriting and callee.default_model):
                    pending.append(Call(callee, callee.default_model or call.default, who, PromptStep(step, call)))


class Outcome(Enum):
    """What comes of a model setting. The values are public, in JSON."""

    MODEL = "model"
    DEFAULT = "tool-default"
    FAILS = "fails"
    HELD = "held"
    TEMPLATE = "template"


class Cell(NamedTuple):
    outcome: Outcome
    model: str | None
    effort: str | None
    reason: Reason
    alias: str | None = None
    alias_path: str | None = None  # None if the member gets no definition of it
    via: str | None = None  # `agent` or `defaults`, for a step that sets no model itself

    @property
    def result(self) -> tuple[Outcome, str | None, str | None]:
        return self.outcome, self.model, self.effort


Cells = dict[str, Cell]  # by tool, without those that never run the row's subject


class Row(NamedTuple):
    type: str  # `agent`, `step` or `scorer`
    name: str
    path: str
    cells: Cells


class _Lookup(NamedTuple):
    """A `model` value, with all that one member brings to resolving it."""

    value: str | None
    alias: Alias | None = None
    held: bool = False


class ModelTable:
    def __init__(self, aliases: Aliases, tools: Sequence[Tool]) -> None:
        self._aliases = aliases
        self.tools = tuple(tools)
        self._runners = tuple(tool for tool in tools if tool.runs_steps)
        self._judges = tuple(tool for tool in tools if tool.judges and tool.takes_agents)
        self._of_agents: dict[tuple[Agent | str, _Lookup], Cells] = {}
        self._of_values: dict[tuple[_Lookup, str | None], Cells] = {}

    def rows(self, member: Member, item: Item) -> list[Row]:
        if isinstance(item, Agent):
            return [Row("agent", item.name, item.path, self._written_cells(member, item))]
        if isinstance(item, Workflow):
            return list(self._steps(member, item))
        return [Row("scorer", item.name, item.path, self.scorer_cells(member, item))]

    def _written_cells(self, member: Member, agent: Agent) -> Cells:
        cells, team = self._agent_cells(member, agent), member.members.team
        if not (team.settings and "toolPaths" in team.settings.root):
            return cells
        return {id: cell for id, cell in cells.items() if not skip_of(team, agent, team.tools[id])}

    def scorer_cells(self, member: Member | Cohort, scorer: Item) -> Cells:
        cells = self._written(member, scorer.node["model"])
        return {tool.id: cells[tool.id] for tool in self._judges}

    def _steps(self, member: Member, root: Workflow) -> Iterator[Row]:
        """Its prompt steps, and those of called workflows that fall back on its `defaults.model`."""

        def callees(name: str, audience: Audience) -> list[tuple[Item, Audience]]:
            callee = member.one(kinds.WORKFLOW, name) if root.default_model else None
            return [(callee, audience)] if callee else []

        for each in prompt_steps(root, root.steps, Audience(member.context), callees):
            if each.call.workflow is root or "model" not in each.step.node:
                yield Row("step", each.name, each.call.workflow.path, self.step_cells(member, each))

    def step_cells(self, member: Member | Cohort, prompt: PromptStep) -> Cells:
        """The step's own `model` wins over its agent's, and that over `defaults.model`."""
        step, default = prompt.step, prompt.call.default
        agent = member.one(kinds.AGENT, step.agent)
        of_agent = self._agent_cells(member, agent) if isinstance(agent, Agent) else None
        if step.tool:
            tools = [tool.id for tool in self.tools if tool.id == step.tool]
        else:
            tools = [tool.id for tool in self._runners if of_agent is None or tool.id in of_agent]
        own = step.node["model"]
        cells = self._written(member, own or default, "defaults" if default and not own else None)
        if own or not of_agent:
            return {id: cells[id] for id in tools}
        return {id: _through_agent(of_agent.get(id), cells[id]) for id in tools}

    def _agent_cells(self, member: Member | Cohort, agent: Agent) -> Cells:
        lookup = _Lookup(None) if agent.is_markdown else self._look_up(member, agent.model)
        # Most agents have nothing of their own that bears on a model, and share one result.
        is_special = agent.is_markdown or "tool_extras" in agent.node or agent.unwritten
        key = agent if is_special else repr(agent.node["targets"].data), lookup
        if key not in self._of_agents:
            self._of_agents[key] = {
                tool.id: _cell(choose_agent_model(agent, tool, self._aliases, lookup.alias), lookup, is_agent=True)
                for tool in self.tools
                if agent.reaches(tool)
            }
        return self._of_agents[key]

    def _written(self, member: Member | Cohort, model: Node, via: str | None = None) -> Cells:
        """What a step's or scorer's `model` gives on every tool."""
        name = model["name"].string or model.string
        if name and ("{{" in name or model.entries):  # neither form is looked up as an alias
            outcome = Outcome.TEMPLATE if "{{" in name else Outcome.MODEL
            cell = Cell(outcome, name, model["effort"].string, Reason.LITERAL, via=via)
            return {tool.id: cell for tool in self.tools}
        lookup = self._look_up(member, name)
        if (lookup, via) not in self._of_values:
            self._of_values[lookup, via] = {
                tool.id: _cell(choose_model(name, tool, self._aliases, lookup.alias), lookup)._replace(via=via)
                for tool in self.tools
            }
        return self._of_values[lookup, via]

    def _look_up(self, member: Member | Cohort, value: str | None) -> _Lookup:
        if value is None or member.holds(kinds.ALIAS):
            return _Lookup(value, held=value is not None)
        return _Lookup(value, alias_for(member, value) if value in self._aliases.names else None)


def _cell(choice: Choice, lookup: _Lookup, *, is_agent: bool = False) -> Cell:
    if lookup.held and choice.reason is not Reason.EXTRAS:
        return Cell(Outcome.HELD if is_agent else Outcome.FAILS, None, None, Reason.HELD)
    if choice.model is not None:
        outcome = Outcome.MODEL
    else:
        outcome = Outcome.DEFAULT if is_agent or choice.reason is Reason.UNSET else Outcome.FAILS
    if choice.reason not in (Reason.ALIAS, Reason.UNMAPPED):
        return Cell(outcome, choice.model, choice.effort, choice.reason)
    path = lookup.alias.path if lookup.alias else None
    return Cell(outcome, choice.model, choice.effort, choice.reason, lookup.value, path)


def _through_agent(of_agent: Cell | None, fallback: Cell) -> Cell:
    """The agent's model wins over `defaults.model`, on the tools for which it has one."""
    if of_agent is None or (of_agent.outcome is Outcome.DEFAULT and (fallback.via or not of_agent.alias)):
        return fallback
    return of_agent._replace(via="agent")
