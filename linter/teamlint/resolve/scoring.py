"""The scoring settings in force: the root's `scoring.yaml`, overlaid by active namespaces."""

from collections.abc import Callable
from typing import Any, NamedTuple

from teamlint import kinds
from teamlint.resolve.audience import Audience, Context
from teamlint.resolve.resolver import Resolver
from teamlint.syntax.nodes import Node
from teamlint.team.scorers import ScoringSettings

_POLICIES = ("off", "ask", "auto")


class Setting(NamedTuple):
    value: Any
    source: str | None = None  # the file that sets it; None for teamai's default


class Unusable(NamedTuple):
    """The `scoring.yaml` files that stop a member's scoring."""

    paths: tuple[str, ...]
    clashing_key: str | None  # None if the files cannot be loaded


class _Key(NamedTuple):
    default: Any
    read: Callable[[Node], Any]  # a file's value, or None if it sets no usable one
    strictness: Callable[[Any], int]  # among namespaces, the lowest wins


def _boolean(key: str) -> Callable[[Node], bool | None]:
    return lambda root: root[key].data if root[key].type == "boolean" else None


def _isolation(root: Node) -> str | None:
    if not root["isolation"]:
        return None
    return "best-effort" if root["isolation"].string == "best-effort" else "verified"


def _daily_limit(root: Node) -> int | None:
    limit = root["daily_limit"].number
    return int(limit) if limit is not None and limit >= 0 and limit == int(limit) else None


def _policy(mode: str) -> Callable[[Node], str | None]:
    def read(root: Node) -> str | None:
        sessions = root["sessions"]
        if sessions.type == "boolean":
            return "auto" if sessions.data else "off"
        return sessions[mode].text if sessions[mode].string in _POLICIES else None

    return read


_KEYS = {
    "isolation": _Key("best-effort", _isolation, ("verified", "best-effort").index),
    "batch": _Key(False, _boolean("batch"), int),
    "sessions.attended": _Key("off", _policy("attended"), _POLICIES.index),
    "sessions.unattended": _Key("auto", _policy("unattended"), _POLICIES.index),
    "daily_limit": _Key(10, _daily_limit, int),
    "skill_routing": _Key(False, _boolean("skill_routing"), int),
    # How teamai merges this across namespaces is unconfirmed. Off is the choice that spends nothing.
    "recall_adoption": _Key(False, _boolean("recall_adoption"), int),
}


def readers(resolver: Resolver, settings: ScoringSettings) -> int:
    """Those who read a namespace's `scoring.yaml`. A folder that is merely shared gives its file to nobody."""
    return resolver.activators(kinds.SCORER, settings.namespace) if settings.namespace else 0


def batch_clash(resolver: Resolver) -> tuple[Audience, list[ScoringSettings]]:
    """The members whose namespaces disagree about `batch`, and the files that set it."""
    holders = {True: 0, False: 0}
    files = []
    for settings in resolver.team.scorers.settings:
        batch = _KEYS["batch"].read(settings.document.root)
        if batch is not None and readers(resolver, settings):
            holders[batch] |= readers(resolver, settings)
            files.append(settings)
    return Audience(resolver.contexts.everyone.allowed, tuple(holders.values())), files


def why_unusable(resolver: Resolver, context: Context) -> Unusable | None:
    """What keeps one member from scoring at all, if anything does."""
    files = resolver.team.scorers.settings
    read = [each.document for each in files if each.namespace is None or readers(resolver, each) & context]
    if broken := tuple(document.path for document in read if document.root.type not in ("mapping", "null")):
        return Unusable(broken, None)
    clashing, setters = batch_clash(resolver)
    if clashing.includes(context):
        return Unusable(tuple(each.document.path for each in setters if readers(resolver, each) & context), "batch")
    return None


def scoring_settings(resolver: Resolver, context: Context) -> dict[str, Setting] | None:
    """Each key's value for one member, before their own config. None if they cannot score at all."""
    if why_unusable(resolver, context):
        return None
    files = resolver.team.scorers.settings
    root = [settings.document for settings in files if settings.namespace is None]
    active = [settings.document for settings in files if readers(resolver, settings) & context]

    def merged(key: _Key) -> Setting:
        for documents in (active, root):
            found = [Setting(key.read(document.root), document.path) for document in documents]
            if usable := [setting for setting in found if setting.value is not None]:
                return min(usable, key=lambda setting: key.strictness(setting.value))
        return Setting(key.default)

    return {name: merged(key) for name, key in _KEYS.items()}
