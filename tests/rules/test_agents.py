"""The shape, name and tool ids of a YAML agent."""

import pytest

from kit import agent

PATH = "agents/critic.yaml"


@pytest.mark.parametrize(
    ("text", "level", "rule", "marked"),
    [
        (agent("critic").replace("instructions", "instruction"), "fail", "invalid-agent", "instruction"),
        (agent("critic").replace("Looks over a change.", "' '"), "fail", "invalid-agent", "' '"),
        (agent("critic", "model:"), "fail", "invalid-agent", "model"),
        (agent("critic", "model: 5.5"), "fail", "invalid-agent", "5.5"),
        (agent("Critic"), "warn", "name-mismatch", "Critic"),
        (agent("critic", "tools: Read"), "warn", "invalid-agent", "Read"),
        (agent("critic", "target: [claude]"), "warn", "unknown-key", "target"),
        (agent("critic", "targets: [claude, codx]"), "warn", "unknown-tool", "codx"),
        (agent("critic", "targets: [claude, pi]"), "warn", "unknown-tool", "pi"),
        (agent("critic", "tool_extras: { Claude: { color: red } }"), "warn", "unknown-tool", "Claude"),
    ],
)
def test_fault(lint, text, level, rule, marked):
    assert lint({PATH: text}).brief == [(level, rule, PATH, marked)]


def test_a_foreign_key_is_only_info(lint):
    outcome = lint({PATH: agent("critic", "color: red")})
    assert [found.brief for found in outcome.all] == [("info", "unknown-key", PATH, "color")]


def test_a_markdown_agent_must_match_its_file_too(lint):
    path = "agents/critic.md"
    (found,) = lint({path: "---\nname: judge\ndescription: Looks over a change.\n---\nList faults.\n"}).of(
        "name-mismatch"
    )
    assert (*found.brief, found.json["check"]) == ("warn", "name-mismatch", path, "judge", "naming")
