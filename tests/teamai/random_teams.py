"""Seeded random teams. Names repeat, and about half of the teams have a fault in some file."""

import json
import random

from kit import PROJECTS, ROLES, TEAM, agent, projects, roles, skill
from teamai.scenarios import ENV, HOOKS, MCP, Scenario, hook, server

_SPACES = ("front", "back", "data")
_MODELS = ("", "", "model: opus", "model: fast", "model: deep", "model: inherit")
_AGENT_KEYS = (
    *[""] * 6,
    *("targets: []", "targets: [codex]", "targets: [cursor, claude]", "tools: []", "tools: [Read]"),
    *("tool_extras: { claude: { model: m1 } }", "tool_extras: { cursor: { model: m2 }, qoder: { model: m3 } }"),
)
_AGENT_FAULTS = (
    *("tools:", "tools: Read, Grep", "tools: { Read: true }", "targets: claude", "targets:", "targets: [claud]"),
    *("targets: { claude: true }", "targets: 3", "targets: false", "model: 4.5", "model:", "tool_extras:"),
    *("tool_extras: { codex: { x: [null] } }", "tool_extras: { claude: text }", "name: twice", "a: [", "color: red"),
)
_ENTRY_KEYS = (*[""] * 5, "tools: []", "tools: [codex]", "tools: [cursor]", "roles: [dev]", "roles: []")
_ENTRY_FAULTS = ("role: [dev]", "projects: [shop]", "projects: shop", "timeout: '30'", "tools: codex", "roles: dev")
_MARKDOWN_AGENT = "---\nname: a\ndescription: Looks over a change.\nmodel: fast\n---\nRead.\n"
_OTHER_FILES = (
    ("agents/a.md", _MARKDOWN_AGENT),
    ("agents/front/AGENT.md", _MARKDOWN_AGENT),
    ("agents/前端/z.yaml", agent("z")),
    ("agents/z.yml", agent("z")),
    ("agents/z.yaml", "name: z\ndescription: Lacks its instructions.\n"),
    ("rules/tone/RULE.md", "Be kind.\n"),
    ("rules/front/deep/r.md", "Go deep.\n"),
    ("claudemd/front/deep/c.md", "Go deep.\n"),
    ("skills/front/SKILL.md", skill("front")),
    ("skills/front/notes/a.md", "Notes.\n"),
    ("skills/back/notes/a.md", "Notes.\n"),
    ("skills/back/deep/inner/SKILL.md", skill("inner")),
    ("skills/front/team-wiki-codebase/SKILL.md", skill("team-wiki-codebase")),
    ("skills/front/teamai/SKILL.md", skill("teamai")),
    ("hooks/guard/HOOK.yaml", "description: Says so.\nevent: Stop\ncommand: echo guard\n"),
    ("hooks/front/hooks.yaml", "hooks:\n" + hook("own")),
    ("hooks/back/hooks.yaml", "hooks: [\n"),
    ("mcp/wiki/MCP.yaml", "transport: stdio\ncommand: wiki-mcp\n"),
    ("env/front/env.yaml", "variables: [{ key: OWN, value: x }]\n"),
    ("env/secrets.yaml", "secrets: [{ key: V0 }, { key: UNSET }]\n"),
    ("env/secrets.yaml", "secrets: [\n"),
    ("models/aliases.yaml", "aliases: { deep: { claude: m4 }, fast: { codex: m5 } }\n"),
    ("models/aliases.yaml", "aliases: [\n"),
    ("manifest/members.yaml", "version: 1\ndefault: [dev]\n"),
    ("learnings/front/a.txt", "Learnt.\n"),
    ("tags.yaml", "skills: [\n"),
    ("culture.md", "---\ncompany: Orchard\n---\nBe kind.\n"),
    *((path, text) for path in (HOOKS, MCP, ENV, PROJECTS) for text in ("", "# none\n", "other: []\n", "a: [\n")),
    (ENV, "variables: [{ key: V0, value: 8080 }]\n"),
    (ENV, "variables: [{ key: IFS, value: x }, { key: V0, value: '' }, { key: V1, value: x, roles: [ops] }]\n"),
)
_SETTINGS = (
    *[{}] * 12,
    {"sharing": {"hooks": {"autoApply": False}}},
    {"sharing": {"mcp": {"autoApply": False}}},
    {"sharing": {"hooks": {"requireTeamScripts": True}}},
    {"sharing": {"mcp": {"allowedCommands": ["s0-mcp"], "allowedHosts": ["*.example.org"]}}},
    {"toolPaths": {"claude": {"skills": ".claude/skills", "agents": ".claude/agents", "mcp": ".claude.json"}}},
    {"toolPaths": {"codex": {"settings": ".codex/hooks.json"}, "cursor": {"mcp": ".cursor/mcp.json"}}},
    {"language": "fr"},
    {"submodules": "yes"},
)


