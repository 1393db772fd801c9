"""The difference between two versions of a team, as its members would meet it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial, reduce
from operator import or_

from teamlint.resolve.assignments import Reassignment, reassignments
from teamlint.resolve.audience import Context, bits
from teamlint.resolve.changes import (
    SCORING,
    Change,
    ClashChange,
    Group,
    HoldChange,
    ItemChange,
    ModelChange,
    ScorerChange,
    SettingChange,
)
from teamlint.resolve.comparing import Comparer
from teamlint.resolve.delivery import scoring_files, scoring_of
from teamlint.resolve.member import Member, Members, paths_of, prompt_name
from teamlint.resolve.pairing import Pairing, ask
from teamlint.resolve.scoring import batch_clash
from teamlint.resolve.untraced import untraced_files
from teamlint.team import kinds
from teamlint.team.kinds import Kind
from teamlint.team.manifests import MEMBERS_FILE, PROJECTS_FILE, ROLES_FILE
from teamlint.team.workflows import Workflow

_ORDER = (HoldChange, ClashChange, ItemChange, ScorerChange, SettingChange, ModelChange)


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
        fate = member.fate(kind, name)
        own = [item for item in fate.chosen if not members.resolver.is_shared(item)]
        if not own or member.holds(kind):
            return
        if not fate.why:
            yield from (ItemChange(action, item) for item in own)
            if is_new and isinstance(own[0], Workflow):
                yield from (ScorerChange("unscored", own[0], need) for need in member.lacking_scorers(own[0]))
        elif is_new:
            yield ItemChange("withheld", own[0], why=fate.why, causes=fate.causes, need=fate.need)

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
