"""What `teamlint impact --json` prints for one team."""

from teamlint.impact.changes import (
    Change,
    ClashChange,
    Edit,
    Group,
    HoldChange,
    ItemChange,
    ModelChange,
    ScorerChange,
    SettingChange,
)
from teamlint.impact.compare import Impact
from teamlint.report.members import Data, Writer, type_of
from teamlint.resolve.contexts import Reassignment


def team_data(impact: Impact, tools: list[str], write: Writer) -> Data:
    def groups(groups: list[Group]) -> list[Data]:
        return [
            {"contexts": write.texts(contexts), "changes": [_change(change, write) for change in changes]}
            for contexts, changes in groups
        ]

    existed, exists = (bool(side.team.tree.entries) for side in (impact.base, impact.head))
    assigning = impact.head.team.manifests.members_file
    reason = "invalid" if assigning and not assigning.is_valid else None
    return {
        "root": write.root,
        "status": "kept" if existed and exists else "added" if exists else "removed",
        "compared": impact.compared,
        "complete": impact.compared and not impact.untraced,
        "stoppedBy": {"before": write.paths(impact.stopped_before), "after": write.paths(impact.stopped_after)},
        "contexts": write.texts(impact.everyone),
        "tools": write.texts(tools),
        "groups": groups(impact.groups),
        "combinations": groups(impact.combinations),
        "appeared": groups(impact.appeared),
        "vanished": groups(impact.vanished),
        "assignments": [_assignment(each, write) | {"reason": reason} for each in impact.reassigned],
        "untraced": write.paths(impact.untraced),
        "otherFiles": write.paths(impact.other_files),
    }


def is_changed(team: Data) -> bool:
    """What could not be compared or traced is never called unchanged."""
    return has_known_change(team) or not team["complete"]


def has_known_change(team: Data) -> bool:
    stopped = team["stoppedBy"]
    found = any(team[key] for key in ("groups", "combinations", "appeared", "vanished", "assignments"))
    return found or stopped["before"] != stopped["after"] or team["status"] != "kept"


def _assignment(change: Reassignment, write: Writer) -> Data:
    user, before, after = change
    return {
        "user": write.optional(user),
        "before": None if before is None else write.texts(before),
        "after": None if after is None else write.texts(after),
    }


def _change(change: Change, write: Writer) -> Data:
    match change:
        case ItemChange(action, item, previous, edits, why, causes, need):
            return {
                "change": action,
                **write.item(item),
                "previousPath": write.path(previous.path) if previous and previous.path != item.path else None,
                "edits": [_edit(edit, write) for edit in edits],
                "reason": why.value if why else None,
                "causes": write.paths(causes),
                "needs": write.need(need),
            }
        case ScorerChange(action, workflow, scorer):
            return {"change": action, **write.unscored(workflow, scorer)}
        case HoldChange(action, what, hold):
            return {"change": action, **write.hold(what, hold)}
        case ClashChange(action, what, name, causes):
            return {
                "change": action,
                "type": type_of(what),
                "name": write.name(what, name),
                "causes": write.paths(causes),
            }
        case SettingChange(name, old, new):
            sides = {"before": write.setting(old), "after": write.setting(new)}
            return {"change": "setting", "type": "scoring", "name": name, **sides}
        case ModelChange(type, name, path, tools, before, after):
            return {
                "change": "model",
                "type": type,
                "name": write.text(name),
                "path": write.path(path),
                "tools": write.texts(tools),
                "before": before and write.cell(before),
                "after": after and write.cell(after),
            }


def _edit(edit: Edit, write: Writer) -> Data:
    added, removed = edit.lines or (None, None)
    name = write.path(edit.name) if edit.part == "prompt" else write.optional(edit.name)
    return {"part": edit.part, "name": name, "change": edit.action, "linesAdded": added, "linesRemoved": removed}
