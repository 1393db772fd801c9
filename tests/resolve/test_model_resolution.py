"""The model that each tool gets, and the findings where an alias gives it none."""

import pytest

from kit import ALIASES, NOBODY, PROJECTS, ROLES, TEAM, agent, aliases, projects, roles, scorer, workflow, write
from teamlint.resolve.models import Reason, choose_agent_model
from teams import resolver_of

AGENT, SCORER, WORKFLOW = "agents/critic.yaml", "scorers/read.md", "workflows/land.yaml"
OPS_ALIASES = "models/ops/aliases.yaml"
WEB = {PROJECTS: projects(web={})}
CLAUDE_ONLY = aliases(fast="claude: haiku")
PIN_CLAUDE = "tool_extras: { claude: { model: m } }"
DEFAULT = "defaults: { model: fast }"


def critic(*lines):
    return {AGENT: agent("critic", "\n".join(lines))}


def land(*steps, top=""):
    return {WORKFLOW: workflow("land", *steps, top=top)}


def mapping(entries):
    return {ALIASES: aliases(fast=entries)}


def about_models(outcome):
    return [(found.level, found.rule, found.path) for found in outcome.all if found.json["check"] == "models"]


@pytest.mark.parametrize(
    ("entries", "lines", "tool", "expected"),
    [
        ("claude: haiku", [], "claude", (Reason.UNSET, None, None)),
        ("claude: haiku", ["model: strong"], "claude", (Reason.UNMAPPED, None, None)),
        ("claude: haiku", ["model: stronng"], "codex", (Reason.LITERAL, "stronng", None)),
        ("claude: haiku", ["model: fast"], "tclaude", (Reason.ALIAS, "haiku", None)),
        ("claude: haiku", ["model: fast"], "claude-internal", (Reason.ALIAS, "haiku", None)),
        ("claude: haiku", ["model: fast"], "codex", (Reason.UNMAPPED, None, None)),
        ("claude: haiku, tclaude: own", ["model: fast"], "tclaude", (Reason.ALIAS, "own", None)),
        ("codex: m", ["model: fast"], "tcodex", (Reason.ALIAS, "m", None)),
        ("codex: m", ["model: fast"], "codex-internal", (Reason.ALIAS, "m", None)),
        ("tcodex: m", ["model: fast"], "codex", (Reason.UNMAPPED, None, None)),
        ("qoder: [{ model: a, effort: low }, b]", ["model: fast"], "qoder-cn", (Reason.ALIAS, "a", "low")),
        ("cursor: { model: m, effort: high }", ["model: fast"], "cursor", (Reason.ALIAS, "m", None)),
        ("claude: { model: a, effort: low }", ["model: fast", PIN_CLAUDE], "tclaude", (Reason.EXTRAS, "m", None)),
        ("claude: a", ["model: fast", PIN_CLAUDE], "claude-internal", (Reason.ALIAS, "a", None)),
        (
            "claude: { model: a, effort: low }",
            ["model: fast", "tool_extras: { claude: { effort: max }, tclaude: { color: red } }"],
            "tclaude",
            (Reason.ALIAS, "a", "max"),
        ),
        ("claude: ~", ["model: opus"], "claude", (Reason.HELD, None, None)),
        ("claude: ~", ["model: opus", PIN_CLAUDE], "claude", (Reason.EXTRAS, "m", None)),
        ("claude: ~", [], "claude", (Reason.UNSET, None, None)),
    ],
)
def test_choice(tmp_path, entries, lines, tool, expected):
    with resolver_of(write(tmp_path, {"teamai.yaml": TEAM, **mapping(entries), **critic(*lines)})) as resolver:
        team = resolver.team
        (only,) = team.agents
        alias = next((alias for alias in team.aliases.items if alias.name == only.node["model"].string), None)
        assert choose_agent_model(only, team.tools[tool], team.aliases, alias) == expected


def test_a_markdown_agent_keeps_the_bare_word(tmp_path):
    files = {"teamai.yaml": TEAM, ALIASES: CLAUDE_ONLY, "agents/critic.md": "---\nmodel: fast\n---\nList faults.\n"}
    with resolver_of(write(tmp_path, files)) as resolver:
        team = resolver.team
        choice = choose_agent_model(team.agents[0], team.tools["claude"], team.aliases, team.aliases.items[0])
    assert choice == (Reason.LITERAL, "fast", None)


