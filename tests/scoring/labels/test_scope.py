"""What a verdict says it rests on, and the minimum of test evidence."""

import pytest

from kit import workflow, write
from scoring.kits.drivers import Driver, logged
from scoring.kits.machine import commit, tidy
from teamlint.scoring.labels.scope import describe

A = Driver()
PASSING = "tests/test_other.py ..\n===== 2 passed in 0.01s =====\n"
FAILING = "===== 1 failed, 1 passed in 0.01s =====\n"


def judged(machine, *flags, log=None, files=None, answer="ok", **judge):
    app = machine.folder / "app"
    commit(app, {"app.py": "a = 1\n"})
    commit(app, {"app.py": "a = 2\n"})
    write(machine.team, {"workflows/bugfix.yaml": workflow("bugfix", "id: fix, prompt: Fix it., scorers: [tidy]")})
    write(machine.team, files or {})
    flags += ("--log", write(machine.folder, {"test.log": log}) / "test.log") if log else ()
    machine.json(
        "runs", "record", "--workflow", "bugfix", "--step", "fix", "--repo", app, "--range", "HEAD~..HEAD", *flags
    )
    done = A.submit(A.lease(), answer, **judge)
    return done["data"]["label"], done["stderr"]


def test_a_verdict_states_its_scope(machine):
    verdict, _ = judged(machine, "--tool", "claude", log=PASSING)
    assert describe(verdict["scope"]) == (
        "saw the diff, the task, the commit messages, 1 repo file and 1 log, and could read 1 file; "
        "tests ran and passed; minor gaps: transcript_not_found; "
        "best-effort isolation; judge and author share a model family"
    )
    assert "scope" not in logged(machine)[0]


@pytest.mark.parametrize(
    ("author", "reported", "shared"),
    [(("--tool", "codex"), None, False), (("--tool", "codex"), "gpt-5", True), (("--tool", "opencode"), None, None)],
)
def test_whether_judge_and_author_share_a_family(machine, author, reported, shared):
    verdict, _ = judged(machine, *author, **({"model": reported} if reported else {}))
    assert verdict["scope"]["families"]["shared"] is shared


def test_a_check_that_was_not_run_is_named(machine):
    verdict, said = judged(machine, files={"scorers/tidy.md": tidy("check: {run: make test, protect: [tests/**]}")})
    assert describe(verdict["scope"]).startswith("the scorer's `check` was not run")
    assert ("its `check` was NOT run" in said, logged(machine)[0]["notRun"]) == (True, ["check"])


@pytest.mark.parametrize(
    ("log", "answer", "passed", "says"),
    [
        (PASSING, "ok", True, ""),
        (PASSING, "messy", False, "labelled `messy`"),
        (FAILING, "ok", False, "below the minimum strength of 2"),
        (None, "ok", False, "below the minimum strength of 2"),
        ("Everything went well.\n", "ok", False, "not recognised"),
    ],
)
def test_the_minimum_strength_outranks_the_judge(machine, log, answer, passed, says):
    config = {".teamlint.yaml": "minimum-test-strength: {tidy: 2}\n"}
    verdict, stderr = judged(machine, log=log, files=config, answer=answer)
    assert (verdict["label"], verdict["passed"], logged(machine)[0]["passed"]) == (answer, passed, passed)
    assert says in stderr
