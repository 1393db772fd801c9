"""Every place where the name of a real model is written. A use of an alias is none: its targets are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.rules.context import RuleContext
from teamlint.rules.model_uses import ModelUses
from teamlint.syntax.nodes import Node
from teamlint.team.contents import Contents
from teamlint.team.model import Team
from teamlint.team.workflows import model_inputs
from teamlint.wording import joined, quote

_PARSED = (
    *(kinds.ALIAS, kinds.AGENT, kinds.SCORER, kinds.WORKFLOW, kinds.PROFILE),
    *(kinds.DRIVER, kinds.SUITE, kinds.VARIABLE, kinds.SERVER),
)
# Without a vendor's name, as in `DATA_MODEL`, the word may mean anything.
_VARIABLE = (
    r"(?:\w+_)?(?:ANTHROPIC|CLAUDE|CODEBUDDY|CODEX|COPILOT|CURSOR|DEEPSEEK|GEMINI|KIMI|LLM|OPENAI|OPENCODE|QWEN)_"
    r"(?:\w+_)?MODEL(?:_ID|_NAME)?"
)
_LONGEST_VARIABLE = 100


class NamedModel(NamedTuple):
    model: Node
    owner: str  # to start a sentence
    is_private: bool = False  # the value of a variable, which no report quotes


def named_models(ctx: RuleContext) -> Iterator[NamedModel]:
    """The scope gets the files that do not parse, and the models that only a run decides."""
    team = ctx.team
    unparsed = [path for kind in _PARSED for path in _unparsed(team, kind)]
    found = [*_in_aliases(team), *_in_settings(ctx), *_in_agents(team), *given_models(team)]
    found += [*_in_profiles_and_runs(team), *_in_variables(team)]
    skills = Contents(team, kinds.SKILL)
    for skill in team.items[kinds.SKILL]:
        if "model" in (team.tree.read(skill.path).text or "model"):
            nodes = skills.resources(skill.path)
            unparsed += [skill.path] if nodes is None else []
            found += (NamedModel(node["model"], f"the skill {quote(skill.name)}") for node in nodes or ())
    if unparsed:
        ctx.could_not_check(f"banned models in {joined(unparsed, most=3)}, which could not be parsed")
    if templates := list(dict.fromkeys(each.model.path for each in found if "{{" in each.model.text)):
        ctx.could_not_check(f"banned models that a template picks during a run, in {joined(templates, most=3)}")
    for named in found:
        for model in named.model.strings or [named.model]:  # some tools take a list, and use the first that works
            if model.string and "{{" not in model.text:
                yield named._replace(model=model)


def _unparsed(team: Team, kind: Kind) -> list[str]:
    contents = Contents(team, kind)
    return [path for path in contents.paths if contents.resources(path) is None]


def _in_aliases(team: Team) -> Iterator[NamedModel]:
    for alias in team.aliases.items:
        for tool, entry in alias.node.entries.items():
            for option in entry.items or [entry] if tool in team.tools else ():
                yield NamedModel(option["model"] or option, f"the alias {quote(alias.name)}")


def _in_settings(ctx: RuleContext) -> Iterator[NamedModel]:
    """The `model` of whatever may use an alias. A step's `{ name, effort }` is never one."""
    for setting in ModelUses(ctx).subjects():
        if setting.model.string not in ctx.team.aliases.names:
            yield NamedModel(setting.model["name"] or setting.model, setting.noun)


def _in_agents(team: Team) -> Iterator[NamedModel]:
    """What teamai copies into an agent's file, resolving no alias."""
    for agent in team.agents:
        tables = [agent.node] if agent.is_markdown else agent.node["tool_extras"].entries.values()
        for table in tables:
            for holder in (table, *table["handoffs"].items):  # Copilot's, each of which may name a model
                for key, value in holder.entries.items():
                    if key == "model" or key.endswith(("_model", "-model", "Model")):
                        yield NamedModel(value, f"the agent {quote(agent.name)}")


def given_models(team: Team) -> Iterator[NamedModel]:
    for workflow, name, model in model_inputs(team.workflows):
        yield NamedModel(model, f"the input {quote(name)} of {quote(workflow.name)}")


def _in_profiles_and_runs(team: Team) -> Iterator[NamedModel]:
    for profile in team.entries[kinds.PROFILE].written:
        for group in profile.node["model_groups"].items:
            yield NamedModel(group["models"], f"the model profile {quote(profile.name)}")
    for driver in team.items[kinds.DRIVER]:
        for runtime in driver.node["runtimes"].items:
            yield NamedModel(runtime["options"]["model"], f"the driver {quote(driver.name)}")
    for suite in team.suites:
        for model in suite.values("model"):
            if model.string not in team.aliases.names:
                yield NamedModel(model, f"the benchmark suite {quote(suite.name)}")


def _in_variables(team: Team) -> Iterator[NamedModel]:
    values = [(variable.name, variable.node["value"]) for variable in team.entries[kinds.VARIABLE].written]
    holders = [server.node for server in team.entries[kinds.SERVER].written]
    holders += (step.node for workflow in team.workflows for step in workflow.steps)
    values += (each for holder in holders for each in holder["env"].entries.items())
    for name, value in values:
        if len(name) <= _LONGEST_VARIABLE and re.fullmatch(_VARIABLE, name):
            yield NamedModel(value, f"the variable {quote(name)}", is_private=True)
