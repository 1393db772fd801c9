"""What teamai passes on to an AI tool unchecked: keys, values and the names of tools."""

import pytest

from kit import ALIASES, agent, aliases, workflow

YAML, MARKDOWN = "agents/critic.yaml", "agents/critic.md"
KEY, VALUE, NAME = "tool-setting-near-miss", "invalid-tool-setting", "tool-name-near-miss"


def extras(tool, keys):
    return {YAML: agent("critic", f"tool_extras:\n  {tool}: {{ {keys} }}")}


def markdown(keys):
    return {MARKDOWN: f"---\nname: critic\ndescription: Looks over a change.\n{keys}\n---\nList what is wrong.\n"}


@pytest.mark.parametrize(
    ("tool", "keys", "rule", "marked", "meant"),
    [
        ("claude", "permisionMode: plann", KEY, "permisionMode", "permissionMode"),
        ("claude", "permision_mode: plan", KEY, "permision_mode", "permissionMode"),
        ("tclaude", "disallowed-tools: [Write]", KEY, "disallowed-tools", "disallowedTools"),
        ("claude", "ｅｆｆｏｒｔ: high", KEY, "ｅｆｆｏｒｔ", "effort"),
        ("claude", "hooks: { preToolUse: [] }", KEY, "preToolUse", "PreToolUse"),
        ("codex", "sandboxMode: read-only", KEY, "sandboxMode", "sandbox_mode"),
        ("opencode", "temprature: 0.1", KEY, "temprature", "temperature"),
        ("opencode", "permission: { bahs: deny }", KEY, "bahs", "bash"),
        ("opencode", "tools: { wirte: false }", KEY, "wirte", "write"),
        ("cursor", "read_only: true", KEY, "read_only", "readonly"),
        ("copilot", "user-invokable: false", KEY, "user-invokable", "user-invocable"),
        ("kiro", "toolSettings: {}", KEY, "toolSettings", "toolsSettings"),
        ("qoder-cn", "maxTurn: 3", KEY, "maxTurn", "maxTurns"),
        ("claude", "permissionMode: plann", VALUE, "plann", "plan"),
        ("claude", "permissionMode: accept-edits", VALUE, "accept-edits", "acceptEdits"),
        ("claude", "effort: hihg", VALUE, "hihg", "high"),
        ("codebuddy", "memory: projet", VALUE, "projet", "project"),
        ("codex", "sandbox_mode: readonly", VALUE, "readonly", "read-only"),
        ("tcodex", "model_reasoning_effort: High", VALUE, "High", "high"),
        ("opencode", "permission: { bash: { 'git *': alow } }", VALUE, "alow", "allow"),
        ("cursor", "readonly: ture", VALUE, "ture", "true"),
        ("claude", "tools: [Raed]", NAME, "Raed", "Read"),
        ("claude", "tools: 'Read, Gerp, Bash(git log:*)'", NAME, "Gerp", "Grep"),
        ("claude", "tools: ['Bahs(git log:*)']", NAME, "Bahs(git log:*)", "Bash"),
        ("codebuddy", "disallowedTools: [write]", NAME, "write", "Write"),
        ("copilot", "tools: [Serach]", NAME, "Serach", "search"),
    ],
)
def test_a_near_miss_is_marked_and_the_name_offered(lint, tool, keys, rule, marked, meant):
    found = lint(extras(tool, keys)).only
    assert found.brief == ("warn", rule, YAML, marked)
    assert found.json["help"] == f"Did you mean `{meant}`?"


@pytest.mark.parametrize(
    ("tool", "keys", "says"),
    [
        ("claude", "maxTurns: many", "takes a number for `maxTurns`, not the text `many`"),
        ("claude", "permissionMode: [plan]", "takes text for `permissionMode`, not a list"),
        ("claude", "tools: { Read: true }", "takes a list or text for `tools`, not a mapping"),
        ("codex", "tools: [Read]", "takes a mapping for `tools`, not a list"),
        ("codex", "sandbox_mode: strict", "`strict` is not a value of `sandbox_mode`"),
        ("opencode", "temperature: '0.1'", "Write a number, without quotes."),
        ("opencode", "permission: { edit: false }", "Use `ask`, `allow` or `deny`."),
        ("opencode", "mode: helper", "Use `subagent`, `primary` or `all`."),
    ],
)
def test_what_is_surely_wrong(lint, tool, keys, says):
    found = lint(extras(tool, keys)).only
    assert (found.rule, says in found.says) == (VALUE, True)


