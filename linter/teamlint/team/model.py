"""A whole team repo, loaded."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.releases import NEWEST, Quirk, Release
from teamlint.source.scanner import CleanFiles
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.agents import load_agents
from teamlint.team.aliases import Aliases
from teamlint.team.benchmarks import load_suites
from teamlint.team.documents import Document, Documents
from teamlint.team.entries import LIST_FILES, Entries
from teamlint.team.items import Item
from teamlint.team.manifests import Manifests
from teamlint.team.markdown import find_items, full_name, is_copied_kind, is_readable, listed_only_items, open_copied
from teamlint.team.replacements import load_replacements
from teamlint.team.runs import load_drivers, load_runtimes, load_sandboxes
from teamlint.team.scorers import Scorers
from teamlint.team.settings import language_of, load_culture, load_settings, load_tags
from teamlint.team.tombstones import Tombstones
from teamlint.team.tools import TOOLS, absent, load_instances, tools_of, unknown_tool
from teamlint.team.workflows import load_workflows, own_text_file, prompt_name


class Team:
    """The model of a team. It opens every document and settles the levels of its faults; checks only read."""

    def __init__(
        self, tree: Tree, extra_tools: Sequence[str] = (), clean: CleanFiles | None = None, release: Release = NEWEST
    ) -> None:
        self.tree = tree
        self.release = release
        self.documents = documents = Documents(tree, clean, release)
        parsed = kinds.parsed_prefixes()
        tree.preload(
            path
            for path, entry in tree.entries.items()
            if entry is Entry.FILE and path.startswith(parsed) and path.endswith((".yaml", ".md"))
        )
        self.settings, self.session_faults = load_settings(documents)
        shipped = tools_of(release) | {id: unknown_tool(id) for id in extra_tools if id not in TOOLS}
        instances = list(load_instances(documents, shipped))
        self.tools = shipped | {
            tool.id: absent(tool) if Quirk.FEWER_TOOLS in release.quirks else tool for tool in instances
        }
        self.manifests = Manifests(documents)
        self.aliases = Aliases(documents, self.tools)
        self.scorers = Scorers(documents)
        self.agents = list(load_agents(documents, self.tools.values()))
        self.workflows = list(load_workflows(documents))
        self.suites = list(load_suites(documents))
        self.entries = {kind: Entries(documents, kind) for kind in LIST_FILES}
        loaded: dict[Kind, Sequence[Item]] = {
            kinds.AGENT: self.agents,
            **{kind: entries.items for kind, entries in self.entries.items()},
            kinds.ALIAS: self.aliases.items,
            kinds.WORKFLOW: self.workflows,
            kinds.SCORER: self.scorers.items,
            kinds.DRIVER: list(load_drivers(documents)),
            kinds.RUNTIME: list(load_runtimes(documents)),
            kinds.SANDBOX: list(load_sandboxes(documents)),
            kinds.SUITE: self.suites,
        }
        self.items = {kind: loaded[kind] if kind in loaded else self._copied_items(kind) for kind in kinds.KINDS}
        self.tags = load_tags(documents)
        self.tombstones = Tombstones(tree)
        load_culture(documents)
        self.replacements = list(load_replacements(documents))
        for path in self._text_files():
            documents.text(path, "prompt")
        # Each of these concerns one file alone, and a cached run has no need to parse it.
        self.copied = {
            item.path: kind
            for kind in filter(is_copied_kind, kinds.KINDS)
            for item in self.items[kind]
            if tree.entry(item.path) is Entry.FILE
        }
        self._open_copied = cache(lambda path: documents.clean.recall(open_copied, tree.read(path), self.copied[path]))

    def document(self, path: str) -> Document | None:
        """Any file that teamai reads as a resource."""
        if path in self.copied and is_readable(self.tree.read(path)):
            return self._open_copied(path)
        return self.documents.opened.get(path)

    @property
    def language(self) -> str | None:
        return language_of(self.settings)

    @cached_property
    def named_prompts(self) -> set[str]:
        """The prompt files that some step reads."""
        return {name for workflow in self.workflows for step in workflow.steps if (name := prompt_name(workflow, step))}

    def owner_of(self, path: str) -> Item | None:
        """The resource that a file is part of."""
        while path and path not in self._owners:
            path = path.rpartition("/")[0]
        return self._owners.get(path)

    @cached_property
    def _owners(self) -> dict[str, Item]:
        items = (item for kind, own in self.items.items() if not kind.is_any_file for item in own)
        return {item.folder or item.path: item for item in items if item.folder or not item.kind.list_file}

    @property
    def tagged_skills(self) -> set[str]:
        return {name for name, tags in self.tags["skills"].entries.items() if tags.items}

    def tags_of(self, item: Item) -> set[str]:
        tables = {kinds.SKILL: self.tags["skills"][item.name], kinds.RULE: self.tags["rules"][full_name(item)]}
        return {tag.text for tag in tables[item.kind].items if tag.text} if item.kind in tables else set()

    def _copied_items(self, kind: Kind) -> list[Item]:
        listed = {name.text for holder in self.manifests.holders for name in holder.namespaces.get(kind.key, ())}
        quirks = self.release.quirks
        return [*find_items(self.tree, kind, quirks), *listed_only_items(self.tree, kind, listed, quirks)]

    def _text_files(self) -> Iterator[str]:
        """Each file that a step's `prompt_file` or `answer_file` can stand for."""
        steps = [(workflow, step) for workflow in self.workflows for step in workflow.steps if step.text_file]
        yield from (item.path for item in self.items[kinds.PROMPT] if item.name in self.named_prompts)
        paths = filter(None, (own_text_file(workflow, step) for workflow, step in steps))
        yield from (path for path in paths if self.tree.entry(path) is Entry.FILE)
