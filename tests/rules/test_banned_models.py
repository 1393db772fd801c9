"""`banned-models`: which names a ban covers, and where they are looked for."""

import json
import re

import pytest

from kit import ALIASES, PROJECT, agent, aliases, scorer, skill, workflow

CONFIG = ".teamlint.yaml"
BAN = {CONFIG: "banned-models: [gpt-4o]\n"}
AGENT, FLOW = "agents/critic.yaml", "workflows/ship.yaml"
PAGE = (PROJECT / "docs/reference/configuration.md").read_text(encoding="utf-8")
DOCUMENTED = [
    (ban, name, is_banned)
    for ban, *cells in re.findall(r"(?m)^\| `(\S+)` \| (.*) \| (.*) \|$", PAGE.partition("| Ban |")[2].split("\n\n")[0])
    for is_banned, cell in zip((True, False), cells, strict=True)
    for name in re.findall("`(.*?)`", cell)
]
PROFILE = """\
profiles:
  - id: gateway
    name: Gateway
    base_url: https://gateway.example.com
    api_key: ${API_KEY}
    model_groups:
      - { protocols: [openai-responses], models: [o3, gpt-4o] }
"""
SUITE = "schemaVersion: v1alpha1\nname: s\nrepo: https://example.com/app.git\ntimeout: 6h\n"
TAKES_MODEL = workflow("ship", 'id: a, prompt: Go., model: "{{ inputs.m }}"', top="inputs: { m: string }")


def step(model, top=""):
    return workflow("ship", f"id: a, prompt: Go., {model}", top=top)


def test_the_documented_table_is_read():
    assert len(DOCUMENTED) == 18


@pytest.mark.parametrize(("ban", "name", "is_banned"), DOCUMENTED)
def test_which_names_a_ban_covers(lint, ban, name, is_banned):
    files = {CONFIG: f"banned-models: [{json.dumps(ban)}]\n", AGENT: agent("critic", f"model: {name}")}
    assert lint(files).brief == [("fail", "banned-model", AGENT, name)] * is_banned


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (ALIASES, aliases(deep="codex: gpt-4o")),
        (ALIASES, aliases(deep="codex: { model: gpt-4o, effort: high }")),
        (ALIASES, aliases(deep="codex: [o3, gpt-4o]")),
        ("models/ops/aliases.yaml", aliases(deep="codex: [o3, { model: gpt-4o }]")),
        (AGENT, agent("critic", "model: gpt-4o")),
        (AGENT, agent("critic", "tool_extras: { codex: { model: gpt-4o } }")),
        (AGENT, agent("critic", "tool_extras: { codex: { review_model: gpt-4o } }")),
        (AGENT, agent("critic", "tool_extras: { copilot: { model: [o3, gpt-4o] } }")),
        (AGENT, agent("critic", "tool_extras: { copilot: { handoffs: [{ agent: a, model: gpt-4o }] } }")),
        ("agents/critic.md", "---\nname: critic\ndescription: Looks.\nmodel: gpt-4o\n---\nLook.\n"),
        ("skills/a/SKILL.md", skill("a", extra="model: gpt-4o")),
        ("scorers/tests.md", scorer("model: gpt-4o")),
        (FLOW, step("model: gpt-4o")),
        (FLOW, step("model: { name: gpt-4o, effort: high }")),
        (FLOW, step("tool: codex", top="defaults: { model: gpt-4o }")),
        (FLOW, step("tool: codex", top="finally: [{ id: z, prompt: Go., model: gpt-4o }]")),
        (FLOW, workflow("ship", "id: a, workflow: { steps: [{ id: b, prompt: Go., model: gpt-4o }] }")),
        (FLOW, TAKES_MODEL + "defaults: { inputs: { m: gpt-4o } }\n"),
        (FLOW, workflow("ship", "id: a, command: make, env: { OPENAI_MODEL: gpt-4o }")),
        ("models/models.yaml", PROFILE),
        ("drivers/d.yaml", "schemaVersion: v1alpha1\nname: d\nruntimes: [{ use: tools, options: { model: gpt-4o } }]"),
        ("benchmarks/s/SUITE.yaml", SUITE + "defaults: { tool: codex, model: gpt-4o }\narms: [{ name: a }]\n"),
        ("benchmarks/s/SUITE.yaml", SUITE + "defaults: { tool: codex }\narms: [{ name: a, model: gpt-4o }]\n"),
        ("benchmarks/s/SUITE.yaml", SUITE + "defaults: { tool: codex }\nmatrix: { model: [o3, gpt-4o] }\n"),
        ("env/env.yaml", "variables: [{ key: ANTHROPIC_DEFAULT_OPUS_MODEL, value: gpt-4o }]\n"),
        ("mcp/mcp.yaml", "servers: [{ name: s, transport: stdio, command: s, env: { LLM_MODEL: gpt-4o } }]\n"),
    ],
)
def test_each_place(lint, path, text):
    assert [each.brief for each in lint({**BAN, path: text}).of("banned-model")] == [
        ("fail", "banned-model", path, "gpt-4o")
    ]
    assert lint({**BAN, path: text.replace("gpt-4o", "gpt-5")}).of("banned-model") == []


