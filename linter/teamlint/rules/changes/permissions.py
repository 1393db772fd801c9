"""Changes that let an agent or a skill do more, or do it unasked."""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Span, Transition
from teamlint.rules.changes.diff import Diff, change_check, node_of
from teamlint.rules.rule import Rule
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.team.tools import TOOLS
from teamlint.team.workflows import Step, Workflow
from teamlint.wording import listed, quote

PERMISSIONS_WIDENED = Rule(
    "permissions-widened", "warn", "risk", "A change gives an agent more tools, or a freer permission mode."
)

# How much each value allows. A key that is absent ranks 0.
_MODES: dict[tuple[str, ...], dict[str, int]] = {
    ("permissionMode",): {"plan": -1, "acceptEdits": 1, "auto": 2, "bypassPermissions": 3},
    ("sandbox_mode",): {"read-only": -1, "danger-full-access": 1},
    ("approval_policy",): {"untrusted": -1, "on-failure": 1, "never": 2},
    ("sandbox_workspace_write", "network_access"): {"true": 1},
    ("readonly",): {"true": -1},
}
# OpenCode's `permission`, and its older `tools` as a mapping of switches.
_ACTIONS = {"false": 0, "deny": 0, "ask": 1, "true": 2, "allow": 2}
_ASKED_BY_DEFAULT = ("external_directory", "doom_loop")
_PRE_APPROVED = ("allowedTools", "allowed-tools")
_EVERY_TOOL = "every tool"

Settings = Callable[[str], Node]  # the keys of one agent, as one tool gets them


class _Gain(NamedTuple):
    node: Node  # that grants it; missing if a limit was removed
    words: str
    transition: Transition


@change_check(PERMISSIONS_WIDENED)
def permissions(diff: Diff) -> Iterator[Finding]:
    for kind in (kinds.AGENT, kinds.SKILL):
        for old, new in diff.pairs(kind, _instructions):
            was, now = diff.old_node(old) if old else MISSING, node_of(diff.head, new)
            if now.type != "mapping" or was.data == now.data:
                continue
            for tool, gain in _gains(was, now) if kind is kinds.AGENT else _skill_gains(was, now):
                yield PERMISSIONS_WIDENED.at(
                    gain.node.span if gain.node else _place_for_a_comment(now, new),
                    f"the {'' if old else 'new '}{kind.noun} {quote(new.name)} {gain.words}"
                    + (f" on {quote(tool)}" if tool else ""),
                    "Make sure that it needs this: it acts with these rights on each member's machine.",
                    contexts=diff.ctx.labels(diff.ctx.resolver.audience(new)),
                    transition=gain.transition,
                )


@change_check(PERMISSIONS_WIDENED)
def unattended_steps(diff: Diff) -> Iterator[Finding]:
    for old, new in diff.pairs(kinds.WORKFLOW, lambda _, item: repr(item.node["steps"].data)):
        known = [each for step in _unattended(old) for each in (step.path, step.node.data | {"id": None})]
        for step in _unattended(new):
            if step.path not in known and step.node.data | {"id": None} not in known:
                yield PERMISSIONS_WIDENED.at(
                    step.node["permissions"].span,
                    f"the step {quote(step.path)} of {quote(new.name)} now lets its agent act unasked",
                    "Make sure that it needs this: only its sandbox limits it then.",
                    contexts=diff.ctx.labels(diff.ctx.resolver.audience(new)),
                    transition=Transition((), ("permissions: unattended",)),
                )


def _unattended(workflow: Item | None) -> list[Step]:
    steps = workflow.steps if isinstance(workflow, Workflow) else []
    return [step for step in steps if step.node["permissions"].text == "unattended"]


def _instructions(team: Team, item: Item) -> str:
    document = team.document(item.path)
    text = item.node["instructions"].text if item.path.endswith(".yaml") else document.body if document else ""
    return f"{node_of(team, item)['description'].text} {text}"


def _place_for_a_comment(node: Node, item: Item) -> Span:
    return node["name"].key_span if "name" in node else item.span


def _skill_gains(was: Node, now: Node) -> Iterator[tuple[str, _Gain]]:
    """A new skill is read as a whole, and most of those that teams copy in approve some tools."""
    return (("", gain) for gain in (_approvals(was.__getitem__, now.__getitem__) if was else ()))


def _gains(was: Node, now: Node) -> Iterator[tuple[str, _Gain]]:
    """Each once, with the tool whose `tool_extras` bring it, if any."""
    seen = set()
    for tool in dict.fromkeys(("", *now["tool_extras"].entries, *was["tool_extras"].entries)):
        old, new = partial(_setting, was, tool), partial(_setting, now, tool)
        # A new agent has no tools to compare with, but a mode can exceed the member's own.
        compared = (*_tools(old, new), *_switches(old, new)) if was else ()
        for gain in (*compared, *_approvals(old, new), *_roots(old, new), *_modes(old, new)):
            if (key := (gain.node, gain.words)) not in seen:
                seen.add(key)
                yield tool, gain


def _setting(agent: Node, tool: str, key: str) -> Node:
    parent = TOOLS[tool].extras_parent if tool in TOOLS else None
    return agent["tool_extras"][tool][key] or agent["tool_extras"][parent or tool][key] or agent[key]


