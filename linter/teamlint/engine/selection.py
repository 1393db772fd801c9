"""Which findings a run reports, and at which level."""

from typing import Literal

from teamlint.engine.registry import Registry
from teamlint.errors import CannotRun
from teamlint.findings import Finding, Level
from teamlint.rules.rule import CATEGORIES, Rule
from teamlint.rules.settings import Settings
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.wording import quote, suggestion

# A config that could switch this off could hide its own mistakes.
_BEYOND_CONFIG = "invalid-config"


class Selection:
    """Flags outrank the config, an id outranks a category, and the profile decides the rest."""

    def __init__(self, settings: Settings, registry: Registry, tree: Tree) -> None:
        self._registry = registry
        self._settings = settings
        self._tree = tree
        self._tables = [settings.levels, *(override.levels for override in settings.overrides)]
        self.suppressed = 0
        for name in (*settings.select, *settings.ignore):
            if not (registry.has_name(name) or settings.is_earlier):
                advice = suggestion(name, [*registry.ids, *CATEGORIES], "`teamlint rules` lists them.")
                raise CannotRun(f"There is no rule or category {quote(name)}. {advice}")

    def may_report(self, rule: Rule, *, unselected: bool = False) -> bool:
        """`unselected` leaves `--select` out of account, except where it adds a rule."""
        in_profile = self._settings.profile != "fast" or rule.level == "fail"
        configured = any(name in table for table in self._tables for name in (rule.id, *rule.categories))
        runs = (in_profile or configured or rule.id in self._settings.select) and self._is_enabled(rule)
        return runs and any(self._passes_flags(rule.id, category, unselected) for category in rule.categories)

    def is_selected(self, finding: Finding) -> bool:
        return self._passes_flags(finding.rule, finding.check)

    def apply(self, finding: Finding) -> Finding | None:
        """The finding at the level that the user gave it, or None if it is not to be reported."""
        settings, rule = self._settings, self._registry.rule(finding.rule)
        if not rule or not self.is_selected(finding) or not self._is_enabled(rule):
            return None
        if rule.id == _BEYOND_CONFIG:
            return finding
        path = finding.span.path + ("/" if self._tree.entry(finding.span.path) is Entry.FOLDER else "")
        if settings.exclude and settings.exclude(path):
            return None
        selected = rule.id in settings.select
        if finding.review_fails and settings.as_review:
            finding = finding._replace(level="fail")
        level = self._configured_level(finding, path) or finding.level
        if level == "off":
            if not selected:
                self.suppressed += 1
                return None
            level = finding.level
        return finding._replace(level=level) if settings.profile != "fast" or level == "fail" or selected else None

    def _passes_flags(self, rule: str, category: str, unselected: bool = False) -> bool:
        select, ignore = self._settings.select, self._settings.ignore
        if self._settings.unfiltered:
            return True
        if rule in ignore or rule in select:
            return rule not in ignore
        return category not in ignore and (unselected or not select or category in select)

    def _is_enabled(self, rule: Rule) -> bool:
        """A rule of policy runs in the strict profile, or when it is asked for by id."""
        asked_for = rule.id in self._settings.select or any(
            table.get(rule.id, "off") != "off" for table in self._tables
        )
        return not rule.strict_only or self._settings.profile == "strict" or asked_for

    def _configured_level(self, finding: Finding, path: str) -> Level | Literal["off"] | None:
        overrides = [override.levels for override in reversed(self._settings.overrides) if override.matches(path)]
        for table in (*overrides, self._settings.levels):
            if level := table.get(finding.rule) or table.get(finding.check):
                return level
        return None