def test_an_argument_is_followed_through_calls(lint):
    middle = workflow("middle", 'id: a, workflow: ship, with: { m: "{{ inputs.n }}" }', top="inputs: { n: string }")
    top = workflow("top", "id: a, workflow: middle, with: { n: gpt-4o }")
    outcome = lint({**BAN, FLOW: TAKES_MODEL, "workflows/middle.yaml": middle, "workflows/top.yaml": top})
    assert outcome.brief == [("fail", "banned-model", "workflows/top.yaml", "gpt-4o")]
    assert any("a template picks" in gap and FLOW in gap for gap in outcome.scope["notChecked"])


def test_what_uses_an_alias_gets_no_second_finding(lint):
    files = {
        CONFIG: "banned-models: ['gpt-*']\n",
        ALIASES: aliases(**{"gpt-big": "codex: gpt-4o"}),
        AGENT: agent("critic", "model: gpt-big"),
        "scorers/tests.md": scorer("model: gpt-big"),
        FLOW: step("model: gpt-big"),
    }
    found = lint(files).only
    assert (found.brief, "as `gpt-*`" in found.says) == (("fail", "banned-model", ALIASES, "gpt-4o"), True)


def test_no_alias_is_resolved_in_tool_extras(lint):
    files = {ALIASES: aliases(**{"gpt-4o": "codex: o3"}), AGENT: agent("critic", "model: gpt-4o")}
    assert lint({**BAN, **files}).of("banned-model") == []
    assert lint({**BAN, **files, AGENT: agent("critic", "tool_extras: { codex: { model: gpt-4o } }")}).of(
        "banned-model"
    )


def test_a_variable_is_named_without_its_value(lint):
    env = "variables:\n  - { key: DATA_MODEL, value: gpt-4o }\n  - { key: OPENAI_MODEL, value: gpt-4o }\n"
    outcome = lint({**BAN, "env/env.yaml": env})
    assert ("OPENAI_MODEL" in outcome.only.says, "gpt-4o" in outcome.output) == (True, False)


@pytest.mark.parametrize("path", [AGENT, ALIASES, "skills/a/SKILL.md"])
def test_a_file_that_does_not_parse_is_in_the_scope(lint, path):
    gaps = lint({**BAN, path: "---\nmodel: [gpt-4o\n---\n"}).scope["notChecked"]
    assert f"banned models in {path}, which could not be parsed" in gaps


@pytest.mark.parametrize("value", ["gpt-4o", "[4]", "['']", "['gpt-4o, o3']", "[gpt-4o，o3]", "{ gpt-4o: true }"])
def test_a_malformed_list_is_a_mistake(lint, value):
    assert lint({CONFIG: f"banned-models: {value}\n"}).only.rule == "invalid-config"


def test_a_ban_is_accepted_and_configured_like_any_rule(lint):
    files = {**BAN, AGENT: agent("critic", "model: gpt-4o")}
    assert lint(files, "--ignore", "models").brief == []
    assert lint({**files, AGENT: agent("critic", "model: gpt-4o # teamlint: ignore[banned-model]")}).brief == []
    assert lint({**files, CONFIG: BAN[CONFIG] + "rules: { banned-model: warn }\n"}).only.level == "warn"


def test_a_ban_typed_in_full_width_letters_holds(lint):
    files = {CONFIG: "banned-models: [ＧＰＴ－４ｏ]\n", AGENT: agent("critic", "model: gpt-4o")}
    assert lint(files).only.rule == "banned-model"
