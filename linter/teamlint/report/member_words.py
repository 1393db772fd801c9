"""The words that `show` and `impact` share. `Mark` sets off text from the repo, as each format must."""

from collections.abc import Callable, Iterable, Sequence

from teamlint.report.member_data import TYPES, Data
from teamlint.report.terminal import width
from teamlint.source.roots import SETTINGS_FILE
from teamlint.wording import joined

Mark = Callable[[str], str]

NOUNS = {id: kind.noun for kind, id in TYPES.items()} | {"step": "step", "scoring": "scoring setting"}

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


def hold_subject(hold: Data) -> str:
    return "scoring" if hold["type"] == "scoring" else f"all {plural(hold['type'])}"


def hold_cause(hold: Data, mark: Mark) -> str:
    if hold["reason"] == "invalid":
        return invalid(hold["causes"], mark)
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
        case reason:
            return {
                "not-listed": "not listed",
                "root-skill": "a root skill arrives only through a tag",
                "other-roles": "limited to other roles",
                "replaced": "replaced by a namespace's own",
                "held": "held with all of its type",
                "invalid": "the file is invalid",
                "dropped": "teamai drops this entry",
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
    """An alias is named once, whether or not it maps this tool: the model beside it tells which."""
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
