"""Agents that call themselves read-only, but are not held to it."""

import re
from collections.abc import Iterator

from teamlint.findings import Finding, Note, Span
from teamlint.rules.lint import Lint
from teamlint.rules.read_only_claims import find_claim
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team.agents import Agent
from teamlint.wording import listed, quote

READ_ONLY_CAN_WRITE = Rule(
    "read-only-agent-can-write", "warn", "safety", "An agent that calls itself read-only has write or shell tools."
)
READ_ONLY_UNRESTRICTED = Rule(
    "read-only-agent-unrestricted",
    "warn",
    "safety",
    "An agent that calls itself read-only does not limit its tools.",
    strict_only=True,
)

# Lower case, without `_` and `-`.
_WRITERS = frozenset(
    {"write", "edit", "multiedit", "notebookedit", "applypatch", "patch", "writefile", "editfile", "editfiles"}
    | {"writetofile", "replaceinfile", "strreplace", "searchreplace", "createfile", "deletefile", "fswrite"}
)
_SHELLS = frozenset(
    {"bash", "shell", "powershell", "terminal", "exec", "execute", "executebash", "executecommand", "runcommand"}
    | {"runcommands", "runshellcommand", "runterminalcmd", "runinterminal", "*"}
)


@check(READ_ONLY_CAN_WRITE, READ_ONLY_UNRESTRICTED)
def read_only_agents(lint: Lint) -> Iterator[Finding]:
    for agent in lint.team.agents:
        if not agent.node or not (claim := _claim(lint, agent)):
            continue
        holders = [agent.node, *(() if agent.is_markdown else agent.node["tool_extras"].entries.values())]
        denied = {name for holder in holders for name, _ in _tools(lint, holder["disallowedTools"])}
        granted = [tool for holder in holders for tool in _tools(lint, holder["tools"])]
        if risky := {name: span for name, span in reversed(granted) if name not in denied and _can_write(name)}:
            names = list(reversed(risky))
            shell = " or allow single commands, as in `Bash(git diff:*)`," if _key(names[0]) in _SHELLS else ""
            yield READ_ONLY_CAN_WRITE.at(
                risky[names[0]],
                f"the agent {quote(agent.name)} calls itself read-only, but can change files with {listed(names)}",
                f"Remove {'them' if names[1:] else 'it'},{shell} or drop the claim.",
                related=[Note(claim, "the claim")],
            )
        elif not any(map(_restricts, holders)):
            message = f"the agent {quote(agent.name)} calls itself read-only, but lists no `tools`, so it gets all"
            yield READ_ONLY_UNRESTRICTED.at(claim, message, "Add `tools: [Read, Grep, Glob]`.")


def _claim(lint: Lint, agent: Agent) -> Span | None:
    description, instructions = agent.node["description"], agent.node["instructions"]
    if find_claim(" ".join(description.text.split()), is_description=True):
        return description.span
    if re.search(r"(?i)(?:\A|[-_])read[-_]?only(?:\Z|[-_])", agent.name):
        return agent.node["name"].span if agent.node["name"] else agent.span
    if not agent.is_markdown:
        return instructions.key_span if find_claim(instructions.text, is_description=False) else None
    document = lint.team.documents[agent.path]
    found = find_claim(document.body, is_description=False)
    return Span(agent.path, *(document.body_start + at for at in found)) if found else None


def _tools(lint: Lint, tools: Node) -> Iterator[tuple[str, Span]]:
    """From a list, a text with commas, or a mapping of switches. A tool limited to some arguments keeps them."""
    yield from ((name, switch.key_span) for name, switch in tools.entries.items() if switch.data is True)
    for node in [tools] if tools.string else tools.strings:
        source = lint.team.documents[node.path].text
        is_verbatim = source[node.start : node.end].strip("'\"") == node.text
        for name in re.finditer(r"[^\s,()]++(?:\([^()]*+\))?", node.text):
            start = node.start + bool(node.style) + name.start()
            yield name[0], Span(node.path, start, start + len(name[0])) if is_verbatim else node.span


def _key(name: str) -> str:
    return name.removesuffix("(*)").lower().replace("_", "").replace("-", "")


def _can_write(name: str) -> bool:
    return _key(name) in _WRITERS or _key(name) in _SHELLS


def _restricts(holder: Node) -> bool:
    if holder["readonly"].data is True or holder["sandbox_mode"].text == "read-only":
        return True
    return holder["permissionMode"].text == "plan" or any(
        holder[key].data is not None for key in ("tools", "disallowedTools", "permission")
    )