FAIL, WARN, INFO = ("fail", "alias-unmapped"), ("warn", "alias-partly-mapped"), ("info", "alias-partly-mapped")
STEP, BY_CRITIC = "id: a, prompt: Go", "id: a, prompt: Go, agent: critic"
LIFT = "workflows/lift.yaml"


@pytest.mark.parametrize(
    ("entries", "files", "tools", "expected"),
    [
        (None, critic("model: strong"), "", [(*FAIL, AGENT)]),
        (None, critic("model: some-model"), "", []),
        ("claude: m", critic("model: fast"), "", [(*INFO, AGENT)]),
        ("claude: m", critic("model: fast"), "claude", []),
        ("claude: m", critic("model: fast"), "claude,codex", [(*WARN, AGENT)]),
        ("claude: m", critic("model: fast"), "codex", [(*FAIL, AGENT)]),
        ("claude: m", critic("model: fast", "targets: [codex]"), "", [(*FAIL, AGENT)]),
        ("claude: m", critic("model: fast", "targets: [codex]", "tool_extras: { codex: { model: m } }"), "", []),
        ("codex: m", critic("model: fast", "targets: [codex, cursor]"), "claude", [(*INFO, AGENT)]),
        ("tcodex: m", critic("model: fast", "targets: [codex]"), "", [(*FAIL, AGENT)]),
        ("model: haiku", critic("model: fast"), "", [(*FAIL, AGENT), ("warn", "alias-entry-dropped", ALIASES)]),
        (None, critic("model: fast", PIN_CLAUDE, "targets: [tclaude]"), "", []),
        (None, critic("model: fast", PIN_CLAUDE, "targets: [claude-internal]"), "", [(*FAIL, AGENT)]),
        (None, critic("model: fast", PIN_CLAUDE), "", [(*WARN, AGENT)]),
        (None, critic("model: fast", PIN_CLAUDE), "claude", []),
        (None, critic("model: fast", PIN_CLAUDE), "claude,codex", [(*FAIL, AGENT)]),
        ("kiro: m", {SCORER: scorer("model: fast")}, "", [(*FAIL, SCORER)]),
        ("workbuddy: m", {SCORER: scorer("model: fast")}, "", [("info", "alias-partly-mapped", SCORER)]),
        ("claude: m", {SCORER: scorer("model: fast\ntool: codex")}, "", [(*INFO, SCORER)]),
        ("cursor: m", land(f"{STEP}, model: fast"), "", [(*FAIL, WORKFLOW)]),
        ("claude: m", land(f"{STEP}, model: fast, tool: codex"), "", [(*FAIL, WORKFLOW)]),
        ("claude: m", land(f"{BY_CRITIC}, model: fast") | critic("targets: [codex]"), "", [(*FAIL, WORKFLOW)]),
        (None, land(f"{STEP}, model: {{ name: fast }}"), "", []),
        (None, land("id: a, command: make", top=DEFAULT), "", []),
        (None, land(f"{STEP}, model: opus", top=DEFAULT), "", []),
        (None, land(f"id: a, workflow: {{ steps: [{{ {STEP} }}] }}", top=DEFAULT), "", [(*FAIL, WORKFLOW)]),
        (None, land(BY_CRITIC, top=DEFAULT) | critic(), "", [(*FAIL, WORKFLOW)]),
        (None, land(BY_CRITIC, top=DEFAULT) | critic("model: opus"), "", []),
        (None, land(BY_CRITIC, top=DEFAULT) | critic("model: 5"), "", []),
        (None, land(BY_CRITIC, top=DEFAULT), "", []),
        ("claude: m", land(BY_CRITIC, top=DEFAULT) | critic("model: fast"), "", [(*INFO, AGENT), (*INFO, WORKFLOW)]),
        (None, land("id: a, workflow: lift", top=DEFAULT) | {LIFT: workflow("lift", STEP)}, "", [(*FAIL, WORKFLOW)]),
        (
            None,
            land("id: a, workflow: lift", top=DEFAULT) | {LIFT: workflow("lift", STEP, top="defaults: { model: m }")},
            "",
            [],
        ),
        (
            "claude: m",
            land(f"{STEP}, tool: codex", "id: b, needs: [a], prompt: Go", top=DEFAULT),
            "claude,codex",
            [(*FAIL, WORKFLOW)],
        ),
    ],
)
def test_level(lint, entries, files, tools, expected):
    outcome = lint({**(mapping(entries) if entries else {}), **files}, *(["--tools", tools] if tools else []))
    assert about_models(outcome) == expected


