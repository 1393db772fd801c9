"""For each quirk of teamai 0.25.0: teams that meet it, what `--oldest-teamai` says, and what a real pull leaves."""

from typing import NamedTuple

from kit import ALIASES, PROJECTS, ROLES, agent, aliases, projects, roles, skill
from teamai.scenarios import ENV, HOOKS, MCP, TEXT, hook, server
from teamlint.team.releases import Quirk


class Example(NamedTuple):
    quirk: Quirk
    files: dict
    level: str
    says: str
    has: tuple = ()  # below the home folder, each a path and a text in that file
    lacks: tuple = ()
    roles: tuple = ("dev",)
    before: dict | None = None  # an earlier state, pulled first


_DEV = {ROLES: roles(dev={"skills": "a, b", "agents": "a, b", "knowledge": "a"}, ops={"skills": "ops"})}
_FILTERED = {**_DEV, PROJECTS: projects(shop={})}
_BROKEN_ROLES = {ROLES: _DEV[ROLES] + "  - { id: qa, resources: { skills: [qa] } }\n"}
_CLAUDEMD = ".claude/CLAUDE.md"
_SETTINGS = ".claude/settings.json"
_HOOKS, _SERVERS = {HOOKS: "hooks:\n" + hook("guard")}, {MCP: "servers:\n" + server("wiki")}
_PINNED = {"agents/x.yaml": agent("x", "model: m1\ntargets: [cursor]")}

EXAMPLES = {
    "an agent replaces the root's": Example(
        Quirk.NO_REPLACEMENT,
        {**_FILTERED, "agents/x.yaml": agent("x"), "agents/a/x.yaml": agent("x")},
        "fail",
        "aborts the pull before any agent",
        lacks=((".claude/agents/x.md", ""),),
    ),
    "a rule replaces the root's": Example(
        Quirk.NO_REPLACEMENT,
        {**_DEV, "rules/r.md": TEXT, "rules/a/r.md": TEXT},
        "warn",
        "beside this rule",
        ((".claude/rules/r.md", ""), (".claude/rules/a/r.md", "")),
    ),
    "a claudemd file replaces the root's": Example(
        Quirk.NO_REPLACEMENT,
        {**_DEV, "claudemd/c.md": "Root.\n", "claudemd/a/c.md": "Own.\n"},
        "warn",
        "beside this claudemd file",
        ((_CLAUDEMD, "Root."), (_CLAUDEMD, "Own.")),
    ),
    "skills clash": Example(
        Quirk.CLASH_ABORTS,
        {**_FILTERED, "skills/a/x/SKILL.md": skill("x"), "skills/b/x/SKILL.md": skill("x"), "rules/r.md": TEXT},
        "fail",
        "no rule, doc",
        lacks=((".claude/rules/r.md", ""),),
    ),
    "agents clash": Example(
        Quirk.CLASH_ABORTS,
        {**_DEV, "agents/a/x.yaml": agent("x"), "agents/b/x.yaml": agent("x"), "claudemd/c.md": TEXT},
        "fail",
        "no claudemd file",
        lacks=((_CLAUDEMD, TEXT),),
    ),
    "a repeated skill": Example(
        Quirk.LAST_SKILL_WINS,
        {"skills/a/x/SKILL.md": skill("x", "One."), "skills/b/x/SKILL.md": skill("x", "Two.")},
        "warn",
        "this copy of the skill",
        ((".claude/skills/x/SKILL.md", "Two."),),
        roles=(),
    ),
    "a Chinese namespace": Example(
        Quirk.ASCII_AGENT_NAMESPACES,
        {ROLES: roles(dev={"agents": "前端"}), "agents/前端/x.yaml": agent("x")},
        "fail",
        "no agent from the namespace",
        lacks=((".claude/agents/x.md", ""),),
    ),
    "a hook folder": Example(
        Quirk.NO_FOLDER_FORMS,
        {**_DEV, "hooks/guard/HOOK.yaml": "description: Says so.\nevent: Stop\ncommand: echo guard\n"},
        "fail",
        "get no hook `guard`",
        lacks=((_SETTINGS, "echo guard"),),
    ),
    "an agent folder": Example(
        Quirk.NO_FOLDER_FORMS,
        {"agents/x/AGENT.md": "---\nname: x\ndescription: Looks over a change.\n---\nRead.\n"},
        "fail",
        "get no agent `x`",
        lacks=((".claude/agents/x.md", ""),),
        roles=(),
    ),
    "invalid roles": Example(
        Quirk.INVALID_ROLES_IGNORED,
        {**_BROKEN_ROLES, "skills/ops/x/SKILL.md": skill("x")},
        "fail",
        "the content of every role",
        ((".claude/skills/x/SKILL.md", ""),),
    ),
    "invalid hooks": Example(
        Quirk.INVALID_LIST_REMOVES,
        {**_DEV, HOOKS: "hooks:\n" + hook("guard", "timeout: '30'")},
        "fail",
        "removes the hooks",
        lacks=((_SETTINGS, "echo guard"),),
        before=_DEV | _HOOKS,
    ),
    "invalid servers": Example(
        Quirk.INVALID_LIST_REMOVES,
        {**_DEV, MCP: "servers: [\n"},
        "fail",
        "removes the MCP servers",
        lacks=((".claude.json", "wiki-mcp"),),
        before=_DEV | _SERVERS,
    ),
    "a mistyped limit": Example(
        Quirk.UNKNOWN_KEYS_IGNORED,
        {**_DEV, HOOKS: "hooks:\n" + hook("guard", "role: [ops]")},
        "fail",
        "without that limit",
        ((_SETTINGS, "echo guard"),),
    ),
    "a reserved key": Example(
        Quirk.NO_RESERVED_ENV,
        {**_DEV, ENV: "variables: [{ key: IFS, value: x }]\n"},
        "fail",
        "exports `IFS`",
        ((".teamai/env.sh", "export IFS="),),
    ),
    "an alias": Example(
        Quirk.NO_ALIASES,
        {**_DEV, ALIASES: aliases(deep="claude: m1"), "agents/x.yaml": agent("x", "model: deep")},
        "fail",
        "`deep` as a model name",
        ((".claude/agents/x.md", "model: deep"),),
    ),
    "a model for Cursor": Example(
        Quirk.NO_CURSOR_MODEL,
        {**_DEV, **_PINNED},
        "warn",
        "no `model` for Cursor",
        ((".cursor/agents/x.md", "agent_id"),),
        ((".cursor/agents/x.md", "m1"),),
    ),
}