class _Builder:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.fault_rate = self.rng.choice((0, 0.08))

    def some(self, choices, most=2):
        return self.rng.sample(list(choices), self.rng.randint(0, min(most, len(choices))))

    def usually(self, sound, faulty):
        return self.rng.choice(faulty if self.rng.random() < self.fault_rate else sound)

    def holders(self, ids, *keys):
        def lists():
            spaces = {key: ", ".join(self.some(_SPACES)) for key in ("skills", "knowledge", *keys)}
            faults = ({"env": "front"}, {"skils": "back"}, {"skills": "front/"}, {"skills": "back/deep"})
            return spaces | self.usually([{}], (*faults, {"knowledge": "Front"}, {"skills": "''"}))

        return {id: lists() for id in self.some(ids)}

    def places(self, folder):
        """Each path, less its ending, with its name."""
        spaces = ["", *(f"{each}/" for each in _SPACES)]
        names = [self.rng.choice("abcdefghijkl") for _ in range(self.rng.randint(1, 4))]
        return {f"{folder}/{self.rng.choice(spaces)}{name}": name for name in names}

    def agent(self, name):
        keys = self.usually([f"{self.rng.choice(_MODELS)}\n{self.rng.choice(_AGENT_KEYS)}"], _AGENT_FAULTS)
        return agent(name, keys)

    def hook(self):
        line = hook(f"h{self.rng.randrange(5)}", self.usually(_ENTRY_KEYS, _ENTRY_FAULTS))
        return line.replace("Stop", self.rng.choice(("Stop", "Stop", "PreToolUse", "Notification")))

    def server(self):
        name, keys = f"s{self.rng.randrange(5)}", self.usually(_ENTRY_KEYS, _ENTRY_FAULTS)
        transport = self.rng.choice(("http", "sse"))
        remote = f"  - {{ name: {name}, transport: {transport}, url: 'https://example.com', {keys} }}\n"
        return self.rng.choice(
            [remote, server(name, keys), server(name, "args: ['${V0}']"), server(name, "args: ['${UNSET}']")]
        )


def random_scenario(seed, release):
    build = _Builder(seed)
    rng, some, places = build.rng, build.some, build.places
    keys = ("agents",) if release != "0.24.0" or rng.random() < 0.1 else ()
    role_lists, project_lists = (
        build.holders(("dev", "ops", "hai"), *keys),
        build.holders(("shop", "site"), "learnings", *keys),
    )
    skills, rules, agents = map(places, ("skills", "rules", "agents"))
    tables = {"skills": [*skills.values()], "rules": [path.removeprefix("rules/") for path in rules]}
    tags = {key: {name: [rng.choice(("web", "db"))] for name in some(names)} for key, names in tables.items()}
    files = {
        "teamai.yaml": TEAM + "".join(f"{key}: {json.dumps(value)}\n" for key, value in rng.choice(_SETTINGS).items()),
        "tags.yaml": json.dumps(tags),
        HOOKS: "hooks:\n" + build.hook() + build.hook(),
        MCP: "servers:\n" + build.server() + build.server(),
        ENV: "variables:\n" + "".join(f"  - {{ key: V{rng.randrange(3)}, value: x }}\n" for _ in range(2)),
        **({ROLES: roles(**role_lists)} if role_lists else {}),
        **({PROJECTS: projects(**project_lists)} if project_lists else {}),
        **{f"{path}/SKILL.md": skill(name, f"From {path}.") for path, name in skills.items()},
        **{
            f"{path}.md": f"From {path}.\n"
            for path in (*rules, *places("docs"), *places("claudemd"), *places("learnings"))
        },
        **{f"{path}.yaml": build.agent(name) for path, name in agents.items()},
        **{
            f"{key}/.removed": rng.choice([*names])
            for key, names in {**tables, "agents": agents.values()}.items()
            if rng.random() < 0.15 and (key, release) != ("agents", "0.24.0")
        },
        **dict(some(_OTHER_FILES, 3) if build.fault_rate else ()),
    }
    declares_projects = files.get(PROJECTS, "").startswith("version")
    used = sorted({tag for table in tags.values() for (tag,) in table.values()}) if "{" in files["tags.yaml"] else []
    return Scenario(
        files,
        "",
        tuple(some(role_lists)),
        tuple(some(project_lists) if declares_projects else ()),
        tuple(some(used, 1)),
    )
