"""What becomes of each name for one member, and why."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from teamlint import kinds
from teamlint.findings import Span
from teamlint.kinds import Kind
from teamlint.releases import Quirk
from teamlint.resolve.audience import Audience, Context, singles_of
from teamlint.resolve.resolver import Resolver, scan_order
from teamlint.resolve.scoring import readers
from teamlint.resolve.withheld import Barrier, WithheldReason, barrier_of, false_folders
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.agents import Agent
from teamlint.team.documents import Document
from teamlint.team.entries import command_texts, is_always_set, references
from teamlint.team.features import dated_workflow_keys
from teamlint.team.items import Item
from teamlint.team.names import BUILT_IN_PREFIX, is_token
from teamlint.team.settings import TAGS_FILE, folder_as_profile
from teamlint.team.workflows import BUILT_INS, SCORE, Step, Workflow, prompt_name

T = TypeVar("T")

# In the order in which pull delivers them. When it throws, the rest do not arrive. Hooks and servers are apart.
_PULL_ORDER = (kinds.SKILL, kinds.RULE, kinds.DOC, kinds.VARIABLE, kinds.AGENT, kinds.LEARNING, kinds.CLAUDEMD)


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
    if step.agent:
        yield kinds.AGENT, step.agent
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


class _Threats(NamedTuple):
    """What can hold a kind back."""

    files: list[tuple[Hold, int]]  # each with those whom it concerns
    clashes: list[tuple[Kind, str]]  # names that clash for someone, of this kind or of one that aborts pull earlier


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
        self.quirks = resolver.team.release.quirks
        self.contexts = resolver.contexts
        self.known_holds: dict[tuple[Kind, Context], tuple[tuple[Hold, ...], int]] = {}
        self._names: dict[tuple[Kind, str], _Name] = {}
        self._threats: dict[Kind, _Threats] = {}

    @property
    def stopped_by(self) -> tuple[str, ...]:
        """The files that keep pull from delivering anything to anyone."""
        settings = self.team.settings
        own = [] if settings and settings.is_valid else [SETTINGS_FILE]
        return (*own, *(file.path for file in self.team.manifests.broken))

    @cached_property
    def ignored_files(self) -> tuple[str, ...]:
        """The invalid files that the release takes for absent, so that members lose what those gave them."""
        files = [self.team.manifests.ignored_roles]
        for kind in (kinds.HOOK, kinds.SERVER) if Quirk.INVALID_LIST_REMOVES in self.quirks else ():
            files += [file for file in [self.team.entries[kind].files.get(None)] if file and _fails_whole(file, kind)]
        return tuple(file.path for file in files if file)

    @cached_property
    def scoring_files(self) -> list[tuple[str, int]]:
        """Each `scoring.yaml`, with those who read it."""
        everyone = self.contexts.everyone.allowed
        return [
            (file.document.path, readers(self.resolver, file) if file.namespace else everyone)
            for file in self.team.scorers.settings
            if kinds.SCORER.id not in self.team.release.unread_kinds
        ]

    def is_invalid(self, item: Item) -> bool:
        """Whether teamai refuses it. It copies prose whatever its faults, and a broken list file is a hold instead."""
        if item.kind.list_file:
            return item.path in self.ignored_files
        if not item.kind.is_parsed or (isinstance(item, Agent) and item.is_markdown):
            return False
        return not self.team.documents[item.path].is_valid or (
            item.kind is kinds.WORKFLOW and item.path in self._refused
        )

    def _barrier(self, item: Item) -> Barrier | None:
        if item.kind in (kinds.HOOK, kinds.SERVER):
            value = item.node["url" if item.node["transport"].text in ("http", "sse") else "command"]
            if value.span in self._refused.get(item.path, ()):
                return Barrier(WithheldReason.NOT_ALLOWED, (SETTINGS_FILE,))
        if isinstance(item, Workflow) and any(quirk in self.quirks for _, _, quirk in dated_workflow_keys(item)):
            return Barrier(WithheldReason.TOO_NEW)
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

    def threats(self, kind: Kind) -> _Threats:
        if kind not in self._threats:
            earlier = _PULL_ORDER[: _PULL_ORDER.index(kind)] if kind in _PULL_ORDER else ()
            sources = [*(earlier if Quirk.CLASH_ABORTS in self.quirks else ()), kind]
            names = [(each, name) for each in sources if each.is_held_whole for name in self.resolver.definitions(each)]
            files = [(Hold(WithheldReason.INVALID, None, (path,)), who) for path, who in self._broken_files(kind)]
            stops = (each for each in false_folders(self.resolver) if each[0] in (*earlier, kind))
            files += [(Hold(WithheldReason.ABORTED, None, (path,)), who) for _, path, who in stops]
            if kinds.VARIABLE in earlier and self.team.items[kinds.VARIABLE] and folder_as_profile(self.team.settings):
                files.append((Hold(WithheldReason.ABORTED, None, (SETTINGS_FILE,)), self.contexts.everyone.allowed))
            for agent in self.team.agents if kinds.AGENT in (*earlier, kind) else ():
                if agent.abort and self.resolver.is_read(agent):
                    # Pull also renders other roles' agents, to look for their copies, but only after the member's own.
                    who = (
                        self.resolver.audience(agent).singles if kind is kinds.AGENT else self.contexts.everyone.allowed
                    )
                    files.append((Hold(WithheldReason.ABORTED, None, (agent.path,)), who))
            self._threats[kind] = _Threats(files, [each for each in names if self.name(*each).clashes])
        return self._threats[kind]

    def _broken_files(self, kind: Kind) -> Iterator[tuple[str, int]]:
        everyone, unread = self.contexts.everyone.allowed, self.team.release.unread_kinds
        if kind is kinds.ALIAS:
            yield from ((file.path, everyone) for file in self.team.aliases.broken)
        if kind in _PULL_ORDER and (projects := self.team.manifests.ignored_projects):
            yield projects.path, everyone
        needed = (kind, kinds.SECRET) if kind in (kinds.VARIABLE, kinds.SERVER) else (kind,)
        for each in needed:
            if each.id in unread or not (entries := self.team.entries.get(each)):
                continue
            folders = (item for item in entries.written if item.folder and self.resolver.is_read(item))
            files = [*entries.files.items(), *((item.namespace, self.team.documents[item.path]) for item in folders)]
            for namespace, document in files:
                is_unread = namespace and Quirk.NO_ENTRY_NAMESPACES in self.quirks
                if _fails_whole(document, each) and not is_unread and document.path not in self.ignored_files:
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
            resolver = self.members.resolver
            found = filterfalse(resolver.needs_listing, resolver.definitions(kind).get(name, ()))
            chosen = tuple(sorted(filter(self._subscribes_to, found), key=scan_order)[:1])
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
        files, clashes = self.members.threats(kind)
        if not files and not clashes:
            return ()
        known = self.members.known_holds
        if (kind, self.context) not in known:
            fresh = Member(self.members, self.context)
            holds = [hold for hold, who in files if fresh.is_among(who)]
            for source, name in clashes:
                if fresh._has_clash(source, name):
                    why = WithheldReason.CLASH if source is kind else WithheldReason.ABORTED
                    holds.append(Hold(why, name, paths_of(fresh.rivals(source, name))))
            known[kind, self.context] = tuple(holds), fresh.alike
        found, alike = known[kind, self.context]
        self.alike &= alike
        return found

    def escapes_holds(self, item: Item) -> bool:
        """Whether it is an agent that pull writes before it comes to the one at which it aborts."""
        holds = self.holds(item.kind)
        if item.kind is not kinds.AGENT or any(hold.why is not WithheldReason.ABORTED or hold.name for hold in holds):
            return False
        later = {each.path for each in self.members.team.agents if each.abort and scan_order(item) < scan_order(each)}
        return all(later.issuperset(hold.causes) for hold in holds)

    def lacking_variables(self, server: Item) -> list[str]:
        """Those without which teamai skips a server, until the member sets them. A declared secret is asked for."""

        def has(name: str) -> bool:
            variable = None if self.holds(kinds.VARIABLE) else self.one(kinds.VARIABLE, name)
            return bool(variable and variable.node["value"].text.strip()) or self.one(kinds.SECRET, name) is not None

        names = dict.fromkeys(name for text in command_texts(server.node) for name in references(text.text))
        return [name for name in names if not (is_always_set(name) or has(name))]

    def why_not(self, item: Item) -> WithheldReason:
        """Why an item is not among those chosen for its name."""
        if not self.members.resolver.is_read(item):
            return WithheldReason.TOO_NEW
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
        if resolver.needs_listing(item):
            return self.is_among(resolver.listers(item.kind, item.namespace or ""))
        if not resolver.is_shared(item):
            return self.is_among(resolver.activators(item.kind, item.namespace or ""))
        return not item.kind.filters_root or self.is_among(resolver.contexts.unfiltered)

    def rivals(self, kind: Kind, name: str) -> tuple[Item, ...]:
        """The definitions that a clash of this name is between."""
        resolver = self.members.resolver
        read = tuple(filter(self.reads, resolver.definitions(kind).get(name, ())))
        if self.is_among(resolver.contexts.unfiltered) or Quirk.NO_REPLACEMENT in self.members.quirks:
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
        barrier = self.members.barrier(item)
        # Pull deletes once it has written the agents, and installs its own after everything else.
        stage = barrier and {WithheldReason.TOMBSTONED: kinds.AGENT, WithheldReason.BUILT_IN: kinds.CLAUDEMD}.get(
            barrier.why
        )
        return None if stage and self._aborts_by(stage) else barrier

    def _aborts_by(self, kind: Kind) -> bool:
        causes = (WithheldReason.ABORTED, *[WithheldReason.CLASH] * (Quirk.CLASH_ABORTS in self.members.quirks))
        return any(hold.why in causes for hold in self.holds(kind))

    def _has_role_for(self, item: Item) -> bool:
        contexts, roles = self.members.contexts, self.members.resolver.roles_of(item)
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
