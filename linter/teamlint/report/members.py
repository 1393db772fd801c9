"""The JSON and the words that `show` and `impact` share. Each format is drawn from the JSON, which is masked."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.leaks.masking import MASK
from teamlint.releases import Release
from teamlint.report.terminal import width
from teamlint.resolve.member import Hold, Need
from teamlint.resolve.models import Cell, Reason
from teamlint.resolve.scoring import Setting
from teamlint.rules.context import RuleContext
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.store import join
from teamlint.team.items import Item
from teamlint.wording import joined

VERSION = 1
Data = dict[str, Any]

_RULES = {
    Reason.EXTRAS: "tool-extras",
    Reason.UNSET: "unset",
    Reason.HELD: "aliases-broken",
    Reason.LITERAL: "literal",
    Reason.ALIAS: "alias",
    Reason.UNMAPPED: "alias-unmapped",
    Reason.DROPPED: "not-written",
}


class Writer:
    """Turns one team's values into data that holds no secret. `lints` are the versions that it quotes."""

    def __init__(self, *lints: RuleContext) -> None:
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
        return {"type": item.kind.id, "name": self.name(item.kind, item.name), "path": self.path(item.path)}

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
        return need and {"type": need.kind.id, "name": self.text(need.name), "step": self.text(need.step)}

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
            lint.secrets.masker(
                [path for path in lint.team.documents.opened if path.startswith(kinds.parsed_prefixes())]
            )
            for lint in self._lints
        ]


def type_of(what: Kind | str) -> str:
    return what if isinstance(what, str) else what.id


Mark = Callable[[str], str]

NOUNS = {kind.id: kind.noun for kind in kinds.KINDS} | {"step": "step", "scoring": "scoring setting"}

_NO_MODEL = {"agent": "no model", "step": "fails", "scorer": "cannot judge"}
_VIA = {"agent": "its agent: ", "defaults": "defaults.model: ", None: ""}
# One very long name must not push every other row's text off the screen.
_WIDEST_COLUMN = 48


def plural(type: str) -> str:
    return "aliases" if type == "alias" else NOUNS[type] + "s"


def names(texts: Iterable[str], mark: Mark, most: int | None = 4) -> str:
    return joined(map(mark, texts), most=most)


def invalid(paths: Sequence[str], mark: Mark) -> str:
    return f"{names(paths, mark)} {'is' if len(paths) == 1 else 'are'} invalid"


def stop_cause(paths: Sequence[str], mark: Mark) -> str:
    return invalid(paths, mark) + (" or missing" if paths[0].endswith(SETTINGS_FILE) else "")


def ignored_effect(path: str, mark: Mark) -> str:
    """What comes of an invalid file that the release takes for absent."""
    losses = {"hooks.yaml": "members lose the team's hooks", "mcp.yaml": "members lose the team's MCP servers"}
    return (
        f"{mark(path)} is invalid for this release, so {losses.get(path.rpartition('/')[2], 'roles count for nothing')}"
    )


def release_data(release: Release) -> Data | None:
    return {"version": release.name, "wasRun": release.was_run} if release.version else None


def release_note(release: Data | None) -> list[str]:
    if not release:
        return []
    doubt = " That release has not been run, so it is taken to be like the newest source where nothing else is known."
    return [f"As teamai {release['version']} delivers it." + doubt * (not release["wasRun"])]


def hold_subject(hold: Data) -> str:
    if hold["type"] == "agent" and hold["reason"] == "aborted" and not hold["name"] and "agents/" in hold["causes"][0]:
        return "later agents"
    return "scoring" if hold["type"] == "scoring" else f"all {plural(hold['type'])}"


