"""The tool, model and isolation that `teamlint doctor` works out for each scorer."""

import json
import socket
from select import select

import pytest

from kit import ALIASES, ROLES, aliases, made_up, roles, scorer, write

SWITCHES = "models/managed.json"
DEFAULT_NOTE = [("info", "judge-default-model")]


def switched(*tools):
    return json.dumps({"version": 1, "agents": {tool: {"profile": "team:gateway"} for tool in tools}})


def judge(report):
    (found,) = report["scorers"]
    return tuple(found[key] for key in ("tool", "model", "effort", "rule"))


@pytest.fixture(autouse=True)
def team(machine):
    fast = "claude: { model: haiku, effort: low }, codex: mini, codebuddy: { model: cb, effort: low }"
    write(machine.team, {ALIASES: aliases(fast=fast), "scorers/tidy.md": scorer("model: fast")})


@pytest.mark.parametrize(
    ("tools", "own", "switches", "expected", "problems"),
    [
        ("codex claude", "", "", ("claude", "haiku", "low", "alias"), []),
        ("opencode codebuddy", "", "", ("codebuddy", "cb", None, "alias"), []),
        ("opencode", "", "", (None, None, None, "alias-unmapped"), [("fail", "judge-model-unavailable")]),
        ("opencode", "opencode: [mine, spare]", "", ("opencode", "mine", None, "override"), []),
        ("claude", "claude: mine", "", ("claude", "mine", None, "override"), []),
        ("claude codex", "claude: ~", "", ("claude", None, None, "override"), DEFAULT_NOTE),
        ("claude", "claude: ", "", ("claude", None, None, "override"), DEFAULT_NOTE),
        ("tclaude", "claude: default", "", ("tclaude", None, None, "override"), DEFAULT_NOTE),
        ("tclaude", "claude: mine, tclaude: ~", "", ("tclaude", None, None, "override"), DEFAULT_NOTE),
        ("claude", "claude: [default]", "", ("claude", "default", None, "override"), []),
        ("claude", "codex: ~", "", ("claude", "haiku", "low", "alias"), []),
        ("codex", "", "codex", ("codex", None, None, "switch"), DEFAULT_NOTE),
        ("claude", "", "claude", ("claude", "haiku", None, "switch"), []),
        ("claude", "claude: mine", "claude", ("claude", None, None, "switch"), DEFAULT_NOTE),
        ("tcodex", "", "codex", ("tcodex", "mini", None, "alias"), []),
        ("", "", "", (None, None, None, None), [("warn", "judge-tool-missing")]),
    ],
)
def test_the_judge_of_an_alias(machine, tools, own, switches, expected, problems):
    machine.install(*tools.split())
    machine.teamai({ALIASES: aliases(fast=own) if own else None, SWITCHES: switched(switches) if switches else None})
    report = machine.audit()
    assert (judge(report), report.brief) == (expected, problems)
    assert any("recorded switch" in gap for gap in report["notChecked"]) == bool(switches)


def test_an_api_key_makes_a_judge(machine):
    key = made_up(24)
    write(machine.team, {ALIASES: aliases(fast="claude: claude-haiku-4-5")})
    with socket.create_server(("127.0.0.1", 0)) as endpoint:
        env = {"ANTHROPIC_API_KEY": key, "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{endpoint.getsockname()[1]}"}
        report, text = machine.audit(env=env), machine.run("doctor", env=env).stdout
        assert select([endpoint], [], [], 0)[0] == []  # nothing has connected
    assert (judge(report), report.brief) == (("anthropic", "claude-haiku-4-5", None, "alias"), [])
    assert report["scorers"][0]["toolIsolation"] == "verified"
    assert report["notChecked"] == ["whether the API judges accept your key and know their models"]
    assert "anthropic  set up by ANTHROPIC_API_KEY" in text
    assert "cannot judge" not in text
    assert key not in text + json.dumps(report)


@pytest.mark.parametrize(
    ("tools", "alias", "level", "id", "says"),
    [
        ("", "claude: haiku", "warn", "judge-not-ready", "Give a full model id"),
        ("", "codex: mini", "warn", "judge-model-unavailable", "Add `claude: <model>`"),
        ("opencode", "claude: haiku", "fail", "judge-model-unavailable", "Add `opencode: <model>`"),
    ],
)
def test_an_api_judge_without_a_model_that_it_takes(machine, tools, alias, level, id, says):
    write(machine.team, {ALIASES: aliases(fast=alias)})
    machine.install(*tools.split())
    report = machine.audit(env={"ANTHROPIC_API_KEY": made_up(24)})
    assert (judge(report)[0], report.brief, says in report.only["help"]) == (None, [(level, id)], True)


def test_an_api_judge_steps_in_where_a_tool_lacks_the_isolation(machine):
    write(machine.team, {"scorers/tidy.md": scorer("model: fast\nisolation: verified")})
    machine.install("codex")
    report = machine.audit(env={"OPENAI_API_KEY": made_up(24)})
    assert (judge(report)[:2], report.brief) == (("openai", "mini"), [])


def test_a_key_that_only_the_team_has_set_makes_no_judge(machine):
    report = machine.audit(env={"OPENAI_API_KEY": made_up(24), "__TEAMAI_ENV_KEYS": "OPENAI_API_KEY"})
    assert report.brief == [("warn", "judge-tool-missing")]


@pytest.mark.parametrize(("rest", "is_broken"), [("", False), ("username: a\n", True)])
def test_a_config_that_serves_no_team_still_requires_its_isolation(machine, rest, is_broken):
    machine.teamai({"config.yaml": "scoring: { isolation: verified }\n" + rest})
    report = machine.audit()
    assert report["isolation"] == {"value": "verified", "path": "~/.teamai/config.yaml"}
    assert (("fail", "member-config-invalid") in report.brief) == is_broken


