"""Which definition of a name each member gets."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from teamlint import kinds
from teamlint.kinds import Kind, Unfiltered
from teamlint.releases import Quirk
from teamlint.resolve.audience import Audience, singles_of
from teamlint.resolve.contexts import Contexts
from teamlint.source.store import Entry
from teamlint.team.entries import role_filter
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.team.names import fold, is_token
from teamlint.team.workflows import Step, Workflow, own_text_file, prompt_name

_NO_ONE = Audience(0)


class Resolution(NamedTuple):
    """How one name comes out, for every member at once."""

    receivers: dict[Item, Audience]  # for each definition
    lacking: Audience  # members who get none, and not through a clash
    clashes: list[Audience]


class Resolver:
    def __init__(self, team: Team) -> None:
        self.team = team
        self.contexts = Contexts(team.manifests)
        self._quirks = team.release.quirks
        self._definitions: dict[Kind, dict[str, list[Item]]] = {}
        self._resolutions: dict[tuple[Kind, str], Resolution] = {}
        self._alone: dict[tuple[Kind, str | None], Resolution] = {}  # by kind and namespace

    def definitions(self, kind: Kind) -> dict[str, list[Item]]:
        """Every item of this kind that the release reads, by name."""
        if kind not in self._definitions:
            by_name = self._definitions[kind] = {}
            for item in filter(self.is_read, self.team.items[kind]):
                by_name.setdefault(item.name, []).append(item)
        return self._definitions[kind]

    def is_read(self, item: Item) -> bool:
        """Whether the release looks at such an item at all."""
        kind, namespace, quirks = item.kind, item.namespace, self._quirks
        if not quirks:
            return True
        if kind.id in self.team.release.unread_kinds:
            return False
        if kind.list_file:
            in_folder = item.folder and Quirk.NO_FOLDER_FORMS in quirks
            return not (in_folder or (namespace and Quirk.NO_ENTRY_NAMESPACES in quirks))
        if kind is kinds.AGENT and namespace:
            is_ascii = is_token(f"x{namespace}")
            return Quirk.NO_AGENT_NAMESPACES not in quirks and (is_ascii or Quirk.ASCII_AGENT_NAMESPACES not in quirks)
        return not (kind is kinds.CLAUDEMD and namespace is None and Quirk.NO_ROOT_CLAUDEMD in quirks)

    def roles_of(self, item: Item) -> list[str] | None:
        """The roles that a hook or server is limited to, if the release heeds that."""
        return None if Quirk.NO_ENTRY_ROLES in self._quirks else role_filter(item)

    def resolve(self, kind: Kind, name: str) -> Resolution:
        if (kind, name) not in self._resolutions:
            self._resolutions[kind, name] = self._resolve(kind, name)
        return self._resolutions[kind, name]

    def audience(self, item: Item) -> Audience:
        """The members who get this item. While the manifests are broken, that may be anyone."""
        if not self.contexts.known:
            return self.contexts.everyone
        return self.resolve(item.kind, item.name).receivers.get(item, _NO_ONE)

    def text_files(self, workflow: Workflow, step: Step) -> list[str]:
        """Each file that a step's `prompt_file` or `answer_file` can stand for."""
        if path := own_text_file(workflow, step):
            return [path] if self.team.tree.entry(path) is Entry.FILE else []
        receivers = self.resolve(kinds.PROMPT, prompt_name(workflow, step) or "").receivers
        return [item.path for item, who in receivers.items() if who or item.namespace is None]

    def listers(self, kind: Kind, folder: str) -> int:
        """The roles and projects whose lists activate this folder."""
        listed = self.contexts.listed(kind)
        if folder in listed or not kind.folds_namespaces:
            return listed.get(folder, 0)
        spelling = self.contexts.listed_spelling(kind, folder)
        if spelling is None or spelling in (siblings := self.team.tree.children(kind.folder)):
            return 0
        return listed[spelling] if folder == min(name for name in siblings if fold(name) == fold(folder)) else 0

    def activators(self, kind: Kind, folder: str) -> int:
        """As `listers`, with the unfiltered members if they read every folder of this kind."""
        reads_all = kind.unfiltered is not Unfiltered.ROOT_ONLY
        return self.listers(kind, folder) | (self.contexts.unfiltered if reads_all else 0)

    def is_shared(self, item: Item) -> bool:
        """Whether the item counts as a root item for members with a role or project."""
        if item.namespace is None:
            return True
        return item.kind.shares_unlisted and self.contexts.known and not self.listers(item.kind, item.namespace)

    def needs_listing(self, item: Item) -> bool:
        """Whether only those who list its namespace find it, as with a skill inside a skill."""
        if item.namespace is None or item.kind not in (kinds.SKILL, kinds.CLAUDEMD):
            return False
        outer = f"{item.kind.folder}/{item.namespace}/{item.kind.marker}"
        return "/" in item.namespace or outer in self.team.tree.entries

    def _resolve(self, kind: Kind, name: str) -> Resolution:
        items = self.definitions(kind).get(name, [])
        if not self.contexts.known and any(item.namespace for item in items):
            return Resolution(dict.fromkeys(items, _NO_ONE), _NO_ONE, [])
        if kind is kinds.PROMPT and "/" in name:
            return self._resolve_prompt_in_folder(name, items)
        if Quirk.NO_REPLACEMENT in self._quirks and kind is not kinds.SKILL:
            return self._side_by_side(kind, items)
        return self._resolve_alone(items[0]) if len(items) == 1 else self._among_everyone(kind, items)

    def _resolve_alone(self, item: Item) -> Resolution:
        """Most names have one definition, and then only its folder matters."""
        folder = item.kind, item.namespace
        if folder not in self._alone:
            self._alone[folder] = self._among_everyone(item.kind, [item])
        receivers, lacking, clashes = self._alone[folder]
        return Resolution({item: next(iter(receivers.values()))} if receivers else {}, lacking, clashes)

    def _among_everyone(self, kind: Kind, items: Sequence[Item]) -> Resolution:
        return _merge(self._among_filtered(kind, items, self.contexts.everyone), self._among_unfiltered(kind, items))

    def _side_by_side(self, kind: Kind, items: Sequence[Item]) -> Resolution:
        """The root is one more place that everyone draws from, and only agents clash."""
        everyone = self.contexts.everyone
        clashes = kind is kinds.AGENT and Quirk.NO_AGENT_NAMESPACES not in self._quirks
        active = {
            item: everyone.allowed
            if self.is_shared(item)
            else (self.listers if self.needs_listing(item) else self.activators)(kind, item.namespace or "")
            for item in (items[-1:] if kind is kinds.VARIABLE else items)
        }
        return _by_precedence([], active, everyone, clashes)

    def _among_filtered(self, kind: Kind, items: Sequence[Item], members: Audience) -> Resolution:
        root = [item for item in items if self.is_shared(item) and not kind.filters_root]
        active = {
            item: self.listers(kind, item.namespace) for item in items if item.namespace and not self.is_shared(item)
        }
        return _by_precedence(root, active, members.without(self.contexts.unfiltered), kind.clash is not None)

    def _among_unfiltered(self, kind: Kind, items: Sequence[Item]) -> Resolution:
        member = Audience(self.contexts.unfiltered)
        root = [item for item in items if item.namespace is None]
        others = [item for item in items if item.namespace is not None]
        match kind.unfiltered:
            case Unfiltered.ALL_ACTIVE:
                chosen = root if len(root) > 1 else others or root
            case Unfiltered.ROOT_ONLY:
                tolerates_repeats = kind in (kinds.VARIABLE, kinds.HOOK, kinds.SERVER)
                from_one_file = len({item.path for item in root}) == 1
                chosen = root[-1:] if tolerates_repeats and from_one_file else root
            case Unfiltered.FIRST_COPY:
                found = [item for item in items if not self.needs_listing(item)]
                if Quirk.LAST_SKILL_WINS in self._quirks:
                    chosen = sorted(found, key=scan_order)[-1:]
                else:
                    chosen = sorted(found, key=lambda item: item.namespace or "")[:1]
            case _:
                chosen = list(items)
        return _by_precedence(chosen, {}, member, kind.clash is not None)

    def _resolve_prompt_in_folder(self, name: str, items: Sequence[Item]) -> Resolution:
        """A path that starts with one of the member's own namespaces is taken as written."""
        folder = name.partition("/")[0]
        direct = self.activators(kinds.PROMPT, folder) if self.team.tree.children(f"prompts/{folder}") else 0
        direct |= self.listers(kinds.PROMPT, folder)
        searched = self._among_filtered(kinds.PROMPT, items, self.contexts.everyone.without(direct))
        if not direct & self.contexts.unfiltered:
            searched = _merge(searched, self._among_unfiltered(kinds.PROMPT, items))
        # Left out: a member who holds both `folder` and a namespace with a `folder/…` path of its own.
        if any(item.namespace is None for item in items):
            return searched._replace(
                receivers={
                    item: _widen(audience, direct) if item.namespace is None else audience
                    for item, audience in searched.receivers.items()
                }
            )
        return searched._replace(lacking=_widen(searched.lacking, direct))


