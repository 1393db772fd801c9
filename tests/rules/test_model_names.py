"""Model names that the tool which gets them cannot run."""

import pytest

from kit import ALIASES, agent, aliases, scorer, workflow

AGENT, FLOW = "agents/critic.yaml", "workflows/ship.yaml"
FOREIGN, NEAR_MISS = "foreign-model", "model-near-miss"


def critic(keys):
    return {AGENT: agent("critic", keys)}


def pinned(tool, model, more=""):
    return critic(f"tool_extras: {{ {tool}: {{ model: '{model}', {more} }} }}")


def markdown(model):
    return {"agents/critic.md": f"---\nname: critic\ndescription: Looks over a change.\nmodel: {model}\n---\nLook.\n"}


def step(keys, top=""):
    return {FLOW: workflow("ship", f"id: a, prompt: Ship it., {keys}", top=top)}


def profile(protocol, model="big"):
    groups = f"[{{ protocols: [{protocol}], models: [{model}] }}]"
    keys = (
        f"id: gate, name: Gate, base_url: 'https://gate.example.com', api_key: '${{API_KEY}}', model_groups: {groups}"
    )
    return {"models/models.yaml": f"profiles:\n  - {{ {keys} }}\n"}


@pytest.mark.parametrize(
    ("files", "flags", "marked"),
    [
        (pinned("claude", "gpt-5.5"), (), "'gpt-5.5'"),
        (pinned("claude", "o3"), (), "'o3'"),
        (pinned("codex", "claude-opus-5"), (), "'claude-opus-5'"),
        (pinned("claude", "gpt-5.5") | profile("openai-responses"), (), "'gpt-5.5'"),
        ({ALIASES: aliases(deep="claude: opus, codex: { model: sonnet }")}, (), "sonnet"),
        (critic("model: opus\ntargets: [claude, codex]"), (), "opus"),
        (critic("model: opus"), ("--tools", "claude,codex"), "opus"),
        (markdown("gemini-3-pro"), ("--tools", "claude"), "gemini-3-pro"),
        (step("tool: codex, model: haiku"), (), "haiku"),
        (step("tool: claude, model: { name: gpt-5.5 }"), (), "gpt-5.5"),
        (step("tool: claude", top="defaults: { model: gpt-5.5 }"), (), "gpt-5.5"),
        (step("model: gpt-5.5"), ("--tools", "claude"), "gpt-5.5"),
    ],
)
def test_another_vendors_model(lint, files, flags, marked):
    found = lint(files, *flags).only
    assert (found.level, found.rule, found.marked) == ("warn", FOREIGN, marked)


@pytest.mark.parametrize(
    "gateway",
    [
        {"env/env.yaml": "variables:\n  - { key: ANTHROPIC_BASE_URL, value: 'https://gate.example.com' }\n"},
        {"env/secrets.yaml": "secrets:\n  - { key: ANTHROPIC_BASE_URL }\n"},
        {"env/env.yaml": "variables: [\n"},
        {"tools/ours.yaml": "schemaVersion: v1alpha1\nname: ours\nextends: claude\n"},
        profile("anthropic"),
    ],
)
@pytest.mark.parametrize(("model", "rule"), [("gpt-5.5", FOREIGN), ("sonet", NEAR_MISS)])
def test_behind_a_gateway_any_name_may_be_right(lint, gateway, model, rule):
    assert lint(pinned("claude", model)).only.rule == rule
    assert lint(pinned("claude", model) | gateway).of(rule) == []


@pytest.mark.parametrize(
    "files",
    [
        *(pinned("claude", name) for name in ("Opus", "sonnet[1m]", "glm-5", "gpt-oss:20b", "openai/gpt-5.5", "混元")),
        *(pinned(tool, "gpt-5.5") for tool in ("tclaude", "codebuddy", "codex")),
        pinned("codex", "claude-opus-5", "model_provider: ours"),
        pinned("cursor", "fast"),
        pinned("claude", "fast") | profile("anthropic", "fast"),
        critic("model: opus"),
        critic("model: opus\ntargets: [claude, codex]\ntool_extras: { codex: { model: gpt-5.5 } }"),
        critic("model: gpt-5\ntargets: [claude]") | {ALIASES: aliases(**{"gpt-5": "claude: opus"})},
        markdown("gpt-5.5"),
        step("model: gpt-5.5"),
        {ALIASES: aliases(deep="claude: [opus, gpt-5.5]")},
    ],
)
def test_what_may_run_passes(lint, files):
    assert lint(files).brief == []


@pytest.mark.parametrize(
    ("written", "meant", "code"),
    [("ｇｐｔ－５", "gpt-5", "U+FF47"), ("gpt–5", "gpt-5", "U+2013"), ("glm-5。1", "glm-5.1", "U+3002")],
)
@pytest.mark.parametrize(
    "place",
    [
        lambda name: critic(f"model: {name}"),
        lambda name: pinned("cursor", name),
        lambda name: {ALIASES: aliases(deep=f"codex: [big, {{ model: {name} }}]")},
        lambda name: step(f"model: {name}"),
        lambda name: step("tool: codex", top=f"defaults: {{ model: {name} }}"),
        lambda name: {"scorers/tested.md": scorer(f"model: {name}")},
        lambda name: profile("anthropic", name),
        markdown,
    ],
)
def test_look_alike_letters(lint, place, written, meant, code):
    found = lint(place(written)).only
    assert (found.rule, f"Did you mean `{meant}`?" in found.says, code in found.says) == (NEAR_MISS, True, True)


@pytest.mark.parametrize("written", ["ｄｅｅｐ", "d\u0435\u0435p"])
def test_an_alias_in_look_alike_letters_is_reported_once(lint, written):
    found = lint(critic(f"model: {written}") | {ALIASES: aliases(deep="claude: opus")}).only
    assert (found.rule, "Type it again: it has U+" in found.says) == ("alias-near-miss", True)


def test_an_alias_defined_in_full_width_letters_is_reported_once(lint):
    assert lint({ALIASES: "aliases:\n  ｓｌｏｗ: { claude: opus }\n"}).only.rule == "invalid-aliases"


@pytest.mark.parametrize(
    ("files", "meant"), [(markdown("sonet"), "sonnet"), (pinned("claude", "opsu[1m]"), "opus[1m]")]
)
def test_a_mistyped_short_name(lint, files, meant):
    found = lint(files).only
    assert (found.rule, found.json["help"]) == (NEAR_MISS, f"Did you mean `{meant}`?")


def test_an_alias_in_extras_is_not_resolved(lint):
    assert lint(pinned("codex", "strong")).only.brief == ("warn", "alias-in-tool-extras", AGENT, "'strong'")
