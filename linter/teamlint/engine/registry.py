"""Every rule, and its documentation. A family of rules is imported only for a team that it may concern."""

import importlib
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from teamlint import rules
from teamlint.rules.files import INVALID_IGNORE, UNUSED_IGNORE
from teamlint.rules.rule import CATEGORIES, Check, Rule
from teamlint.source.tree import Tree
from teamlint.team.replacements import SHIPPED

# Each module of `rules/` that has checks, with the folders of which a team must have one. None means every team.
_FAMILIES: dict[str, Sequence[str] | None] = {
    "agents": ("agents", "workflows"),
    "banned_models": (),  # the config brings it in
    "benchmarks": ("benchmarks",),
    "calibration": ("calibration",),
    "entries": ("env", "hooks", "mcp"),
    "env": ("env",),
    "folders": ("benchmarks", "drivers", "hooks", "mcp", "rules", "runtimes", "sandboxes"),
    **dict.fromkeys(("hooks", "quoting"), ("hooks",)),
    "matchers": ("agents", "hooks"),
    "mcp": ("mcp",),
    "model_names": ("agents", "benchmarks", "models", "scorers", "workflows"),
    "models": ("agents", "models", "scorers", "workflows"),
    "relations": ("rules", "docs"),
    "replacements": tuple(SHIPPED),
    "scorers": ("scorers",),
    "skills": ("skills",),
    "tool_settings": ("agents", "models", "workflows"),
    **dict.fromkeys(("workflow.language", "workflow.references", "workflow.steps"), ("workflows",)),
    **dict.fromkeys(("clashes", "delivery", "downloads", "files", "instructions", "layout", "namespaces", "paths")),
    **dict.fromkeys(("quirks", "team_settings", "text", "timeouts", "versions", "leaks")),
}
# These need an earlier revision.
_CHANGES = [f"changes.{name}" for name in ("commands", "hosts", "labels", "limits", "permissions", "removals")]


class Registry:
    """The rules of one run: teamlint's own, and those that the team's config brings in."""

    def __init__(self, tree: Tree, custom: Sequence[Check] = ()) -> None:
        self.custom = custom
        self._tree = tree
        self.has_change = False

    @cached_property
    def checks(self) -> list[Check]:
        return [*self.custom, *checks_for(self._tree), *(change_checks() if self.has_change else ())]

    @cached_property
    def _rules(self) -> dict[str, Rule]:
        return _rules_of(self.checks)

    def rule(self, id: str) -> Rule | None:
        return self._rules.get(id) or all_rules().get(id)

    def has_name(self, name: str) -> bool:
        """Whether flags and the config may use it: a rule's id or a category."""
        return name in CATEGORIES or self.rule(name) is not None

    @property
    def ids(self) -> list[str]:
        return list(all_rules() | self._rules)


def checks_for(tree: Tree) -> list[Check]:
    families = (name for name, folders in _FAMILIES.items() if folders is None or any(map(tree.entry, folders)))
    return [check for family in families for check in _checks_of(family)]


def change_checks() -> list[Check]:
    return [check for family in _CHANGES for check in _checks_of(family)]


def all_checks() -> list[Check]:
    return [*(check for family in _FAMILIES for check in _checks_of(family)), *change_checks()]


@cache
def all_rules() -> dict[str, Rule]:
    return dict(sorted(_rules_of(all_checks()).items()))


def _checks_of(family: str) -> list[Check]:
    module = importlib.import_module(f"{rules.__name__}.{family}")
    return [value for value in vars(module).values() if isinstance(value, Check)]


def _rules_of(checks: Iterable[Check]) -> dict[str, Rule]:
    return {rule.id: rule for rule in (INVALID_IGNORE, UNUSED_IGNORE, *(each for it in checks for each in it.rules))}


@cache
def explanations() -> dict[str, str]:
    """The text under each `## rule-id` heading."""
    found: dict[str, str] = {}
    for file in sorted(Path(rules.__path__[0]).rglob("*.md")):
        _, *parts = re.split(r"(?m)^## ([a-z0-9-]+)\n", file.read_text(encoding="utf-8"))
        found |= {id: text.strip() for id, text in zip(parts[::2], parts[1::2], strict=True)}
    return found
