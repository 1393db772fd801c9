"""The ways in which what a member gets can change."""

from typing import NamedTuple

from teamlint.resolve.edits import Edit
from teamlint.resolve.member import Hold, Why
from teamlint.resolve.model_table import Cell
from teamlint.resolve.needs import Need
from teamlint.resolve.scoring import Setting
from teamlint.team.items import Item
from teamlint.team.kinds import Kind

# What a hold can cover besides one kind.
SCORING = "scoring"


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
    why: Why | None = None  # the member lacks it now, or lacked it before it was added; None for a new or deleted file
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