def _named(tools: Node) -> dict[str, Node]:
    """The names in a list, or in a text with commas. A tool limited to some arguments keeps them."""
    texts = [tools] if tools.string else tools.strings
    return {name: text for text in texts for name in re.findall(r"[^\s,()]++(?:\([^()]*+\))?", text.text)}


def _covers(grant: str, tool: str) -> bool:
    """Whether the first allows all that the second does, as `Bash(git:*)` does for `Bash(git diff:*)`."""
    (name, arguments), (other, own) = (each.removesuffix(")").partition("(")[::2] for each in (grant, tool))
    name, other = name.lower(), other.lower()
    prefix = re.sub(r":\*\Z", " *", arguments)
    arguments_fit = arguments in ("", "*", own) or (
        prefix.endswith("*") and f"{own.removesuffix(':*')} ".startswith(prefix[:-1])
    )
    is_prefix = (name.endswith("*") and other.startswith(name[:-1])) or other.startswith(f"{name}__")
    return (name == other or is_prefix) and arguments_fit


def _beyond(tools: dict[str, Node], *grants: dict[str, Node]) -> dict[str, Node]:
    known = [grant for each in grants for grant in each]
    return {name: node for name, node in tools.items() if not any(_covers(grant, name) for grant in known)}


def _tools(old: Settings, new: Settings) -> Iterator[_Gain]:
    """An agent that lists no tool has them all."""
    was, now = _named(old("tools")), _named(new("tools"))
    was_denied, denied = _named(old("disallowedTools")), _named(new("disallowedTools"))
    if was and not now and not new("tools").entries:
        yield _Gain(new("tools"), f"gets every tool, where it had {listed(was, most=4)}", _lists(was, [_EVERY_TOOL]))
    elif was and (gained := _beyond(now, was, denied)):
        yield _Gain(next(iter(gained.values())), f"gains {listed(gained, most=4)}", _lists(was, now))
    freed = [
        name
        for name in _beyond(was_denied, denied)
        if all(not each or any(_covers(it, name) or _covers(name, it) for it in each) for each in (was, now))
    ]
    if freed:
        words = f"is no longer denied {listed(freed, most=4)}"
        sides = ([f"not {name}" for name in each] for each in (was_denied, denied))
        yield _Gain(new("disallowedTools"), words, _lists(*sides))


def _approvals(old: Settings, new: Settings) -> Iterator[_Gain]:
    for key in _PRE_APPROVED:
        was, now = _named(old(key)), _named(new(key))
        if gained := _beyond(now, was):
            yield _Gain(next(iter(gained.values())), f"may now use {listed(gained, most=4)} unasked", _lists(was, now))


def _roots(old: Settings, new: Settings) -> Iterator[_Gain]:
    was, now = (
        {it.text: it for it in side("sandbox_workspace_write")["writable_roots"].strings} for side in (old, new)
    )
    if gained := [path for path in now if path not in was]:
        yield _Gain(now[gained[0]], f"may now write to {listed(gained, most=4)}", _lists(was, now))


def _modes(old: Settings, new: Settings) -> Iterator[_Gain]:
    for (key, *inner), ranks in _MODES.items():
        was, now = (side(key)[inner[0]] if inner else side(key) for side in (old, new))
        if ranks.get(_word(now), 0) > ranks.get(_word(was), 0):
            yield _set(".".join((key, *inner)), was, now)


def _switches(old: Settings, new: Settings) -> Iterator[_Gain]:
    for key in ("tools", "permission"):
        was, now = old(key), new(key)
        if key == "tools" and (was.type not in ("mapping", "missing") or now.type not in ("mapping", "missing")):
            continue
        for path in dict.fromkeys([*_paths(now), *_paths(was)]):
            before, after = _action(was, path), _action(now, path)
            default = _ACTIONS["ask" if path[0] in _ASKED_BY_DEFAULT else "allow"]
            if _ACTIONS.get(_word(after), default) > _ACTIONS.get(_word(before), default):
                yield _set(".".join((key, *path)), before, after)


def _paths(table: Node) -> Iterator[tuple[str, ...]]:
    """Each tool, or each tool with a pattern of its arguments."""
    if table and not table.entries:
        yield ("*",)
    for tool, value in table.entries.items():
        yield from ((tool, pattern) for pattern in value.entries) if value.entries else [(tool,)]


def _action(table: Node, path: tuple[str, ...]) -> Node:
    """The entry that decides: of those that match, the last."""
    if not table.entries:
        return table
    name, rest = path[0] if path else "*", path[1:]
    matching = (value for key, value in reversed(table.entries.items()) if key == name or _matches(key, name))
    return next(filter(None, (_action(value, rest) for value in matching)), MISSING)


def _matches(pattern: str, name: str) -> bool:
    return "*" in pattern and fnmatchcase(name, pattern.replace("[", "[[]"))


def _word(node: Node) -> str:
    return str(node.data).lower() if node.type == "boolean" else node.text


def _set(key: str, was: Node, now: Node) -> _Gain:
    before, after = ((f"{key}: {_word(side)}",) * bool(_word(side)) for side in (was, now))
    if not after:
        return _Gain(now, f"loses the limit {quote(before[0])}", Transition(before))
    words = f"gets {quote(after[0])}" + (f" in place of {quote(_word(was))}" if before else "")
    return _Gain(now, words, Transition(before, after))


def _lists(before: Iterable[str], after: Iterable[str]) -> Transition:
    return Transition(tuple(before), tuple(after))
