"""Valid content that silently misses the members or the tool that it is for."""

import pytest

from kit import ALIASES, ROLES, agent, aliases, roles, skill, workflow

AGENT, FLOW = "agents/critic.yaml", "workflows/land.yaml"
MARKDOWN = {"agents/critic.md": "---\ndescription: Looks over a change.\n---\nLook.\n"}
COPIES = {"skills/a/x/SKILL.md": skill("x"), "skills/b/x/SKILL.md": skill("x")}
STEP = "id: a, prompt: Look., agent: critic, tool: codex"


def test_a_skill_in_two_folders(lint):
    found = lint(COPIES).only
    assert (found.brief[:3], "`skills/a/x/`" in found.says) == (("warn", "shadowed-duplicate", [*COPIES][1]), True)
    assert lint({**COPIES, ROLES: roles(a={"skills": "a"}, b={"skills": "b"})}).of("shadowed-duplicate") == []


@pytest.mark.parametrize(
    ("path", "key", "entry"),
    [
        ("env/env.yaml", "variables", "key: A, value: b"),
        ("hooks/hooks.yaml", "hooks", "id: a, description: A., event: Stop, command: b"),
        ("mcp/mcp.yaml", "servers", "name: a, transport: stdio, command: b"),
    ],
)
def test_an_entry_twice_in_a_root_file(lint, path, key, entry):
    files = {path: f"{key}:\n" + f"  - {{ {entry} }}\n" * 2}
    found = lint(files).only
    assert (found.brief[:3], found.json["line"]) == (("warn", "shadowed-duplicate", path), 2)
    assert lint({**files, ROLES: roles(dev={})}).only.rule == "name-clash"


@pytest.mark.parametrize(
    ("files", "misses", "reaches"),
    [(MARKDOWN, "codex", "codex,claude"), ({AGENT: agent("critic", "targets: [kiro]")}, "claude", "claude,kiro")],
)
def test_an_agent_for_none_of_the_tools(lint, files, misses, reaches):
    assert lint(files, "--tools", misses).only.brief[:3] == ("warn", "agent-reaches-no-tool", *files)
    assert lint(files, "--tools", reaches).all == lint(files).all == []


@pytest.mark.parametrize(("targets", "rule"), [("[]", "empty-targets"), ("[codx]", "unknown-tool")])
def test_faulty_targets_are_reported_once(lint, targets, rule):
    files = {AGENT: agent("critic", f"targets: {targets}"), FLOW: workflow("land", STEP)}
    assert lint(files, "--tools", "codex").only.rule == rule


@pytest.mark.parametrize("files", [MARKDOWN, {AGENT: agent("critic", "targets: [claude]")}])
def test_a_step_on_a_tool_without_its_agent(lint, files):
    assert lint({**files, FLOW: workflow("land", STEP)}).brief == [("warn", "step-tool-lacks-agent", FLOW, "codex")]
    assert lint({**files, FLOW: workflow("land", STEP.replace("codex", "claude"))}).all == []


def test_a_step_on_a_tool_that_the_agents_alias_leaves_out(lint):
    files = {
        AGENT: agent("critic", "model: fast"),
        ALIASES: aliases(fast="claude: haiku"),
        FLOW: workflow("land", STEP),
    }
    for flags in ([], ["--tools", "claude,codex"]):
        found = lint(files, *flags).only
        assert found.brief == ("warn", "alias-partly-mapped", AGENT, "fast")
        assert "no model for codex," in found.says
        assert FLOW in [note["path"] for note in found.json["related"]]
    default = "defaults: { model: gpt-5 }"
    for change in (
        {FLOW: workflow("land", f"{STEP}, model: gpt-5")},
        {FLOW: workflow("land", STEP, top=default)},
        {"workflows/outer.yaml": workflow("outer", "id: a, workflow: land", top=default)},
        {AGENT: agent("critic", "model: fast\ntool_extras: { codex: { model: gpt-5 } }")},
    ):
        assert lint(files | change).findings == []
