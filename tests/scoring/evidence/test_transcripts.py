import json
import os
import shutil

import pytest

from kit import workflow, write
from scoring.kits.transcripts import (
    FAILING,
    PASSING,
    SESSION,
    assistant,
    bash,
    function,
    item,
    lines,
    message,
    meta,
    rollout,
    tool,
    user,
)
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.attachments import keep_log, keep_transcript

PROJECT = f"projects/-srv-app/{SESSION}"
FOUND = ["no_recorded_range"]


def claude(desk, *records, **beside):
    write(desk.machine.user / ".claude", {f"{PROJECT}.jsonl": lines(*records)})
    write(desk.machine.user / ".claude" / PROJECT, beside)
    return desk.build(tool="claude", session=SESSION)


def codex(desk, *records, **others):
    write(desk.machine.user / ".codex", {rollout(SESSION): lines(meta(SESSION), *records), **others})
    return desk.build(tool="codex", session=SESSION)


def text_of(built):
    return built.files["transcripts/fix#1.md"]


def test_a_session_of_claude_code(desk):
    built = claude(
        desk,
        {"type": "file-history-snapshot"},
        user("Fix\u2028it."),
        assistant({"type": "thinking", "thinking": "Look first."}, {"type": "novel"}, "Reading."),
        *tool("r", "Read", {"file_path": "a.png"}, [{"type": "text", "text": "A logo"}, {"type": "image"}]),
        assistant("Done."),
    )
    assert text_of(built) == (
        "### user\n\nFix\u2028it.\n\n### assistant\n\n[thinking]\nLook first.\n\nReading.\n\n"
        '[call: Read] {"file_path":"a.png"}\n\n### tool\n\n[result: Read]\nA logo\n[image]\n\n### assistant\n\nDone.\n'
    )
    assert (built.gaps, built.seen["authors"]) == (FOUND, [{"tool": "claude", "model": "claude-x"}])


def test_subagents_of_claude_code_follow_their_parents(desk):
    def agent(name, call, *records):
        text = lines(user(f"task {name}", isSidechain=True), *records) + '{"type":"assi'
        return {
            f"subagents/agent-{name}.jsonl": text,
            f"subagents/agent-{name}.meta.json": json.dumps({"toolUseId": call}),
        }

    nested = tool("inner", "Agent", {}, "ok", isSidechain=True)
    beside = agent("a", "second", *bash("pytest", PASSING, isSidechain=True)) | agent("b", "first", *nested)
    beside |= agent("c", "inner") | agent("d", "unknown")
    built = claude(desk, *tool("first", "Agent", {}, "ok"), *tool("second", "Agent", {}, "ok"), **beside)
    outline = [line for line in text_of(built).split("\n") if line.startswith(("### Subagent", "task"))]
    assert outline[1::2] == ["task b", "task c", "task a", "task d"]
    assert [line[-2] for line in outline[::2]] == ["1", "2", "1", "1"]
    assert (built.gaps, built.strength) == (["transcript_damaged", *FOUND], 2)
    assert claude(desk, user("Go."), **{"subagents/agent-e.jsonl": b"\0\1\2"}).gaps[-2] == "subagents_unread"


def test_a_subagent_that_is_not_found_is_a_gap(desk):
    call, result = tool("a", "Task", {}, "ok")
    assert claude(desk, call, result).gaps == ["subagents_unread", *FOUND]
    refused = user([{"type": "tool_result", "tool_use_id": "a", "content": "No such agent.", "is_error": True}])
    built = claude(desk, call, refused)
    assert (built.gaps, text_of(built).endswith("[result: Task]\n[error]\nNo such agent.\n")) == (FOUND, True)

    sessions = {"agent-a.jsonl": SESSION, "agent-b.jsonl": "another"}
    older = {name: lines(user(f"for {id}", sessionId=id, isSidechain=True)) for name, id in sessions.items()}
    write((desk.machine.user / ".claude" / PROJECT).parent, older)
    built = claude(desk, call, result)
    assert (built.gaps, text_of(built).partition("(depth 1)")[2]) == (FOUND, f"\n\n### user\n\nfor {SESSION}\n")