def hold_cause(hold: Data, mark: Mark) -> str:
    if hold["reason"] == "invalid":
        return invalid(hold["causes"], mark)
    if hold["reason"] == "aborted":
        where = f", since {mark(hold['name'])} is defined {places(hold['causes'], mark)}" if hold["name"] else None
        return "pull aborts" + (where or f" at {names(hold['causes'], mark)}")
    if hold["type"] == "scoring":
        return f"{names(hold['causes'], mark)} disagree about {mark(hold['name'])}"
    return f"{mark(hold['name'])} is defined {places(hold['causes'], mark)}"


def places(paths: Sequence[str], mark: Mark) -> str:
    return f"{'twice in' if len(paths) == 1 else 'in'} {names(paths, mark)}"


def why_withheld(entry: Data, mark: Mark) -> str:
    causes = entry["causes"]
    match entry["reason"]:
        case "clash" if entry["path"] in causes:
            others = [path for path in causes if path != entry["path"]]
            return f"clashes with {names(others, mark)}" if others else "defined twice in this file"
        case "clash":
            return f"its prompt file is {places(causes, mark)}"
        case "no-prompt":
            return f"needs {names(causes, mark)}, which this member lacks"
        case "no-agent" | "no-workflow" | "cycle":
            need = entry["needs"]
            state = "is withheld too" if causes else "this member lacks"
            state = "leads into a cycle of calls" if entry["reason"] == "cycle" else state
            return f"step {mark(need['step'])} needs {need['type']} {mark(need['name'])}, which {state}"
        case "not-allowed":
            limit = "`requireTeamScripts`" if entry["type"] == "hook" else "an allow-list"
            return f"{limit} in {mark(SETTINGS_FILE)} stops it"
        case "no-variable":
            return f"skipped until the member sets {names(entry['variables'], mark)}"
        case "tombstoned":
            return f"{names(causes, mark) or 'a `.removed` list'} deletes it"
        case reason:
            return {
                "not-listed": "not listed",
                "root-skill": "a root skill arrives only through a tag",
                "other-roles": "limited to other roles",
                "replaced": "replaced by a namespace's own",
                "held": "held with all of its type",
                "too-new": "this release does not know it",
                "invalid": "the file is invalid",
                "dropped": "teamai drops this entry",
                "not-applied": "waits for the member, since `autoApply` is off",
                "no-tool": "no tool gets it",
                "built-in": "teamai's own overwrites it",
                "other-tags": "has only tags that this member does not subscribe to",
            }[reason]


def model(cell: Data | None, type: str, mark: Mark) -> str:
    if cell is None:
        return "not used"
    outcome = cell["outcome"]
    if outcome in ("model", "template"):
        name = mark(cell["model"])
    else:
        name = {"tool-default": "tool default", "held": "held", "fails": _NO_MODEL[type]}[outcome]
    return f"{name} ({mark(cell['effort'])})" if cell["effort"] else name


def deciding_rule(cell: Data, mark: Mark) -> str:
    """The rule that decided a model, in words.

    An alias is named once, whether or not it maps this tool: the model beside it tells which.
    """
    if cell["alias"]:
        place = f"in {mark(cell['aliasPath'])}" if cell["aliasPath"] else "is not defined for this member"
        rule = f"alias {mark(cell['alias'])} {place}"
    elif cell["outcome"] == "template":
        rule = "filled in when it runs"
    else:
        rule = {
            "tool-extras": mark("tool_extras"),
            "unset": "no model is set",
            "aliases-broken": "the aliases do not load",
            "literal": "model name as written",
            "not-written": "this release writes no model for the tool",
        }[cell["rule"]]
    return _VIA[cell["via"]] + rule


def setting(value: object) -> str:
    return str(value).lower()


def aligned(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Inert cells, padded so that columns line up."""
    widths: dict[int, int] = {}
    for row in rows:
        for index, cell in enumerate(row[:-1]):
            if width(cell) <= _WIDEST_COLUMN:
                widths[index] = max(widths.get(index, 0), width(cell))
    return [
        [*(cell + " " * (widths.get(index, 0) - width(cell)) for index, cell in enumerate(row[:-1])), row[-1]]
        for row in rows
    ]
