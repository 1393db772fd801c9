"""Which wordings make an agent read-only."""

import json

import pytest

AGENT = "agents/critic.yaml"


def editor(description="Helps with a change.", instructions="Do the work."):
    texts = f"description: {json.dumps(description)}\ninstructions: {json.dumps(instructions)}\n"
    return {AGENT: f"name: critic\n{texts}tools: [Edit]\n"}


@pytest.mark.parametrize(
    "files",
    [
        editor("Audits code in read-only mode."),
        editor("Fast, strictly read-only search agent."),
        editor("A security auditor that is strictly read-only."),
        editor("Performs read-only analysis of the codebase."),
        editor("Finds callers. Use this read-only agent before a refactoring."),
        editor("以只读方式审查代码"),
        editor("负责安全的只读审计代理"),
        editor(instructions="You are in READ-ONLY mode."),
        editor(instructions="Intro.\n\n=== CRITICAL: READ-ONLY MODE ===\nLook around."),
        editor(instructions="You have read-only access. Never modify files."),
        editor(instructions="You are read-only: if asked to edit, refuse."),
        editor(instructions="你处于只读模式。"),
    ],
)
def test_claims(lint, files):
    assert lint(files).brief == [("warn", "read-only-agent-can-write", AGENT, "Edit")]


@pytest.mark.parametrize(
    "text",
    [
        "Implements the plan produced by the read-only planner.",
        "Use after the read-only reviewer has finished.",
        "Applies fixes suggested by a read-only reviewer agent.",
        "Spawns read-only subagent searches and merges the results.",
        "The read-only reviewer hands its findings to this agent.",
        "Opens the database in read-only mode.",
        "Performs read-only analysis, then fixes what it finds.",
        "In plan mode you are read-only; afterwards edit freely.",
        "You are read-only until the plan is approved.",
        "You have read-only access to the billing database.",
        "根据只读审查员的意见修改代码",
        "负责实现功能，可调用只读子代理",
        "负责实现功能，只读审查员负责把关",
        "先只读分析，再修改代码。",
    ],
)
def test_mentions(lint, text):
    assert lint(editor(text, text)).all == []