@pytest.mark.parametrize("damage", ['{"type":"assi', "not json\nnor this\n", "[1]\n"])
def test_a_damaged_record_is_a_gap(desk, machine, damage):
    damaged = ["transcript_damaged", *FOUND]
    for record in (user("Go."), message("user", "Go.")):
        built = desk.build(transcript=desk.keep("session.jsonl", lines(record) + damage))
        assert (built.gaps, text_of(built)) == (damaged, "### user\n\nGo.\n")
    write(machine.user / ".claude", {f"{PROJECT}.jsonl": f"{damage}\n{lines(user('Go.'))}"})
    assert desk.build(tool="claude", session=SESSION).gaps == damaged
    child = lines(meta("c", SESSION), message("user", "C.")) + damage
    assert codex(desk, message("user", "Go."), **{rollout("c"): child}).gaps[0] == "transcript_damaged"


def test_a_sparse_rollout_loses_nothing(desk):
    asked, said = (
        {"type": "event_msg", "payload": {"type": f"{who}_message", "message": who}} for who in ("user", "agent")
    )
    assert text_of(codex(desk, asked, said)) == "### user\n\nuser\n\n### assistant\n\nagent\n"
    failed = function("a", "shell", {"command": ["false"]}, json.dumps({"output": "", "metadata": {"exit_code": 2}}))
    assert "[result: shell]\n[exit status 2]\n" in text_of(codex(desk, *failed))
    assert codex(desk, *function("a", "shell", {"command": ["pytest"]}, json.dumps({"output": PASSING}))).strength == 2
    unnumbered = lines(meta("c", SESSION, subagent_history_start_ordinal=1), message("user", "C."))
    built = codex(desk, asked, **{rollout("c"): unnumbered})
    assert (built.gaps[0], text_of(built).endswith("C.\n")) == ("subagent_boundary_unknown", True)


def test_a_rollout_is_found_by_its_session_whatever_its_date(desk, machine):
    for id, name in {"a": "rollout-a", "b": "2026/11/02/rollout-2026-11-02-b", "c": "old/rollout-1793610000-c"}.items():
        write(machine.user / ".codex/sessions", {f"{name}.jsonl": lines(meta(id), message("user", f"in {id}"))})
        assert text_of(desk.build(tool="codex", session=id)).endswith(f"in {id}\n")


def test_commands_stay_apart_when_their_calls_share_an_id(desk):
    assert claude(desk, *bash("ls", "cart.py\n"), *bash("pytest", PASSING)).strength == 2


def test_a_session_of_codex_with_subagents(desk):
    def numbered(*records):
        return lines(*(record | {"ordinal": number} for number, record in enumerate(records)))

    child = numbered(
        meta("c", SESSION, subagent_history_start_ordinal=2), message("user", "Copy."), message("user", "C.")
    )
    built = codex(
        desk,
        {"type": "turn_context", "payload": {"model": "gpt-x"}},
        message("developer", "Rules."),
        message("user", "Fix it."),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Fix it."}},
        item("reasoning", summary=[{"type": "summary_text", "text": "Patch it."}], content=None),
        item("custom_tool_call", call_id="p", name="apply_patch", input="*** Begin Patch"),
        item("custom_tool_call_output", call_id="p", output=json.dumps({"output": "Done", "metadata": {}})),
        {"type": "event_msg", "payload": {"type": "agent_message", "message": "Once."}},
        message("assistant", "Once."),
        **{rollout("c", "03"): child, rollout("x"): lines(meta("x", "another"), message("user", "Unrelated."))},
    )
    assert text_of(built) == (
        "### user\n\nFix it.\n\n### assistant\n\n[thinking]\nPatch it.\n\n[call: apply_patch] *** Begin Patch\n\n"
        "### tool\n\n[result: apply_patch]\nDone\n\n### assistant\n\nOnce.\n\n"
        "### Subagent 1 (depth 1)\n\n### user\n\nC.\n"
    )
    assert (built.gaps, built.seen["authors"]) == (FOUND, [{"tool": "codex", "model": "gpt-x"}])
    built = codex(desk, message("user", "Go."), **{rollout("g", "03"): lines(meta("g", "c"), message("user", "G."))})
    assert text_of(built).endswith("### Subagent 2 (depth 2)\n\n### user\n\nG.\n")
    assert built.gaps == ["subagent_boundary_unknown", *FOUND]


