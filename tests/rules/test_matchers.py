"""A hook's matcher, as the tool that gets it reads it."""

import json

import pytest

from kit import agent

HOOKS = "hooks/hooks.yaml"
INVALID, NEAR_MISS = "invalid-hook-matcher", "hook-matcher-near-miss"


def hook(matcher, tools=None, event="PostToolUse"):
    entry = {"id": "format", "description": "Formats.", "event": event, "matcher": matcher, "command": "make format"}
    return {HOOKS: json.dumps({"hooks": [entry | ({"tools": tools} if tools else {})]}, ensure_ascii=False)}


@pytest.mark.parametrize("matcher", ["Edit|(Write", "Edit)", "[Edit", "*.py", "Write(*.py)", "Edit\\", "[z-a]"])
@pytest.mark.parametrize("tools", [None, ["codex"], ["zcode"]])
def test_no_tool_takes_it(lint, matcher, tools):
    found = lint(hook(matcher, tools)).only
    assert (found.level, found.rule, f"`{matcher}`" in found.says) == ("warn", INVALID, True)


@pytest.mark.parametrize(
    "matcher",
    [
        *("", "*", ".*", "Edit|Write|MultiEdit", "Edit, Write", "^(Edit|Write)$", "mcp__raed__.*", "Notebook.*"),
        *("(?<tool>Bash)", "Task(Create|Update)", "Bash(.*)", "[Bb]ash", "Bash|bash", "apply_patch|Shell", "Edi|.+x"),
        *("\\(?=", "[(?=]", "Web(Fetch)?"),
    ],
)
def test_a_sound_matcher_gives_nothing(lint, matcher):
    assert lint(hook(matcher, ["claude", "codex"])).all == []


@pytest.mark.parametrize(
    ("matcher", "tools", "levels"),
    [
        ("(?i)bash", None, ["warn"]),
        ("(?i)bash", ["codex"], []),
        ("(?P<tool>Bash)", ["tclaude"], ["warn"]),
        ("mcp__.**", ["codex"], []),
        ("^(?!mcp__)", None, ["info"]),
        ("^(?!mcp__)", ["claude"], []),
        ("^(?!mcp__)", ["claude", "codex"], ["warn"]),
        ("^(?!mcp__)", ["zcode"], []),
    ],
)
def test_each_tool_has_its_dialect(lint, matcher, tools, levels):
    assert [found.level for found in lint(hook(matcher, tools)).all] == levels


def test_a_permission_rule_is_no_matcher(lint):
    found = lint(hook("Edit|Bash(git push:*)")).only
    assert (found.rule, found.marked, "Did you mean `Bash`?" in found.says) == (INVALID, "Bash(git push:*)", True)


@pytest.mark.parametrize(
    ("event", "matcher", "marked", "meant"),
    [
        ("PreToolUse", "Edit|Wirte", "Wirte", "Write"),
        ("PreToolUse", "Edit, Wirte", "Wirte", "Write"),
        ("PreToolUse", "^(?:Bahs|Edit)$", "Bahs", "Bash"),
        ("PreToolUse", "mcp__.*|Edti", "Edti", "Edit"),
        ("PreToolUse", "Writ", "Writ", "Write"),
        ("PreToolUse", "Ｂａｓｈ", "Ｂａｓｈ", "Bash"),
        ("SessionStart", "startup|resme", "resme", "resume"),
    ],
)
def test_a_mistyped_name(lint, event, matcher, marked, meant):
    found = lint(hook(matcher, event=event)).only
    assert (found.brief, found.json["help"]) == (("warn", NEAR_MISS, HOOKS, marked), f"Did you mean `{meant}`?")


@pytest.mark.parametrize(("tools", "levels"), [(None, ["info"]), (["claude"], ["warn"]), (["copilot"], [])])
def test_lower_case_may_be_meant_for_another_tool(lint, tools, levels):
    assert [found.level for found in lint(hook("bash", tools)).all] == levels


@pytest.mark.parametrize(("event", "matcher"), [("Stop", "("), ("FileChanged", "c++.txt"), ("SubagentStop", "Wirte")])
def test_other_events_match_on_other_things(lint, event, matcher):
    assert lint(hook(matcher, event=event)).all == []


def test_the_hooks_of_an_agent(lint):
    hooks = "hooks: { PreToolUse: [{ matcher: '%s' }] }"
    files = {
        "agents/a.md": f"---\nname: a\ndescription: Looks over a change.\n{hooks % 'Bahs'}\n---\nLook.\n",
        "agents/b.yaml": agent("b", f"tool_extras:\n  claude: {{ {hooks % '(Bash'} }}\n  kiro: {{ {hooks % '*_x'} }}"),
    }
    assert [(found.rule, found.marked) for found in lint(files).findings] == [(NEAR_MISS, "Bahs"), (INVALID, "'(Bash'")]


def test_a_matcher_too_long_to_parse_is_named_as_unchecked(lint):
    outcome = lint(hook("a|" * 100_000 + "(b)"))
    assert (outcome.of(INVALID), "a matcher of over 2,000 characters" in outcome.output) == ([], True)
