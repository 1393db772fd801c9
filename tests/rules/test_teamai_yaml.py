"""`teamai.yaml`."""

import pytest

from kit import TEAM, agent, lint_folder, skill, write

FILE = "teamai.yaml"
EVERY_KEY = """
description: The orchard team.
provider: github
scope: user
reviewers: [reviewer]
sources: [{ name: other, repo: 'https://git.example.com/other.git' }]
autoUpdate: false
usageReport: true
submodules: false
language: zh
scripts: { postPull: { path: ./scripts/setup.mjs } }
sessions: { publish: { attended: ask, unattended: off } }
toolPaths:
  claude: { skills: a, rules: b, settings: c, claudemd: d, agents: e, mcp: f, mcpProject: g, userScope: { rules: ~ } }
  in-house: { hooks: a }
sharing:
  skills: {}
  rules: { enforced: [] }
  docs: { localDir: ~/.teamai/docs }
  env: { injectShellProfile: true, shellProfilePath: ~/.zshrc }
  hooks: { autoApply: true, requireTeamScripts: false }
  mcp: { autoApply: false, allowedCommands: [npx], allowedHosts: [] }
  recall: { enabled: true }
  gitExclude: { enabled: true }
  contributeHint: { enabled: true }
  mrHint: { enabled: true }
  coAuthor: { enabled: false }
  intervention: { correctionKeywords: [wrong] }
  webhooks:
    enabled: true
    endpoints: [{ url: 'https://example.com/in', type: json, events: [push], timeout: 5000, retries: 3 }]
"""


def team(text):
    return {FILE: f"{TEAM}{text}\n"}


def test_every_key(lint):
    outcome = lint({**team(EVERY_KEY), "scripts/setup.mjs": ""})
    assert (outcome.all, ["null as a tool's" in gap for gap in outcome.scope["notChecked"]]) == ([], [True])


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("provider: bitbucket", "bitbucket"),
        ("description:", "description"),
        ("autoUpdate: yes", "yes"),
        ("reviewers: reviewer", "reviewer"),
        ("sources: [{ name: a }]", "name"),
        ("scripts: { postPull: a.mjs }", "a.mjs"),
        ("scripts: { postPull: { path: '' } }", "''"),
        ("toolPaths: { claude: { rules: ~ } }", "~"),
        ("toolPaths: { trae: { mcp: a }, trae-cn: { mcp: b } }", "b"),
        ("sharing: { recall: true }", "true"),
        ("sharing: { webhooks: { endpoints: [{ url: '${URL}', type: json }] } }", "'${URL}'"),
        ("sharing: { webhooks: { endpoints: [{ url: 'https://example.com', type: slack }] } }", "slack"),
    ],
)
def test_wrong_values(lint, text, marked):
    assert lint(team(text)).brief == [("fail", "invalid-teamai-yaml", FILE, marked)]


def test_unknown_keys_warn_only_when_they_are_near_misses(lint):
    outcome = lint(team("owner: a\nsharing: { mcp: { allowedHost: [a] } }"))
    assert [found.brief for found in outcome.all] == [
        ("info", "unknown-key", FILE, "owner"),
        ("warn", "unknown-key", FILE, "allowedHost"),
    ]


@pytest.mark.parametrize(
    ("sessions", "marked"),
    [
        ("{ publish: false }", "false"),
        ("{ publish: auto }", "auto"),
        ("{ publish: { attended: never } }", "never"),
        ("{ publish: { always: off } }", "always"),
        ("off", "off"),
        ("", "sessions"),
    ],
)
def test_session_policies(lint, sessions, marked):
    found = lint(team(f"sessions: {sessions}\nlanguage: en")).only
    assert (found.brief, found.json["check"]) == (("fail", "invalid-session-policy", FILE, marked), "sessions")


def test_scoring_is_not_read_here(lint):
    assert lint(team("scoring: { batch: true }")).brief == [("warn", "misplaced-setting", FILE, "scoring")]


def test_unconfirmed_shapes_are_not_checked(lint):
    outcome = lint(team("workflows: 1\nsharing: { autoCompact: { tokens: a } }"))
    assert outcome.all == []
    assert "`workflows` and `sharing.autoCompact`" in outcome.scope["notChecked"][0]


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        ("../a.mjs", "script-outside-root"),
        ("scripts/../../a.mjs", "script-outside-root"),
        ("/opt/a.mjs", "script-outside-root"),
        ("scripts/setpu.mjs", "missing-script"),
        ("node scripts/setup.mjs", "missing-script"),
    ],
)
def test_scripts_that_cannot_run(lint, path, rule):
    files = {**team(f"scripts:\n  prePull:\n    path: {path}"), "scripts/setup.mjs": ""}
    assert lint(files).brief == [("fail", rule, FILE, path)]


def test_a_script_that_is_a_link_out_of_the_root(tmp_path):
    root = write(tmp_path / "team", team("scripts: { postPull: { path: a.mjs } }"))
    write(tmp_path, {"outside.mjs": ""})
    (root / "a.mjs").symlink_to("../outside.mjs")
    assert [found.marked for found in lint_folder(root).of("script-outside-root")] == ["a.mjs"]


def test_a_mistyped_tool_in_tool_paths(lint):
    assert lint(team("toolPaths: { cursr: { skills: a } }")).brief == [("warn", "unknown-tool", FILE, "cursr")]


def test_an_omitted_path_matters_only_for_what_the_team_has(lint):
    files = {**team("toolPaths: { codex: { skills: a } }"), "skills/ship/SKILL.md": skill("ship")}
    assert lint({**files, "agents/a.yaml": agent("a", "targets: [claude]")}).brief == []
    assert lint({**files, "agents/a.yaml": agent("a")}, "--tools", "claude").brief == []
    found = lint({**files, "agents/a.yaml": agent("a")}).only
    assert (found.brief, "`agents`" in found.says) == (("warn", "tool-path-omitted", FILE, "codex"), True)


def test_a_webhook_timeout_in_seconds(lint):
    text = "sharing: { webhooks: { endpoints: [{ url: 'https://example.com', type: json, timeout: 5 }] } }"
    assert lint(team(text)).brief == [("warn", "wrong-timeout-unit", FILE, "5")]
