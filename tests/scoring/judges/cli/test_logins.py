"""A judge gets the user's login and provider, and nothing else of their setup."""

import json
import tomllib

import pytest

from kit import made_up, write
from scoring.kits.fake_judges import call, install_recorder
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.cli.launcher import run_cli

KEY, OTHER = made_up(24, seed=1), made_up(24, seed=2)
LOGINS = {"codex": ".codex/auth.json", "tcodex": ".tcodex/auth.json", "opencode": ".local/share/opencode/auth.json"}


@pytest.fixture
def started(machine, monkeypatch):
    def start(tool, files=None, then="", model=None, **variables):
        write(machine.user, files or {})
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        seen = install_recorder(machine, tool, then)
        run_cli(call(machine, tool, model=model))
        return seen()

    return start


def test_claude(machine, started):
    env = {"ANTHROPIC_AUTH_TOKEN": KEY, "CLAUDE_CODE_USE_BEDROCK": 1, "NODE_OPTIONS": OTHER}
    settings = {"env": env, "model": "opus", "apiKeyHelper": "helper", "hooks": {"Stop": OTHER}, "enabledPlugins": {}}
    seen = started(
        "claude", {".claude/settings.json": json.dumps(settings)}, ANTHROPIC_AUTH_TOKEN=OTHER, AWS_REGION="r"
    )
    assert seen["env"].items() >= {"HOME": str(machine.user), "ANTHROPIC_AUTH_TOKEN": KEY, "AWS_REGION": "r"}.items()
    assert json.loads(seen["files"]["settings.json"]) == {"apiKeyHelper": "helper", "model": "opus"}
    assert (OTHER in json.dumps(seen), "CLAUDE_CONFIG_DIR" in seen["env"]) == (False, False)


@pytest.mark.parametrize(
    ("tool", "variable", "recorded", "home"),
    [
        ("claude", "~/moved", "~/recorded", "moved"),
        ("claude", "", "~/recorded", "recorded"),
        ("tclaude", "~/moved", "~/recorded", ".tclaude"),
        ("claude-internal", "", "", ".claude-internal"),
    ],
)
def test_whose_home(machine, started, tool, variable, recorded, home):
    files = {".teamai/config.yaml": f"toolRoots: {{claude: '{recorded}'}}"}
    files |= {f"{home}/settings.json": '{"model": "its-own"}', ".claude/settings.json": '{"model": "usual"}'}
    seen = started(tool, files, CLAUDE_CONFIG_DIR=variable)
    assert seen["env"]["CLAUDE_CONFIG_DIR"] == str(machine.user / home)
    assert json.loads(seen["files"]["settings.json"]) == {"model": "its-own"}