def test_where_sessions_are_found(desk, machine, monkeypatch):
    def found(tool, session=SESSION):
        return desk.build(tool=tool, session=session, outputs=1).files.get("transcripts/fix#1.md", " ").split(" ")[-1]

    for folder in (".tclaude", "moved", "recorded"):
        write(machine.user / folder, {f"{PROJECT}.jsonl": lines(user(f"in {folder}"))})
    for folder in (".codex-internal", "moved"):
        write(machine.user / folder, {rollout(SESSION): lines(message("user", f"in {folder}"))})
    assert [found(each) for each in ("claude", "codex", "opencode", "../moved")] == [""] * 4
    config = f"repo: {{localPath: {machine.team}, remote: r}}\nusername: u\ntoolRoots: {{claude: ~/recorded}}\n"
    write(machine.user, {".teamai/config.yaml": config})
    assert found("claude") == "recorded\n"
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(variable, str(machine.user / "moved"))
    tools = ("claude", "codex", "tclaude", "codex-internal")
    assert [found(each).strip() for each in tools] == ["moved", "moved", ".tclaude", ".codex-internal"]
    for session in ("*", f"../../../.tclaude/{PROJECT}", SESSION[-12:], "a\0"):
        assert (found("claude", session), found("codex", session)) == ("", "")


def test_only_commands_count_as_test_evidence(desk):
    claimed = [user(PASSING), assistant(PASSING), *tool("r", "Read", {}, PASSING), *tool("a", "Agent", {}, PASSING)]
    claimed += tool("t", "TaskOutput", {"task_id": "agent"}, PASSING)
    assert claude(desk, *claimed, *bash("cat notes.txt", PASSING)).strength == 0
    assert claude(desk, *claimed, *bash("pytest", FAILING)).strength == 1
    assert codex(desk, message("assistant", PASSING), *function("r", "read_file", {}, PASSING)).strength == 0
    assert desk.build(transcript=desk.keep("session.txt", f"$ pytest\n{PASSING}")).strength == 0


def test_test_output_is_read_in_full_wherever_the_tool_put_it(desk):
    built = claude(desk, *bash("pytest", "noise\n" * 900 + PASSING))
    assert (built.strength, "2 passed" in text_of(built)) == (2, False)
    aside = "<persisted-output>\nOutput too large (40KB). Full output saved to: /far/tool-results/b7.txt\n\nPreview"
    assert claude(desk, *bash("pytest", aside), **{"tool-results/b7.txt": PASSING}).strength == 2
    later = tool("o", "TaskOutput", {"task_id": "b9"}, f"<output>\n{PASSING}</output>")
    assert claude(desk, *bash("pytest", "Command running in background with ID: b9."), *later).strength == 2

    header = "Chunk ID: 1\nWall time: 1.0 seconds\nProcess {}\nOutput:\n"
    start = function("a", "exec_command", {"cmd": "pytest"}, header.format("running with session ID 7") + PASSING[:70])
    rest = function("b", "write_stdin", {"session_id": 7}, header.format("exited with code 0") + PASSING[70:])
    assert (codex(desk, *start).strength, codex(desk, *start, *rest).strength) == (None, 2)
    wrapped = json.dumps({"output": FAILING, "metadata": {"exit_code": 1}})
    assert codex(desk, *function("a", "shell", {"command": ["bash", "-lc", "pytest"]}, wrapped)).strength == 1
    ran = {"type": "CommandExecution", "id": "a", "command": ["sh", "-c", "pytest"], "aggregated_output": PASSING}
    built = codex(desk, *start, {"type": "event_msg", "payload": {"type": "item_completed", "item": ran}}, *rest)
    assert (built.strength, built.seen["tests"]["passed"]) == (2, 2)


