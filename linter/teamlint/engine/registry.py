"""Every rule, and its documentation."""

import importlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from teamlint import rules as families
from teamlint.engine.suppressions import INVALID_IGNORE, UNUSED_IGNORE
from teamlint.rules.rule import CATEGORIES, Check, Rule


@cache
def all_checks() -> list[Check]:
    folder = Path(families.__path__[0])
    names = sorted(".".join(file.relative_to(folder).with_suffix("").parts) for file in folder.rglob("*.md"))
    modules = [importlib.import_module(f"teamlint.rules.{name}") for name in names if name != "suppressions"]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Check)]
    return sorted(found, key=lambda check: check.runs_last)


@cache
def all_rules() -> dict[str, Rule]:
    rules = [rule for check in all_checks() for rule in check.rules]
    return dict(sorted((rule.id, rule) for rule in (*rules, INVALID_IGNORE, UNUSED_IGNORE)))


class Registry:
    """The rules of one run: teamlint's own, and those of the team's plugins."""

    def __init__(self, plugins: Sequence[Check] = ()) -> None:
        self.checks = [*plugins, *all_checks()]
        self.rules = all_rules() | {rule.id: rule for check in plugins for rule in check.rules}
        self.names = {*self.rules, *CATEGORIES}  # what flags and the config may name


@cache
def explanations() -> dict[str, str]:
    """The text under each `## rule-id` heading."""
    found: dict[str, str] = {}
    for file in sorted(Path(families.__path__[0]).rglob("*.md")):
        _, *parts = re.split(r"(?m)^## ([a-z0-9-]+)\n", file.read_text(encoding="utf-8"))
        found |= {id: text.strip() for id, text in zip(parts[::2], parts[1::2], strict=True)}
    return found
