"""Every rule, and which of them a run uses."""

import importlib
import os
from functools import cache

from teamlint.errors import CannotRun
from teamlint.rules import checks
from teamlint.rules.rule import CATEGORIES, Check, Rule
from teamlint.rules.settings import Settings
from teamlint.wording import quote, suggestion


@cache
def all_checks() -> list[Check]:
    names = sorted(name[:-3] for name in os.listdir(checks.__path__[0]) if name.endswith(".py"))
    modules = [importlib.import_module(f"{checks.__name__}.{name}") for name in names if name != "__init__"]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Check)]
    return sorted(found, key=lambda check: check.runs_last)


@cache
def all_rules() -> dict[str, Rule]:
    return dict(sorted((rule.id, rule) for check in all_checks() for rule in check.rules))


class Selection:
    """`--select` and `--ignore` take rule ids and categories. A selected id runs in any profile."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        for name in (*settings.select, *settings.ignore):
            if name not in all_rules() and name not in CATEGORIES:
                advice = suggestion(name, [*all_rules(), *CATEGORIES], "`teamlint rules` lists them.")
                raise CannotRun(f"There is no rule or category {quote(name)}. {advice}")

    def may_report(self, rule: Rule) -> bool:
        return any(self.reports(rule, category) for category in rule.categories)

    def reports(self, rule: Rule, category: str) -> bool:
        settings = self._settings
        if rule.id in settings.ignore:
            return False
        if rule.id in settings.select:
            return True
        if category in settings.ignore or (settings.select and category not in settings.select):
            return False
        return self.in_profile(rule)

    def in_profile(self, rule: Rule) -> bool:
        profile = self._settings.profile
        return profile == "strict" or (not rule.strict_only and (profile != "fast" or rule.level == "fail"))
