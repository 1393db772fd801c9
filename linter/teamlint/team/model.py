"""A whole team repo, loaded."""

from collections.abc import Sequence

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.agents import load_agents
from teamlint.team.aliases import Aliases
from teamlint.team.documents import Documents
from teamlint.team.entries import LIST_FILES, Entries
from teamlint.team.items import Item
from teamlint.team.manifests import Manifests
from teamlint.team.markdown import find_items
from teamlint.team.scorers import Scorers
from teamlint.team.settings import load_settings
from teamlint.team.tools import TOOLS, load_instances, unknown_tool
from teamlint.team.workflows import load_workflows


class Team:
    def __init__(self, tree: Tree, extra_tools: Sequence[str] = ()) -> None:
        self.tree = tree
        self.documents = documents = Documents(tree)
        parsed = kinds.parsed_prefixes()
        tree.preload(
            path
            for path, entry in tree.entries.items()
            if entry is Entry.FILE and path.startswith(parsed) and path.endswith((".yaml", ".md"))
        )
        self.settings, self.session_faults = load_settings(documents)
        shipped = TOOLS | {id: unknown_tool(id) for id in extra_tools if id not in TOOLS}
        self.tools = shipped | {tool.id: tool for tool in load_instances(documents, shipped)}
        self.manifests = Manifests(documents)
        self.aliases = Aliases(documents, self.tools)
        self.scorers = Scorers(documents)
        self.agents = list(load_agents(documents))
        self.workflows = list(load_workflows(documents))
        self.entries = {kind: Entries(documents, kind) for kind in LIST_FILES}
        loaded: dict[Kind, Sequence[Item]] = {
            kinds.AGENT: self.agents,
            **{kind: entries.items for kind, entries in self.entries.items()},
            kinds.ALIAS: self.aliases.items,
            kinds.WORKFLOW: self.workflows,
            kinds.SCORER: self.scorers.items,
        }
        self.items = {kind: loaded[kind] if kind in loaded else list(find_items(tree, kind)) for kind in kinds.KINDS}
