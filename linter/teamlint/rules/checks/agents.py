"""Agents whose name or tools are not what their author meant."""

from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.team.agents import Agent
from teamlint.wording import listed, quote, suggestion

NAME_MISMATCH = Rule("name-mismatch", "fail", "naming workflows", "A `name` differs from its file or folder.")
UNKNOWN_TOOL = Rule("unknown-tool", "warn", "format workflows scorers", "A tool id is not one that can be used there.")


@check(NAME_MISMATCH)
def names(lint: Lint) -> Iterator[Finding]:
    for item in (*lint.team.agents, *lint.team.workflows):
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
def agent_tools(lint: Lint) -> Iterator[Finding]:
    known = [id for id, tool in lint.team.tools.items() if tool.takes_agents]
    for agent in lint.team.agents:
        if agent.is_markdown:
            continue
        effect = "" if any(map(agent.reaches, lint.team.tools.values())) else ", so the agent reaches nobody"
        written = [(target.text, target.span, effect) for target in agent.node["targets"].strings]
        for id, extras in agent.node["tool_extras"].entries.items():
            written.append((id, extras.key_span, ", so these extras are never used"))
            if id in known and (base := lint.team.tools[id].extends):
                message = f"{quote(id)} is an instance of {quote(base)}, so these extras are never used"
                help = f"An instance uses the extras of its tool. Write {quote(base)}."
                yield UNKNOWN_TOOL.at(extras.key_span, message, help, level="warn")
        for id, span, consequence in written:
            if id not in known:
                message = f"{quote(id)} is not a tool that takes agents{consequence}"
                help = suggestion(id, known, f"Use one of {listed(known, 'or', None)}.")
                yield UNKNOWN_TOOL.at(span, message, help, level="warn")
