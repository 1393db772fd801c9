"""`teamlint show`: its JSON for one team, and the text that is drawn from that."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from click import style

from teamlint.report import members as words
from teamlint.report.members import NOUNS, Data, Writer, aligned, names, plural
from teamlint.report.terminal import log_line as safe
from teamlint.resolve.audience import bits
from teamlint.resolve.contexts import listed_users
from teamlint.resolve.delivery import Delivery, Received, Withheld
from teamlint.resolve.resolver import Resolver
from teamlint.resolve.withheld import WithheldReason
from teamlint.team.manifests import MEMBERS_FILE, ROLES_FILE, Manifests
from teamlint.wording import counted


def team_data(delivery: Delivery, tools: list[str], write: Writer, user: str | None = None) -> Data:
    members = delivery.member.members
    manifests, scoring = members.team.manifests, delivery.scoring
    holds = [write.hold(kind, hold) for kind, hold in delivery.holds]
    return {
        "root": write.root,
        "context": write.text(members.contexts.label(delivery.member.context)) if members.contexts.known else None,
        "user": None if user is None else {"name": write.text(user), "rolesFrom": _roles_from(manifests, user)},
        "declaredRoles": write.texts(role.id for role in manifests.roles),
        "declaredProjects": write.texts(project.id for project in manifests.projects),
        "stoppedBy": write.paths(members.stopped_by),
        "ignoredFiles": write.paths(members.ignored_files),
        "held": [*holds, write.hold("scoring", scoring.hold)] if scoring.hold else holds,
        "received": [_received_data(each, write) for each in delivery.received],
        "withheld": [withheld_data(each, members.resolver, write) for each in delivery.withheld],
        "unscored": [write.unscored(workflow, need) for workflow, need in delivery.unscored],
        "scoring": [{"name": name} | write.setting(setting) for name, setting in scoring.settings.items()],
        "tools": write.texts(tools),
        "models": [
            {
                "type": row.type,
                "name": write.text(row.name),
                "path": write.path(row.path),
                "tools": {write.text(tool): write.cell(cell) for tool, cell in row.cells.items()},
            }
            for row in delivery.models
        ],
    }


def _roles_from(manifests: Manifests, user: str) -> str:
    if manifests.members_file and not manifests.members_file.is_valid:
        return "invalid"
    return "members" if user in listed_users(manifests) else "default"


def _received_data(received: Received, write: Writer) -> Data:
    return write.item(received.item) | {
        "replaces": write.paths(received.replaces),
        "onlyOn": None if received.only_on is None else write.texts(received.only_on),
        "skippedOn": [{"tool": write.text(tool), "reason": skip.value} for tool, skip in received.skips.items()],
    }


def withheld_data(withheld: Withheld, resolver: Resolver, write: Writer) -> Data:
    item, why, causes, need, variables = withheld
    listers = resolver.listers(item.kind, item.namespace) if item.namespace and why is WithheldReason.NOT_LISTED else 0
    return write.item(item) | {
        "namespace": write.optional(item.namespace),
        "reason": why.value,
        "causes": write.paths(causes),
        "needs": write.need(need),
        "variables": write.texts(variables),
        "listedBy": write.texts(map(resolver.contexts.label, bits(listers))),
    }


_SOURCES = {"worktree": "in the working tree", "staged": "as staged"}
_ROLES_FROM = {
    "members": [],
    "default": [f"{MEMBERS_FILE} does not list this user, so its `default` applies."],
    "invalid": [f"{MEMBERS_FILE} is invalid, so nobody has a role."],
}
_SKIPS = {"tool-paths": "toolPaths", "event": "no such event", "transport": "no such transport"}
_PAGES = ("doc", "wiki", "learning")
_MOST_PAGES = 8
_MOST_UNLISTED = 12
_MOST_IN_HEADER = 2


def render(document: Data, *, group_tools: Sequence[bool], verbose: bool) -> str:
    """What members receive, as text.

    `group_tools` says for each team whether its tools are all that exist, rather than chosen ones.
    """
    source = _SOURCES.get(document["source"]) or f"on {safe(document['branch'])}"
    blocks = [
        "\n".join(line.rstrip() for line in block)
        for team, grouped in zip(document["teams"], group_tools, strict=True)
        for block in (*_team(team, source, grouped, verbose), _hints(team, document["teamai"]))
    ]
    return "\n\n".join(filter(None, [*words.release_note(document["teamai"]), *blocks])) + "\n"


def _team(team: Data, source: str, group_tools: bool, verbose: bool) -> Iterator[Iterator[str] | list[str]]:
    root = "" if team["root"] == "." else f" of {safe(team['root'])}"
    who = f"A member{root} with {safe(team['context'])}" if team["context"] else f"Any member{root}"
    if user := team["user"]:
        who = f"User {safe(user['name'])}{root}" + (f" ({safe(team['context'])})" if team["context"] else "")
    yield [f"{style(who, bold=True)}, {source}", *(_ROLES_FROM[user["rolesFrom"]] if user else [])]
    if team["stoppedBy"]:
        cause = words.stop_cause(team["stoppedBy"], safe)
        rest = "The rest applies once it is fixed." if team["context"] else "Who would receive what is unknown."
        yield [f"{style('Pull delivers nothing:', fg='red', bold=True)} {cause}. {rest}"]
    yield [style(f"{words.ignored_effect(path, safe)}.", fg="red", bold=True) for path in team["ignoredFiles"]]
    if team["context"]:
        holds = [[words.hold_subject(hold), words.hold_cause(hold, safe)] for hold in team["held"]]
        yield _section("Held: the member keeps what they had", holds, "red")
        yield from _received(team["received"], verbose)
        yield _withheld_lines(
            team["withheld"], verbose, any(path.endswith(ROLES_FILE) for path in team["ignoredFiles"])
        )
        steps = [
            [f"step {safe(each['name'])}", f"runs without scorer {safe(each['scorer'])}"] for each in team["unscored"]
        ]
        yield _section("Unscored", steps, "yellow")
        yield _section("Scoring", [_setting(setting) for setting in team["scoring"]])
        yield _models(team, group_tools)


def _section(title: str, rows: Sequence[Sequence[str]], colour: str | None = None, more: int = 0) -> Iterator[str]:
    if rows:
        yield style(title, bold=True, fg=colour)
        for first, second, *rest in aligned(rows):
            yield "  " + "  ".join([first, second, *(style(cell, dim=True) for cell in rest if cell)])
        if more:
            yield style(f"  and {more:,} more (-v lists them)", dim=True)


def _received(received: list[Data], verbose: bool) -> Iterator[Iterator[str] | list[str]]:
    if not received:
        yield ["Receives nothing."]
    for type, group in groupby(received, key=lambda item: item["type"]):
        items = list(group)
        shown = items if verbose or type not in _PAGES or len(items) <= _MOST_PAGES + 1 else items[:_MOST_PAGES]
        rows = [[safe(item["name"]), safe(item["path"]), "; ".join(_remarks(item))] for item in shown]
        title = plural(type)
        yield _section(title[0].upper() + title[1:], rows, more=len(items) - len(shown))


def _remarks(item: Data) -> Iterator[str]:
    if item["replaces"]:
        yield f"replaces {names(item['replaces'], safe)}"
    if item["onlyOn"] and item["type"] != "agent":  # the table of models shows an agent's
        yield f"only on {names(item['onlyOn'], safe)}"
    for reason, cause in _SKIPS.items():
        if tools := [each["tool"] for each in item["skippedOn"] if each["reason"] == reason]:
            yield f"not on {names(tools, safe, 3)} ({cause})"


def _withheld_lines(withheld: list[Data], verbose: bool, is_manifest_ignored: bool) -> Iterator[str]:
    """Faults come first. What merely belongs to others is routine, and is cut short."""
    faults = [item for item in withheld if item["reason"] != "not-listed"]
    unlisted = sorted((item for item in withheld if item["reason"] == "not-listed"), key=lambda i: bool(i["listedBy"]))
    shown = unlisted if verbose or len(unlisted) <= _MOST_UNLISTED + 1 else unlisted[:_MOST_UNLISTED]
    rows = [
        [f"{NOUNS[item['type']]} {safe(item['name'])}", safe(item["path"]), _why(item, is_manifest_ignored)]
        for item in faults + shown
    ]
    return _section("Withheld", rows, "yellow", len(unlisted) - len(shown))


def _why(item: Data, is_manifest_ignored: bool) -> str:
    if item["reason"] != "not-listed":
        return words.why_withheld(item, safe)
    if item["listedBy"]:
        return f"listed only by {names(item['listedBy'], safe, 2)}"
    return f"no role or project lists {safe(item['namespace'])}" + " in a valid manifest" * is_manifest_ignored


def _setting(setting: Data) -> list[str]:
    return [setting["name"], words.setting(setting["value"]), safe(setting["path"] or "default")]


def _models(team: Data, group_tools: bool) -> Iterator[str]:
    rows = [row for row in team["models"] if row["tools"]]
    if not rows:
        return
    columns = _equal_tools(team["tools"], rows) if group_tools else [[tool] for tool in team["tools"]]
    table = [["Models", *map(_column_title, columns), "decided by"]]
    for row in rows:
        cells = [row["tools"].get(column[0]) for column in columns]
        models = [words.model(cell, row["type"], safe) if cell else "-" for cell in cells]
        table.append([f"  {row['type']} {safe(row['name'])}", *models, _rules(columns, cells)])
    header, *lines = aligned(table)
    yield style("  ".join(header), bold=True)
    for row, (name, *models, rule) in zip(rows, lines, strict=True):
        colours = [_colour(row["tools"].get(column[0])) for column in columns]
        painted = [style(text, fg=colour) if colour else text for text, colour in zip(models, colours, strict=True)]
        yield "  ".join([name, *painted, style(rule, dim=True)])
    for column in columns:
        if len(column) > _MOST_IN_HEADER:
            yield style(f"  {_column_title(column)}: {', '.join(map(safe, column))}", dim=True)
    if group_tools and len(columns) > 1:
        yield style("  To narrow this table, give --tool, or set `tools` in .teamlint.yaml.", dim=True)


def _equal_tools(tools: list[str], rows: list[Data]) -> list[list[str]]:
    by_results: dict[tuple[tuple[object, ...], ...], list[str]] = {}
    for tool in tools:
        results = tuple(tuple(row["tools"].get(tool, {}).values()) for row in rows)
        if any(results):
            by_results.setdefault(results, []).append(tool)
    return list(by_results.values())


def _column_title(tools: list[str]) -> str:
    return ", ".join(map(safe, tools)) if len(tools) <= _MOST_IN_HEADER else f"{safe(tools[0])} +{len(tools) - 1}"


def _rules(columns: list[list[str]], cells: list[Data | None]) -> str:
    """The commonest rule, then each other with its columns."""
    by_rule: dict[str, list[str]] = {}
    for column, cell in zip(columns, cells, strict=True):
        if cell:
            by_rule.setdefault(words.deciding_rule(cell, safe), []).append(_column_title(column))
    if len(by_rule) == 1:
        return next(iter(by_rule))
    *exceptions, usual = sorted(by_rule, key=lambda rule: len(by_rule[rule]))
    return "; ".join([*(f"on {', '.join(by_rule[rule])}, {rule}" for rule in exceptions), f"else {usual}"])


def _colour(cell: Data | None) -> str | None:
    if cell and cell["outcome"] in ("fails", "held"):
        return "red"
    return "yellow" if cell and cell["rule"] == "alias-unmapped" else None


def _hints(team: Data, release: Data | None) -> Iterator[str]:
    faulty = (
        team["stoppedBy"]
        or team["ignoredFiles"]
        or team["held"]
        or any(i["reason"] in ("invalid", "dropped") for i in team["withheld"])
    )
    if faulty:
        flag = f" --oldest-teamai {release['version']}" if release else ""
        yield f"`teamlint check{flag}` says what is wrong in each file."
    if team["context"] == "no role or project":
        for noun, ids in (("role", team["declaredRoles"]), ("project", team["declaredProjects"])):
            if ids:
                yield f"The team has {counted(len(ids), noun)}. Choose with --{noun}: {names(ids, safe, 8)}."
