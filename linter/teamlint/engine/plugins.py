"""Running the rules of an installed package that the team's config names."""

import copy
from collections.abc import Iterator
from importlib.metadata import entry_points

from teamlint import kinds, plugin
from teamlint.errors import CannotRun
from teamlint.findings import LEVELS, Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Check, Rule
from teamlint.source.store import Entry
from teamlint.team.documents import open_markdown
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.wording import quote, suggestion

GROUP = "teamlint.rules"

_KINDS = {kind.id: kind for kind in kinds.KINDS}


class PluginError(Exception):
    """A plugin that does not load. Its arguments are a message and its help."""


def load_plugin(name: str) -> list[Check]:
    installed = entry_points(group=GROUP)
    if name not in installed.names:
        advice = "Install it beside teamlint. For the hook, list it under `additional_dependencies`."
        message = f"the plugin {quote(name)} is not installed, so its rules did not run"
        # As plain text it is no fix, whose trial would run a plugin that nobody named.
        raise PluginError(message, str(suggestion(name, installed.names, advice)))
    try:
        rules = list(installed[name].load())
    except Exception as error:
        raise PluginError(f"the plugin {quote(name)} does not load: {error!r}", "Fix or reinstall it.") from error
    if not all(isinstance(rule, plugin.Rule) and rule.level in LEVELS for rule in rules):
        message = f"the plugin {quote(name)} does not offer a list of rules"
        raise PluginError(message, "Point its entry point at a list of `teamlint.plugin.Rule`.")
    return [_as_check(name, rule) for rule in rules]


def _as_check(name: str, theirs: plugin.Rule) -> Check:
    rule = Rule(f"{name}/{theirs.id}", theirs.level, "structure", theirs.summary)

    def run(ctx: RuleContext) -> Iterator[Finding]:
        repo = _Repo(ctx.team)
        try:
            yield from [rule.at(repo.span(each), str(each.message), str(each.help)) for each in theirs.check(repo)]
        except Exception as error:
            cause = ctx.secrets.masker(repo.read)(repr(error))
            raise CannotRun(f"The rule {rule.id} crashed: {cause}. Fix it, or pass --ignore {rule.id}.") from error
        ctx.secrets.also_quoted |= repo.read

    return Check((rule,), run)


class _Repo:
    def __init__(self, team: Team) -> None:
        self._team = team
        self.read: set[str] = set()

    @property
    def paths(self) -> list[str]:
        return [path for path, entry in self._team.tree.entries.items() if entry is Entry.FILE]

    def text(self, path: str) -> str | None:
        if self._team.tree.entry(path) is not Entry.FILE:
            return None
        self.read.add(path)
        return self._team.tree.read(path).text

    def resources(self, kind: str) -> list[plugin.Resource]:
        return [self._resource(item) for item in self._team.items[_KINDS[kind]]]

    def span(self, problem: plugin.Problem) -> Span:
        lines = (self.text(problem.path) or "").split("\n")
        if problem.line is None or not 0 < problem.line <= len(lines):
            return Span(problem.path)
        start, line = sum(len(line) + 1 for line in lines[: problem.line - 1]), lines[problem.line - 1]
        return Span(problem.path, start + len(line) - len(line.lstrip()), start + len(line))

    def _resource(self, item: Item) -> plugin.Resource:
        node = item.node
        self.read.add(item.path)
        if not node and item.path.endswith(".md"):
            node = open_markdown(self._team.tree.read(item.path), "plugin", required=False).root
        data = copy.deepcopy(node.data) if node.type == "mapping" else {}
        return plugin.Resource(item.name, item.namespace, item.path, data)
