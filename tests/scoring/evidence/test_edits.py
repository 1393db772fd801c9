"""Edits in transcripts, and their order among the test runs."""

import json

import pytest

from scoring.kits.transcripts import PASSING, bash, function, item, lines, tool, user
from teamlint.scoring.evidence.transcripts.formats import read_transcript
from teamlint.scoring.evidence.transcripts.model import Transcript
from teamlint.scoring.labels.scope import describe
from teamlint.scoring.test_results.strength import CommandOutput, assess

PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n-a\n+b\n*** End Patch"
CLAUDE_RUN, CODEX_RUN = bash("pytest", PASSING), function("r", "exec_command", {"cmd": "pytest"}, PASSING)
STREAM_RUN = [
    {"type": "item.completed", "item": {"type": "command_execution", "command": "pytest", "aggregated_output": PASSING}}
]


def edit(path="/srv/app/cart.py", name="Edit", key="file_path", **fields):
    return tool("e", name, {key: path}, "Updated.", **fields)


def patch(path="cart.py", result="Success."):
    call = item("custom_tool_call", call_id="p", name="apply_patch", input=PATCH.format(path))
    return call, item("custom_tool_call_output", call_id="p", output=result)


def file_change(status):
    change = {"type": "file_change", "changes": [{"path": "cart.py", "kind": "update"}], "status": status}
    return [{"type": "item.completed", "item": change}]


def strength(transcript):
    outputs = [CommandOutput(each.output, each.line or "") for each in transcript.commands]
    return assess(outputs, [], [])["test_evidence_strength"]


def as_first_released(transcript):
    """With its edits only among the entries."""
    stored = transcript.json
    del stored["editsAreCommands"]
    stored["commands"] = [each for each in stored["commands"] if not each["line"].startswith("edit ")]
    return Transcript.of(stored)


def strengths(*records):
    """The strengths of a transcript as read, as stored, and as the first release stored it."""
    found = [read_transcript(lines(*records), None)]
    timed = (record | {"timestamp": f"2026-11-02T10:00:{at:02}Z"} for at, record in enumerate(records))
    found.append(read_transcript(lines(*timed), None))
    stored = [Transcript.of(json.loads(json.dumps(each.json))) for each in found]
    return set(map(strength, [*found, *stored, *map(as_first_released, found)]))


@pytest.mark.parametrize(
    ("run", "edited"),
    [
        *((CLAUDE_RUN, edit(name=name)) for name in ("Edit", "Write", "MultiEdit")),
        (CLAUDE_RUN, edit("a b.ipynb", "NotebookEdit", "notebook_path")),
        (CODEX_RUN, patch()),
        (CODEX_RUN, function("p", "apply_patch", {"input": PATCH.format("cart.py")}, "Done")),
        (CODEX_RUN, function("p", "shell", {"command": ["apply_patch", PATCH.format("cart.py")]}, "Done")),
        (STREAM_RUN, file_change("completed")),
    ],
)
def test_an_edit_voids_the_run_before_it(run, edited):
    assert strengths(*run, *edited) == {1}
    assert strengths(*edited, *run) == strengths(*run, *edited, *run) == {2}


@pytest.mark.parametrize(
    ("run", "edited"),
    [
        (CLAUDE_RUN, edit("/srv/app/README.md")),
        (CLAUDE_RUN, [edit()[0], user([{"type": "tool_result", "tool_use_id": "e", "is_error": True}])]),
        (CLAUDE_RUN, bash("rm cart.py", "Permission to use Bash has been denied.")),
        (CODEX_RUN, patch("docs/guide.md")),
        (CODEX_RUN, patch(result="apply_patch verification failed: no such lines")),
        (STREAM_RUN, file_change("failed")),
    ],
)
def test_prose_and_failed_edits_void_nothing(run, edited):
    assert strengths(*run, *edited) == {2}


def test_a_subagent_works_where_it_was_started():
    call, result = tool("a", "Agent", {}, "ok")
    assert strengths(*CLAUDE_RUN, call, *edit(parent_tool_use_id="a"), result) == {1}
    assert strengths(call, *edit(parent_tool_use_id="a"), result, *CLAUDE_RUN) == {2}
    assert strengths(*bash("ls", ""), *edit(), call, *bash("pytest", PASSING, parent_tool_use_id="a"), result) == {2}


def test_a_run_in_the_background_is_as_old_as_its_start():
    start, read = bash("pytest", "Command running in background with ID: b9."), {"task_id": "b9"}
    assert strengths(*start, *edit(), *tool("o", "TaskOutput", read, PASSING)) == {1}


@pytest.mark.parametrize(
    "done",
    [
        {"type": "FileChange", "changes": {"/srv/app/cart.py": {"type": "update"}}, "status": "completed"},
        {"type": "CommandExecution", "command": ["sh", "-c", "sed -i s/a/b/ cart.py"], "exit_code": 0},
    ],
)
def test_an_event_is_the_only_trace_of_what_a_script_edited(done):
    event = {"type": "event_msg", "payload": {"type": "item_completed", "item": done}}
    assert strength(read_transcript(lines(*CODEX_RUN, event), None)) == 1


def test_the_scope_says_why_and_a_case_has_the_same_facts(desk):
    session = desk.keep("session.jsonl", lines(*edit(), *CLAUDE_RUN, *bash("ls", ""), *edit(), *edit("NOTES.md")))
    fields = desk.change({"cart.py": "a = 1\n"}, {"cart.py": "a = 2\n"}) | {"transcript": session}
    built = desk.build(**fields)
    assert "tests ran, but their pass does not count, since code was edited afterwards" in describe(built.seen)
    assert desk.case(desk.case_files(**fields)).summary["tests"] == built.summary["tests"]
