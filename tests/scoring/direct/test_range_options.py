"""`judge range`: the task, the preview, parts, reuse, recording and the formats for CI."""

import json
from threading import Barrier
from xml.etree import ElementTree

import pytest

from kit import write
from scoring.kits.machine import commit, tidy
from scoring.kits.model_server import Says, error
from scoring.kits.ranges import JUDGE, judge, report
from teamlint.scoring.labels.store import local_labels

TIDY = ("--scorer", "tidy")
LONG = "".join(f"line_{number} = {'BAD' if number == 9000 else number}\n" for number in range(18_000))


def by_content(request):
    return "messy" if "= BAD" in request.prompt else "ok"


def test_the_judge_is_told_the_task_and_the_commit_messages(machine, repo, server):
    commit(repo, {"app.py": "print(3)\n"}, "Print three\n\nTwo was too few.")
    task = write(machine.folder, {"task.txt": "\ufeff打印三。\r\nNothing else.\r\n"}) / "task.txt"
    judge(*TIDY, "--task", f"@{task}")
    assert "## task.md\n打印三。\nNothing else.\n" in server.requests[0].prompt
    assert "## commits.txt\n- Change\n\n- Print three\n\nTwo was too few.\n" in server.requests[0].prompt


def test_a_dry_run_shows_the_very_prompt_and_needs_no_judge(machine, repo, server):
    (preview,) = report(*TIDY, "--dry-run")[1]["prompts"]
    assert (server.requests, machine.data.exists()) == ([], False)
    judge(*TIDY)
    assert (preview["prompt"], preview["bytes"]) == (server.requests[0].prompt, len(preview["prompt"].encode()))
    done = machine.run("judge", "range", "main..HEAD", *TIDY, "--dry-run", cwd=repo, env=dict.fromkeys(server.env()))
    assert (done.returncode, "+print(2)" in done.stdout) == (0, True)
    assert f"tidy (no judge is set up): {preview['bytes']:,} bytes" in done.stdout


def test_the_worst_part_decides(repo, server):
    commit(repo, {"long.py": LONG})
    server.script = by_content
    status, document = report(*TIDY, "--reasoning")
    (label,) = document["labels"]
    assert (status, label["label"], label["scope"]["parts"], label["scope"]["gaps"]) == (1, "messy", 3, [])
    assert (label["reasoningText"][:18], document["usage"]["inputTokens"]) == ("Part 2 of 3, messy", 360)


def test_a_part_without_an_answer_leaves_no_label_and_only_it_is_asked_again(repo, server):
    commit(repo, {"long.py": LONG})
    server.script = ["ok", "ok", error(400), "ok"]
    status, document = report(*TIDY)
    assert (status, document["labels"], document["usage"]["inputTokens"]) == (2, [], 240)
    assert (report(*TIDY)[0], len(server.requests)) == (0, 4)


def test_a_diff_beyond_the_cap_is_not_judged(machine, repo, server):
    commit(repo, {"long.py": LONG})
    write(machine.user, {".config/teamlint/config.yaml": "prompt-budget: 50000\nmax-parts: 3\n"})
    status, document = report(*TIDY)
    assert (status, document["errors"][0]["code"], server.requests) == (2, "evidence_too_large", [])
    assert report(*TIDY, "--max-parts", 20)[0] == 0
    assert max(len(request.prompt) for request in server.requests) <= 50_000


def test_scorers_are_judged_at_the_same_time(repo, server):
    both = Barrier(2, timeout=60)
    server.script = lambda _: (both.wait(), "ok")[1]
    assert [each["scorer"] for each in report(*TIDY, "brief")[1]["labels"]] == ["tidy", "brief"]


@pytest.mark.parametrize(
    ("flags", "calls"),
    [((), 1), (("--no-cache",), 2), (("--task", "Go."), 2), (("--temperature", 0), 2), (("--model", "m-2"), 2)],
)
def test_only_the_same_question_is_not_asked_again(repo, server, flags, calls):
    report(*TIDY)
    (label,) = report(*TIDY, "--tool", "openai", "--model", "m-1", *flags, by=())[1]["labels"]
    assert (len(server.requests), "reused" in label, "usage" in label["judge"]) == (calls, calls == 1, calls == 2)


def test_a_recorded_range_feeds_the_report_and_calibration(machine, repo, server):
    machine.with_remote()
    log = write(machine.folder, {"t.log": "===== 3 passed in 0.1s =====\n"}) / "t.log"
    server.script = ["messy"]
    flags = (*TIDY, "--team", machine.team, "--record", "--task", "Print two.", "--log", log)
    document = report(*flags)[1]
    assert (document["published"], report(*flags)[1]["subject"]) == (True, document["subject"])
    assert len((machine.data / "scores/labels.jsonl").read_bytes().splitlines()) == 1
    (failing,) = machine.json("labels", "report")["failing"]["labels"]
    assert (failing["workflow"], failing["branch"]) == ("range", "work")
    assert machine.json("judge", "drain", *JUDGE)["labels"] == []
    which = ("--run", document["subject"]["runId"], "--step", "range", *TIDY)
    machine.json("labels", "set", *which, "--label", "ok")
    machine.json("labels", "case", *which)
    machine.json("calibrate", "tidy", *JUDGE)
    production, calibration = server.requests
    assert calibration.body == production.body
    assert len(local_labels(machine.home)) == 2


@pytest.fixture
def mixed(repo, server):
    """One scorer fails, one passes and one is not judged."""
    write(repo, {"scorers/safe.md": tidy(prompt="Is it safe?")})
    steps = {"Is it brief?": "ok", "Is it safe?": error(400, "<b>No</b>\n::error::x")}
    hostile = Says("messy", reasoning="@team </details>\n::warning::x")
    server.script = lambda request: next((step for text, step in steps.items() if text in request.prompt), hostile)
    return lambda *flags: judge(*TIDY, "brief", "safe", "--reasoning", *flags)


def test_junit(mixed):
    done = mixed("--format", "junit")
    suite = ElementTree.fromstring(done.stdout)
    outcomes = {case.get("name"): case[0].tag for case in suite.iter("testcase")}
    assert (done.return_value, suite.get("failures"), suite.get("errors")) == (2, "1", "1")
    assert outcomes == {"tidy": "failure", "brief": "system-out", "safe": "error"}


def test_github_with_markdown_beside_it(machine, mixed):
    done = mixed("--format", "github", "--report", f"markdown={machine.folder / 'summary.md'}")
    commands = [line.partition("::")[2].partition("::")[0] for line in done.stdout.splitlines() if line[:2] == "::"]
    assert commands == ["error title=teamlint tidy", "notice title=teamlint brief", "error title=teamlint safe"]
    summary = (machine.folder / "summary.md").read_text()
    assert "- **fail** `tidy`: `messy`" in summary
    assert "1 of 3 passed, 1 not judged" in summary
    assert ("`@team` \\</details\\>" in summary, "<b>" in summary.replace("\\<", "")) == (True, False)


def test_json_can_be_written_beside_the_text(machine, mixed):
    mixed("--report", f"json={machine.folder / 'out.json'}")
    assert json.loads((machine.folder / "out.json").read_text())["ok"] is False
