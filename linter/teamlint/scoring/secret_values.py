"""The secrets that this machine knows by value: from the environment, and from teamai's store of them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from teamlint import kinds
from teamlint.leaks.masking import SHORTEST_DISTINCTIVE
from teamlint.machine.files import shown, teamai_home
from teamlint.scoring.errors import warn
from teamlint.scoring.store.json import parse
from teamlint.team.model import Team
from teamlint.wording import quote

_SHORTEST_DECLARED = 4
_SECRET_WORDS = ("TOKEN", "SECRET", "KEY", "PASSWORD", "PASSWD", "CREDENTIAL")


def known_secrets(team: Team | None) -> dict[str, str]:
    """Each value, with its variable's name. A secret of any namespace counts, whoever receives it."""
    entries = team.entries[kinds.SECRET].written if team else []
    declared = {entry.name for entry in entries}
    committed = [(entry.name, entry.node["value"].text) for entry in entries]
    known: dict[str, str] = {}
    for name, whole in sorted([*os.environ.items(), *_stored(), *committed], key=lambda each: each[0]):
        value = whole.strip()
        if name in declared and len(value) >= _SHORTEST_DECLARED:
            known[value] = name
        elif len(value) >= SHORTEST_DISTINCTIVE and _sounds_secret(name) and not _is_path(value):
            known.setdefault(value, name)
    return known


def _sounds_secret(name: str) -> bool:
    upper = name.upper()
    return any(word in upper for word in _SECRET_WORDS) or "PAT" in upper.split("_")


def _is_path(value: str) -> bool:
    return os.path.isabs(value) and os.path.exists(value)


def _stored() -> Iterator[tuple[str, str]]:
    """What `teamai env set` has kept: a value, or the name of a variable that holds it."""
    folder = teamai_home() / "secrets"
    try:
        paths = [folder / "machine.json", *sorted(folder.glob("teams/*.json"))]
    except OSError:
        paths = [folder / "machine.json"]
    for path in paths:
        for name, entry in _entries(path).items():
            if isinstance(entry, dict):
                source = entry.get("env")
                value = os.environ.get(source) if isinstance(source, str) and source.isascii() else entry.get("value")
                if isinstance(value, str):
                    yield name, value


def _entries(path: Path) -> dict[str, Any]:
    try:
        if isinstance(entries := parse(path.read_bytes()), dict):
            return entries
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError):
        pass
    warn(f"{quote(shown(path))} cannot be read, so its secrets are redacted only by their shape. Fix or remove it.")
    return {}
