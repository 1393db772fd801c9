"""What teamai's pull throws on, deletes or garbles. `make test-teamai` runs the same scenarios against a real one."""

import json

import pytest

from kit import MEMBERS, ROLES, TEAM, agent, git, lint_folder, made_up, roles, run, skill, write
from teamai.scenarios import ENV, HOOKS, MCP, SCENARIOS, server


def verdicts(outcome):
    return ", ".join(f"{found.level} {found.rule}" for found in outcome.findings)


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_each_scenario_gets_its_findings(lint, scenario):
    assert verdicts(lint(scenario.files)) == scenario.findings


@pytest.mark.parametrize(
    ("name", "path", "reason"),
    [
        ("blank tools", "claudemd/c.md", "held"),
        ("no targets", "agents/a.yaml", "no-tool"),
        ("tombstones", "rules/dev/b.md", "tombstoned"),
        ("teamai's own name", "skills/teamai/SKILL.md", "built-in"),
        ("hooks are not applied", HOOKS, "not-applied"),
        ("a subscription", "rules/dev/api.md", "other-tags"),
        ("a skill in a skill, with no role", "skills/dev/inner/SKILL.md", "not-listed"),
    ],
)
def test_show_gives_the_reason(tmp_path, name, path, reason):
    scenario = SCENARIOS[name]
    write(tmp_path, {"teamai.yaml": TEAM, **scenario.files})
    (team,) = json.loads(run("show", "--json", *scenario.flags, cwd=tmp_path).stdout)["teams"]
    assert [each["reason"] for each in team["withheld"] if each["path"] == path] == [reason]
    assert run("show", "-v", *scenario.flags, cwd=tmp_path).returncode == 0


def test_an_unknown_tag_is_named(tmp_path):
    done = run("show", "--tag", "wbe", cwd=write(tmp_path, {"teamai.yaml": TEAM, **SCENARIOS["a subscription"].files}))
    assert (done.returncode, "There is no tag `wbe`" in done.stderr, "`web`" in done.stderr) == (2, True, True)


def test_with_hai_only_a_member_of_both_roles_meets_a_clash(lint):
    files = {ROLES: roles(hai={"agents": "hai"}, ops={"agents": "ops"})}
    files |= {f"agents/{id}/x.yaml": agent("x") for id in ("hai", "ops")}
    assert lint(files).only.contexts == ["role hai + role ops"]
    assigned = lint(files | {MEMBERS: "version: 1\nmembers: { ann: [ops] }\n"})
    assert "no role or project" in assigned.of("name-clash")[0].contexts


def test_the_copy_of_its_own_skill_that_teamai_pushes_is_no_fault(lint):
    copy = skill("teamai").replace("Use it to cut a release.", "Use it to set up TeamAI.")
    assert lint({"skills/teamai/SKILL.md": copy}).all == []


def test_a_prompt_that_teamai_would_run_fails(lint):
    found = lint({"agents/a.yaml": agent("a").replace("List what is wrong.", r'"---js\n{}\n---\nRead."')}).only
    assert (found.level, "runs it as JavaScript" in found.says) == ("fail", True)


@pytest.mark.parametrize(
    ("secrets", "expected"), [("", "warn unfilled-variable"), ("secrets: [{ key: U, description: Yours. }]\n", "")]
)
def test_a_variable_that_the_team_leaves_empty(lint, secrets, expected):
    files = {ENV: "variables: [{ key: U, value: '' }]\n", MCP: "servers:\n" + server("wiki", "env: { U: '${U}' }")}
    found = lint(files | ({"env/secrets.yaml": secrets} if secrets else {})).of("unfilled-variable")
    assert ", ".join(f"{each.level} {each.rule}" for each in found) == expected


@pytest.mark.parametrize(
    ("name", "text", "fails"),
    [
        ("setup.py", "print(1)\n", True),
        ("setup", "#!/usr/bin/env bash\ntrue\n", True),
        ("setup", "#!/usr/bin/env node\n1;\n", False),
        ("setup.sh", "#!/usr/bin/env node\n1;\n", False),
        ("setup.mjs", "1;\n", False),
    ],
)
def test_post_pull_must_be_javascript(lint, name, text, fails):
    outcome = lint({"teamai.yaml": TEAM + f"scripts: {{ postPull: {{ path: {name} }} }}\n", name: text})
    assert verdicts(outcome) == "fail script-not-javascript" * fails