def test_text_in_place_of_a_table_is_not_quoted(lint):
    found = lint(extras("codex", "mcp_servers: 'REGION=harbor'")).only
    assert (found.rule, "harbor" in found.says) == (VALUE, False)


@pytest.mark.parametrize(
    ("tool", "keys"),
    [
        ("claude", "permissionMode: plan, effort: High, maxTurns: '12', background: 'true', color: teal, memory: ~"),
        ("claude", "effort: 8000, nextMonthsKey: 1, mode: subagent, skill: a, skills: [a]"),
        ("claude", "tools: [Read, Task, LS, LSP, NextMonthsTool, mcp__raed__raed, 'Bash(echo Raed, Gerp)', '*']"),
        ("codex", "model_reasoning_effort: xhigh, approval_policy: { granular: {} }, tools: { web_search: true }"),
        ("opencode", "top_k: 4, variant: thinking, permissions: [], permission: { '*': ask, docs_*: deny }"),
        ("copilot", "tools: [Read, EDIT, todos, github/raed]"),
        ("kiro", "tools: [fs_read, read, '@git']"),
        ("zcode", "permisionMode: plann"),
    ],
)
def test_what_may_be_right_gives_nothing(lint, tool, keys):
    assert lint(extras(tool, keys)).all == []


@pytest.mark.parametrize(("tool", "keys"), [("claude", "permissionMode: careful"), ("qoder", "effort: xhigh")])
def test_an_unknown_word_may_be_new(lint, tool, keys):
    assert [(found.level, found.rule) for found in lint(extras(tool, keys)).all] == [("info", VALUE)]


def test_a_markdown_agent_has_one_finding_for_each_slip(lint):
    found = lint(markdown("tools: Raed, Grep, Wirte\npermisionMode: plan\neffort: hihg")).all
    assert [(each.rule, each.marked) for each in found] == [
        *((NAME, "Raed"), (NAME, "Wirte"), (KEY, "permisionMode"), (VALUE, "hihg"))
    ]


def test_a_markdown_agent_may_speak_to_another_tool(lint):
    assert lint(markdown("mode: subagent\npermissionMode: dontAsk\ntools: { write: false }")).all == []


def test_a_mistyped_description_is_reported_once(lint):
    files = {MARKDOWN: "---\nname: critic\ndescripton: Looks over a change.\n---\nList what is wrong.\n"}
    assert lint(files).only.rule == "invalid-markdown-agent"


@pytest.mark.parametrize(
    ("keys", "flags", "levels"),
    [
        ("tools: [Raed]", (), ["warn"]),
        ("tools: [read]", (), ["info"]),
        ("tools: [read]", ("--tools", "claude"), ["warn"]),
        ("tools: [read]\ntargets: [claude, copilot]", (), ["warn"]),
        ("tools: [read]\ntargets: [copilot, kiro]", (), []),
        ("tools: [Raed]\ntargets: [codex]", (), []),
        ("tools: [read]\ntargets: [claude, kiro]\ntool_extras: { claude: { tools: [Read] } }", (), []),
    ],
)
def test_the_common_tools_are_judged_for_the_tools_that_get_them(lint, keys, flags, levels):
    assert [found.level for found in lint({YAML: agent("critic", keys)}, *flags).of(NAME)] == levels


def test_extras_that_a_yaml_alias_repeats_are_reported_once(lint):
    keys = "tool_extras:\n  claude: &shared { effort: hihg }\n  codebuddy: *shared"
    assert lint({YAML: agent("critic", keys)}).only.marked == "hihg"


def test_the_efforts_of_aliases_and_steps(lint):
    files = {
        ALIASES: aliases(deep="claude: { model: opus, effort: hihg }, codex: [{ model: gpt-5.5, effort: meduim }]"),
        "workflows/ship.yaml": workflow("ship", "id: a, prompt: Ship it., model: { name: opus, effort: lwo }"),
    }
    assert [(found.rule, found.marked) for found in lint(files).findings] == [
        (VALUE, word) for word in ("hihg", "meduim", "lwo")
    ]
