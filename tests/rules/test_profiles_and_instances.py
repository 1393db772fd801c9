"""`models.yaml`, and tool instances."""

import pytest

from kit import agent

MODELS, TOOL = "models/models.yaml", "tools/own.yaml"
PROFILE = """\
  - id: gateway
    name: Team gateway
    base_url: https://llm.example.com/api
    api_key: ${API_KEY}
    model_groups:
      - { protocols: [anthropic, gemini], models: [big] }
      - { protocols: [openai-responses], models: [small] }
"""
PROFILES = "version: 1\nprofiles:\n" + PROFILE
INSTANCE = "schemaVersion: v1alpha1\nname: own\nextends: claude\ncommand: own-claude\nhome: { dir: .own, env: OWN }\n"


def test_valid_files_are_quiet(lint):
    assert lint({MODELS: PROFILES, TOOL: INSTANCE + "paths: { skills: .own/skills }\n"}).all == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1", "2"),
        ("gateway", "-gateway"),
        ("https://llm.example.com/api", "https://llm.example.com/v1/"),
        ("https://llm.example.com/api", "https://llm.example.com?a=b"),
        ("https://llm.example.com/api", "https://me@llm.example.com"),
        ("https://llm.example.com/api", "llm.example.com"),
        ("${API_KEY}", "${GATEWAY_KEY}"),
        ("gemini", "anthropic"),
        ("openai-responses", "openai"),
        ("small", "big"),
        ("[big]", "[]"),
    ],
)
def test_broken_profiles(lint, old, new):
    assert lint({MODELS: PROFILES.replace(old, new, 1)}).brief == [("fail", "invalid-model-profiles", MODELS, new)]


@pytest.mark.parametrize("text", [PROFILES + "extra: 1\n", PROFILES + "    extra: 1\n"])
def test_unknown_keys_in_profiles_fail(lint, text):
    assert lint({MODELS: text}).brief == [("fail", "unknown-key", MODELS, "extra")]


def test_a_repeated_profile_is_reported_once(lint):
    assert lint({MODELS: PROFILES + PROFILE}).brief == [("fail", "name-clash", MODELS, "gateway")]


def test_a_literal_key_is_not_repeated(lint):
    assert "hunter" not in lint({MODELS: PROFILES.replace("${API_KEY}", "hunter")}).output


@pytest.mark.parametrize(
    ("old", "new", "level"),
    [
        ("v1alpha1", "v1", "fail"),
        ("own", "mine", "fail"),
        ("claude", "claud", "fail"),
        ("claude", "cursor", "warn"),
        ("own-claude", "bin/own", "fail"),
        ("own-claude", "own --fast", "fail"),
    ],
)
def test_a_broken_instance_is_reported_once(lint, old, new, level):
    outcome = lint({TOOL: INSTANCE.replace(old, new, 1), "agents/a.yaml": agent("a", "targets: [own]")})
    assert outcome.brief == [(level, "invalid-tool-instance", TOOL, new)]


def test_an_instance_takes_no_other_key(lint):
    assert lint({TOOL: INSTANCE + "sessions: a\n"}).brief == [("fail", "unknown-key", TOOL, "sessions")]


def test_an_instance_in_folder_form(lint):
    assert lint({"tools/own/TOOL.yaml": INSTANCE, "agents/a.yaml": agent("a", "targets: [own]")}).all == []


def test_a_shipped_name_may_set_only_paths(lint):
    path, text = "tools/claude.yaml", "schemaVersion: v1alpha1\nname: claude\nextends: claude\n"
    assert lint({path: text + "paths: { skills: a }\n"}).all == []
    assert lint({path: text + "command: a\n"}).brief == [("fail", "invalid-tool-instance", path, "command")]


def test_other_yaml_among_the_tools_only_warns(lint):
    assert lint({"tools/lint.yaml": "a: 1\n"}).brief == [("warn", "invalid-tool-instance", "tools/lint.yaml", None)]
