"""The possible members of a team, the namespaces that each activates, and the roles that `members.yaml` assigns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from teamlint.kinds import Kind
from teamlint.resolve.audience import Affected, Audience, Context, bits, smallest
from teamlint.team.manifests import Manifests, RoleOrProject
from teamlint.team.names import fold

NOBODY: Context = 1
UNASSIGNED: Context = 2  # only in a team whose `members.yaml` can leave someone without a role
NOBODY_LABEL = "no role or project"
UNASSIGNED_LABEL = "assigned no role"
DEFAULT_ROLE = "hai"  # if the team declares it, teamai gives it to every member who has no role


class Contexts:
    """The combinations of roles and projects that members can have.

    While a manifest is broken, `known` is false and one unlabelled context stands for everybody.
    """

    def __init__(self, manifests: Manifests) -> None:
        self.known = not manifests.broken
        holders = manifests.holders if self.known else []
        self._labels = [NOBODY_LABEL] + [UNASSIGNED_LABEL] * (self.known and manifests.may_assign_no_role)
        self.holders: dict[Context, RoleOrProject] = {
            1 << index: holder for index, holder in enumerate(holders, len(self._labels))
        }
        self._labels += [holder.label for holder in holders]
        self.everyone = Audience((1 << len(self._labels)) - 1)
        self.combinable = sum(self.holders)
        self.roles = sum(bit for bit, holder in self.holders.items() if holder.type == "role")
        self._default_role = 0 if manifests.members_file or manifests.ignored_roles else self._bits([DEFAULT_ROLE], ())
        # One declared project is enough to filter even the members who have none.
        self.unfiltered = NOBODY if self.known and not manifests.projects and not self._default_role else 0
        if self.unfiltered and manifests.ignored_roles:
            self.unfiltered |= self.roles
        self._listed: dict[str, dict[str, int]] = {}
        for bit, holder in self.holders.items():
            for key, names in holder.namespaces.items():
                listed = self._listed.setdefault(key, {})
                for name in names:
                    listed[name.text] = listed.get(name.text, 0) | bit | (NOBODY if bit == self._default_role else 0)
        self._spellings = {key: {fold(name): name for name in names} for key, names in self._listed.items()}
        self._label_cache: dict[int, tuple[str, ...]] = {}

    def __len__(self) -> int:
        return len(self._labels) if self.known else 0

    def listed(self, kind: Kind) -> dict[str, int]:
        """The namespaces that the manifests list for this kind, each with those who list it."""
        return self._listed.get(kind.key, {})

    def listed_spelling(self, kind: Kind, folder: str) -> str | None:
        """How the manifests spell this folder's name, ignoring case."""
        return self._spellings.get(kind.key, {}).get(fold(folder))

    def of(self, roles: Iterable[str] = (), projects: Iterable[str] = (), assigned: bool = False) -> Context:
        """The context of a member with these declared roles and projects."""
        without_any = UNASSIGNED if assigned and UNASSIGNED_LABEL in self._labels else NOBODY
        return (self._bits(roles, ()) or self._default_role) | self._bits((), projects) or without_any

    def with_roles(self, roles: Iterable[str]) -> int:
        """The single contexts of those who have one of these roles."""
        found = self._bits(roles, ())
        return found | (NOBODY if found & self._default_role else 0)

    def _bits(self, roles: Iterable[str], projects: Iterable[str]) -> int:
        wanted = {("role", id) for id in roles} | {("project", id) for id in projects}
        return sum(bit for bit, holder in self.holders.items() if (holder.type, holder.id) in wanted)

    def smallest(self, audiences: Iterable[Audience]) -> Affected:
        return smallest(audiences, self.combinable)

    def label(self, context: Context) -> str:
        return " + ".join(self._labels[bit.bit_length() - 1] for bit in bits(context))

    def labels(self, affected: Affected) -> tuple[str, ...]:
        if not self.known:
            return ()
        if affected.singles not in self._label_cache:
            self._label_cache[affected.singles] = tuple(map(self.label, bits(affected.singles)))
        return self._label_cache[affected.singles] + tuple(map(self.label, affected.combinations))


Roles = tuple[str, ...]  # the primary one first


class Reassignment(NamedTuple):
    user: str | None  # None for everyone who is not listed
    before: Roles | None  # None while users choose their own
    after: Roles | None


def listed_users(manifests: Manifests) -> list[str]:
    return list(manifests.members_file.root["members"].entries) if manifests.members_file else []


def assigned_roles(manifests: Manifests, user: str | None) -> Roles | None:
    """The roles that the team assigns to a user.

    None if the team assigns none. An invalid file leaves everybody without a role.
    """
    if not (file := manifests.members_file):
        return None
    assignment = file.root["members"][user] if user is not None and user in file.root["members"] else None
    declared = {role.id for role in manifests.roles} if file.is_valid else set()
    written = (file.root["default"] if assignment is None else assignment).strings
    return tuple(dict.fromkeys(role.text for role in written if role.text in declared))


def reassignments(base: Manifests, head: Manifests) -> Iterator[Reassignment]:
    for user in [*sorted({*listed_users(base), *listed_users(head)}), None]:
        before, after = assigned_roles(base, user), assigned_roles(head, user)
        if _effect(before) != _effect(after):
            yield Reassignment(user, before, after)


def _effect(roles: Roles | None) -> tuple[Roles, set[str]] | None:
    """Of the order, only the first place counts."""
    return None if roles is None else (roles[:1], set(roles))
