"""The JSON of `teamlint impact`, which is masked. The other formats are drawn from it."""

from collections.abc import Iterable

from teamlint.engine.results import Result
from teamlint.findings import Transition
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
from teamlint.resolve.contexts import UNASSIGNED_LABEL, Reassignment, assigned_roles, listed_users
from teamlint.resolve.member import Members
from teamlint.rules.changes.removals import ROLE_REMOVED

_Users = dict[str | None, set[str]]


def team_data(impact: Impact, review: list[Result], unchecked: list[str], tools: list[str], write: Writer) -> Data:
    """`review` holds the findings about the change."""
    old_users, new_users = (_users_by_context(side, write) for side in (impact.base, impact.head))

    def groups(groups: list[Group], users: _Users | None = new_users) -> list[Data]:
        return [
            {
                "contexts": (labels := write.texts(contexts)),
                "users": _users_in(labels, users),
                "changes": [_change(change, write) for change in changes],
            }
            for contexts, changes in groups
        ]

    existed, exists = (bool(side.team.tree.entries) for side in (impact.base, impact.head))
    assigning = impact.head.team.manifests.members_file
    reason = "invalid" if assigning and not assigning.is_valid else None
    return {
        "root": write.root,
        "status": "kept" if existed and exists else "added" if exists else "removed",
        "compared": impact.compared,
        "complete": impact.compared and not impact.untraced and not unchecked,
        "stoppedBy": {"before": write.paths(impact.stopped_before), "after": write.paths(impact.stopped_after)},
        "ignoredFiles": {"before": write.paths(impact.ignored_before), "after": write.paths(impact.ignored_after)},
        "contexts": write.texts(impact.everyone),
        "tools": write.texts(tools),
        "review": [_for_review(each, old_users, new_users) for each in review],
        "notChecked": write.texts(unchecked),
        "groups": groups(impact.groups),
        "combinations": groups(impact.combinations),
        "appeared": groups(impact.appeared),
        "vanished": groups(impact.vanished, old_users),
        "assignments": [_assignment(each, write) | {"reason": reason} for each in impact.reassigned],
        "untraced": write.paths(impact.untraced),
        "otherFiles": write.paths(impact.other_files),
    }


def is_changed(team: Data) -> bool:
    """What could not be compared or traced is never called unchanged."""
    return has_known_change(team) or bool(team["review"]) or not team["complete"]


def has_known_change(team: Data) -> bool:
    stopped = team["stoppedBy"]
    found = any(team[key] for key in ("groups", "combinations", "appeared", "vanished", "assignments"))
    return (
        found
        or any(files["before"] != files["after"] for files in (stopped, team["ignoredFiles"]))
        or team["status"] != "kept"
    )


def _users_by_context(members: Members, write: Writer) -> _Users | None:
    """The contexts of each user in `members.yaml`, and under None those of the rest. None without that file."""
    manifests = members.team.manifests
    if not manifests.members_file or not members.contexts.known:
        return None
    found: _Users = {}
    for user in (*sorted(listed_users(manifests)), None):
        labels = [f"role {id}" for id in assigned_roles(manifests, user) or ()] or [UNASSIGNED_LABEL]
        found[write.optional(user)] = set(write.texts(labels))
    return found


def _users_in(contexts: Iterable[str], users: _Users | None) -> list[str | None] | None:
    """Members choose their projects themselves, so only roles tell who they are."""
    wanted = [set(label.split(" + ")) for label in contexts]
    return None if users is None else [user for user, own in users.items() if any(it <= own for it in wanted)]


def _for_review(result: Result, old: _Users | None, new: _Users | None) -> Data:
    before, after = result.transition or Transition()
    return {
        "rule": result.rule,
        "category": result.check,
        "level": result.level,
        "message": result.message,
        "path": result.place.path,
        "line": result.place.start and result.place.start.line,
        "related": [{"path": place.path, "line": place.start and place.start.line} for place, _ in result.related],
        "before": before,
        "after": after,
        "contexts": result.contexts,
        "users": _users_in(result.contexts, old if result.rule == ROLE_REMOVED.id else new),
    }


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
    values = {"before": write.text(edit.values[0]), "after": write.text(edit.values[1])} if edit.values else {}
    added, removed = edit.lines or (None, None)
    name = write.path(edit.name) if edit.part == "prompt" else write.optional(edit.name)
    return {
        "part": edit.part,
        "name": name,
        "change": edit.action,
        "linesAdded": added,
        "linesRemoved": removed,
    } | values
