"""Changes to what runs on members' machines without their asking."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Span, Transition
from teamlint.leaks.masking import MASK
from teamlint.rules.changes.diff import Diff, change_check, node_of
from teamlint.rules.changes.scripts import changed_scripts
from teamlint.rules.changes.variables import Variables, assignments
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
_EMBEDDED = ("hooks", "mcpServers", "mcp_servers", "mcp-servers")
_LOADS_CODE = (
    r"(?i)PATH|LD_(?:PRELOAD|LIBRARY_PATH)|DYLD_\w+|PYTHON(?:PATH|STARTUP)|NODE_PATH|GIT_SSH(?:_COMMAND)?"
    r"|CLAUDE_CODE_SHELL(?:_PREFIX)?|NPM_CONFIG_REGISTRY|(?:PIP|UV)_(?:EXTRA_)?INDEX(?:_URL)?|UV_DEFAULT_INDEX"
)
_PRELOADS = r"(?:\A|\s)(?:-r|--require|--import|--(?:experimental-)?loader)\b"
_VALUE = r"""(?!["']?\$\{?\w+\}?["']?(?:\s|\Z))(?:"[^"]*+"|'[^']*+'|[^\s;&|"']++)++"""
# Each is the lead of a value that is hidden whatever it looks like.
_PRIVATE = (
    rf"(?<![\w-])([A-Z_][A-Z0-9_]*+=){_VALUE}",
    rf"(?i)((?<!\S)--?[\w-]*?(?:token|key|secret|passw(?:or)?d|auth)[= ])(?!-){_VALUE}",
    r"""((?<!\S)(?:-H|--header)[= ]["']?[\w-]++: ?+(?:Bearer |Basic |Token )?+)"""
    r"""(?!\$\{?\w+\}?(?:["'\s]|\Z))[^\s"']++""",
    r"""(://)[^\s/@"']++(?=@)""",
    r"""(://[^\s?"']++\?)[^\s"']++""",
)
_LONGEST = 100


class _Command(NamedTuple):
    subject: str  # as a sentence names it
    verb: str
    text: str
    node: Node
    item: Item | None = None
    essence: Hashable = None  # of its text, if not the text itself
    trigger: str = ""  # when it runs
    inputs: frozenset[tuple[str, str]] = frozenset()  # the team's variables in it, with their values

    @property
    def identity(self) -> Hashable:
        return self.verb, self.essence or self.text, self.trigger, self.inputs


@change_check(COMMAND_CHANGED)
def commands(diff: Diff) -> Iterator[Finding]:
    was, now = _commands(diff)
    known = {command.identity for command in was}
    current = {command.identity for command in now}
    replaced: dict[str, list[_Command]] = {}
    for command in was:
        if command.identity not in current:
            replaced.setdefault(command.subject, []).append(command)
    fresh = [command for command in now if command.identity not in known]
    for new in fresh:
        candidates = replaced.get(new.subject, [])
        old = next((each for each in candidates if each.node.path == new.node.path), next(iter(candidates), None))
        if old:
            candidates.remove(old)
        message, transition = _described(diff, old, new)
        yield COMMAND_CHANGED.at(new.node.span, message, _HELP, contexts=_who(diff, new.item), transition=transition)
    for script in changed_scripts(diff, {command.item or command.subject for command in fresh}):
        fate = "is new" if script.is_new else "has changed"
        message = f"the script {quote(script.span.path)}, which {script.runner} runs, {fate}"
        contexts = _who(diff, script.item)
        yield COMMAND_CHANGED.at(script.span, message, _HELP, contexts=contexts, transition=Transition())
    yield from _code_variables(diff)


def _who(diff: Diff, item: Item | None) -> tuple[str, ...]:
    ctx = diff.ctx
    if item and item.kind.list_file:
        return readers(ctx, item)
    return ctx.labels(ctx.resolver.audience(item) if item else ctx.resolver.contexts.everyone)


def _commands(diff: Diff) -> tuple[list[_Command], list[_Command]]:
    """Those that the change may have touched, before and after."""
    has_servers = diff.touches("mcp/", "env/")  # a variable can alter a server in another file

    def of_side(
        team: Team, settings: Node, touched: Callable[[kinds.Kind], Iterable[Item]], *, is_old: bool
    ) -> list[_Command]:
        found = [*_of_settings(settings), *_of_replacements(team, diff)]
        found += (_hook(hook.node, f"the hook {quote(hook.name)}", hook) for hook in touched(kinds.HOOK))
        if has_servers:
            every = diff.old_items if is_old else team.items.__getitem__
            variables = Variables(every(kinds.VARIABLE))
            found += (
                _server(each, variables) for each in every(kinds.SERVER) if each.node["transport"].text == "stdio"
            )
        for scorer in touched(kinds.SCORER):
            run = scorer.node["check"]["run"]
            found.append(_Command(f"the check of the scorer {quote(scorer.name)}", "runs", run.text, run, scorer))
        for item in (*touched(kinds.AGENT), *touched(kinds.SKILL)):
            found += _embedded(item, node_of(team, item))
        return [command for command in found if command.node and command.text]

    old, new = diff.settings
    return (
        of_side(diff.before, old, diff.before.items.__getitem__, is_old=True),
        of_side(diff.head, new, diff.changed, is_old=False),
    )


def _hook(hook: Node, subject: str, item: Item | None) -> _Command:
    command = hook["command"]
    matcher = "|".join(sorted(hook["matcher"].text.split("|")))
    trigger = hook["event"].text + (f"({matcher})" if matcher not in ("", "*") else "")
    return _Command(subject, "runs", command.text, command, item, _shell_words(command.text), trigger)


def _shell_words(command: str) -> Hashable:
    """Less its comments and layout."""
    try:
        words = [command[word[0].start : word[-1].end] for word in split_words(command)]
    except (Unclosed, Unsure):
        return command.strip()
    return re.sub("\0\n(?:\0\n)+", "\0\n", "\0".join(words)).strip("\0\n")


def _server(server: Item, variables: Variables) -> _Command:
    words = _program(server.node)
    subject, text = f"the MCP server {quote(server.name)}", " ".join(words)
    return _Command(subject, "runs", text, server.node["command"], server, words, inputs=variables.used_in(text))


def _program(entry: Node) -> tuple[str, ...]:
    command = entry["command"]
    return tuple(word.text for word in (*(command.items or [command]), *entry["args"].items))


def _embedded(item: Item, root: Node) -> Iterator[_Command]:
    """The hooks and servers that an agent or a skill brings of its own."""
    pending = [holder[key] for holder in (root, *root["tool_extras"].entries.values()) for key in _EMBEDDED]
    for node in pending:
        if node["command"].string or node["command"].strings:
            words = _program(node)
            yield _Command(f"the {item.kind.noun} {quote(item.name)}", "runs", " ".join(words), node["command"], item)
        else:
            pending += (*node.entries.values(), *node.items)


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
    def loaders(items: Callable[[kinds.Kind], Iterable[Item]]) -> dict[tuple[str, str], tuple[Span, Item]]:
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
    if old is None:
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
    text = diff.mask(command)
    for pattern in _PRIVATE:
        text = re.sub(pattern, rf"\1{MASK}", text)
    return " ⏎ ".join(" ".join(line.split()) for line in text.strip().splitlines()).replace("`", "'")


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
