"""How releases of teamai differ from the newest source: the keys that they lack, and what they do otherwise."""

from collections.abc import Iterator
from enum import Enum, auto

from teamlint import kinds
from teamlint.syntax.nodes import Node
from teamlint.team.model import Team
from teamlint.team.workflows import Workflow
from teamlint.wording import quote

Version = tuple[int, int, int]

# From this release on, an unknown key under `resources` only warns.
ENTRY_NAMESPACES: Version = (0, 26, 0)
EARLY_TOOLS = ("claude", "codex", "cursor", "codebuddy")


class Quirk(Enum):
    """One thing that a release does otherwise than the newest source."""

    NO_REPLACEMENT = auto()  # a namespace's item does not replace the root's
    CLASH_ABORTS = auto()
    LAST_SKILL_WINS = auto()
    ASCII_AGENT_NAMESPACES = auto()
    NO_FOLDER_FORMS = auto()
    INVALID_ROLES_IGNORED = auto()
    INVALID_LIST_REMOVES = auto()
    UNKNOWN_KEYS_IGNORED = auto()
    NO_RESERVED_ENV = auto()
    NO_ALIASES = auto()
    NO_CURSOR_MODEL = auto()


# The releases that have been run, oldest first. `tests/teamai/real_quirks.py` shows each quirk on a real pull.
QUIRKS: dict[Version, frozenset[Quirk]] = {(0, 25, 0): frozenset(Quirk)}

_AGENT_NAMESPACES: Version = (0, 25, 0)
_SESSION_WORKFLOWS: Version = (0, 28, 0)
_STEP_ROLES: Version = (0, 29, 0)

_FIRST_RESOURCES = ("knowledge", "skills", "learnings")
_UNDATED_RESOURCES = ("docs", "wiki", "workflows", "prompts", "scorers", "benchmarks")
_UNDATED_HEADER = ("timeout", "budget", "setup", "finally", "private", "workspace")
_UNDATED_STEP = (
    *("answer", "answer_file", "tool", "requires", "timeout", "max_turns", "budget", "on_limit"),
    *("permissions", "writes", "continue_on_failure"),
)
_UNDATED_SCORER = ("sessions", "tool", "stages", "check")
_UNDATED_SCORING = ("sessions", "daily_limit", "skill_routing", "recall_adoption")
_UNDATED_SETTINGS = ("sessions", "workflows")


def release_with(quirk: Quirk, oldest: Version) -> Version | None:
    """The first release that has this quirk, among those that members may run. A patch is taken to change none."""
    return next((release for release, its in QUIRKS.items() if release[:2] >= oldest[:2] and quirk in its), None)


def first_to_tolerate(resource_key: str) -> Version | None:
    """The first release that reads a manifest with this key under `resources`. None if all do."""
    if resource_key in _FIRST_RESOURCES:
        return None
    return _AGENT_NAMESPACES if resource_key == "agents" else ENTRY_NAMESPACES


def is_undated(resource_key: str) -> bool:
    """Whether the first release that acts on this key under `resources` is unknown."""
    return resource_key in _UNDATED_RESOURCES


def dated_workflow_keys(workflow: Workflow) -> Iterator[tuple[str, Node, Version]]:
    for key in ("invoke", "alias"):
        if node := workflow.node[key]:
            yield key, node, _SESSION_WORKFLOWS
    for owner in (workflow.node["defaults"], *(step.node for step in workflow.steps)):
        if node := owner["role"]:
            yield "role", node, _STEP_ROLES


def undated_features(team: Team, oldest: Version) -> Iterator[str]:
    """What the team uses that `oldest` may or may not know, with repeats."""
    if oldest >= ENTRY_NAMESPACES:
        for holder in team.manifests.holders:
            yield from _present("resources.", holder.node["resources"], _UNDATED_RESOURCES)
        yield from ("model aliases" for _ in team.aliases.items[:1])
        yield from ("`secrets.yaml`" for _ in team.items[kinds.SECRET][:1])
        yield from ("scorers" for _ in team.scorers.items[:1])
        yield from ("workflows" for _ in team.workflows[:1] if oldest < _SESSION_WORKFLOWS)
    for workflow in team.workflows:
        yield from _undated_in_workflow(workflow)
    for scorer in team.scorers.items:
        yield from (f"a scorer's {key}" for key in _present("", scorer.node, _UNDATED_SCORER))
    for settings in team.scorers.settings:
        yield from (f"{key} in `scoring.yaml`" for key in _present("", settings.document.root, _UNDATED_SCORING))
    if team.settings:
        yield from (f"{key} in `teamai.yaml`" for key in _present("", team.settings.root, _UNDATED_SETTINGS))
    if team.manifests.members_file:
        yield "`members.yaml`"
    if any(tool.extends for tool in team.tools.values()):
        yield "tool instances"
    for kind in (kinds.WORKFLOW, kinds.SCORER, kinds.HOOK, kinds.SERVER, kinds.AGENT, kinds.RULE):
        yield from (f"{kind.noun} folders" for item in team.items[kind] if item.folder)
    for profile in team.items[kinds.PROFILE]:
        protocols = (each.text for group in profile.node["model_groups"].items for each in group["protocols"].items)
        yield from ("the `gemini` protocol" for protocol in protocols if protocol == "gemini")


def _undated_in_workflow(workflow: Workflow) -> Iterator[str]:
    yield from (f"a workflow's {key}" for key in _present("", workflow.node, _UNDATED_HEADER))
    yield from _present("defaults.", workflow.node["defaults"], ("requires", "inputs"))
    for step in workflow.steps:
        node = step.node
        keys = [
            *_present("", node, _UNDATED_STEP),
            *_present("scorers.", node["scorers"], ("sampling", "start")),
            *_present("workflow.", node["workflow"], ("from",)),
            *_present("workspace.", node["workspace"], ("team", "confined", "clone")),
            *_present("model.", node["model"], ("name", "effort")),
        ]
        yield from (f"a step's {key}" for key in keys)
        if node["deliver"].text == "publish":
            yield "`deliver: publish`"


def _present(prefix: str, node: Node, keys: tuple[str, ...]) -> Iterator[str]:
    return (quote(prefix + key) for key in keys if key in node)


def version_text(version: Version) -> str:
    return ".".join(map(str, version))
