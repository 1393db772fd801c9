"""What becomes of each name for one member, and why."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeVar

from teamlint import kinds
from teamlint.findings import Span
from teamlint.kinds import Kind
from teamlint.resolve.audience import Audience, Context, singles_of
from teamlint.resolve.resolver import Resolver
from teamlint.resolve.scoring import readers
from teamlint.resolve.withheld import Barrier, WithheldReason, barrier_of
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.agents import Agent
from teamlint.team.documents import Document
from teamlint.team.entries import role_filter
from teamlint.team.items import Item
from teamlint.team.names import BUILT_IN_PREFIX, is_token
from teamlint.team.settings import TAGS_FILE
from teamlint.team.workflows import BUILT_INS, SCORE, Step, Workflow, prompt_name, reference

T = TypeVar("T")

# Pull comes to these after it has rendered every agent, even those of other roles, whose copies it looks for.
_AFTER_AGENTS = (kinds.CLAUDEMD, kinds.LEARNING)


class Need(NamedTuple):
    kind: Kind  # an agent, a workflow or a scorer
    name: str
    step: str  # the path of the step that names it


def needs_of(workflow: Workflow, resolver: Resolver, own_agents: Collection[str]) -> list[Need]:
    """What a workflow names, less what teamai ships and `own_agents`, which members have from elsewhere."""

    def is_from_elsewhere(kind: Kind, name: str) -> bool:
        if name.startswith(BUILT_IN_PREFIX):
            return name in BUILT_INS or name not in resolver.definitions(kind)
        return kind is kinds.AGENT and name in own_agents

    steps = sorted((step for step in workflow.steps if not step.flow.is_finally), key=lambda step: step.node.start)
    found = (Need(kind, name, step.path) for step in steps for kind, name in _named_by(step))
    return list(dict.fromkeys(need for need in found if not is_from_elsewhere(need.kind, need.name)))


def _named_by(step: Step) -> Iterator[tuple[Kind, str]]:
    if agent := reference(step.node["agent"]):
        yield kinds.AGENT, agent
    if step.callee:
        yield kinds.WORKFLOW, step.callee
    passed = step.node["with"]["scorers"].strings if step.callee == SCORE else []
    # A name such as `teamai:x` is generated on the member's machine.
    yield from ((kinds.SCORER, scorer.text) for scorer in [*step.scorers, *passed] if is_token(scorer.text))


class DeliveryStatus(NamedTuple):
    """One name for one member, leaving aside a hold on its whole kind."""

    chosen: tuple[Item, ...] = ()  # by precedence; in a clash, the rivals
    why: WithheldReason | None = None  # they are of no use
    causes: tuple[str, ...] = ()  # paths
    need: Need | None = None  # for want of which a workflow cannot run

    @property
    def received(self) -> tuple[Item, ...]:
        return () if self.why else self.chosen


class Hold(NamedTuple):
    """One cause for which teamai leaves all that a member has of a kind as it was."""

    why: WithheldReason
    name: str | None  # that clashes
    causes: tuple[str, ...]


class _Name(NamedTuple):
    """A resolution, with the single contexts of each audience worked out."""

    receivers: list[tuple[Item, Audience, int]]
    clashes: list[Audience]
    clashing: int


class Members:
    """What all members of one team share, worked out once."""

    def __init__(
        self,
        resolver: Resolver,
        refusals: Callable[[], Iterable[Span]] = tuple,
        own_agents: Collection[str] = (),
    ) -> None:
        self.resolver = resolver
        self._refusals = refusals  # the places for which teamai refuses more than a shape, which only rules can tell
        self.needs = cache(partial(needs_of, resolver=resolver, own_agents=own_agents))
        self.barrier = cache(self._barrier)
        self.team = resolver.team
        self.contexts = resolver.contexts
        self.known_holds: dict[tuple[Kind, Context], tuple[tuple[Hold, ...], int]] = {}
        self._names: dict[tuple[Kind, str], _Name] = {}
        self._threats: dict[Kind, tuple[list[tuple[str, int]], list[str]]] = {}

    @property
    def stopped_by(self) -> tuple[str, ...]:
        """The files that keep pull from delivering anything to anyone."""
        settings = self.team.settings
        own = [] if settings and settings.is_valid else [SETTINGS_FILE]
        return (*own, *(file.path for file in self.team.manifests.broken))

    @cached_property
    def scoring_files(self) -> list[tuple[str, int]]:
        """Each `scoring.yaml`, with those who read it."""
        everyone = self.contexts.everyone.allowed
        return [
            (file.document.path, readers(self.resolver, file) if file.namespace else everyone)
            for file in self.team.scorers.settings
        ]

    def is_invalid(self, item: Item) -> bool:
        """Whether teamai refuses it. It copies prose whatever its faults, and a broken list file is a hold instead."""
        if not item.kind.is_parsed or item.kind.list_file or (isinstance(item, Agent) and item.is_markdown):
            return False
        return not self.team.documents[item.path].is_valid or (
            item.kind is kinds.WORKFLOW and item.path in self._refused
        )

    def _barrier(self, item: Item) -> Barrier | None:
        if item.kind in (kinds.HOOK, kinds.SERVER):
            value = item.node["url" if item.node["transport"].text in ("http", "sse") else "command"]
            if value.span in self._refused.get(item.path, ()):
                return Barrier(WithheldReason.NOT_ALLOWED, (SETTINGS_FILE,))
        return barrier_of(self.team, item)

    @cached_property
    def _refused(self) -> dict[str, set[Span]]:
        by_path: dict[str, set[Span]] = {}
        for span in self._refusals():
            by_path.setdefault(span.path, set()).add(span)
        return by_path

    def name(self, kind: Kind, name: str) -> _Name:
        if (kind, name) not in self._names:
            resolution = self.resolver.resolve(kind, name)
            receivers = [(item, who, who.singles) for item, who in resolution.receivers.items()]
            self._names[kind, name] = _Name(receivers, resolution.clashes, singles_of(resolution.clashes))
        return self._names[kind, name]

    def threats(self, kind: Kind) -> tuple[list[tuple[str, int]], list[str]]:
        """What can hold a kind back: broken files, each with its readers, and names that clash for someone."""
        if kind not in self._threats:
            names = self.resolver.definitions(kind) if kind.is_held_whole else {}
            clashing = [name for name in names if self.name(kind, name).clashes]
            self._threats[kind] = list(self._broken_files(kind)), clashing
        return self._threats[kind]

    def _broken_files(self, kind: Kind) -> Iterator[tuple[str, int]]:
        everyone = self.contexts.everyone.allowed
        if kind is kinds.ALIAS:
            yield from ((file.path, everyone) for file in self.team.aliases.broken)
        for agent in self.team.agents if kind is kinds.AGENT or kind in _AFTER_AGENTS else ():
            if agent.abort:
                yield agent.path, self.resolver.audience(agent).singles if kind is kinds.AGENT else everyone
        needed = (kind, kinds.SECRET) if kind in (kinds.VARIABLE, kinds.SERVER) else (kind,)
        for each in needed:
            if entries := self.team.entries.get(each):
                folders = [(item.namespace, self.team.documents[item.path]) for item in entries.written if item.folder]
                for namespace, document in [*entries.files.items(), *folders]:
                    if _fails_whole(document, each):
                        yield document.path, self.resolver.activators(each, namespace) if namespace else everyone


def _fails_whole(document: Document, kind: Kind) -> bool:
    """An unknown key costs only its entry, except among model profiles."""
    return any(
        fault.level == "fail" and (kind is kinds.PROFILE or fault.kind not in ("unknown-key", "dropped"))
        for fault in document.faults
    )


class Member:
    """Answers for one context.

    For a single role or project, `alike` narrows to the single contexts that would have had every
    answer so far, so that one pass serves them all.
    """

    def __init__(self, members: Members, context: Context, tags: Collection[str] = ()) -> None:
        self.members = members
        self.tags = frozenset(tags)  # those that the member subscribes to
        self.context = context
        self.alike = members.contexts.everyone.allowed
        self._is_single = context.bit_count() == 1

    def is_among(self, holders: int) -> bool:
        inside = bool(holders & self.context)
        self.alike &= holders if inside else ~holders
        return inside

    def status(self, kind: Kind, name: str) -> DeliveryStatus:
        status = self._own_status(kind, name)
        for item in status.received:
            if isinstance(item, Workflow) and (blocked := self._blocked_by_calls(item)):
                return blocked
        return status

    def delivered(self, kind: Kind) -> list[Item]:
        """What arrives, whether or not it can be used."""
        names = () if self.holds(kind) else self.members.resolver.definitions(kind)
        statuses = (self._own_status(kind, name) for name in names if not self._has_clash(kind, name))
        return [item for each in statuses for item in each.chosen if not self._barrier(item)]

    def lacking_scorers(self, workflow: Workflow) -> list[Need]:
        """Their steps run all the same."""
        listed = (need for need in self.members.needs(workflow) if need.kind is kinds.SCORER)
        return [need for need in listed if not self.one(need.kind, need.name)]

    def _own_status(self, kind: Kind, name: str) -> DeliveryStatus:
        """Leaving aside the workflows that it calls."""
        if self._has_clash(kind, name):
            rivals = self.rivals(kind, name)
            return DeliveryStatus(rivals, WithheldReason.CLASH, paths_of(rivals))
        chosen = self._chosen(kind, name)
        if kind in (kinds.HOOK, kinds.SERVER):
            chosen = tuple(filter(self._has_role_for, chosen))
        elif kind is kinds.SKILL and self.tags and not chosen:
            chosen = tuple(filter(self._subscribes_to, self.members.resolver.definitions(kind).get(name, ())))[:1]
        if barriers := {item: barrier for item in chosen if (barrier := self._barrier(item))}:
            if len(barriers) == len(chosen):
                return DeliveryStatus(chosen, *barriers[chosen[0]])
            chosen = tuple(item for item in chosen if item not in barriers)
        for item in chosen:
            if self.members.is_invalid(item):
                return DeliveryStatus(chosen, WithheldReason.INVALID, (item.path,))
            if isinstance(item, Workflow):
                for prompt, status in self.prompts(item).items():
                    if not status.received:
                        return DeliveryStatus(
                            chosen, status.why or WithheldReason.NO_PROMPT, status.causes or (f"prompts/{prompt}",)
                        )
                for need in self.members.needs(item):
                    # During a hold, the member keeps the agents that they had.
                    if need.kind is kinds.AGENT and not self.holds(need.kind):
                        agent = self._own_status(need.kind, need.name)
                        # Whether a step needs its agent installed is unconfirmed, so `check` only warns.
                        if not agent.received and agent.why is not WithheldReason.NO_TOOL:
                            return DeliveryStatus(chosen, WithheldReason.NO_AGENT, paths_of(agent.chosen), need)
        return DeliveryStatus(chosen)

    def _blocked_by_calls(self, root: Workflow) -> DeliveryStatus | None:
        """Follows the calls without recursion, since a chain of them may be of any length."""
        trail = {root.name: self._calls(root)}
        runnable: set[str] = set()
        first: tuple[tuple[str, ...], Need] | None = None  # the root's own call that is being followed
        while trail:
            call = next(trail[next(reversed(trail))], None)
            if call is None:
                runnable.add(trail.popitem()[0])
            elif call.name not in runnable:
                status = self._own_status(call.kind, call.name)
                if first is None or len(trail) == 1:
                    first = paths_of(status.chosen), call
                callee = next(iter(status.received), None)
                if call.name in trail or not isinstance(callee, Workflow):
                    return DeliveryStatus(
                        (root,), WithheldReason.CYCLE if call.name in trail else WithheldReason.NO_WORKFLOW, *first
                    )
                trail[call.name] = self._calls(callee)
        return None

    def _calls(self, workflow: Workflow) -> Iterator[Need]:
        return (need for need in self.members.needs(workflow) if need.kind is kinds.WORKFLOW)

    def one(self, kind: Kind, name: str | None) -> Item | None:
        """The definition in use, for a kind that has at most one."""
        return next(iter(self.status(kind, name).received), None) if name else None

    def prompts(self, workflow: Workflow) -> dict[str, DeliveryStatus]:
        names = filter(None, (prompt_name(workflow, step) for step in workflow.steps))
        return {name: self.status(kinds.PROMPT, name) for name in names}

    def holds(self, kind: Kind) -> tuple[Hold, ...]:
        broken, clashing = self.members.threats(kind)
        if not broken and not clashing:
            return ()
        known = self.members.known_holds
        if (kind, self.context) not in known:
            fresh = Member(self.members, self.context)
            holds = [Hold(WithheldReason.INVALID, None, (path,)) for path, who in broken if fresh.is_among(who)]
            for name in clashing:
                if fresh._has_clash(kind, name):
                    holds.append(Hold(WithheldReason.CLASH, name, paths_of(fresh.rivals(kind, name))))
            known[kind, self.context] = tuple(holds), fresh.alike
        found, alike = known[kind, self.context]
        self.alike &= alike
        return found

    def why_not(self, item: Item) -> WithheldReason:
        """Why an item is not among those chosen for its name."""
        if item not in self.members.resolver.definitions(item.kind).get(item.name, ()):
            return WithheldReason.DROPPED
        if not self.reads(item):
            return WithheldReason.NOT_LISTED if item.namespace else WithheldReason.ROOT_SKILL
        if not self._has_role_for(item):
            return WithheldReason.OTHER_ROLES
        barrier = self._barrier(item) if item in self._chosen(item.kind, item.name) else None
        return barrier.why if barrier else WithheldReason.REPLACED

    def reads(self, item: Item) -> bool:
        """Whether the item lies in a place that this member draws from."""
        resolver = self.members.resolver
        if resolver.is_nested(item):
            return self.is_among(resolver.listers(item.kind, item.namespace or ""))
        if not resolver.is_shared(item):
            return self.is_among(resolver.activators(item.kind, item.namespace or ""))
        return not item.kind.filters_root or self.is_among(resolver.contexts.unfiltered)

    def rivals(self, kind: Kind, name: str) -> tuple[Item, ...]:
        """The definitions that a clash of this name is between."""
        resolver = self.members.resolver
        read = tuple(filter(self.reads, resolver.definitions(kind).get(name, ())))
        if self.is_among(resolver.contexts.unfiltered):
            return read
        shared = tuple(filter(resolver.is_shared, read))
        return shared if len(shared) > 1 else tuple(item for item in read if item not in shared)

    def _chosen(self, kind: Kind, name: str) -> tuple[Item, ...]:
        receivers = self.members.name(kind, name).receivers
        if not self._is_single:
            return tuple(item for item, who, _ in receivers if who.includes(self.context))
        chosen, others, context = [], 0, self.context
        for item, _, singles in receivers:
            if singles & context:
                chosen.append(item)
                self.alike &= singles
            else:
                others |= singles
        self.alike &= ~others
        return tuple(chosen)

    def _has_clash(self, kind: Kind, name: str) -> bool:
        resolved = self.members.name(kind, name)
        if self._is_single:
            return self.is_among(resolved.clashing)
        return any(clash.includes(self.context) for clash in resolved.clashes)

    def _subscribes_to(self, item: Item) -> bool:
        return not self.tags.isdisjoint(self.members.team.tags_of(item))

    def _barrier(self, item: Item) -> Barrier | None:
        """Any subscription hides the rules that have only other tags, even enforced ones."""
        if self.tags and item.kind is kinds.RULE and self.members.team.tags_of(item) and not self._subscribes_to(item):
            return Barrier(WithheldReason.OTHER_TAGS, (TAGS_FILE,))
        return self.members.barrier(item)

    def _has_role_for(self, item: Item) -> bool:
        contexts, roles = self.members.contexts, role_filter(item)
        if roles is None or not self.is_among(contexts.roles):
            return True
        return self.is_among(contexts.with_roles(roles))


def paths_of(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item.path for item in items))


class Cohort:
    """Members who have had the same answers so far. Those whom an answer would not fit are set aside in `others`."""

    def __init__(self, resolver: Resolver, audience: Audience) -> None:
        self._resolver = resolver
        self.audience = audience
        self.others: list[Audience] = []

    def one(self, kind: Kind, name: str | None) -> Item | None:
        """As `Member.one`, for those who have no clash of this name."""
        if name not in self._resolver.definitions(kind) or name is None:
            return None
        resolution = self._resolver.resolve(kind, name)
        options = [*resolution.receivers.items(), (None, resolution.lacking)]
        (item, self.audience), *others = [(it, both) for it, who in options if (both := self.audience & who)] or [
            (None, Audience(0))
        ]
        self.others += [audience for _, audience in others]
        return item

    def holds(self, kind: Kind) -> tuple[Hold, ...]:
        return ()


def ask_everyone(
    resolver: Resolver, audience: Audience, question: Callable[[Cohort], T]
) -> Iterator[tuple[T, Audience]]:
    """Each answer that members of the audience give, with those who give it, combinations included."""
    pending = [audience]
    for each in pending:
        group = Cohort(resolver, each)
        answer = question(group)
        pending += group.others
        if group.audience:
            yield answer, group.audience
