"""Which judge a model's name is sent to. Choosing makes no call."""

import pytest

from kit import write
from scoring.kits.fake_judges import install
from scoring.kits.machine import tidy
from scoring.kits.model_server import KEY
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges import launch
from teamlint.scoring.setup import open_setup

VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", KEY),
    "openai": ("OPENAI_API_KEY", KEY),
    "anthropic-gateway": ("ANTHROPIC_BASE_URL", "http://127.0.0.1:9"),
    "openai-gateway": ("OPENAI_BASE_URL", "http://127.0.0.1:9/v1"),
    "anthropic-spelt-out": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com/"),
}


@pytest.fixture
def chosen(machine, monkeypatch):
    def chosen(judges, model=None, tool=None, scorer=""):
        write(machine.team, {"scorers/tidy.md": tidy(scorer)})
        for each in judges.split():
            monkeypatch.setenv(*VARIABLES[each]) if each in VARIABLES else install(machine, each, "pass")
        with open_setup(None) as setup:
            tools = launch.offered_tools(tool, ())
            try:
                return setup.local_judge(setup.rubric("tidy"), tools, model, launch.isolation_here(())).tool
            except JudgeFailure as failure:
                return "asks" if "--tool" in str(failure) else str(failure)

    return chosen


@pytest.mark.parametrize(
    ("judges", "model", "expected"),
    [
        ("anthropic openai", "gpt-5", "openai"),
        ("anthropic-gateway openai", "o3", "openai"),
        ("codex anthropic openai", "claude-opus-5", "anthropic"),
        ("claude codex", "gpt-5", "codex"),
        ("claude opencode openai", "gpt-5", "openai"),
        ("claude opencode openai", "openai/gpt-5", "opencode"),
        ("claude", "gpt-5", "asks"),
        ("anthropic", "gpt-5", "asks"),
        ("anthropic-spelt-out", "gpt-5", "asks"),
        ("anthropic-gateway", "gpt-5", "anthropic"),
        ("anthropic openai", "qwen3", "asks"),
        ("claude anthropic openai-gateway", "qwen3", "openai"),
        ("anthropic-gateway openai-gateway", "qwen3", "asks"),
        ("anthropic openai-gateway", "m-1", "asks"),
        ("opencode anthropic openai", "m-1", "asks"),
        ("claude openai-gateway", "m-1", "openai"),
        ("claude anthropic openai", "opus", "claude"),
        ("anthropic", "m-1", "anthropic"),
    ],
)
def test_a_model_chooses_its_judge(chosen, judges, model, expected):
    assert chosen(judges, model) == chosen(judges, scorer=f"model: {model}\n") == expected


def test_a_tool_that_was_asked_for_with_the_model_gets_it(chosen):
    assert chosen("anthropic openai", "gpt-5", tool="anthropic") == "anthropic"
    assert chosen("claude openai", scorer="model: gpt-5\ntool: claude\n") == "claude"
    assert chosen("claude openai", "gpt-5", scorer="tool: claude\n") == "openai"


@pytest.mark.parametrize(
    ("tool", "settings"),
    [
        ("claude", {".claude/settings.json": '{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}}'}),
        ("codex", {".codex/config.toml": 'model_provider = "local"'}),
    ],
)
def test_a_cli_with_a_gateway_in_its_settings_takes_any_model(chosen, machine, tool, settings):
    assert chosen(tool, "glm-5") == "asks"
    write(machine.user, settings)
    assert chosen(tool, "glm-5") == tool
