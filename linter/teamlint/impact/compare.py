"""The difference between two versions of a team, as its members would meet it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import zip_longest
from operator import or_

from teamlint import kinds
from teamlint.impact.changes import (
    SCORING,
    Change,
    ClashChange,
    Edit,
    Edits,
    Group,
    HoldChange,
    ItemChange,
    ModelChange,
    ScorerChange,
    SettingChange,
)
from teamlint.impact.contexts import Pairing, ask
from teamlint.impact.untraced import untraced_files
from teamlint.kinds import Kind
from teamlint.resolve.audience import Context, bits
from teamlint.resolve.contexts import Reassignment, reassignments
from teamlint.resolve.delivery import dropped, scoring_files, scoring_of
from teamlint.resolve.member import DeliveryStatus, Hold, Member, Members, paths_of
from teamlint.resolve.models import MODEL_KINDS, Cell, ModelTable, Row
from teamlint.resolve.scoring import batch_clash
from teamlint.resolve.withheld import WithheldReason
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.items import Item
from teamlint.team.manifests import MEMBERS_FILE, PROJECTS_FILE, ROLES_FILE
from teamlint.team.model import Team
from teamlint.team.workflows import Workflow, prompt_name

_ORDER = (HoldChange, ClashChange, ItemChange, ScorerChange, SettingChange, ModelChange)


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
        old, new = before.status(kind, name), after.status(kind, name)
        if (
            old.why in (WithheldReason.NOT_ALLOWED, WithheldReason.NOT_APPLIED)
            and SETTINGS_FILE in after.members.stopped_by
        ):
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
            for name, status in after.prompts(now).items():
                if name in old:
                    old_path, path = old[name].chosen[0].path, status.chosen[0].path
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


class Impact:
    """Contexts that exist on one side only are given with what their own namespaces bring."""

    def __init__(self, base: Members, head: Members, touched: Collection[str], tools: Sequence[str]) -> None:
        """`touched` holds every path that may differ. A side with no files stands for a team that is not there."""
        self.base, self.head = base, head
        self.compared = base.contexts.known and head.contexts.known
        self.everyone: tuple[str, ...] = ()  # the contexts of both sides
        self.groups: list[Group] = []
        self.combinations: list[Group] = []
        self.appeared: list[Group] = []
        self.vanished: list[Group] = []
        self.reassigned: list[Reassignment] = []
        self.untraced: list[str] = []  # changed files that may matter all the same
        self.stopped_before, self.stopped_after = (
            side.stopped_by if side.team.tree.entries else () for side in (base, head)
        )
        self.ignored_before, self.ignored_after = base.ignored_files, head.ignored_files
        if self.compared:
            self._compare(Pairing(base, head), Comparer(base.team, head.team, touched, tools))
        if base.team.tree.entries and head.team.tree.entries:
            self.untraced = untraced_files(base.team, head.team, touched)
            if self.compared:
                self.reassigned = list(reassignments(base.team.manifests, head.team.manifests))
        self.other_files = sorted(self._unnamed(touched))

    def _compare(self, pairing: Pairing, comparer: Comparer) -> None:
        found = list(pairing.ask_both(comparer.scoring))
        for kind in _delivered_kinds(self.head):
            found += pairing.ask_both(partial(comparer.holds, kind))
            for name in sorted({*self.base.resolver.definitions(kind), *self.head.resolver.definitions(kind)}):
                found += pairing.ask_both(partial(comparer.name, kind, name))
        self.everyone = _labels(self.head, pairing.kept)
        self.groups = _grouped(self.head, found)
        self.appeared = _own_content(self.head, pairing.appeared, "added")
        self.vanished = _own_content(self.base, pairing.vanished_in_base, "removed")
        by_pairs: dict[tuple[Context, ...], list[Change]] = {}
        for change, pairs in self._pair_clashes(pairing):
            by_pairs.setdefault(tuple(pairs), []).append(change)
        label = self.head.contexts.label
        self.combinations = [Group(tuple(map(label, pairs)), changes) for pairs, changes in by_pairs.items()]

    def _pair_clashes(self, pairing: Pairing) -> Iterator[tuple[ClashChange, list[Context]]]:
        base, head = self.base, self.head

        def sides(joined: list[Context], left: list[Context]) -> Iterator[tuple[str, Member, list[Context]]]:
            if joined:
                yield "clash", Member(head, reduce(or_, joined)), joined
            if left:
                yield "clash-resolved", Member(base, pairing.to_base(reduce(or_, left))), left

        for kind in head.team.items:
            for name in sorted(_names_in_use(base, kind) | _names_in_use(head, kind)) if kind.clash else ():
                changed = pairing.changed_pairs(base.name(kind, name).clashes, head.name(kind, name).clashes)
                for action, member, pairs in sides(*changed):
                    yield ClashChange(action, kind, name, paths_of(member.rivals(kind, name))), pairs
        old, new = ([clash] if (clash := batch_clash(side.resolver)[0]) else [] for side in (base, head))
        for action, member, pairs in sides(*pairing.changed_pairs(old, new)):
            setters = {file.document.path for file in batch_clash(member.members.resolver)[1]}
            causes = tuple(path for path in scoring_files(member) if path in setters)
            yield ClashChange(action, SCORING, "batch", causes), pairs

    def _unnamed(self, touched: Collection[str]) -> Iterator[str]:
        """The changed files that no change above names."""
        groups = [*self.groups, *self.combinations, *self.appeared, *self.vanished]
        named = {path for group in groups for change in group.changes for path in _paths(change)}
        named.update(self.ignored_before, self.ignored_after)
        named.update(self.stopped_before, self.stopped_after, self.untraced, [MEMBERS_FILE] if self.reassigned else [])
        if groups:
            named |= {ROLES_FILE, PROJECTS_FILE}
        for path in touched:
            parts = path.split("/")
            if not any("/".join(parts[:length]) in named for length in range(1, len(parts) + 1)):
                yield path


def _delivered_kinds(members: Members) -> list[Kind]:
    """A prompt file counts as part of the workflows that read it."""
    return [kind for kind in members.team.items if kind is not kinds.PROMPT]


def _names_in_use(members: Members, kind: Kind) -> set[str]:
    if kind is not kinds.PROMPT:
        return set(members.resolver.definitions(kind))
    return {name for flow in members.team.workflows for step in flow.steps if (name := prompt_name(flow, step))}


def _labels(members: Members, mask: int) -> tuple[str, ...]:
    return tuple(map(members.contexts.label, bits(mask)))


def _grouped(members: Members, found: Iterable[tuple[Change, int]]) -> list[Group]:
    """Each change once, under all who meet it. The widest group comes first."""
    reach: dict[Change, int] = {}
    for change, mask in found:
        reach[change] = reach.get(change, 0) | mask
    by_mask: dict[int, list[Change]] = {}
    for change in sorted(reach, key=lambda change: _ORDER.index(type(change))):
        by_mask.setdefault(reach[change], []).append(change)
    masks = sorted(by_mask, key=lambda mask: (-mask.bit_count(), mask & -mask, mask))
    return [Group(_labels(members, mask), by_mask[mask]) for mask in masks]


def _own_content(members: Members, mask: int, action: str) -> list[Group]:
    """For contexts that only this side has. Those with equal content share a group."""
    if not mask:
        return []
    is_new = action == "added"

    def items(kind: Kind, name: str, member: Member) -> Iterator[Change]:
        status = member.status(kind, name)
        own = [item for item in status.chosen if not members.resolver.is_shared(item)]
        if not own or member.holds(kind):
            return
        if not status.why:
            yield from (ItemChange(action, item) for item in own)
            if is_new and isinstance(own[0], Workflow):
                yield from (ScorerChange("unscored", own[0], need) for need in member.lacking_scorers(own[0]))
        elif is_new:
            yield ItemChange("withheld", own[0], why=status.why, causes=status.causes, need=status.need)

    def holds(member: Member) -> Iterator[Change]:
        for kind in _delivered_kinds(members):
            yield from (HoldChange("held", kind, hold) for hold in member.holds(kind))
        if hold := scoring_of(member).hold:
            yield HoldChange("held", SCORING, hold)

    found = list(ask(members, mask, holds)) if is_new else []
    for kind in _delivered_kinds(members):
        for name in sorted(members.resolver.definitions(kind)):
            found += ask(members, mask, partial(items, kind, name))
    content: dict[Context, list[Change]] = {context: [] for context in bits(mask)}
    for change, alike in found:
        for context in bits(alike):
            content[context].append(change)
    equal: dict[tuple[Change, ...], int] = {}
    for context, changes in content.items():
        equal[tuple(changes)] = equal.get(tuple(changes), 0) | context
    return [Group(_labels(members, contexts), list(changes)) for changes, contexts in equal.items()]


def _paths(change: Change) -> Iterator[str]:
    match change:
        case ItemChange():
            yield from (item.folder or item.path for item in (change.item, change.previous) if item)
            yield from (edit.name or "" for edit in change.edits if edit.part == "prompt")
            yield from change.causes
        case ScorerChange():
            yield change.workflow.path
        case HoldChange():
            yield from change.hold.causes
        case ClashChange():
            yield from change.causes
        case SettingChange():
            yield from filter(None, (change.before.source, change.after.source))
        case ModelChange():
            yield change.path


def _obstacle(status: DeliveryStatus) -> tuple[object, ...]:
    return (status.why, status.need.name) if status.need else (status.why, status.causes)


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


def _why_lacking(
    item: Item, having: Member, lacking: Member, status: DeliveryStatus
) -> tuple[WithheldReason | None, tuple[str, ...]]:
    """Why a member gets `item` on one side only. No reason if the other side has no such thing."""
    if status.why:
        return status.why, status.causes
    here, there = (side.members.resolver.definitions(item.kind).get(item.name, []) for side in (having, lacking))
    for twin in [*there, *dropped(lacking.members.resolver, item.kind)]:
        if (twin.path, twin.name) == (item.path, item.name):
            return lacking.why_not(twin), ()
    known = set(paths_of(here))
    moved = next((each for each in there if each.path not in known), None)
    if moved is None:
        return None, ()
    return WithheldReason.ROOT_SKILL if lacking.why_not(moved) is WithheldReason.ROOT_SKILL else WithheldReason.MOVED, (
        moved.path,
    )
