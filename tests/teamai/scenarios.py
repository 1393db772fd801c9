"""Written teams, each with a member and the findings that are due without `--oldest-teamai`."""

import json
from typing import NamedTuple

from kit import PROJECTS, ROLES, TEAM, agent, projects, roles, skill

HOOKS, MCP, ENV = "hooks/hooks.yaml", "mcp/mcp.yaml", "env/env.yaml"
TEXT = "Keep it short.\n"


class Scenario(NamedTuple):
    files: dict
    findings: str = ""  # the level and rule of each failure and warning
    roles: tuple = ()
    projects: tuple = ()
    tags: tuple = ()

    @property
    def flags(self):
        chosen = {"--role": self.roles, "--project": self.projects, "--tag": self.tags}
        return [word for flag, ids in chosen.items() for id in ids for word in (flag, id)]


def hook(id, extra=""):
    return f"  - {{ id: {id}, description: Says so., event: Stop, command: echo {id}, {extra} }}\n"


def server(name, extra=""):
    return f"  - {{ name: {name}, transport: stdio, command: {name}-mcp, {extra} }}\n"


def _agents(extra="", prompt="List what is wrong."):
    first = agent("a", extra).replace("List what is wrong.", json.dumps(prompt))
    return {"agents/a.yaml": first, "agents/z.yaml": agent("z"), "claudemd/c.md": TEXT, "learnings/l.md": TEXT}


def _server(extra):
    return {MCP: "servers:\n" + server("wiki", extra)}


def _behind_list(url):
    return {
        "teamai.yaml": TEAM + "sharing: { mcp: { allowedHosts: ['*.example.com'] } }\n",
        ENV: "variables: [{ key: N, value: '8' }, { key: URL, value: 'https://a.example.com' }]\n",
        MCP: f"servers: [{{ name: wiki, transport: http, url: '{url}' }}]\n",
    }


_DEV = {ROLES: roles(dev={"skills": "dev", "knowledge": "dev"})}
_BOTH = {HOOKS: "hooks:\n" + hook("guard"), **_server("")}
_HAI = {
    ROLES: roles(hai={"skills": "hai"}, ops={"skills": "ops"}),
    **{f"skills/{id}/{id}-work/SKILL.md": skill(f"{id}-work") for id in ("hai", "ops")},
}
_SHOP = {PROJECTS: projects(shop={"skills": "shop"}), "skills/shop/sell/SKILL.md": skill("sell")}
_NESTED = {**_DEV, "skills/dev/SKILL.md": skill("dev"), "skills/dev/inner/SKILL.md": skill("inner")}
_TAGGED = {
    **_DEV,
    "teamai.yaml": TEAM + "sharing: { rules: { enforced: [dev/api] } }\n",
    "tags.yaml": "skills: { extra: [web], own: [db] }\nrules: { css: [web], dev/api: [db] }\n",
    "skills/more/extra/SKILL.md": skill("extra"),
    "skills/dev/own/SKILL.md": skill("own"),
    **dict.fromkeys(("rules/css.md", "rules/dev/api.md", "rules/all.md"), TEXT),
}
_ABORTS = "fail agent-aborts-pull"

