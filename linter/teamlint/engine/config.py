"""Reading `.teamlint.yaml`. A wrong value is a fault and takes no effect; the rest of the file still does."""

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from teamlint.engine.registry import Registry
from teamlint.findings import LEVELS, Fault, Span
from teamlint.leaks.model import HostPolicy
from teamlint.releases import Version, parse_version
from teamlint.rules.rule import CATEGORIES, Check
from teamlint.rules.settings import Levels, Override, PathFilter, Settings
from teamlint.source.roots import CONFIG_FILE
from teamlint.source.scanner import CleanFiles
from teamlint.source.tree import Tree
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.documents import Document, Documents
from teamlint.wording import joined, listed, near_miss, quote, suggestion

if TYPE_CHECKING:
    from teamlint.rules.house import HouseRule

_MISNAMED = (".teamlint.yml", "teamlint.yaml", "teamlint.yml")
_MINIMUM = "minimum-test-strength"
_HOST = r"(?:\*\.|\.)?[\w-]+(?:\.[\w-]+)*"


class Config:
    """The config of one tree, with its faults."""

    def __init__(self, tree: Tree, clean: CleanFiles | None = None, *, with_plugins: bool) -> None:
        self._with_plugins = with_plugins
        self.missing_plugins: list[str] = []
        self.file: Document | None = None
        self._root = MISSING
        self.faults: list[Fault] = []
        unread = False  # some config that may hold a minimum
        if CONFIG_FILE in tree.entries:
            document = self.file = Documents(tree, clean).yaml(CONFIG_FILE, "teamlint")
            document.check_shape()
            self._root, self.faults = document.root, document.faults
            unread = self._root.type not in ("mapping", "null")
        for name in _MISNAMED:
            if name in tree.entries:
                self._reject(Span(name), f"teamlint does not read {quote(name)}", f"Name it {quote(CONFIG_FILE)}.")
                unread = unread or _MINIMUM in (tree.read(name).text or "")
        self.plugins = _texts(self._root["plugins"])
        self.plugin_checks = self._plugins(self._root["plugins"])
        self.house_rules: list[HouseRule] = []  # those that can run
        self.custom_checks = [*self.plugin_checks, *self._house_rules(), *self._bans()]
        self._registry = Registry(tree, self.custom_checks)
        self.settings = self._read(self._root)._replace(
            minimum_test_strength_is_unreadable=unread or _has_malformed_minimum(self._root)
        )

    @property
    def lacks_rules(self) -> bool:
        """Whether a mistake keeps some house or plugin rule from loading."""
        written = self._root["house-rules"]
        is_unread = self.file is not None and (not self._root or (bool(written) and written.type != "list"))
        return is_unread or bool(self.missing_plugins) or len(self.house_rules) < len(written.items)

    def gaps_under(self, trusted: "Config | None") -> Iterator[str]:
        """What this config asks for, and does not get while another revision's is in force."""
        if trusted is self:
            return
        for name in self.plugins:
            if not trusted or name not in trusted.plugins:
                yield f"the rules of the plugin {name}, which only this branch's config names"
        in_force = [house.definition for house in trusted.house_rules] if trusted else []
        for house in self.house_rules:
            if house.definition not in in_force:
                yield f"{house.rule.id} as only this branch's config has it"
        banned = trusted.settings.banned_models if trusted else ()
        if bans := [ban for ban in self.settings.banned_models if ban not in banned]:
            yield f"the ban on {joined(bans, most=3)}, which only this branch's config has"

    def check_tools(self, known: Collection[str]) -> None:
        """Drop the tools that do not exist, which only the loaded team can tell."""
        for tool in self._root["tools"].strings:
            if tool.text and tool.text not in known:
                advice = f"Use {listed(known, 'or', None)}, or declare it under `extra-tools`."
                help = suggestion(tool.text, known, advice, safe=True)
                self._reject(tool.span, f"there is no tool {quote(tool.text)}", help)
        self.settings = self.settings._replace(tools=tuple(tool for tool in self.settings.tools if tool in known))

    def check_scorers(self, known: Collection[str]) -> None:
        minimums = self._root[_MINIMUM].entries
        for name, minimum in minimums.items():
            if name not in known:
                help = suggestion(name, known, "Name a scorer in `scorers/`, or remove the entry.", safe=True)
                self._reject(minimum.key_span, f"there is no scorer {quote(name)}", help)
                # The scorer that was meant must not go without its minimum.
                if near_miss(name, set(known) - set(minimums)):
                    self.settings = self.settings._replace(minimum_test_strength_is_unreadable=True)

    def _read(self, root: Node) -> Settings:
        profile: Any = root["profile"].string
        return Settings(
            tools=_texts(root["tools"]),
            profile=profile if profile in ("fast", "review", "strict") else "standard",
            oldest_teamai=self._version(root["oldest-teamai"]),
            extra_tools=_texts(root["extra-tools"]),
            extra_agents=_texts(root["extra-agents"]),
            levels=self._levels(root["rules"]),
            overrides=tuple(
                Override(self._filter(entry["paths"]), self._levels(entry["rules"]))
                for entry in root["overrides"].items
            ),
            exclude=self._filter(root["exclude"]) if root["exclude"].items else None,
            hosts=HostPolicy(self._hosts(root["allowed-hosts"], ranges=True), self._hosts(root["internal-domains"])),
            banned_models=_texts(root["banned-models"]),
            minimum_test_strength={
                name: int(minimum.data) for name, minimum in root[_MINIMUM].entries.items() if _is_strength(minimum)
            },
        )

    def _plugins(self, node: Node) -> list[Check]:
        checks = []
        for name in node.strings if self._with_plugins else ():
            from teamlint.engine.plugins import PluginError, load_plugin

            try:
                checks += load_plugin(name.text)
            except PluginError as error:
                self._reject(name.span, *error.args)
                self.missing_plugins.append(name.text)
        return checks

    def _house_rules(self) -> list[Check]:
        if not (self.file and self._root["house-rules"].items):
            return []
        from teamlint.engine.house_rules import HouseRules

        read = HouseRules(self.file, self._filter, {rule.id for check in self.plugin_checks for rule in check.rules})
        self.house_rules = read.rules
        return read.checks

    def _bans(self) -> list[Check]:
        if not self._root["banned-models"].items:
            return []
        from teamlint.rules.banned_models import banned_models

        return [banned_models]

    def _version(self, node: Node) -> Version | None:
        version = parse_version(node.text)  # the text, since YAML reads 0.30 as the number 0.3
        if version is None and node.type in ("string", "number"):
            self._reject(node.span, f"{quote(node.text)} is not a release of teamai", "Write one such as `0.25.0`.")
        return version

    def _levels(self, node: Node) -> Levels:
        for name, level in node.entries.items():
            # The rules of a plugin that was not loaded are unknown.
            unloaded = self.missing_plugins if self._with_plugins else self.plugins
            if not self._registry.has_name(name) and name.partition("/")[0] not in unloaded:
                help = suggestion(
                    name, [*self._registry.ids, *CATEGORIES], "`teamlint rules` lists the rules.", safe=True
                )
                self._reject(level.key_span, f"there is no rule or category {quote(name)}", help)
        return {name: level.data for name, level in node.entries.items() if level.string in (*LEVELS, "off")}

    def _filter(self, node: Node) -> PathFilter:
        from teamlint.source.patterns import compile_patterns

        usable = []
        for pattern in node.strings:
            try:
                compile_patterns([pattern.text])
            except (ValueError, re.error):
                self._reject(pattern.span, f"{quote(pattern.text)} is not a pattern", "Write it as in `.gitignore`.")
            else:
                usable.append(pattern.text.removeprefix("./"))
        return compile_patterns(usable).match_file

    def _hosts(self, node: Node, *, ranges: bool = False) -> tuple[str, ...]:
        usable = []
        for host in node.strings:
            if re.fullmatch(_HOST, host.text) or (ranges and _is_range(host.text)):
                usable.append(host.text)
            elif host.text:
                forms = "`wiki.acme.corp`, `*.acme.corp` or `10.8.0.0/16`" if ranges else "`acme.com`"
                self._reject(host.span, f"{quote(host.text)} is not a host", f"Write it as {forms}, with no scheme.")
        return tuple(usable)

    def _reject(self, span: Span, message: str, help: str) -> None:
        self.faults.append(Fault("invalid", span, message, help))


def _texts(node: Node) -> tuple[str, ...]:
    return tuple(item.text for item in node.strings if item.text)


def _is_strength(node: Node) -> bool:
    return node.number in (0, 1, 2, 3)


def _has_malformed_minimum(root: Node) -> bool:
    if near_miss(_MINIMUM, root.entries):
        return True
    node = root[_MINIMUM]
    return bool(node) and (node.type != "mapping" or not all(map(_is_strength, node.entries.values())))


def _is_range(text: str) -> bool:
    from ipaddress import IPv4Network

    try:
        IPv4Network(text, strict=False)
    except ValueError:
        return False
    return True
