"""What changes for one member, one name at a time."""

from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from teamlint.resolve.changes import SCORING, Change, HoldChange, ItemChange, ModelChange, ScorerChange, SettingChange
from teamlint.resolve.delivery import dropped, scoring_files, scoring_of
from teamlint.resolve.edits import Edit, Edits
from teamlint.resolve.member import Fate, Hold, Member, Why, paths_of
from teamlint.resolve.model_table import MODEL_KINDS, Cell, ModelTable, Row
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.items import Item
from teamlint.team.kinds import Kind
from teamlint.team.model import Team
from teamlint.team.workflows import Workflow


class Comparer:
    def __init__(self, base: Team, head: Team, touched: Collection[str], tools: Sequence[str]) -> None:
        self._touched = touched
        self._edits = Edits(base, head, touched)
        self._tools = tools
        self._old_models, self._new_models = (
            ModelTable(team.aliases, [team.tools[id] for id in tools if id in team.tools]) for team in (base, head)
        )

    def name(self, kind: Kind, name: str, before: Member, after: Member) -> Iterator[Change]:
        if after.holds(kind):
            return  # nothing of the kind arrives, and the hold is reported
        old, new = before.fate(kind, name), after.fate(kind, name)
        if old.why is Why.NOT_ALLOWED and SETTINGS_FILE in after.members.stopped_by:
            return  # a limit that cannot be read has not been lifted
        if new.why:
            if _obstacle(old) != _obstacle(new):
                yield ItemChange("withheld", new.chosen[0], why=new.why, causes=new.causes, need=new.need)
            elif new.need:  # it still arrives, although it cannot run
                yield from self._alteration(old.chosen[0], new.chosen[0], before, after)
            return
        for was, now in _matched(old.chosen if old.need and not new.chosen else old.received, new.received):
            if isinstance(now, Workflow):
                yield from _scorer_changes(was, now, before, after)
            if was and now:
                yield from self._alteration(was, now, before, after)
                if kind in MODEL_KINDS:
                    yield from self._models(self._old_models.rows(before, was), self._new_models.rows(after, now))
            elif now:
                yield ItemChange("added", now, None, (), *_why_lacking(now, after, before, old))
            elif was:
                yield ItemChange("removed", was, None, (), *_why_lacking(was, before, after, new))

    def holds(self, kind: Kind, before: Member, after: Member) -> Iterator[Change]:
        return _hold_changes(kind, before.holds(kind), after.holds(kind))

    def scoring(self, before: Member, after: Member) -> Iterator[Change]:
        files = scoring_files(after)
        if files == scoring_files(before) and not any(path in self._touched for path in files):
            return
        old, new = scoring_of(before), scoring_of(after)
        yield from _hold_changes(SCORING, [old.hold] if old.hold else [], [new.hold] if new.hold else [])
        for name, setting in new.settings.items():
            if name in old.settings and old.settings[name].value != setting.value:
                yield SettingChange(name, old.settings[name], setting)

    def _alteration(self, was: Item, now: Item, before: Member, after: Member) -> Iterator[Change]:
        edits = self._edits.between(was, now) + tuple(self._prompt_edits(was, now, before, after))
        if edits or was.path != now.path:
            yield ItemChange("altered", now, was, edits)

    def _prompt_edits(self, was: Item, now: Item, before: Member, after: Member) -> Iterator[Edit]:
        if isinstance(was, Workflow) and isinstance(now, Workflow):
            old = before.prompts(was)
            for name, fate in after.prompts(now).items():
                if name in old:
                    old_path, path = old[name].chosen[0].path, fate.chosen[0].path
                    yield from self._edits.of_file("prompt", path, old_path, path)

    def _models(self, old_rows: list[Row], new_rows: list[Row]) -> Iterator[ModelChange]:
        old_cells = {row.name: row.cells for row in old_rows}
        for row in new_rows:
            old = old_cells.get(row.name, row.cells)
            if old == row.cells:
                continue
            by_transition: dict[tuple[Cell | None, Cell | None], list[str]] = {}
            for id in self._tools:
                was, now = old.get(id), row.cells.get(id)
                if (was and was.result) != (now and now.result):
                    by_transition.setdefault((was, now), []).append(id)
            for (was, now), tools in by_transition.items():
                yield ModelChange(row.type, row.name, row.path, tuple(tools), was, now)


def _obstacle(fate: Fate) -> tuple[object, ...]:
    return (fate.why, fate.need.name) if fate.need else (fate.why, fate.causes)


def _scorer_changes(was: Item | None, now: Workflow, before: Member, after: Member) -> Iterator[Change]:
    old, new = before.lacking_scorers(was) if isinstance(was, Workflow) else [], after.lacking_scorers(now)
    yield from (ScorerChange("unscored", now, need) for need in new if need not in old)
    yield from (ScorerChange("scored", now, n) for n in old if n not in new and n in after.members.needs(now))


def _hold_changes(what: Kind | str, old: Sequence[Hold], new: Sequence[Hold]) -> Iterator[Change]:
    """A kind is released only once its last cause is gone."""
    yield from (HoldChange("held", what, hold) for hold in new if hold not in old)
    yield from (HoldChange("released", what, hold) for hold in old if not new)


def _matched(old: Sequence[Item], new: Sequence[Item]) -> Iterator[tuple[Item | None, Item | None]]:
    """Several rules can share a name. Those that stayed in place pair first."""
    unmatched, arrived = list(old), []
    by_path = {item.path: item for item in old}
    for item in new:
        if twin := by_path.pop(item.path, None):
            unmatched.remove(twin)
            yield twin, item
        else:
            arrived.append(item)
    yield from zip_longest(unmatched, arrived)


def _why_lacking(item: Item, having: Member, lacking: Member, fate: Fate) -> tuple[Why | None, tuple[str, ...]]:
    """Why a member gets `item` on one side only. No reason if the other side has no such thing."""
    if fate.why:
        return fate.why, fate.causes
    here, there = (side.members.resolver.definitions(item.kind).get(item.name, []) for side in (having, lacking))
    for twin in [*there, *dropped(lacking.members.team, item.kind)]:
        if (twin.path, twin.name) == (item.path, item.name):
            return lacking.why_not(twin), ()
    known = set(paths_of(here))
    moved = next((each for each in there if each.path not in known), None)
    if moved is None:
        return None, ()
    return Why.ROOT_SKILL if lacking.why_not(moved) is Why.ROOT_SKILL else Why.MOVED, (moved.path,)
