"""`teamlint show`."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner

from kit import (
    ALIASES,
    PROJECT,
    PROJECTS,
    ROLES,
    TEAM,
    agent,
    aliases,
    git,
    github_token,
    made_up,
    projects,
    roles,
    run,
    scorer,
    skill,
    workflow,
    write,
)
from teamlint.cli.group import teamlint

ENV = "variables: [{ key: PORT, value: eighty }]\n"


@pytest.fixture
def clean(tmp_path):
    return shutil.copytree(PROJECT / "fixtures/clean", tmp_path / "clean")


@pytest.fixture
def printed(tmp_path):
    def show_files(files, *arguments):
        folder = write(tmp_path, {"teamai.yaml": TEAM, **files})
        return CliRunner().invoke(teamlint, ["show", str(folder), *arguments], catch_exceptions=False).stdout

    return show_files


@pytest.fixture
def show(printed):
    return lambda files, *arguments: json.loads(printed(files, "--json", *arguments))["teams"][0]


def received(team):
    return [item["path"] for item in team["received"]]


def withheld(team):
    return {item["path"]: item["reason"] for item in team["withheld"]}


def models(team, tool):
    cells = {row["name"]: row["tools"].get(tool) for row in team["models"]}
    return {
        name: cell and (cell["model"] or cell["outcome"], cell["rule"], cell["via"]) for name, cell in cells.items()
    }


@pytest.mark.parametrize("flags", [(), ("--json",), ("--graph",)], ids=["text", "json", "graph"])
def test_a_member_of_the_demo_team(clean, snapshot, flags):
    done = run("show", "--role", "ops", "--project", "checkout", *flags, cwd=clean)
    assert (done.returncode, done.stderr) == (0, "")
    assert (json.loads(done.stdout) if "--json" in flags else done.stdout) == snapshot


def test_the_documented_example_is_real(clean):
    example = (
        (PROJECT / "docs/guide/onboard-a-member.md").read_text("utf-8").split("```console\n")[1].partition("```")[0]
    )
    lines = run("show", "--role", "ops", "--project", "checkout", cwd=clean).stdout.splitlines()
    assert set(example.splitlines()) <= set(lines)


def test_tools_with_equal_results_share_a_column(clean, snapshot):
    (clean / ".teamlint.yaml").unlink()
    assert run("show", cwd=clean).stdout.partition("\nModels")[2] == snapshot


def test_each_reason_to_withhold(printed, show, snapshot):
    hook = "description: d, event: Stop, command: make"
    files = {
        ROLES: roles(dev={"agents": "a, b", "scorers": "a, b", "env": "a"}, ops={"skills": "ops"}),
        "skills/loose/SKILL.md": skill("loose"),
        "skills/ops/deploy/SKILL.md": skill("deploy"),
        "rules/stray/x.md": "Be brief.\n",
        "agents/a/x.yaml": agent("x"),
        "agents/b/x.yaml": agent("x"),
        "agents/y.yaml": agent("y"),
        "env/env.yaml": ENV,
        "env/a/env.yaml": "variables: [",
        "hooks/hooks.yaml": f"hooks: [{{ id: a, {hook}, roles: [ops] }}, {{ id: b, {hook}, role: [dev] }}]\n",
        "scorers/a/q.md": scorer(),
        "scorers/b/q.md": scorer(),
        "scorers/bad.md": "No frontmatter.\n",
        "scorers/good.md": scorer(),
        "workflows/circle.yaml": workflow("circle", "id: a, command: x, needs: [b]", "id: b, command: x, needs: [a]"),
        "workflows/mute.yaml": workflow("mute", "id: a, prompt_file: prompts/none.md"),
    }
    team = show(files, "--role", "dev")
    assert received(team) == ["scorers/good.md"]
    assert {(item["name"], item["reason"]) for item in team["withheld"]} == {
        *[("loose", "root-skill"), ("deploy", "not-listed"), ("x", "not-listed"), ("x", "clash"), ("y", "held")],
        *[("PORT", "held"), ("a", "other-roles"), ("b", "dropped"), ("q", "clash"), ("bad", "invalid")],
        *[("circle", "invalid"), ("mute", "no-prompt")],
    }
    assert printed(files, "--role", "dev") == snapshot


def test_a_broken_override_does_not_fall_back_on_the_root(show):
    files = {ROLES: roles(ops={"scorers": "ops"}), "scorers/q.md": scorer(), "scorers/ops/q.md": "Broken.\n"}
    assert withheld(show(files, "--role", "ops")) == {"scorers/ops/q.md": "invalid", "scorers/q.md": "replaced"}


def test_broken_secrets_hold_env_and_servers_too(show):
    team = show({"env/secrets.yaml": "secrets: [", "env/env.yaml": ENV})
    assert [hold["type"] for hold in team["held"]] == ["env", "secret", "mcp"]


def test_a_clash_can_take_a_role_and_a_project(show):
    files = {
        ROLES: roles(dev={"models": "a"}),
        PROJECTS: projects(web={"models": "b"}),
        "models/a/aliases.yaml": aliases(fast="claude: m1"),
        "models/b/aliases.yaml": aliases(fast="claude: m2"),
        "agents/x.yaml": agent("x", "model: opus\ntool_extras: { codex: { model: pinned } }"),
        "scorers/q.md": scorer("model: fast"),
    }
    assert models(show(files, "--role", "dev"), "claude") == {
        "x": ("opus", "literal", None),
        "q": ("m1", "alias", None),
    }
    both = show(files, "--role", "dev", "--project", "web")
    assert models(both, "claude") == {"x": ("held", "aliases-broken", None), "q": ("fails", "aliases-broken", None)}
    assert models(both, "codex")["x"] == ("pinned", "tool-extras", None)


def test_a_step_takes_its_own_model_then_its_agents_then_the_default(show):
    steps = ["id: own, model: m0, agent: x", "id: agent, agent: x", "id: default", "id: pinned, tool: codex"]
    steps += ["id: named, model: { name: fast }"]
    files = {
        ALIASES: aliases(fast="claude: m1"),
        "agents/x.yaml": agent("x", "model: fast"),
        "workflows/w.yaml": workflow(
            "w",
            *(f"{step}, prompt: p, needs: []" for step in steps),
            "id: call, workflow: inner, needs: []",
            top="defaults: { model: m2 }",
        ),
        "workflows/inner.yaml": workflow("inner", "id: a, prompt: p"),
    }
    team = show(files, "--tool", "claude,codex")
    assert models(team, "claude") == {
        "x": ("m1", "alias", None),
        "inner/a": ("tool-default", "unset", None),
        "w/own": ("m0", "literal", None),
        "w/agent": ("m1", "alias", "agent"),
        "w/default": ("m2", "literal", "defaults"),
        "w/pinned": None,
        "w/named": ("fast", "literal", None),
        "w/call.a": ("m2", "literal", "defaults"),
    }
    assert models(team, "codex")["w/agent"] == ("m2", "literal", "defaults")


def test_a_broken_manifest_leaves_everything_unknown(printed, show):
    files = {ROLES: "roles: [", "rules/a.md": "Be brief.\n"}
    team = show(files, "--role", "any")
    assert (team["stoppedBy"], team["context"], team["received"]) == ([ROLES], None, [])
    assert f"Pull delivers nothing: {ROLES} is invalid" in printed(files)


@pytest.mark.parametrize(
    ("flag", "typo", "meant"), [("role", "opz", "ops"), ("project", "chekout", "checkout"), ("tool", "codx", "codex")]
)
def test_an_unknown_name_is_refused_with_the_nearest(clean, flag, typo, meant):
    done = run("show", f"--{flag}", typo, cwd=clean)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"teamlint: There is no {flag} `{typo}`. Did you mean `{meant}`?\n"


def test_it_reads_the_index_or_a_branch(tmp_path, show):
    git(write(tmp_path, {"teamai.yaml": TEAM, "rules/a.md": "A\n"}), "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    git(write(tmp_path, {"rules/b.md": "B\n"}), "add", ".")
    assert received(show({"rules/c.md": "C\n"})) == ["rules/a.md", "rules/b.md", "rules/c.md"]
    assert received(show({}, "--staged")) == ["rules/a.md", "rules/b.md"]
    assert received(show({}, "--branch", "main")) == ["rules/a.md"]


@pytest.mark.parametrize("flags", [("-v",), ("--json",), ("--graph",)])
def test_no_value_or_credential_is_printed(printed, flags):
    token, password = github_token(), made_up(18, seed=1)
    files = {
        "env/env.yaml": "variables: [{ key: PORT, value: eighty }, { key: HOST=ninety, value: '' }]\n",
        "mcp/mcp.yaml": f"servers: [{{ name: d, transport: stdio, command: x, env: {{ DB_PASSWORD: {password} }} }}]\n",
        "workflows/w.yaml": workflow("w", f"id: a, prompt: p, agent: {token}", f"id: {password}, prompt: p, needs: []"),
        "agents/x.yaml": agent("x", f"model: {token}"),
    }
    output = printed(files, *flags)
    assert "workflow" in output
    assert not [secret for secret in ("eighty", "ninety", token[4:], password) if secret in output]


def test_names_stay_inert(printed):
    name = 'x"] direction TB <b>`%%\x1b[2J\n'
    files = {f"workflows/{name}.yaml": workflow("w", f"id: a, prompt: p, scorers: [{json.dumps(name)}]")}
    files[f"rules/{name}.md"] = "Be brief.\n"
    assert r"\x1b[2J\n" in printed(files)
    assert printed(files).replace("\n", "").isprintable()
    files = {"workflows/w.yaml": workflow("w", "id: a, prompt_file: " + json.dumps(f"prompts/{name}"))}
    labels = re.findall(r'"(.*)"', printed({**files, f"prompts/{name}": "Hi.\n"}, "--graph"))
    assert any(label.startswith("prompts/x#34;#93;#32;direction#32;TB") for label in labels)
    assert all(re.fullmatch(r"(?:[\w ,./-]|#\d+;)+", label) for label in labels)


def test_the_graph_marks_what_the_member_lacks(printed):
    graph = printed({"workflows/w.yaml": workflow("w", "id: a, prompt: p, agent: ghost")}, "--graph")
    assert '(["agent ghost, not received"]):::lacking' in graph
