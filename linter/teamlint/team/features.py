"""The features that a team uses, of those that not every release of teamai has."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.releases import Quirk, Release
from teamlint.syntax.nodes import Node
from teamlint.team.model import Team
from teamlint.team.workflows import Workflow
from teamlint.wording import quote

# No source tells which release brought these.
UNDATED_RESOURCES = ("docs", "wiki", "workflows", "prompts", "scorers", "benchmarks")
_UNDATED_HEADER = ("timeout", "budget", "setup", "finally", "private", "workspace")
_UNDATED_STEP = (
    *("answer", "answer_file", "tool", "requires", "timeout", "max_turns", "budget", "on_limit"),
    *("permissions", "writes", "continue_on_failure"),
)
_UNDATED_SCORER = ("sessions", "tool", "stages", "check")
_UNDATED_SCORING = ("sessions", "daily_limit", "skill_routing", "recall_adoption")
_UNDATED_SETTINGS = ("sessions", "workflows")


def dated_workflow_keys(workflow: Workflow) -> Iterator[tuple[str, Node, Quirk]]:
    """Each with the quirk of the releases that refuse it."""
    for key in ("invoke", "alias"):
        if node := workflow.node[key]:
            yield key, node, Quirk.NO_SESSION_WORKFLOWS
    for owner in (workflow.node["defaults"], *(step.node for step in workflow.steps)):
        if node := owner["role"]:
            yield "role", node, Quirk.NO_STEP_ROLES


def undated_features(team: Team, oldest: Release) -> Iterator[str]:
    """What the team uses that `oldest` may or may not know, with repeats."""
    if not oldest.unread_kinds:  # a release that lacks whole kinds has findings for these
        for holder in team.manifests.holders:
            yield from _present("resources.", holder.node["resources"], UNDATED_RESOURCES)
        yield from ("model aliases" for _ in team.aliases.items[:1])
        yield from ("`secrets.yaml`" for _ in team.items[kinds.SECRET][:1])
        yield from ("scorers" for _ in team.scorers.items[:1])
        yield from ("workflows" for _ in team.workflows[:1] if Quirk.NO_SESSION_WORKFLOWS in oldest.quirks)
        yield from ["`members.yaml`"] if team.manifests.members_file else ()
        for kind in (kinds.WORKFLOW, kinds.SCORER, kinds.HOOK, kinds.SERVER, kinds.AGENT, kinds.RULE):
            yield from (f"{kind.noun} folders" for item in team.items[kind] if item.folder)
    for workflow in team.workflows:
        yield from _undated_in_workflow(workflow)
    for scorer in team.scorers.items:
        yield from (f"a scorer's {key}" for key in _present("", scorer.node, _UNDATED_SCORER))
    for settings in team.scorers.settings:
        yield from (f"{key} in `scoring.yaml`" for key in _present("", settings.document.root, _UNDATED_SCORING))
    if team.settings:
        yield from (f"{key} in `teamai.yaml`" for key in _present("", team.settings.root, _UNDATED_SETTINGS))
    if any(tool.extends for tool in team.tools.values()):
        yield "tool instances"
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
