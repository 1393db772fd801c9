"""Everything that one member gets, and everything that they do not."""

from collections.abc import Sequence
from typing import NamedTuple

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.resolve.member import Hold, Member, Need, paths_of
from teamlint.resolve.models import MODEL_KINDS, ModelTable, Row
from teamlint.resolve.resolver import Resolver
from teamlint.resolve.scoring import Setting, scoring_settings, why_unusable
from teamlint.resolve.tools import Skip, named_tools, skips
from teamlint.resolve.withheld import WithheldReason
from teamlint.team.items import Item
from teamlint.team.tools import Tool
from teamlint.team.workflows import Workflow


class Received(NamedTuple):
    item: Item
    replaces: tuple[str, ...]  # paths
    only_on: list[str] | None
    skips: dict[str, Skip]


class Withheld(NamedTuple):
    item: Item
    why: WithheldReason
    causes: tuple[str, ...] = ()
    need: Need | None = None
    variables: tuple[str, ...] = ()  # that a server lacks


class Scoring(NamedTuple):
    settings: dict[str, Setting]  # empty during a hold
    hold: Hold | None = None


class Delivery:
    """With `only`, just what becomes of that item and of those with its name."""

    def __init__(self, member: Member, tools: Sequence[Tool], only: Item | None = None) -> None:
        self.member = member
        self._only = only
        self._tools = list(tools)
        self.received: list[Received] = []
        self.withheld: list[Withheld] = []
        self.holds: list[tuple[Kind, Hold]] = []
        self.scoring = Scoring({})
        self.models: list[Row] = []
        self.unscored: list[tuple[Workflow, Need]] = []
        if not member.members.contexts.known:
            return
        for kind in [only.kind] if only else member.members.team.items:
            self._add_kind(kind)
        if not only:
            self.scoring = scoring_of(member)
        table = ModelTable(member.members.team.aliases, tools)
        users = [item for item, *_ in self.received if item.kind in MODEL_KINDS]
        self.models = [row for item in users for row in table.rows(member, item)]
        workflows = (item for item in users if isinstance(item, Workflow))
        self.unscored = [(workflow, need) for workflow in workflows for need in member.lacking_scorers(workflow)]

    @property
    def workflows(self) -> list[Workflow]:
        """Those that arrive, even if they cannot run for want of an agent or another workflow."""
        items = [*(each.item for each in self.received), *(each.item for each in self.withheld if each.need)]
        return [item for item in items if isinstance(item, Workflow)]

    def _add_kind(self, kind: Kind) -> None:
        member = self.member
        holds = member.holds(kind)
        self.holds += [(kind, hold) for hold in holds]
        held_by = tuple(dict.fromkeys(path for hold in holds for path in hold.causes))
        definitions = member.members.resolver.definitions(kind)
        names = self._prompts_in_use() if kind is kinds.PROMPT else definitions.keys()
        for name in sorted(names & {self._only.name} if self._only else names):
            status = member.status(kind, name)
            others = [Withheld(item, member.why_not(item)) for item in definitions[name] if item not in status.chosen]
            if status.why or (holds and not all(map(member.escapes_holds, status.chosen))):
                why, causes = status.why or WithheldReason.HELD, status.causes or held_by
                self.withheld += [Withheld(item, why, causes, status.need) for item in status.chosen]
            else:
                replaced = paths_of(each.item for each in others if each.why is WithheldReason.REPLACED)
                for item in status.chosen:
                    self._add_item(item, replaced)
                others = [each for each in others if each.why is not WithheldReason.REPLACED]
            self.withheld += others
        self.withheld += [Withheld(item, member.why_not(item)) for item in dropped(member.members.resolver, kind)]

    def _add_item(self, item: Item, replaced: tuple[str, ...]) -> None:
        team = self.member.members.team
        if item.kind is kinds.SERVER and (variables := self.member.lacking_variables(item)):
            self.withheld.append(Withheld(item, WithheldReason.NO_VARIABLE, variables=tuple(variables)))
        else:
            self.received.append(Received(item, replaced, named_tools(team, item), skips(team, item, self._tools)))

    def _prompts_in_use(self) -> set[str]:
        """A prompt file does nothing until a workflow names it."""
        return {name for workflow in self.workflows for name in self.member.prompts(workflow)}


def dropped(resolver: Resolver, kind: Kind) -> list[Item]:
    """What the release does not read, and the entries that it leaves out of a file that it otherwise accepts."""
    team = resolver.team
    kept = set(filter(resolver.is_read, team.items[kind]))
    written = team.entries[kind].written if kind in team.entries else () if kind is kinds.PROMPT else team.items[kind]
    return [item for item in written if item not in kept]


def scoring_files(member: Member) -> tuple[str, ...]:
    return tuple(path for path, readers in member.members.scoring_files if member.is_among(readers))


def scoring_of(member: Member) -> Scoring:
    resolver = member.members.resolver
    if kinds.SCORER.id in resolver.team.release.unread_kinds:
        return Scoring({})
    scoring_files(member)  # narrows `member.alike` to those who read the same files
    if unusable := why_unusable(resolver, member.context):
        reason = WithheldReason.CLASH if unusable.clashing_key else WithheldReason.INVALID
        return Scoring({}, Hold(reason, unusable.clashing_key, unusable.paths))
    return Scoring(scoring_settings(resolver, member.context) or {})