@pytest.mark.parametrize("cloud", ["MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "FOUNDRY", "VERTEX"])
def test_claude_keeps_the_cloud_that_the_user_chose(started, cloud):
    url = f"ANTHROPIC_{cloud.removeprefix('ANTHROPIC_').replace('MANTLE', 'BEDROCK_MANTLE')}_BASE_URL"
    chosen = {f"CLAUDE_CODE_USE_{cloud}": "1", url: "https://ours.example.com"}
    assert started("claude", **chosen)["env"].items() >= chosen.items()


def test_codex(started):
    config = f"""
        model = "unused"\nprofile = "work"\nnotify = ["{OTHER}"]\nsandbox_mode = "danger-full-access"
        [profiles.work]\nmodel = "m-1"\nmodel_provider = "our.gateway"
        [model_providers."our.gateway"]\nenv_key = "OURS"\nenv_http_headers = {{ X-Team = "TEAM" }}
        [model_providers.another]\nexperimental_bearer_token = "{OTHER}"
        [mcp_servers.a]\ncommand = "{OTHER}"
    """
    seen = started("codex", {"moved/config.toml": config}, CODEX_HOME="~/moved", OURS=KEY, TEAM="web")
    given = tomllib.loads(seen["files"]["codex/config.toml"])
    assert (given["model"], given["model_provider"], "sandbox_mode" in given) == ("m-1", "our.gateway", False)
    assert given["model_providers"] == {"our.gateway": {"env_key": "OURS", "env_http_headers": {"X-Team": "TEAM"}}}
    assert seen["env"].items() >= {"OURS": KEY, "TEAM": "web", "HOME": f"{seen['scratch']}/home"}.items()
    assert OTHER not in json.dumps(seen)


def test_a_stored_login_outranks_a_key_that_codex_would_not_read(started):
    assert started("codex", OPENAI_API_KEY=KEY)["env"]["CODEX_API_KEY"] == KEY
    assert "CODEX_API_KEY" not in started("codex", {".codex/auth.json": "{}"})["env"]


def test_opencode(started):
    config = """{ // a comment
        "model": "ours/m-1", /* another, with a " */ "plugin": ["x"], "mcp": {"a": {}}, "instructions": ["y"],
        "provider": {"ours": {"options": {"baseURL": "https://a.example.com//v1,]", "apiKey": "{env:OURS}",},},},
    }"""
    earlier = {"provider": {"ours": {"options": {"headers": {"a": "{file:team.txt}"}}}}}
    files = {"opencode.jsonc": config, "opencode.json": json.dumps(earlier), "team.txt": "{file:/etc/hostname}\n"}
    seen = started("opencode", {f".config/opencode/{name}": text for name, text in files.items()}, OURS=KEY)
    text = seen["files"]["config/opencode/opencode.json"]
    given = json.loads(text)
    options = {"baseURL": "https://a.example.com//v1,]", "apiKey": KEY, "headers": {"a": "{file:/etc/hostname}"}}
    assert (given["provider"], "{file:" in text) == ({"ours": {"options": options}}, False)
    assert (given["plugin"], given["mcp"], "instructions" in given) == ([], {}, False)
    assert seen["arguments"][-2:] == ["--model", "ours/m-1"]


def test_opencode_reads_each_place_for_settings_in_its_order(started):
    def naming(*keys):
        return json.dumps({"provider": {"ours": {"options": dict.fromkeys(keys, keys[0])}}})

    files = {".config/opencode/opencode.json": naming(*"abcd"), ".opencode/opencode.jsonc": naming(*"bcd")}
    files["own/opencode.json"] = naming(*"cd")
    seen = started("opencode", files, OPENCODE_CONFIG_DIR="~/own", OPENCODE_CONFIG_CONTENT=naming("d"))
    given = json.loads(seen["files"]["config/opencode/opencode.json"])
    assert given["provider"]["ours"]["options"] == {key: key for key in "abcd"}
    assert seen["env"]["OPENCODE_CONFIG_DIR"] == f"{seen['scratch']}/config/opencode"
    assert "OPENCODE_CONFIG_CONTENT" not in seen["env"]


def test_opencode_has_its_own_plugins_only_for_a_stored_login(started):
    assert started("opencode")["env"]["OPENCODE_DISABLE_DEFAULT_PLUGINS"] == "1"
    assert "OPENCODE_DISABLE_DEFAULT_PLUGINS" not in started("opencode", {LOGINS["opencode"]: "{}"})["env"]


def test_opencode_without_a_model_does_not_fall_back_on_a_free_service(started):
    assert json.loads(started("opencode")["files"]["config/opencode/opencode.json"])["disabled_providers"] == [
        "opencode"
    ]
    chosen = {".local/state/opencode/model.json": '{"recent": [{"providerID": "groq", "modelID": "m"}]}'}
    seen = started("opencode", chosen, GROQ_API_KEY=KEY)
    assert (seen["arguments"][-1], seen["env"]["GROQ_API_KEY"]) == ("groq/m", KEY)


@pytest.mark.parametrize("tool", LOGINS)
@pytest.mark.parametrize("how", ["pass", "login.unlink()"], ids=["in place", "by replacing"])
def test_a_renewed_login_is_kept_even_when_the_call_fails(machine, started, tool, how):
    renew = f"""
        login = next(scratch.rglob("auth.json"))
        assert {KEY!r} in login.read_text()
        {how}
        login.write_text('{{"refresh_token": "{OTHER}"}}')
        sys.exit("Neither {KEY} nor {OTHER} works")
    """
    with pytest.raises(JudgeFailure, match="Neither <REDACTED:key> nor <REDACTED:key> works"):
        started(tool, {LOGINS[tool]: json.dumps({"refresh_token": KEY})}, renew)
    assert json.loads((machine.user / LOGINS[tool]).read_text()) == {"refresh_token": OTHER}


def test_a_newer_login_of_the_users_is_not_overwritten(machine, started):
    own = machine.user / LOGINS["codex"]
    both = f"""
        login = scratch / "codex/auth.json"
        login.unlink()
        login.write_text('{{"by": "judge"}}')
        open({str(own)!r}, "w").write('{{"by": "user"}}')
    """
    started("codex", {LOGINS["codex"]: "{}"}, both)
    assert own.read_text() == '{"by": "user"}'


@pytest.mark.parametrize(
    ("tool", "path", "content", "cause"),
    [
        ("claude", ".claude/settings.json", f'{{\n"key": {KEY}}}', "its syntax is wrong at line 2"),
        ("claude", ".claude/settings.json", "[]", "it holds no object"),
        ("codex", ".codex/config.toml", f"{KEY} = 1\n{KEY} = 2\n", "its syntax is wrong at line 2"),
        ("opencode", ".config/opencode/opencode.json", b"\xff\xfe{\0}\0", "it is not UTF-8 text"),
    ],
)
def test_broken_settings_stop_the_judge(started, tool, path, content, cause):
    with pytest.raises(JudgeFailure) as failure:
        started(tool, {path: content})
    assert str(failure.value) == f"The judge's settings in `~/{path}` cannot be read: {cause}. Fix that."
