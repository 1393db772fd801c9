"""The roles that `members.yaml` gives each user, and how a change alters them."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.team.manifests import Manifests

Roles = tuple[str, ...]  # the primary one first


class Reassignment(NamedTuple):
    user: str | None  # None for everyone who is not listed
    before: Roles | None  # None while users choose their own
    after: Roles | None


def listed_users(manifests: Manifests) -> list[str]:
    return list(manifests.members_file.root["members"].entries) if manifests.members_file else []


def assigned_roles(manifests: Manifests, user: str | None) -> Roles | None:
    """None if the team assigns none. An invalid file leaves everybody without a role."""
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
