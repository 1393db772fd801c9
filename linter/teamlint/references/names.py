"""Which names `new` and `rename` give to something, as far as no schema says."""

import re

from teamlint.team.names import BUILT_IN_PREFIX, OVERWRITTEN, fold, is_token, why_unsafe

_LONGEST = 200  # in bytes. File systems take 255, with the ending
_WITHOUT_PATH = ("role", "project", "alias")


def names_a_path(kind: str) -> bool:
    return kind not in _WITHOUT_PATH


def why_invalid(kind: str, name: str) -> str | None:
    """The reason, to follow "it"."""
    if not name.strip():
        return "is empty"
    if not name.isprintable() or name != name.strip():
        return "holds an invisible character, or a space at one end"
    if len(name.encode()) > _LONGEST:
        return f"is longer than {_LONGEST} bytes"
    if not names_a_path(kind):
        return "holds `{{`, which starts a template" if "{{" in name else None
    if reason := why_unsafe(name):
        return reason
    if found := re.search(r'[*?"<>|]', name):
        return f"holds `{found[0]}`, which Windows forbids in a file's name"
    if name.startswith("."):
        return "starts with a dot"
    if fold(name).startswith(BUILT_IN_PREFIX) or (kind, fold(name)) in OVERWRITTEN:
        return "is a name that teamai keeps for what it ships"
    if kind in ("scorer", "workflow") and not is_token(name):
        return "may hold only `A-Z`, `a-z`, digits, `.`, `_` and `-`, and must start with a letter or digit"
    return "ends in `.md`" if kind == "scorer" and name.endswith(".md") else None
