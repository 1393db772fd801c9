"""For each quirk that is reported: teams that meet it, what `--oldest-teamai` says, and what a real pull leaves."""

from typing import NamedTuple

from kit import ALIASES, PROJECTS, ROLES, agent, aliases, projects, roles, skill
from teamai.scenarios import ENV, HOOKS, MCP, TEXT, hook, server
from teamlint.releases import Quirk


class Example(NamedTuple):
    quirk: Quirk
    files: dict
    level: str
    says: str
    has: tuple = ()  # below the home folder, each a path and a text in that file
    lacks: tuple = ()
    roles: tuple = ("dev",)
    before: dict | None = None  # an earlier state, pulled first
    pulls_twice: bool = False
    release: str = "0.25.0"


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
        Quirk.ANY_ENV_KEY,
        {**_DEV, ENV: "variables: [{ key: IFS, value: x }]\n"},
        "fail",
        "exports `IFS`",
        ((".teamai/env.sh", "export IFS="),),
    ),
    "a key that no shell accepts": Example(
        Quirk.ANY_ENV_KEY,
        {**_DEV, ENV: "variables: [{ key: MY-KEY, value: x }]\n"},
        "fail",
        "every new shell fails",
        ((".teamai/env.sh", "export MY-KEY="),),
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
    "a rule folder": Example(
        Quirk.NO_FOLDER_FORMS,
        {**_DEV, "rules/tone/RULE.md": TEXT},
        "fail",
        "for a namespace",
        lacks=((".claude/rules/tone.md", ""), (".claude/rules/tone/RULE.md", "")),
    ),
    "assigned roles": Example(
        Quirk.NO_ASSIGNED_ROLES,
        {**_DEV, "manifest/members.yaml": "version: 1\ndefault: [dev]\n", "skills/ops/x/SKILL.md": skill("x")},
        "warn",
        "choose themselves",
        ((".claude/skills/x/SKILL.md", ""),),
        roles=(),
    ),
    "a newer tool": Example(
        Quirk.FEWER_TOOLS,
        {**_DEV, "agents/x.yaml": agent("x", "targets: [claude, qoder-cn]")},
        "warn",
        "no agent to `qoder-cn`",
        ((".claude/agents/x.md", ""),),
        ((".qoder/agents/x.md", ""),),
    ),
    "a variable of two lines": Example(
        Quirk.FIRST_LINE_OF_VARIABLES,
        {
            **_DEV,
            ENV: 'variables: [{ key: NOTE, value: "first\\nsecond" }]\n',
            MCP: "servers:\n" + server("wiki", "args: ['${NOTE}']"),
        },
        "fail",
        "only the first line",
        ((".claude.json", "first"),),
        ((".claude.json", "second"),),
    ),
    "a dollar for Codex": Example(
        Quirk.CODEX_DOLLARS,
        {**_DEV, MCP: "servers:\n" + server("wiki", "args: ['pid-$$']")},
        "fail",
        "from the second pull on",
        ((".codex/config.toml", '"pid-$"'),),
        pulls_twice=True,
    ),
    "agents in a namespace": Example(
        Quirk.NO_AGENT_NAMESPACES,
        {"agents/a/x.yaml": agent("x")},
        "fail",
        "only the agents at the root",
        lacks=((".claude/agents/x.md", ""),),
        roles=(),
        release="0.24.0",
    ),
    "claudemd at the root": Example(
        Quirk.NO_ROOT_CLAUDEMD,
        {"claudemd/c.md": TEXT},
        "fail",
        "no claudemd file from the root",
        lacks=((_CLAUDEMD, TEXT),),
        roles=(),
        release="0.24.0",
    ),
    "a hook for one role": Example(
        Quirk.NO_ENTRY_ROLES,
        {ROLES: roles(dev={}, ops={}), HOOKS: "hooks:\n" + hook("guard", "roles: [ops]")},
        "fail",
        "to everyone",
        ((_SETTINGS, "echo guard"),),
        release="0.24.0",
    ),
}