def test_the_last_run_counts_whoever_made_it(desk):
    def strength(subagent_at):
        agent = lines(*bash("pytest", PASSING, timestamp=f"2026-11-02T{subagent_at}:00:00.000Z"))
        own = bash("pytest", FAILING, timestamp="2026-11-02T10:00:00.000Z")
        return claude(desk, *own, **{"subagents/agent-a.jsonl": agent}).strength

    assert (strength("09"), strength("11")) == (1, 2)


def test_what_the_tools_print_in_ci_is_read_too(desk):
    stream = [{"type": "system"}, *tool("a", "Agent", {}, "ok"), *bash("pytest", PASSING, parent_tool_use_id="a")]
    for text in (lines(*stream), json.dumps(stream, indent=2)):
        built = desk.build(transcript=desk.keep("session.json", text))
        assert (built.strength, "### Subagent 1 (depth 1)" in text_of(built)) == (2, True)
    ran = {"type": "command_execution", "command": "/bin/bash -lc pytest", "aggregated_output": FAILING}
    events = [{"type": "item.completed", "item": each} for each in (ran, {"type": "agent_message", "text": "Fine."})]
    built = desk.build(transcript=desk.keep("session.jsonl", lines(*events)))
    assert (built.strength, text_of(built).endswith("Fine.\n"), built.seen["authors"]) == (1, True, [{"tool": "codex"}])


def test_text_that_is_not_a_known_format_stays_whole(desk):
    for text in (f"It wrote:\n{lines(user('Hello'))}and stopped.\n", lines({"role": "user", "said": "Hello"})):
        assert text_of(desk.build(transcript=desk.keep("session.txt", text))) == text


def test_records_of_any_shape_are_tolerated(desk):
    odd = (None, 1, "x", [None, 1, {"type": []}], {"type": {}})
    fields = ("id", "name", "input", "content", "text", "thinking", "tool_use_id")
    kinds = ("text", "thinking", "tool_use", "tool_result")
    blocks = [assistant({"type": kind, **dict.fromkeys(fields, value)}) for kind in kinds for value in odd]
    assert text_of(claude(desk, *blocks, *map(user, odd), *odd, user("Last."))).endswith("Last.\n")
    fields = ("role", "content", "call_id", "name", "arguments", "output", "summary")
    kinds = ("message", "reasoning", "function_call", "function_call_output")
    items = [item(kind, **dict.fromkeys(fields, value)) for kind in kinds for value in odd]
    items += [{"type": kind, "payload": value} for kind in ("event_msg", "turn_context") for value in odd]
    assert text_of(codex(desk, *items, message("user", "Last."))).endswith("Last.\n")


def test_each_cut_is_recorded(desk):
    calls = [*tool("a", "Write", "A" * 1500 + "Z" * 1500, "😀" * 1500), *tool("b", "Read", "B" * 2000, "R" * 2001)]
    built = claude(desk, *calls, user("m" * 90_000), **{"subagents/agent-a.jsonl": lines(user("s" * 30_000))})
    text = text_of(built)
    assert f"{'A' * 960}\n[… 1080 characters cut …]\n{'Z' * 960}\n" in text
    assert f"]\n{'😀' * 1000}\n[… 1000 characters cut …]" in text
    assert f" {'B' * 2000}\n" in text
    assert built.gaps == ["transcript_cut", "subagent_cut", *FOUND, "tool_arguments_cut", "tool_result_cut"]
    assert built.summary["cuts"] == built.seen["cuts"]
    assert built.seen["cuts"][1] == {"what": "tool_result", "path": "transcripts/fix#1.md", "count": 2, "units": 1001}
    assert built.seen["cuts"][3]["units"] == len("### user\n\n") + 30_000 - 19_920
    assert 79_900 < len(text.partition("### Subagent")[0].encode("utf-16-le")) // 2 <= 80_000


