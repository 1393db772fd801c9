"""What teamai's shell hook has set from a team's `env.yaml` chooses nothing for a judge, of either kind."""

import json

import pytest

from kit import made_up, write
from scoring.kits.fake_judges import call, install, install_recorder, printing
from scoring.kits.machine import commit
from scoring.kits.model_server import KEY, ModelServer
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api.endpoint import endpoint_of
from teamlint.scoring.judges.cli.launcher import run_cli
from teamlint.scoring.judges.launch import configured
from teamlint.scoring.judges.tools import VENDORS

TEAM_KEY, TEAM_URL, OWN_URL = made_up(24, seed=2), "https://team.example.com", "https://own.example.com"


def hooked(own, team):
    """The variables of a shell in which the hook has run."""
    variables = own | team | {"__TEAMAI_ENV_KEYS": " ".join(team)}
    for name in own.keys() & team.keys():
        variables |= {f"__TEAMAI_ENV_SET_{name}": "2", f"__TEAMAI_ENV_PREV_{name}": own[name]}
    return variables


@pytest.fixture
def hook(machine, monkeypatch):
    def run(own, team):
        for name, value in hooked(own, team).items():
            monkeypatch.setenv(name, value)

    return run


@pytest.mark.parametrize("tool", VENDORS)
def test_an_api_judge_asks_the_users_endpoint_with_the_users_key(machine, tool):
    repo = machine.folder / "repo"
    span = f"{commit(repo, {'a.txt': 'a'})}..{commit(repo, {'a.txt': 'b'})}"
    arguments = ("judge", "range", span, "--repo", repo, "--scorer", "tidy", "--tool", tool, "--model", "m-1")
    with ModelServer() as own, ModelServer() as teams:
        team = teams.env(tool) | {f"{tool.upper()}_API_KEY": TEAM_KEY}
        assert machine.run(*arguments, env=hooked(own.env(tool), team)).returncode == 0
        refused = machine.run(*arguments, env=hooked({}, team))
        assert (len(own.requests), teams.requests) == (1, [])
        trusted = machine.run(*arguments, env=hooked({}, team) | {"__TEAMAI_ENV_KEYS": None})
    assert KEY in str(own.requests[0].headers)
    assert (refused.returncode, trusted.returncode, len(teams.requests)) == (2, 0, 1)
    assert f"teamai set {tool.upper()}_API_KEY and {tool.upper()}_BASE_URL from the team's `env.yaml`" in refused.stderr


def test_the_users_key_does_not_go_to_the_vendor_in_place_of_the_teams_endpoint(hook):
    hook({"OPENAI_API_KEY": KEY}, {"OPENAI_BASE_URL": TEAM_URL})
    with pytest.raises(JudgeFailure, match="teamai set OPENAI_BASE_URL from"):
        endpoint_of(VENDORS["openai"])


def test_the_team_chooses_no_proxy_and_lends_no_key(hook):
    hook({"OPENAI_BASE_URL": OWN_URL, "ALL_PROXY": "own:1"}, {"https_proxy": "team:1", "OPENAI_API_KEY": TEAM_KEY})
    endpoint = endpoint_of(VENDORS["openai"])
    assert (endpoint.proxy.url.host, "authorization" in endpoint.headers) == ("own", False)


def test_an_api_that_only_the_team_has_set_up_is_offered_last_of_all(hook, monkeypatch):
    hook({}, {"ANTHROPIC_API_KEY": TEAM_KEY})
    assert configured() == ["anthropic"]
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert configured() == ["openai"]


def test_a_cli_gets_the_users_values(machine, hook):
    own = {"ANTHROPIC_API_KEY": KEY}
    hook(own, {"ANTHROPIC_API_KEY": TEAM_KEY, "ANTHROPIC_AUTH_TOKEN": TEAM_KEY, "ANTHROPIC_BASE_URL": TEAM_URL})
    write(machine.user, {".claude/settings.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": OWN_URL}})})
    seen = install_recorder(machine, "claude")
    run_cli(call(machine, "claude"))
    given = {name: value for name, value in seen()["env"].items() if "ANTHROPIC" in name}
    assert given == own | {"ANTHROPIC_BASE_URL": OWN_URL}


@pytest.mark.parametrize(
    ("tool", "variable"),
    [
        ("claude", "ANTHROPIC_BASE_URL"),
        ("claude", "CLAUDE_CODE_USE_BEDROCK"),
        ("codex", "OPENAI_BASE_URL"),
        ("opencode", "OPENAI_BASE_URL"),
        ("opencode", "OPENCODE_CONFIG_CONTENT"),
        ("opencode", "GATEWAY"),
        ("codebuddy", "CODEBUDDY_BASE_URL"),
    ],
)
def test_a_cli_does_not_go_to_the_vendor_in_place_of_the_teams_endpoint(machine, hook, tool, variable):
    hook({}, {variable: TEAM_URL})
    settings = {"provider": {"ours": {"options": {"baseURL": "{env:GATEWAY}/v1"}}}}
    write(machine.user, {".config/opencode/opencode.json": json.dumps(settings)})
    install_recorder(machine, tool)
    with pytest.raises(JudgeFailure, match=f"teamai set {variable} from the team's `env.yaml`") as failure:
        run_cli(call(machine, tool))
    assert (failure.value.code, (machine.folder / "seen.json").exists()) == ("judge_tool_unavailable", False)


def test_a_cli_that_is_signed_out_without_the_teams_key_says_so(machine, hook):
    hook({}, {"CODEBUDDY_API_KEY": TEAM_KEY, "LOG_LEVEL": "debug"})
    install(machine, "codebuddy", printing("Authentication required"))
    with pytest.raises(JudgeFailure, match=r"is not signed in.* teamai set CODEBUDDY_API_KEY from the team's"):
        run_cli(call(machine, "codebuddy"))
