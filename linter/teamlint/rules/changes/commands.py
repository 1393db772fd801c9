"""Changes to what runs on members' machines without their asking."""

import re
import shlex
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Span, Transition
from teamlint.resolve.resolver import Resolver
from teamlint.rules.changes.diff import Diff, change_check, node_of
from teamlint.rules.changes.scripts import Scripts
from teamlint.rules.changes.variables import Items, Variables, assignments
from teamlint.rules.context import readers
from teamlint.rules.rule import Rule
from teamlint.syntax.nodes import Node
from teamlint.syntax.shell import Unclosed, Unsure, split_words
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.wording import listed, quote

COMMAND_CHANGED = Rule(
    "command-changed", "warn", "risk", "A change adds or alters a command that runs on members' machines."
)

_HELP = "Read it as you would any code that runs on each member's machine with their rights."
_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers")
_LOADS_CODE = (
    r"(?i)PATH|LD_(?:PRELOAD|LIBRARY_PATH)|DYLD_\w+|PYTHON(?:PATH|STARTUP)|NODE_PATH|GIT_SSH(?:_COMMAND)?"
    r"|CLAUDE_CODE_SHELL(?:_PREFIX)?|NPM_CONFIG_REGISTRY|(?:PIP|UV)_(?:EXTRA_)?INDEX(?:_URL)?|UV_DEFAULT_INDEX"
)
_PRELOADS = r"(?:\A|\s)(?:-r|--require|--import|--(?:experimental-)?loader)\b"
_LONGEST = 100


class _Command(NamedTuple):
    subject: str  # as a sentence names it
    verb: str
    text: str
    node: Node
    item: Item | None = None
    essence: Hashable = None  # of its text, if not the text itself
    event: str = ""
    matcher: str = ""
    inputs: frozenset[tuple[str, str]] = frozenset()  # the team's variables in it, with their values
    is_active: bool = True  # someone gets it

    @property
    def identity(self) -> Hashable:
        return self.verb, self.essence or self.text, self.event, self.inputs

    @property
    def trigger(self) -> str:
        return f"{self.event} {self.matcher}".strip()

    def covers(self, other: "_Command") -> bool:
        """Whether it ran wherever another of its identity does."""
        matches = self.matcher in ("", "*", ".*") or set(other.matcher.split("|")) <= set(self.matcher.split("|"))
        return matches and (self.is_active or not other.is_active)


@change_check(COMMAND_CHANGED)
def commands(diff: Diff) -> Iterator[Finding]:
    (was, now), scripts = _commands(diff), Scripts(diff)
    known: dict[Hashable, list[_Command]] = {}
    replaced: dict[str, list[_Command]] = {}
    current = {(command.identity, command.matcher, command.is_active) for command in now}
    for command in was:
        known.setdefault(command.identity, []).append(command)
        if (command.identity, command.matcher, command.is_active) not in current:
            replaced.setdefault(command.subject, []).append(command)
    reported: set[Item | str] = set()
    for new in now:
        if any(old.covers(new) for old in known.get(new.identity, ())):
            continue
        candidates = replaced.get(new.subject, [])
        old = next((each for each in candidates if each.node.path == new.node.path), next(iter(candidates), None))
        if old:
            candidates.remove(old)
            if old.trigger == new.trigger and scripts.only_follows_a_move(old.text, new.text):
                continue
        reported.add(new.item or new.subject)
        message, transition = _described(diff, old, new)
        yield COMMAND_CHANGED.at(new.node.span, message, _HELP, contexts=_who(diff, new.item), transition=transition)
    for script in scripts.changed(reported):
        fate = "is new" if script.is_new else "has changed"
        yield COMMAND_CHANGED.at(
            script.span,
            f"the script {quote(script.span.path)}, which {script.runner} runs, {fate}",
            _HELP,
            contexts=_who(diff, script.item),
            root_cause=f"scripts of {script.runner}",
            transition=Transition(),
        )
    yield from _code_variables(diff)


def _who(diff: Diff, item: Item | None) -> tuple[str, ...]:
    ctx = diff.ctx
    if item and item.kind.list_file:
        return readers(ctx, item)
    return ctx.labels(ctx.resolver.audience(item) if item else ctx.resolver.contexts.everyone)