def test_what_is_kept_outlives_the_original(desk, machine, monkeypatch):
    write(machine.folder / "given", {"session/subagents/agent-a.jsonl": lines(user("Helper saw red kite."))})
    kept = desk.keep("session.jsonl", lines(user("Go.")))
    assert desk.keep("session.jsonl", lines(user("Go."))) == kept
    logs = [
        desk.keep("test.log", text.encode(encoding)) for text, encoding in (("测试 red kite", "utf-16"), ("2", "ascii"))
    ]
    shutil.rmtree(machine.folder / "given")
    monkeypatch.setenv("NEW_SECRET", "red kite")
    built = desk.build(transcript=kept, logs=logs)
    assert text_of(built).endswith("Helper saw <REDACTED:NEW_SECRET>.\n")
    assert built.below("logs/") == {"test.log": "测试 <REDACTED:NEW_SECRET>", "test~2.log": "2"}
    assert len(os.listdir(machine.data / "attachments")) == 3


def test_references_are_not_trusted(desk, machine):
    kept, damaged = desk.keep("a.log", "kept"), desk.keep("b.log", "damaged")
    write(machine.data / "attachments", {f"{damaged['sha256']}.log": "other"})
    for odd in ({"sha256": "../store"}, {"sha256": "0" * 64}, str(machine.team / "teamai.yaml"), [1], damaged):
        built = desk.build(transcript=odd, logs=[odd, kept | {"name": "../../prompt.md"}])
        assert built.gaps == ["transcript_lost", "log_not_found", *FOUND, "transcript_not_found"]
        assert list(built.below("logs/").values()) == ["kept"]


@pytest.mark.parametrize("keep", [keep_log, keep_transcript])
def test_an_unreadable_file_is_refused(machine, keep):
    write(machine.folder, {"picture": b"\x89\0\1\2\3\0\0\0"})
    for name, cause in {"gone": "no such file", "team": "it is not a file", "picture": "it is not text"}.items():
        with pytest.raises(ScoringError, match=f"{name}` cannot be read: {cause}"):
            keep(machine.home, machine.folder / name, str)
    assert not machine.data.exists()


def test_a_recorded_transcript_reaches_a_lease_through_the_real_commands(desk, machine):
    write(machine.team, {"workflows/fix.yaml": workflow("fix", "id: fix, prompt: Fix it., scorers: [tidy]")})
    desk.change({"cart.py": "a = 1\n"}, {"cart.py": "a = 2\n"})
    session = write(machine.folder, {"s.jsonl": lines(user("Use red kite."), *bash("pytest", PASSING))}) / "s.jsonl"
    step = ("--workflow", "fix", "--step", "fix", "--range", "HEAD~1..HEAD", "--repo", desk.app)
    machine.json("runs", "record", *step, "--transcript", session, env={"WIKI_PASSWORD": "red kite"})
    session.unlink()
    can = {"judge": {"tools": ["claude"], "isolation": "best-effort"}}
    payload = json.dumps({"driver": {"kind": "test", "machine": "m", "workspace": "w", "can": can}})
    lease = json.loads(machine.run("score", "--next", "--stdin", input=payload).stdout)["data"]["lease"]
    prompt = (machine.folder / lease["prompt"]).read_text(encoding="utf-8")
    for part in ("Use <REDACTED:WIKI_PASSWORD>.", "\n+a = 2\n", '"test_evidence_strength": 3', '"gaps": []'):
        assert part in prompt


@pytest.mark.parametrize(("status", "strength"), [(0, 2), (1, 1)])
@pytest.mark.parametrize("form", ["wrapped", "headed"])
def test_codex_gives_the_exit_status_of_a_test_run(desk, form, status, strength):
    output = f"Wall time: 1 seconds\nProcess exited with code {status}\nOutput:\n{PASSING}"
    if form == "wrapped":
        output = json.dumps({"output": PASSING, "metadata": {"exit_code": status}})
    built = codex(desk, *function("c", "exec_command", {"cmd": "pytest"}, output))
    assert built.seen["tests"]["test_evidence_strength"] == strength
