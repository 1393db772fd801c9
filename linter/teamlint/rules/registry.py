"""Every rule."""

import importlib
import os
from collections.abc import Sequence
from functools import cache

from teamlint.rules import checks
from teamlint.rules.acceptance import INVALID_IGNORE, UNUSED_IGNORE
from teamlint.rules.rule import CATEGORIES, Check, Rule


@cache
def all_checks() -> list[Check]:
    names = sorted(name[:-3] for name in os.listdir(checks.__path__[0]) if name.endswith(".py"))
    modules = [importlib.import_module(f"{checks.__name__}.{name}") for name in names if name != "__init__"]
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