def _commands(diff: Diff) -> tuple[list[_Command], list[_Command]]:
    """Those that the change may have touched, before and after."""
    # A variable or a manifest can alter an entry in another file.
    has_entries = diff.touches("hooks/", "mcp/", "env/", "manifest/")
    in_namespaces = any(item.namespace for kind in (kinds.HOOK, kinds.SERVER) for item in diff.head.items[kind])
    resolver = diff.ctx.resolver
    old_resolver = diff.base_resolver() if in_namespaces and diff.touches("manifest/") else resolver

    def of_side(team: Team, settings: Node, touched: Items, every: Items, resolver: Resolver) -> list[_Command]:
        found = [*_of_settings(settings), *_of_replacements(team, diff)]
        if has_entries:
            variables = Variables(every(kinds.VARIABLE))
            entries = [_hook(it.node, f"the hook {quote(it.name)}", it, variables) for it in every(kinds.HOOK)]
            entries += (_server(it, variables) for it in every(kinds.SERVER) if it.node["transport"].text == "stdio")
            found += (each._replace(is_active=_is_active(resolver, each.item)) for each in entries)
        for scorer in touched(kinds.SCORER):
            run = scorer.node["check"]["run"]
            found.append(_Command(f"the check of the scorer {quote(scorer.name)}", "runs", run.text, run, scorer))
        for item in (*touched(kinds.AGENT), *touched(kinds.SKILL)):
            found += _embedded(item, node_of(team, item))
        return [command for command in found if command.node and command.text]

    old, new = diff.settings
    return (
        of_side(diff.before, old, diff.before.items.__getitem__, diff.old_items, old_resolver),
        of_side(diff.head, new, diff.changed, diff.head.items.__getitem__, resolver),
    )


def _is_active(resolver: Resolver, entry: Item | None) -> bool:
    if entry is None or entry.node["tools"].data == []:
        return entry is None
    contexts = resolver.contexts
    return (
        not (entry.namespace and contexts.known)
        or contexts.listed_spelling(entry.kind, entry.namespace or "") is not None
    )


def _hook(hook: Node, subject: str, item: Item | None, variables: Variables | None = None) -> _Command:
    command = hook["command"]
    # Of its variables, only one that stands for a program decides what runs.
    programs = re.findall(r"""(?:\A|[;&|(\n]|\b(?:eval|exec|sh|bash|node|npx) )\s*+"?\$\{?(\w++)""", command.text)
    inputs = variables.used_in(" ".join(f"${{{name}}}" for name in programs)) if variables else frozenset()
    when = hook["event"].text, hook["matcher"].text
    return _Command(subject, "runs", command.text, command, item, _shell_words(command.text), *when, inputs)


def _shell_words(command: str) -> Hashable:
    """Less its comments and layout."""
    try:
        words = [command[word[0].start : word[-1].end] for word in split_words(command)]
    except (Unclosed, Unsure):
        return command.strip()
    return re.sub("\0\n(?:\0\n)+", "\0\n", "\0".join(words)).strip("\0\n")


def _server(server: Item, variables: Variables) -> _Command:
    words = _program(server.node)
    subject, text = f"the MCP server {quote(server.name)}", _line(words)
    return _Command(subject, "runs", text, server.node["command"], server, words, inputs=variables.used_in(text))


def _program(entry: Node) -> tuple[str, ...]:
    command = entry["command"]
    return tuple(word.text for word in (*(command.items or [command]), *entry["args"].items))


def _line(words: tuple[str, ...]) -> str:
    """The program as it is written, and each argument that has a space between quotes."""
    return " ".join([*words[:1], *(shlex.quote(word) if " " in word else word for word in words[1:])])