def _by_precedence(root: Sequence[Item], active: dict[Item, int], members: Audience, can_clash: bool) -> Resolution:
    """A namespace's item replaces the root's. `active` gives those who activate each namespaced item."""
    anyone = 0
    for holders in active.values():
        anyone |= holders
    rest = members.without(anyone)
    lacking = _NO_ONE if root else rest
    if not can_clash:
        receivers = {item: Audience(members.allowed, (holders,)) for item, holders in active.items()}
        return Resolution(receivers | dict.fromkeys(root, rest), lacking, [])
    if len(_rivals(root)) > 1:  # no namespace's item can settle this
        return Resolution(dict.fromkeys([*active, *root], _NO_ONE), _NO_ONE, [members])
    clashes = list(overlaps((active[item] for item in _rivals(active)), members.allowed))
    twice = singles_of(clashes)
    receivers = {
        item: Audience(members.allowed & ~twice & ~(anyone & ~holders), (holders,)) for item, holders in active.items()
    }
    return Resolution(receivers | dict.fromkeys(root, rest), lacking, clashes)


def scan_order(item: Item) -> tuple[bool, list[str]]:
    """The order in which pull comes to the items of a kind. Among agents, the root's are first."""
    return item.kind is kinds.AGENT and item.namespace is not None, (item.folder or item.path).split("/")


