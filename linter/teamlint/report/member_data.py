"""The JSON that `show` and `impact` share. Their other formats are drawn from it, so masking happens once."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from teamlint.leaks import MASK
from teamlint.resolve.member import Hold
from teamlint.resolve.model_table import Cell
from teamlint.resolve.models import Reason
from teamlint.resolve.needs import Need
from teamlint.resolve.scoring import Setting
from teamlint.rules.lint import Lint
from teamlint.source.store import join
from teamlint.team import kinds
from teamlint.team.items import Item
from teamlint.team.kinds import Kind

VERSION = 1
Data = dict[str, Any]

TYPES = {
    kinds.SKILL: "skill",
    kinds.RULE: "rule",
    kinds.CLAUDEMD: "claudemd",
    kinds.AGENT: "agent",
    kinds.VARIABLE: "env",
    kinds.SECRET: "secret",
    kinds.HOOK: "hook",
    kinds.SERVER: "mcp",
    kinds.PROFILE: "profile",
    kinds.ALIAS: "alias",
    kinds.WORKFLOW: "workflow",
    kinds.SCORER: "scorer",
    kinds.PROMPT: "prompt",
    kinds.DOC: "doc",
    kinds.WIKI: "wiki",
    kinds.LEARNING: "learning",
}
_RULES = {
    Reason.EXTRAS: "tool-extras",
    Reason.UNSET: "unset",
    Reason.HELD: "aliases-broken",
    Reason.LITERAL: "literal",
    Reason.ALIAS: "alias",
    Reason.UNMAPPED: "alias-unmapped",
}
_QUOTED_FOLDERS = ("manifest/", "agents/", "workflows/", "scorers/", "models/", "env/", "hooks/", "mcp/")


class Writer:
    """Turns one team's values into data that holds no secret. `lints` are the versions that it quotes."""

    def __init__(self, *lints: Lint) -> None:
        self._lints = lints
        self._prefix = lints[0].team.tree.prefix
        self._maskers = cache(self._find_secrets)
        self.text = cache(self._masked)

    @property
    def root(self) -> str:
        return self.text(self._prefix) or "."

    def texts(self, texts: Iterable[str]) -> list[str]:
        return [self.text(text) for text in texts]

    def optional(self, text: str | None) -> str | None:
        return text and self.text(text)

    def path(self, path: str | None) -> str | None:
        return path and self.text(join(self._prefix, path))

    def paths(self, paths: Iterable[str]) -> list[str]:
        return self.texts(join(self._prefix, path) for path in paths)

    def item(self, item: Item) -> Data:
        return {"type": TYPES[item.kind], "name": self.name(item.kind, item.name), "path": self.path(item.path)}

    def name(self, what: Kind | str, name: str) -> str:
        if what in (kinds.VARIABLE, kinds.SECRET) and "=" in name:  # a value, written into the key
            name = f"{name.partition('=')[0]}={MASK}"
        return self.text(name)

    def hold(self, what: Kind | str, hold: Hold) -> Data:
        return {
            "type": type_of(what),
            "reason": hold.why.value,
            "name": hold.name and self.name(what, hold.name),
            "causes": self.paths(hold.causes),
        }

    def need(self, need: Need | None) -> Data | None:
        return need and {"type": TYPES[need.kind], "name": self.text(need.name), "step": self.text(need.step)}

    def unscored(self, workflow: Item, need: Need) -> Data:
        name = self.text(f"{workflow.name}/{need.step}")
        return {"type": "step", "name": name, "path": self.path(workflow.path), "scorer": self.text(need.name)}

    def setting(self, setting: Setting) -> Data:
        return {"value": setting.value, "path": self.path(setting.source)}

    def cell(self, cell: Cell) -> Data:
        return {
            "outcome": cell.outcome.value,
            "model": self.optional(cell.model),
            "effort": self.optional(cell.effort),
            "rule": _RULES[cell.reason],
            "via": cell.via,
            "alias": self.optional(cell.alias),
            "aliasPath": self.path(cell.alias_path),
        }

    def _masked(self, text: str) -> str:
        for mask in self._maskers():
            text = mask(text)
        return text

    def _find_secrets(self) -> list[Callable[[str], str]]:
        return [
            lint.secrets.masker([path for path in lint.team.documents.opened if path.startswith(_QUOTED_FOLDERS)])
            for lint in self._lints
        ]


def type_of(what: Kind | str) -> str:
    return what if isinstance(what, str) else TYPES[what]
