"""`judge session`."""

import json
import os
import re

from kit import github_token, write
from scoring.kits.drivers import logged
from scoring.kits.ranges import JUDGE
from scoring.kits.transcripts import SESSION, assistant, lines, message, meta, rollout, user

TIDY = ("--scorer", "tidy", *JUDGE)


def claude(said="Done.", id=SESSION, **fields):
    return lines(user("Fix the cart.", sessionId=id, **fields), assistant(said, sessionId=id, **fields))


def judge(machine, *arguments):
    done = machine.run("judge", "session", *arguments, *TIDY, "--json")
    return done.returncode, json.loads(done.stdout)


def test_a_session_gets_a_label_of_teamais_shape(machine, server):
    machine.with_remote()
    files = {"copy.jsonl": claude(f"Used {github_token()}."), "codex.jsonl": lines(meta("c-1"), message("user", "Go."))}
    write(machine.folder, files)
    server.script = lambda request: "messy" if "Go." in request.prompt else "ok"
    status, document = judge(machine, *(machine.folder / name for name in files))
    subjects = [{"platform": "claude-code", "sessionId": SESSION}, {"platform": "codex", "sessionId": "c-1"}]
    assert (status, [each["subject"] for each in document["labels"]], document["published"]) == (1, subjects, True)
    keys = {"scorer", "rubric", "label", "score", "passed", "source", "subject", "judge", "scoredAt"}
    assert [(set(each), each["source"]) for each in logged(machine)] == [(keys, "session")] * 2
    assert all(github_token() not in request.prompt for request in server.requests)
    assert machine.json("labels", "report")["scorers"][0]["total"] == 2
    reviewed = machine.run("labels", "review", "--failing", input="a")
    assert ("Go." in reviewed.stdout, logged(machine)[-1]["judge"]) == (True, {"kind": "human"})


def test_a_session_is_judged_once_for_a_rubric(machine, server):
    file = write(machine.folder, {"s.jsonl": claude()}) / "s.jsonl"
    assert (judge(machine, file, "--no-record")[0], logged(machine)) == (0, [])
    assert [judge(machine, file)[0] for _ in range(2)] == [0, 0]
    assert (len(server.requests), len(logged(machine))) == (1, 1)


def test_no_part_of_a_long_session_goes_unseen(machine, server):
    turns = [assistant(f"Step {number}. {'BAD' * (number == 150)} " + "word " * 200) for number in range(300)]
    file = write(machine.folder, {"s.jsonl": lines(user("Go."), *turns)}) / "s.jsonl"
    server.script = lambda request: "messy" if "BAD" in request.prompt else "ok"
    assert (judge(machine, file)[0], len(server.requests)) == (1, 2)


def test_a_file_that_is_no_session_costs_the_others_nothing(machine, server):
    write(machine.folder, {"notes.txt": "Hello.\n", "s.jsonl": claude()})
    status, document = judge(machine, *(machine.folder / name for name in ("notes.txt", "gone", "s.jsonl")))
    codes = [each["code"] for each in document["errors"]]
    assert (status, codes, len(document["labels"])) == (2, ["evidence_empty", "attachment_unreadable"], 1)


def test_the_newest_sessions_of_a_project(machine, server):
    app, other = machine.folder / "my.app", machine.folder / "my.app2"

    def stored(folder, id, **fields):
        return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(folder))}/{id}.jsonl", claude(
            id, id, cwd=str(folder), **fields
        )

    def of_codex(folder, id, parent=None):
        return f".codex/{rollout(id)}", lines(meta(id, parent, cwd=str(folder)), message("user", id))

    oldest_first = [
        *(stored(app, "old"), stored(app / "web", "below"), of_codex(app, "codex"), stored(app, "new")),
        *(stored(other, "beside"), of_codex(other, "elsewhere"), of_codex(app, "child", "codex")),
        stored(app, "agent-1", isSidechain=True),
    ]
    for age, (path, text) in enumerate(oldest_first):
        os.utime(write(machine.user, {path: text}) / path, (1000 + age, 1000 + age))
    document = judge(machine, "--newest", 3, "--repo", app)[1]
    assert [each["subject"]["sessionId"] for each in document["labels"]] == ["new", "codex", "below"]
    done = machine.run("judge", "session", "--newest", 3, *TIDY)
    assert (done.returncode, "There is no Claude Code or Codex session" in done.stderr) == (2, True)


def test_the_middle_of_a_long_edit_is_seen(machine, server):
    content = "x = 1\n" * 1000 + "BAD()\n" + "y = 2\n" * 1000
    call = {"type": "tool_use", "id": "t1", "name": "Write", "input": {"file_path": "a.py", "content": content}}
    record = {"type": "assistant", "message": {"role": "assistant", "content": [call]}}
    judge(machine, write(machine.folder, {"s.jsonl": lines(user("Go."), record)}) / "s.jsonl")
    assert "BAD()" in server.requests[0].prompt


def test_a_subagents_transcript_does_not_stand_for_its_session(machine, server):
    files = {"agent.jsonl": claude(isSidechain=True), "child.jsonl": lines(meta("c-2", "c-1"), message("user", "Go."))}
    status, document = judge(machine, *(write(machine.folder, files) / name for name in files))
    assert (status, logged(machine), server.requests) == (2, [], [])
    assert ["a subagent's transcript" in each["message"] for each in document["errors"]] == [True, True]
