"""The ways in which what a member gets can change, and how two versions of an item differ."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.resolve.member import Hold, Need
from teamlint.resolve.models import Cell
from teamlint.resolve.scoring import Setting
from teamlint.resolve.withheld import WithheldReason
from teamlint.source.store import Entry
from teamlint.team.aliases import Alias
from teamlint.team.entries import url_host
from teamlint.team.items import Item
from teamlint.team.layout import is_skipped
from teamlint.team.model import Team
from teamlint.team.workflows import Workflow

# What a hold can cover besides one kind.
SCORING = "scoring"


class Edit(NamedTuple):
    part: str  # `text`, `key`, `step`, `tool`, `file` or `prompt`
    name: str | None
    action: str  # `added`, `removed` or `altered`
    lines: tuple[int, int] | None = None  # added and removed
    values: tuple[str, str] | None = None  # before and after, of a host or a list of tools


class HoldChange(NamedTuple):
    action: str  # `held` or `released`
    what: Kind | str
    hold: Hold


class ClashChange(NamedTuple):
    """A clash that takes two roles or projects together."""

    action: str  # `clash` or `clash-resolved`
    what: Kind | str
    name: str
    causes: tuple[str, ...]


class ItemChange(NamedTuple):
    action: str  # `added`, `removed`, `altered` or `withheld`
    item: Item  # the base's, if it is removed
    previous: Item | None = None  # of one that is altered
    edits: tuple[Edit, ...] = ()
    why: WithheldReason | None = (
        None  # the member lacks it now, or lacked it before it was added; None for a new or deleted file
    )
    causes: tuple[str, ...] = ()
    need: Need | None = None  # for want of which a workflow is withheld


class ScorerChange(NamedTuple):
    """A step lists a scorer that the member lacks, or lacked."""

    action: str  # `unscored` or `scored`
    workflow: Item
    need: Need


class ModelChange(NamedTuple):
    type: str
    name: str
    path: str
    tools: tuple[str, ...]
    before: Cell | None  # None if these tools do not run it
    after: Cell | None


class SettingChange(NamedTuple):
    name: str
    before: Setting
    after: Setting


Change = HoldChange | ClashChange | ItemChange | ScorerChange | ModelChange | SettingChange


class Group(NamedTuple):
    """Changes that reach exactly the same contexts."""

    contexts: tuple[str, ...]
    changes: list[Change]


class Edits:
    def __init__(self, base: Team, head: Team, touched: Collection[str]) -> None:
        """`touched` holds every path whose content may differ between the two."""
        self._base, self._head, self._touched = base, head, touched
        self._known: dict[tuple[Item, Item], tuple[Edit, ...]] = {}

    def between(self, old: Item, new: Item) -> tuple[Edit, ...]:
        if (old, new) not in self._known:
            self._known[old, new] = (*self._in_main_file(old, new), *self._in_support_files(old, new))
        return self._known[old, new]

    def of_file(self, part: str, name: str | None, old: str, new: str) -> Iterator[Edit]:
        if not self._may_differ(old, new):
            return
        before, after = self._base.tree.read(old), self._head.tree.read(new)
        if before.text is None or after.text is None:
            if old in self._touched if old == new else (before.data, before.size) != (after.data, after.size):
                yield Edit(part, name, "altered")
            return
        old_lines, new_lines = (text.replace("\r\n", "\n").split("\n") for text in (before.text, after.text))
        if old_lines != new_lines or (not (before.is_utf8 and after.is_utf8) and before.data != after.data):
            old_counts, new_counts = Counter(old_lines), Counter(new_lines)
            lines = (new_counts - old_counts).total(), (old_counts - new_counts).total()
            yield Edit(part, name, "altered", lines if any(lines) else None)

    def _may_differ(self, old: str, new: str) -> bool:
        return old != new or old in self._touched or self._head.tree.entry(new) is Entry.LINK

    def _in_main_file(self, old: Item, new: Item) -> list[Edit]:
        if not self._may_differ(old.path, new.path):
            return []
        is_parsed = old.node.type == new.node.type == "mapping"
        keys = list(_in_data(old, new)) if is_parsed else []
        if is_parsed and old.path.endswith(".yaml") and new.path.endswith(".yaml"):
            return keys  # members never see its comments or layout
        if keys and self._base.documents[old.path].body.split() == self._head.documents[new.path].body.split():
            return keys
        return [*keys, *self.of_file("text", None, old.path, new.path)]

    def _in_support_files(self, old: Item, new: Item) -> Iterator[Edit]:
        before, after = support_files(self._base, old), support_files(self._head, new)
        for name in sorted(before | after):
            if name in before and name in after:
                yield from self.of_file("file", name, before[name], after[name])
            else:
                yield Edit("file", name, "added" if name in after else "removed")


def support_files(team: Team, item: Item) -> dict[str, str]:
    """The paths in an item's folder, by their names from there."""
    if not item.folder:
        return {}
    ignores_dots = item.kind in (kinds.SCORER, kinds.WORKFLOW)
    found = {path[len(item.folder) + 1 :]: path for path, _ in team.tree.below(item.folder) if path != item.path}
    return {
        name: path
        for name, path in found.items()
        if not any(is_skipped(part) or (ignores_dots and part.startswith(".")) for part in name.split("/"))
    }


def _in_data(old: Item, new: Item) -> Iterator[Edit]:
    keys = list(_compare("tool" if isinstance(new, Alias) else "key", old.node.data, new.node.data))
    steps = (
        list(_compare("step", _steps(old), _steps(new)))
        if isinstance(old, Workflow) and isinstance(new, Workflow)
        else []
    )
    for edit in keys:
        if not (steps and edit.name in ("steps", "finally")):
            was, now = (_public(item, edit.name or "") for item in (old, new))
            yield edit._replace(values=(was, now)) if was and now and was != now else edit
    yield from steps


def _public(item: Item, key: str) -> str:
    value = item.node[key]
    if key == "tools":
        return value.string or ", ".join(tool.text for tool in value.strings)
    return url_host(value.text) if key in ("url", "base_url") and item.kind in (kinds.SERVER, kinds.PROFILE) else ""


def _steps(workflow: Workflow) -> dict[str, Any]:
    """Each step's own keys, so that an edit inside an inline workflow is not laid on its host too."""
    steps = {}
    for step in workflow.steps:
        data = steps[step.path] = dict(step.node.data)
        if step.inline:
            data["workflow"] = {key: value for key, value in data["workflow"].items() if key != "steps"}
    return steps


def _compare(part: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Edit]:
    for name in {**new, **old}:
        if name not in old or name not in new:
            yield Edit(part, name, "added" if name in new else "removed")
        elif old[name] != new[name]:
            yield Edit(part, name, "altered")