def test_a_scorer_may_prefer_a_tool(machine):
    write(machine.team, {"scorers/tidy.md": scorer("tool: codex")})
    machine.install("claude", "codex")
    assert judge(machine.audit()) == ("codex", None, None, "unset")


def test_a_namespaces_alias_borrows_nothing_from_the_root(machine):
    write(machine.team, {ROLES: roles(ops={"models": "ops"}), "models/ops/aliases.yaml": aliases(fast="codex: big")})
    machine.install("claude")
    problem = machine.audit("--role", "ops").only
    assert (problem["rule"], problem["path"]) == ("judge-model-unavailable", "models/ops/aliases.yaml")


def test_a_fault_of_the_repo_is_not_repeated(machine):
    write(machine.team, {ALIASES: None})
    machine.install("claude")
    report = machine.audit()
    assert (report.rules, report.brief, judge(report)[3]) == (["alias-unmapped"], [], "alias-unmapped")


def test_clashing_aliases_hold_even_a_models_name(machine):
    files = {f"models/{name}/aliases.yaml": aliases(fast="claude: m") for name in "ab"}
    write(machine.team, {**files, ROLES: roles(ops={"models": "a, b"}), "scorers/tidy.md": scorer("model: opus")})
    machine.install("claude")
    report = machine.audit("--role", "ops")
    assert (report["ok"], report.brief, judge(report)[3]) == (False, [], "aliases-broken")


@pytest.mark.parametrize(
    ("path", "text", "id"),
    [
        (ALIASES, "aliases: [", "member-aliases-invalid"),
        (ALIASES, "alias: {}", "member-aliases-invalid"),
        (ALIASES, "aliases: { fast: ~ }", "member-aliases-invalid"),
        (ALIASES, aliases(fast="claude: [~]"), "member-aliases-invalid"),
        (ALIASES, aliases(fast="codex: ~", other="claude: 5"), "member-aliases-invalid"),
        (ALIASES, aliases(fast="claude: m").encode("utf-16"), "member-aliases-invalid"),
        (SWITCHES, "{", "switches-invalid"),
        (SWITCHES, '{"version": 1, "agents": {"codex": []}}', "switches-invalid"),
    ],
)
def test_a_broken_file_of_the_member_holds_aliases_only(machine, path, text, id):
    write(machine.team, {"scorers/named.md": scorer("model: opus")})
    machine.install("claude")
    machine.teamai({path: text})
    report = machine.audit()
    assert [(each["rule"], each["path"]) for each in report["problems"] if each["level"] == "fail"] == [
        (id, f"~/.teamai/{path}")
    ]
    assert [each["rule"] for each in report["scorers"]] == ["literal", "aliases-broken"]


def test_overrides_without_effect_are_named(machine):
    machine.install("claude")
    target = write(machine.home / "dotfiles", {"a.yaml": aliases(fast="claud: m, codex: ~", fsat="pi: m")}) / "a.yaml"
    (machine.home / ".teamai/models").mkdir()
    (machine.home / ".teamai" / ALIASES).symlink_to(target)
    report = machine.audit()
    assert [(each["rule"], each["line"], each["help"]) for each in report["problems"]] == [
        ("member-alias-dropped", 2, "Did you mean `claude`?"),
        ("member-alias-unused", 3, "Did you mean `fast`?"),
    ]
    assert report["overrides"] == [{"alias": "fast", "tool": "codex", "model": None, "effort": None}]


@pytest.mark.parametrize(
    ("root", "namespace", "own", "level", "source"),
    [
        (None, None, None, "best-effort", None),
        ("verified", None, "best-effort", "verified", "scorers/scoring.yaml"),
        ("verified", "best-effort", None, "best-effort", "scorers/ops/scoring.yaml"),
        ("best-effort", None, "verified", "verified", "~/.teamai/config.yaml"),
        (None, None, "best-effort", "best-effort", "~/.teamai/config.yaml"),
        (None, None, "strict", "verified", "~/.teamai/config.yaml"),
    ],
)
def test_the_isolation_in_force(machine, root, namespace, own, level, source):
    levels = {"scorers/scoring.yaml": root, "scorers/ops/scoring.yaml": namespace}
    write(machine.team, {path: each and f"isolation: {each}\n" for path, each in levels.items()})
    write(machine.team, {ROLES: roles(ops={"scorers": "ops"}), "scorers/audit.md": scorer("isolation: verified")})
    machine.install("claude")
    machine.configure("primaryRole: ops\n" + (f"scoring: {{ isolation: {own} }}" if own else ""))
    report = machine.audit()
    assert report["isolation"] == {"value": level, "path": source}
    assert [each["isolation"]["value"] for each in report["scorers"]] == ["verified", level]
    unmet = [("warn", "judge-isolation-unmet")] * (2 if level == "verified" else 1)  # one for each model
    assert report.brief == [("warn", "isolation-unknown")] * (own == "strict") + unmet


def test_unusable_scoring_settings_give_no_isolation(machine):
    write(machine.team, {"scorers/scoring.yaml": "- a\n"})
    report = machine.audit()
    assert (report["ok"], report["isolation"]) == (False, None)
    assert "scoring settings do not load" in report["notChecked"][0]


def test_a_models_name_goes_only_to_its_own_vendor(machine):
    write(machine.team, {"scorers/tidy.md": scorer("model: gpt-5")})
    machine.install("claude")
    report = machine.audit()
    assert (judge(report)[0], report.brief) == (None, [("warn", "judge-model-unavailable")])
    assert "no judge is chosen for `gpt-5`" in machine.run("doctor").stdout
    machine.install("codex")
    assert judge(machine.audit()) == ("codex", "gpt-5", None, "literal")