def overlaps(groups: Iterable[int], allowed: int) -> Iterator[Audience]:
    """The members who hold someone from two different groups."""
    earlier = 0
    for group in groups:
        if earlier and group:
            yield Audience(allowed, (earlier, group))
        earlier |= group


def _rivals(items: Collection[Item]) -> Collection[Item]:
    """The items that compete. One file may repeat a hook or server if every copy says which roles it is for."""
    if len(items) < 2:
        return items
    unlimited = {item.path for item in items if role_filter(item) is None}
    return {item if item.path in unlimited else item.path: item for item in items}.values()


def _widen(audience: Audience, holders: int) -> Audience:
    if not holders:
        return audience
    return Audience(audience.allowed | holders, tuple(need | holders for need in audience.needs))


def _merge(filtered: Resolution, unfiltered: Resolution) -> Resolution:
    """The unfiltered member never combines with others, so its bit can join any audience."""
    items = [*filtered.receivers, *unfiltered.receivers]
    return Resolution(
        {
            item: _widen(filtered.receivers.get(item, _NO_ONE), unfiltered.receivers.get(item, _NO_ONE).allowed)
            for item in items
        },
        _widen(filtered.lacking, unfiltered.lacking.allowed),
        [clash for clash in filtered.clashes + unfiltered.clashes if clash],
    )