def test_a_dropped_alias_stays_a_model_name(lint):
    outcome = lint({ALIASES: aliases(opus="codex: m"), **critic("model: opus")})
    assert about_models(outcome) == [("warn", "alias-entry-dropped", ALIASES)]


OPS_AGENT = {"agents/ops/critic.yaml": agent("critic", "model: fast"), OPS_ALIASES: CLAUDE_ONLY}
OPS_SCORER = {"scorers/ops/read.md": scorer("model: fast"), OPS_ALIASES: CLAUDE_ONLY, **WEB}
OPS_ROLE = {ROLES: roles(ops={"agents": "ops", "models": "ops"})}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({OPS_ALIASES: aliases(**{"gpt-x": "claude: m"}), **critic("model: gpt-x")}, [("fail", [NOBODY])]),
        (
            {
                ROLES: roles(dev={}, ops={"models": "ops"}),
                OPS_ALIASES: CLAUDE_ONLY,
                **mapping("claude: a, codex: b"),
                **critic("model: fast", "targets: [codex]"),
            },
            [("fail", ["role ops"])],
        ),
        (OPS_ROLE | OPS_AGENT, [("fail", [NOBODY])]),
        (OPS_ROLE | OPS_AGENT | WEB, []),
        ({ROLES: roles(ops={"agents": "ops", "models": "OPS"})} | OPS_AGENT | WEB, []),
        ({ROLES: roles(dev={}, ops={"scorers": "ops", "models": "ops"})} | OPS_SCORER, []),
        ({ROLES: roles(dev={}, ops={"models": "ops"})} | OPS_SCORER, [("fail", [NOBODY, "role dev", "project web"])]),
        (
            {
                ROLES: roles(dev={"workflows": "dev"}, qa={"agents": "qa"}),
                PROJECTS: projects(web={"models": "web"}),
                "workflows/dev/land.yaml": workflow("land", BY_CRITIC, top=DEFAULT),
                "agents/qa/critic.yaml": agent("critic"),
                "models/web/aliases.yaml": aliases(fast="cursor: m"),
                ALIASES: CLAUDE_ONLY,
                **critic("model: opus"),
            },
            [("warn", ["role dev + role qa + project web"])],
        ),
    ],
)
def test_contexts(lint, files, expected):
    assert [(found.level, found.contexts) for found in lint(files).of("alias-unmapped")] == expected


def test_a_role_whose_aliases_clash_has_only_that_finding(lint):
    clashing = dict.fromkeys(["models/a/aliases.yaml", "models/b/aliases.yaml"], CLAUDE_ONLY)
    outcome = lint({ROLES: roles(dev={}, ops={"models": "a, b"}), **clashing, **critic("model: strong")})
    assert [(found.rule, found.contexts) for found in outcome.findings] == [
        ("alias-unmapped", [NOBODY, "role dev"]),
        ("name-clash", ["role ops"]),
    ]


def test_the_finding_explains_itself(lint):
    files = {ROLES: roles(ops={"models": "ops"}), OPS_ALIASES: CLAUDE_ONLY, **mapping("codex: m")}
    found = lint(files | land(f"{STEP}, tool: codex", top=DEFAULT)).only
    assert (found.marked, found.json["line"]) == ("fast", 4)
    assert f"Add `codex: <model>` to `fast` in {OPS_ALIASES}" in found.says
    assert [(note["path"], note["message"]) for note in found.json["related"]] == [
        (OPS_ALIASES, "`fast` maps only claude here, and replaces the root's whole"),
        (WORKFLOW, "the step `a` relies on it"),
    ]


@pytest.mark.parametrize(
    ("files", "marked"),
    [
        (critic("model: stronng"), "stronng"),
        ({SCORER: scorer("model: Fast")}, "Fast"),
        (land(STEP, top="defaults: { model: fsat }"), "fsat"),
    ],
)
def test_a_near_miss_warns(lint, files, marked):
    assert lint(files).brief == [("warn", "alias-near-miss", *files, marked)]


def test_a_model_that_an_alias_maps_to_is_no_near_miss(lint):
    assert lint({ALIASES: aliases(big1="claude: big2"), **critic("model: big2")}).all == []