def _embedded(item: Item, root: Node) -> Iterator[_Command]:
    """The hooks and servers that an agent or a skill brings of its own."""
    subject, holders = f"the {item.kind.noun} {quote(item.name)}", (root, *root["tool_extras"].entries.values())
    pending = [(holder[key], "", "") for holder in holders for key in _SERVER_KEYS]
    pending += ((hooks, event, "") for holder in holders for event, hooks in holder["hooks"].entries.items())
    for node, event, matcher in pending:
        matcher = node["matcher"].text or matcher
        if node["command"].string or node["command"].strings:
            yield _Command(subject, "runs", _line(_program(node)), node["command"], item, None, event, matcher)
        else:
            pending += ((inner, event, matcher) for inner in (*node.entries.values(), *node.items))


def _of_replacements(team: Team, diff: Diff) -> Iterator[_Command]:
    for each in team.replacements:
        path = each.path(str(kinds.HOOK.marker))
        if path in diff.touched and (document := team.document(path)):
            yield _hook(document.root, f"the hook {quote(each.shipped.name)}", None)


def _of_settings(settings: Node) -> Iterator[_Command]:
    for event, script in settings["scripts"].entries.items():
        path = script["path"]
        yield _Command(quote(event), "runs", path.text, path, essence=(event, path.text.removeprefix("./")))
    packages = settings["packages"]
    lists = (
        ("package", packages["npm"], "name", "version"),
        ("marketplace", packages["claude"]["marketplaces"], "repo", "ref"),
        ("plugin", packages["claude"]["plugins"], "name", "version"),
    )
    for noun, entries, source, version in lists:
        for entry in entries.items:
            text = "@".join(filter(None, (entry[source].text, entry[version].text)))
            text += f" from {entry['registry'].text}" if entry["registry"].text else ""
            yield _Command(f"the {noun} {quote(entry['name'].text)}", "installs", text, entry[source])


def _code_variables(diff: Diff) -> Iterator[Finding]:
    def loaders(items: Items) -> dict[tuple[str, str], tuple[Span, Item]]:
        return {
            (name.upper(), value.text): (span, item)
            for item, name, span, value in assignments(items)
            if re.fullmatch(_LOADS_CODE, name) or (name == "NODE_OPTIONS" and re.search(_PRELOADS, value.text))
        }

    if diff.touches("mcp/", "env/"):
        known = loaders(diff.before.items.__getitem__)
        for (name, value), (span, item) in loaders(diff.changed).items():
            if (name, value) not in known:
                message = f"{quote(name)} has a new value, and it decides which code members' programs load"
                yield COMMAND_CHANGED.at(span, message, _HELP, contexts=_who(diff, item), transition=Transition())


def _described(diff: Diff, old: _Command | None, new: _Command) -> tuple[str, Transition]:
    after = _shown(diff, new.text)
    if old is None or (new.is_active and not old.is_active):
        when = f" on {quote(new.trigger)}" if new.trigger else ""
        return f"{new.subject} now {new.verb} {quote(_excerpts('', after)[1])}{when}", Transition((), (after,))
    before = _shown(diff, old.text)
    if (old.essence or old.text) == (new.essence or new.text):
        if old.trigger != new.trigger:
            message = f"{new.subject} now runs on {quote(new.trigger)} in place of {quote(old.trigger)}"
            return message, Transition((old.trigger,), (new.trigger,))
        names = sorted({name for name, _ in old.inputs ^ new.inputs})
        return f"the command of {new.subject} has a new value for {listed(names)}", Transition()
    if before == after:
        return f"the command of {new.subject} has changed in a part that is not shown", Transition()
    was, now = _excerpts(before, after)
    return f"{new.subject} now {new.verb} {quote(now)} in place of {quote(was)}", Transition((before,), (after,))


def _shown(diff: Diff, command: str) -> str:
    """On one line, and without the values that may be secret."""
    from teamlint.leaks.arguments import without_secrets

    lines = without_secrets(diff.mask(command)).strip().splitlines()
    return " ⏎ ".join(" ".join(line.split()) for line in lines).replace("`", "'")


def _excerpts(before: str, after: str) -> tuple[str, str]:
    """Both, cut at whole words so that their first difference shows."""
    if max(len(before), len(after)) <= _LONGEST:
        return before, after
    old, new = before.split(" "), after.split(" ")
    same = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )
    start = max(0, same - 2)
    lead = "… " * bool(start)
    return lead + " ".join(old[start:]), lead + " ".join(new[start:])