@pytest.mark.parametrize(
    ("packages", "level", "marked"),
    [
        ("{ npm: [left-pad] }", "fail", "left-pad"),
        ("{ pip: [] }", "warn", "pip"),
        ("{ claude: { plugins: [{ name: lint }] } }", "fail", "lint"),
        ("{ claude: { plugins: [{ name: lint@ours }] } }", "fail", "lint@ours"),
        ("{ claude: { marketplaces: [{ name: m, repo: a/b }, { name: m, repo: a/c }] } }", "fail", "m"),
    ],
)
def test_packages_that_teamai_cannot_install(lint, packages, level, marked):
    assert lint({"teamai.yaml": f"{TEAM}packages: {packages}\n"}).brief == [
        (level, "invalid-packages", "teamai.yaml", marked)
    ]


def test_sound_packages_are_quiet_and_a_registry_password_is_not_repeated(lint):
    claude = "claude: { marketplaces: [{ name: ours, repo: a/b }], plugins: [{ name: lint@ours, scope: user }] }"
    text = f"{TEAM}packages: {{ npm: [{{ name: '@a/b', registry: 'https://npm.example.com' }}], {claude} }}\n"
    assert lint({"teamai.yaml": text}).all == []
    password = made_up(4)
    (found,) = lint({"teamai.yaml": text.replace("//npm", f"//u:{password}@npm")}).of("invalid-packages")
    assert password not in found.says


@pytest.mark.parametrize(
    ("setting", "is_listed", "says"),
    [("submodules: true\n", False, "`.gitmodules` does not list"), ("", True, "Set `submodules: true`")],
)
def test_a_submodule_that_members_get_empty(tmp_path, setting, is_listed, says):
    files = {"teamai.yaml": TEAM + setting, "skills/ship/SKILL.md": skill("ship")}
    files |= {".gitmodules": '[submodule "v"]\r\n\tpath = skills/vendored\r\n'} if is_listed else {}
    git(write(tmp_path, files), "init")
    git(tmp_path, "add", ".")
    for path in ("skills/vendored", "third-party/other"):
        git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")
    found = lint_folder(tmp_path, "--staged").only
    assert (found.rule, found.path, says in found.says) == ("submodule-not-fetched", "skills/vendored", True)


def test_an_event_that_only_a_configured_tool_lacks_is_info(lint):
    hooks = {HOOKS: "hooks: [{ id: a, description: Says so., event: PreCompact, command: echo a }]\n"}
    assert lint(hooks).all == []
    assert [found.level for found in lint(hooks, "--tools", "cursor").of("unsupported-hook-event")] == ["info"]


@pytest.mark.parametrize(("flags", "level"), [((), "warn"), (("--tools", "copilot"), "fail")])
def test_tools_that_only_copilot_throws_on(lint, flags, level):
    found = lint({"agents/a.yaml": agent("a", "tools: { Read: true }")}, *flags).only
    assert (found.level, found.rule, "Copilot" in found.says) == (level, "agent-aborts-pull", True)


@pytest.mark.parametrize("line", [".", "./", "..", "../rules", "a/../..", "/"])
def test_a_tombstone_that_leads_to_a_whole_folder(lint, line):
    assert lint({"skills/.removed": f"gone\n{line}\n"}).brief == [
        ("fail", "tombstoned-resource", "skills/.removed", line)
    ]


def test_all_lfs_pointers_share_one_finding(lint):
    pointer = f"version https://git-lfs.github.com/spec/v1\r\noid sha256:{'0' * 64}\r\nsize 9\r\n"
    found = lint(dict.fromkeys(("docs/a.png", "docs/b.png", "design/c.png"), pointer)).only
    assert (found.path, "1 more file" in found.says) == ("docs/a.png", True)


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("PATH", "/opt/bin", "fail unexpanded-env-value"),
        ("PATH", "/opt/bin:/usr/bin:/bin", ""),
        ("KUBECONFIG", "$HOME/.kube/team", "warn unexpanded-env-value"),
        ("WIKI", "${BASE}/wiki", "warn unexpanded-env-value"),
        ("FORMAT", "$level: ${text}", ""),
    ],
)
def test_an_env_value_that_relies_on_the_shell(lint, key, value, expected):
    files = {ENV: f"variables: [{{ key: BASE, value: b }}, {{ key: {key}, value: '{value}' }}]\n"}
    assert verdicts(lint(files)) == expected


def test_yaml_that_lies_in_no_benchmark_suite(lint):
    found = lint(dict.fromkeys(("benchmarks/s.yaml", "benchmarks/t/tasks/a.yaml"), "a: [\n")).only
    assert (found.rule, found.path, len(found.json["related"])) == ("unread-file", "benchmarks/s.yaml", 1)


def test_a_path_as_a_namespace_is_not_said_to_stop_the_filter(lint):
    outcome = lint({ROLES: roles(dev={"skills": "dev/java"})}, "--oldest-teamai", "0.25.0")
    assert verdicts(outcome) == "fail invalid-manifest"
