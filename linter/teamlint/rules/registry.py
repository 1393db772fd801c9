"""Every rule."""

import importlib
import os
from functools import cache

from teamlint.rules import checks
from teamlint.rules.rule import CATEGORIES, Check, Rule


@cache
def all_checks() -> list[Check]:
    names = sorted(name[:-3] for name in os.listdir(checks.__path__[0]) if name.endswith(".py"))
    modules = [importlib.import_module(f"{checks.__name__}.{name}") for name in names if name != "__init__"]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Check)]
    return sorted(found, key=lambda check: check.runs_last)


@cache
def all_rules() -> dict[str, Rule]:
    return dict(sorted((rule.id, rule) for check in all_checks() for rule in check.rules))


def rule_names() -> set[str]:
    """What flags, the config and comments may name."""
    return {*all_rules(), *CATEGORIES}
