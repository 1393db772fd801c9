"""Model aliases: `models/[<ns>/]aliases.yaml`."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Fault
from teamlint.releases import Quirk
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document, Documents
from teamlint.team.items import Item
from teamlint.team.tools import Tool
from teamlint.wording import listed, quote, suggestion

ALIASES_FILE = str(kinds.ALIAS.list_file)
RESERVED_ALIASES = ("strong", "fast")
TOOL_MODEL_NAMES = ("opus", "sonnet", "haiku", "fable", "inherit", "default", "auto", "lite")


class Option(NamedTuple):
    model: str
    effort: str | None = None


class Alias(Item):
    def __init__(self, name: str, namespace: str | None, node: Node, options: dict[str, Option]) -> None:
        super().__init__(kinds.ALIAS, name, namespace, node.key_span, node)
        self._options = options
        self.models = {option.model for option in options.values()}

    def option_for(self, tool: Tool) -> Option | None:
        return self._options.get(tool.base) or self._options.get(tool.alias_fallback or "")


class Aliases:
    def __init__(self, documents: Documents, tools: dict[str, Tool]) -> None:
        self._instances = {id: tool.extends for id, tool in tools.items() if tool.extends}
        self._tools = {id: tool for id, tool in tools.items() if tool.takes_agents and not tool.extends}
        self.files: list[Document] = []
        self.items: list[Alias] = []
        tree = documents.tree
        # teamai parses the file of every folder, whatever the folder is called.
        for namespace in (None, *tree.children("models")):
            path = "/".join(filter(None, ("models", namespace, ALIASES_FILE)))
            if tree.entry(path) not in (None, Entry.FOLDER):
                self.files.append(document := documents.yaml(path, "aliases"))
                self._load(document, namespace)
        is_read = Quirk.NO_ALIASES not in documents.release.quirks
        self.names = {*RESERVED_ALIASES, *(alias.name for alias in self.items)} if is_read else set()
        # While there is any, no alias loads for anyone.
        self.broken = [file for file in self.files if is_read and not file.is_valid]

    def _load(self, document: Document, namespace: str | None) -> None:
        kept: dict[str, object] = {}
        for name, node in document.root["aliases"].entries.items():
            if name in TOOL_MODEL_NAMES:
                message = f"teamai drops the alias {quote(name)}, since tools use that name for a model"
                document.faults.append(_dropped(node, message, "Give the alias another name."))
                continue
            entries = {id: entry for id, entry in node.entries.items() if id in self._tools}
            kept[name] = {id: entry.data for id, entry in entries.items()} if node.entries else node.data
            document.faults += self._dropped_entries(name, node)
            options = {id: option for id, entry in entries.items() if (option := _first_option(entry))}
            self.items.append(Alias(name, namespace, node, options))
        # teamai drops entries before it validates the rest.
        pruned = copy.copy(document.root)
        if document.root["aliases"].entries:
            pruned.data = {"aliases": kept}
        document.check_shape(pruned)

    def _dropped_entries(self, name: str, alias: Node) -> Iterator[Fault]:
        for id, entry in alias.entries.items():
            if id in self._tools:
                yield from _dropped_efforts(self._tools[id], entry)
            elif base := self._instances.get(id):
                message = f"{quote(id)} is an instance of {quote(base)}, so teamai drops it from {quote(name)}"
                yield _dropped(entry, message, f"An instance uses the entry of its tool. Write {quote(base)}.")
            elif id != "gateways":
                message = f"{quote(id)} is not a tool that takes agents, so teamai drops it from {quote(name)}"
                help = suggestion(id, self._tools, f"Use one of {listed(self._tools, 'or', None)}.")
                if id in Option._fields:
                    help = "Put it under a tool, as in `claude: { model: opus, effort: high }`."
                yield _dropped(entry, message, help)


def _options(entry: Node) -> list[Node]:
    return entry.items or [entry]


def _first_option(entry: Node) -> Option | None:
    first = _options(entry)[0]
    model = first.string or first["model"].string
    return Option(model, first["effort"].string) if model else None


def _dropped_efforts(tool: Tool, entry: Node) -> Iterator[Fault]:
    if tool.effort_field:
        return
    for option in _options(entry):
        if effort := option["effort"].string:
            inside_name = quote(f"{option['model'].text}[effort={effort}]")
            help = f"Write it inside the name: {inside_name}." if tool.id == "cursor" else "Remove `effort`."
            help = "Choose a model id that holds the effort." if tool.id == "agy" else help
            yield _dropped(option["effort"], f"{quote(tool.id)} takes no effort, so teamai drops it", help)


def _dropped(node: Node, message: str, help: str) -> Fault:
    return Fault("dropped", node.key_span, message, help, "warn")
