"""The keys of each kind of file that can hold a name."""

from collections.abc import Iterator, Sequence

from teamlint.syntax.nodes import Node

KEYS = "{}"  # ends a route whose mapping has names for keys

# A route leaves out the levels of lists, and `*` is any key. It leads to a kind of name, or to one of these:
#   model     an alias, or else a model's own name
#   path      from the team root
#   pattern   as in `.gitignore`
#   command   text in which paths may stand
#   relation  a path that may lack `.md`
#   rule      a rule's name behind its namespace
#   public    a skill's name, alone or behind its namespace
#   prompt    a step's text file
#   tool      one that may be limited to some agents, as in `Agent(a, b)`
Routes = dict[str, str]

_INSIDE = {
    "model": ("alias",),
    "tool": ("agent",),
    **dict.fromkeys(("path", "pattern", "command"), ("scorer", "agent", "workflow", "skill", "namespace")),
    **dict.fromkeys(("relation", "public"), ("skill", "namespace")),
    **dict.fromkeys(("rule", "prompt"), ("namespace",)),
}

_FILTERS = {"roles": "role", "projects": "project"}
_COMMANDS = {"command": "command", "args": "command", "env.*": "command"}
# The tools read these, and teamai does not.
_SUBAGENTS = {"skills": "skill", "agents": "agent", "handoffs.agent": "agent", "tools": "tool"}
_ARM = {"model": "model", "workflow": "workflow", "role": "role", "team.without": "path"}


def _under(key: str, routes: Routes) -> Routes:
    return {f"{key}.{route}": meaning for route, meaning in routes.items()}


STEP: Routes = {
    "scorers": "scorer",
    "scorers.names": "scorer",
    "with.scorers": "scorer",
    "agent": "agent",
    "workflow": "workflow",
    "model": "model",
    "role": "role",
    "prompt_file": "prompt",
    "answer_file": "prompt",
}

# By the name of the file's schema.
ROUTES: dict[str, Routes] = {
    "agent": {"name": "agent", "model": "model", **_SUBAGENTS, **_under("tool_extras.*", _SUBAGENTS)},
    "aliases": {f"aliases.{KEYS}": "alias"},
    "benchmark-suite": {
        "scorers": "scorer",
        **_under("defaults", _ARM),
        **_under("arms", _ARM),
        **_under("matrix", _ARM),
    },
    "benchmark-task": {"scorers": "scorer", "covers": "path"},
    "calibration-recording": {"rubric.path": "path", "judge.alias": "alias"},
    "calibration-thresholds": {f"scorers.{KEYS}": "scorer"},
    "env": _under("variables", _FILTERS),
    "hooks": _under("hooks", {"command": "command", **_FILTERS}),
    "hooks-folder": {"command": "command"},
    "markdown-agent": {"name": "agent", **_SUBAGENTS},  # teamai resolves no alias in it
    "mcp": _under("servers", _COMMANDS | _FILTERS),
    "mcp-folder": _COMMANDS,
    "members": {"default": "role", "members.*": "role"},
    "projects": {"projects.id": "project", "projects.resources.*": "namespace"},
    "relations": {"related.*": "relation"},
    "roles": {"roles.id": "role", "roles.resources.*": "namespace"},
    "rule": {"related.*": "relation"},
    "scorer": {"model": "model"},
    "skill": {"name": "skill", "agent": "agent"},
    "tags": {f"skills.{KEYS}": "skill", f"rules.{KEYS}": "rule"},
    "teamai": {"publicSkills": "public", "sharing.rules.enforced": "rule", "scripts.*.path": "path"},
    "teamlint": {
        f"minimum-test-strength.{KEYS}": "scorer",
        **dict.fromkeys(("exclude", "overrides.paths", "house-rules.paths"), "pattern"),
    },
    "workflow": {"name": "workflow", "defaults.model": "model", "defaults.role": "role"},
}

DECLARING = ("name", "roles.id", "projects.id", f"aliases.{KEYS}")


def values_at(node: Node, route: Sequence[str], keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Node]]:
    """Each scalar at the end of a route, with the keys that lead to it."""
    for each in node.items or [node]:
        if not route:
            if each.type in ("string", "number", "boolean"):
                yield keys, each
        elif route[0] == KEYS:
            yield from ((keys, value.key) for value in each.entries.values() if value.key)
        else:
            for key in each.entries if route[0] == "*" else each.entries.keys() & {route[0]}:
                yield from values_at(each[key], route[1:], (*keys, key))


def meaning_at(schema: str, keys: Sequence[str]) -> str | None:
    """What belongs under these keys. None where a name is declared, since no known one fits there."""
    routes, keys = ROUTES.get(schema, {}), list(keys)
    if schema == "workflow" and keys[:1] == ["steps"]:
        while keys[1:3] == ["workflow", "steps"]:
            del keys[:2]
        routes, keys = STEP, keys[1:]
    for route, meaning in routes.items():
        steps = route.split(".")
        fits = (step == key or (step == "*" and key != KEYS) for step, key in zip(steps, keys, strict=True))
        if len(steps) == len(keys) and all(fits):
            return None if route in DECLARING else meaning
    return None


def may_name(schema: str, kind: str) -> bool:
    """Whether such a file has a place for this kind of name."""
    meanings = {*ROUTES[schema].values(), *(STEP.values() if schema == "workflow" else ())}
    in_routing = schema == "workflow" and kind == "skill"
    return in_routing or any(kind in _INSIDE.get(meaning, (meaning,)) for meaning in meanings)