SCENARIOS = {
    "blank tools": Scenario(_agents("tools:"), _ABORTS),
    "blank tools for Codex alone": Scenario(_agents("tools:\ntargets: [codex]"), "warn invalid-agent"),
    "a mapping as targets": Scenario(_agents("targets: { claude: true }"), _ABORTS),
    "true as targets": Scenario(_agents("targets: true"), _ABORTS),
    "a text as targets": Scenario(_agents("targets: claude"), "warn invalid-agent"),
    "no targets": Scenario(_agents("targets: []"), "warn empty-targets"),
    "no tools": Scenario(_agents("tools: []"), "warn empty-agent-tools"),
    "a prompt that is bad YAML": Scenario(_agents(prompt="---\nOne: read: all\n"), _ABORTS),
    "a prompt with a title after the dashes": Scenario(_agents(prompt="--- Intro\nRead.\n"), _ABORTS),
    "a prompt under a line": Scenario(_agents(prompt="---\nRead.\n"), "fail prompt-read-as-frontmatter"),
    "a prompt under a block": Scenario(_agents(prompt="---\na: b\n---\nRead.\n"), "warn prompt-read-as-frontmatter"),
    "a prompt under a longer line": Scenario(_agents(prompt="----\nRead.\n")),
    "a prompt under a line for Codex alone": Scenario(_agents("targets: [codex]", "---\nOne: read: all\n")),
    "another role's agent aborts": Scenario(
        {ROLES: roles(dev={}, ops={"agents": "ops"}), **_agents(), "agents/ops/b.yaml": agent("b", "tools:")},
        _ABORTS,
        ("dev",),
    ),
    "tombstones": Scenario(
        {
            **_DEV,
            **{f"skills/dev/{name}/SKILL.md": skill(name) for name in "ab"},
            **{f"rules/dev/{name}.md": TEXT for name in "ab"},
            "agents/a.yaml": agent("a"),
            "skills/.removed": "a\ndev/b\n",
            "rules/.removed": "\ufeffdev/b\r\n a \r\n",
            "agents/.removed": "a",
        },
        ", ".join(["fail tombstoned-resource"] * 3),
        ("dev",),
    ),
    "teamai's own name": Scenario({"skills/teamai/SKILL.md": skill("teamai")}, "fail built-in-name"),
    "a colon in an env key": Scenario(_server("env: { 'Logging:Level': warn }"), "fail env-key-breaks-codex"),
    "a colon for Claude alone": Scenario(_server("env: { 'Logging:Level': warn }, tools: [claude]")),
    "a dot in an env key": Scenario(_server("env: { spring.profile: dev }"), "warn env-key-breaks-codex"),
    "an editor's variable": Scenario(_server("args: ['${env:USER}']"), "warn unfilled-variable"),
    "a URL from a variable": Scenario(_behind_list("${URL}"), "fail server-not-allowed"),
    "a port from a variable": Scenario(_behind_list("https://a.example.com:${N}/"), "fail server-not-allowed"),
    "a subdomain from a variable": Scenario(_behind_list("https://a${N}.example.com/")),
    "a path as a requirement": Scenario(_server("requires: [bin/wiki]"), "fail invalid-requirement"),
    "entries for no tool": Scenario(
        {HOOKS: "hooks:\n" + hook("guard", "tools: []"), **_server("tools: []")},
        "warn empty-tool-list, warn empty-tool-list",
    ),
    "hooks are not applied": Scenario({**_BOTH, "teamai.yaml": TEAM + "sharing: { hooks: { autoApply: false } }\n"}),
    "servers are not applied": Scenario({**_BOTH, "teamai.yaml": TEAM + "sharing: { mcp: { autoApply: false } }\n"}),
    "a text as company": Scenario({"culture.md": "---\ncompany: Orchard\n---\n" + TEXT}, "fail invalid-culture"),
    "a culture under a line": Scenario({"culture.md": "---\n" + TEXT}, "fail invalid-frontmatter"),
    "a whole culture": Scenario({"culture.md": "---\nteam: { name: Orchard, goals: [Grow] }\n---\n" + TEXT}),
    "hidden files": Scenario(
        dict.fromkeys(("docs/.a.md", "docs/.d/a.md", "docs/b.txt", "learnings/a.txt", "learnings/b.md"), TEXT)
    ),
    "hai by default": Scenario(_HAI),
    "hai beside a project": Scenario(_HAI | _SHOP, projects=("shop",)),
    "hai gives way to a role": Scenario(_HAI, roles=("ops",)),
    "a skill in a listed skill": Scenario(_NESTED, "warn root-skill-undelivered", ("dev",)),
    "a skill in a skill, with no role": Scenario(_NESTED, "warn root-skill-undelivered"),
    "a null in a list for Codex": Scenario(_agents("tool_extras: { codex: { x: [a, null] } }"), _ABORTS),
    "an agent before the one that aborts": Scenario(
        {**_agents(), "agents/m.yaml": agent("m", "tools:"), "rules/r.md": TEXT, "rules/.removed": "r\n"},
        f"{_ABORTS}, fail tombstoned-resource",
    ),
    "a variable that nobody sets": Scenario(_server("args: ['${WIKI_KEY}']")),
    "an event that Cursor lacks": Scenario({HOOKS: "hooks:\n" + hook("guard").replace("Stop", "PreCompact")}),
    "paths for skills alone": Scenario(
        {
            **_agents(),
            **_BOTH,
            "teamai.yaml": TEAM + "toolPaths: { claude: { skills: .claude/skills } }\n",
            "skills/a/SKILL.md": skill("a"),
        },
        "warn tool-path-omitted",
    ),
    "a file for a namespace": Scenario(
        {**_DEV, **_agents(), **_BOTH, "skills/dev": "../dev\n"}, "fail not-a-folder", ("dev",)
    ),
    "a file for the agents": Scenario(
        {"agents": "../agents\n", "rules/r.md": TEXT, "claudemd/c.md": TEXT}, "fail not-a-folder"
    ),
    "a file for the docs": Scenario({"docs": "../docs\n", "rules/r.md": TEXT, **_agents()}, "fail not-a-folder"),
    "a file for the rules": Scenario(
        {"rules": "../rules\n", "skills/a/SKILL.md": skill("a"), **_agents()}, "fail not-a-folder"
    ),
    "a file among the claudemd": Scenario(
        {**_DEV, **_agents(), "claudemd/dev": "../dev\n"}, "fail not-a-folder", ("dev",)
    ),
    "a folder as the profile": Scenario(
        {
            **_agents(),
            "teamai.yaml": TEAM + "sharing: { env: { shellProfilePath: ~/ } }\n",
            ENV: "variables: [{ key: A, value: b }]\n",
        },
        "fail unusable-path",
    ),
    "a tool's path from the tilde": Scenario(
        {
            "teamai.yaml": TEAM + "toolPaths: { claude: { skills: ~/.claude/skills } }\n",
            "skills/a/SKILL.md": skill("a"),
        },
        "warn unusable-path",
    ),
    "a rule that recall overwrites": Scenario(
        {"teamai.yaml": TEAM + "sharing: { recall: { enabled: true } }\n", "rules/teamai-recall.md": TEXT},
        "warn built-in-name",
    ),
    "a number as a tag": Scenario(
        {**_DEV, "tags.yaml": "skills: { a: [2024] }\n", "skills/a/SKILL.md": skill("a")},
        "",
        ("dev",),
        tags=("2024",),
    ),
    "no model for Codex": Scenario(_agents("model: m1\ntool_extras: { codex: { model: null } }")),
    "a set for Claude": Scenario(_agents("tool_extras: { claude: { x: !!set { a } } }"), _ABORTS),
    "no subscription": Scenario(_TAGGED, roles=("dev",)),
    "a subscription": Scenario(_TAGGED, roles=("dev",), tags=("web",)),
}
