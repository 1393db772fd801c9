"""A whole team repo, loaded."""

from collections.abc import Sequence

from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team import kinds, markdown
from teamlint.team.agents import load_agents
from teamlint.team.aliases import Aliases
from teamlint.team.documents import Documents
from teamlint.team.entries import LIST_FILES, Entries
from teamlint.team.kinds import Item, Kind
from teamlint.team.manifests import Manifests
from teamlint.team.scorers import Scorers
from teamlint.team.settings import load_settings
from teamlint.team.tools import TOOLS, load_instances, unknown_tool
from teamlint.team.workflows import load_workflows

_PARSED_FOLDERS = ("manifest/", "scorers/", "workflows/", "agents/", "models/", "env/", "hooks/", "mcp/")


class Team:
    def __init__(self, tree: Tree, extra_tools: Sequence[str] = ()) -> None:
        self.tree = tree
        self.documents = documents = Documents(tree)
        tree.preload(
            path
            for path, entry in tree.entries.items()
            if entry is Entry.FILE and path.startswith(_PARSED_FOLDERS) and path.endswith((".yaml", ".md"))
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
        self.items: dict[Kind, Sequence[Item]] = {
            kinds.SKILL: list(markdown.find_skills(tree)),
            kinds.RULE: list(markdown.find_rules(tree)),
            kinds.CLAUDEMD: list(markdown.find_claudemd(tree)),
            kinds.AGENT: self.agents,
            **{kind: entries.items for kind, entries in self.entries.items()},
            kinds.ALIAS: self.aliases.items,
            kinds.WORKFLOW: self.workflows,
            kinds.SCORER: self.scorers.items,
            kinds.PROMPT: list(markdown.find_prompts(tree)),
            **{kind: list(markdown.find_pages(tree, kind)) for kind in (kinds.DOC, kinds.WIKI, kinds.LEARNING)},
        }
