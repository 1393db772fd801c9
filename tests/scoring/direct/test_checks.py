"""A scorer's `check`, on a range and on recorded passes."""

import json
import os
import shutil

import pytest

from kit import git, github_token, workflow, write
from scoring.kits.drivers import Driver, logged
from scoring.kits.machine import commit, tidy
from scoring.kits.ranges import JUDGE, judge, report

CHECKED = ("--scorer", "checked")


@pytest.fixture
def check(machine, repo):
    """Gives the team and the repo a scorer with this command. The base has a test that the work does not meet."""
    for name in ("sh", "cat", "env"):
        (machine.bin / name).symlink_to(shutil.which(name, path=os.defpath))
    git(repo, "checkout", "-q", "main")
    commit(
        repo,
        {"tests/run.sh": "echo the real test; exit 3\n", "tests/gone.txt": "a\r\n", ".gitattributes": "* text=auto\n"},
    )
    git(repo, "checkout", "-q", "-B", "work")
    commit(repo, {"tests/run.sh": "exit 0\n", "tests/gone.txt": None, "tests/added.txt": "x\n", "app.py": "print(2)\n"})

    def define(command, more="", protect="tests/**"):
        text = tidy(f"check: {{ run: {json.dumps(command)}, protect: ['{protect}'] }}{more}")
        write(machine.team, {"scorers/checked.md": text})
        write(repo, {"scorers/checked.md": text})

    return define


def test_it_runs_only_when_the_user_says_so(machine, check, server):
    marker = machine.folder / "ran"
    check(f"echo > {marker}")
    status, document = report(*CHECKED)
    assert (status, document["errors"][0]["code"], server.requests) == (2, "check_not_run", [])
    done = judge(*CHECKED, "--skip-checks")
    assert (done.return_value, "CHECK NOT RUN" in done.stdout, "NOT run" in done.stderr) == (0, True, True)
    assert (judge(*CHECKED, "--run-checks", "--dry-run").return_value, marker.exists()) == (0, False)
    write(machine.user, {".config/teamlint/config.yaml": "run-checks: true\n"})
    (label,) = report(*CHECKED)[1]["labels"]
    assert (marker.exists(), label["decidedBy"], "notRun" in label["scope"]) == (True, "judge", False)


def test_a_team_cannot_supply_that_setting(machine, check, monkeypatch):
    check("true")
    write(machine.team, {"config/teamlint/config.yaml": "run-checks: true\n"})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(machine.team / "config"))
    assert report(*CHECKED)[0] == 0
    monkeypatch.setenv("__TEAMAI_ENV_KEYS", "XDG_CONFIG_HOME")
    assert report(*CHECKED)[0] == 2


def test_with_its_tests_put_back_it_fails_and_no_model_is_asked(repo, check, server):
    check("sh tests/run.sh")
    status, document = report(*CHECKED, "--run-checks", "--reasoning")
    (label,) = document["labels"]
    assert (status, label["label"], label["judge"], label["decidedBy"]) == (1, "messy", {"kind": "stage"}, "check")
    assert (label["reasoningText"], server.requests) == ("The check `sh tests/run.sh` exited 3.\n\nthe real test", [])
    assert (repo / "tests/run.sh").read_text() == "exit 0\n"


def test_it_sees_the_commit_and_no_key(machine, repo, check, monkeypatch):
    out = machine.folder / "seen"
    write(repo, {"app.py": "uncommitted\n", "untracked": ""})
    monkeypatch.setenv("GH_TOKEN", github_token())
    monkeypatch.setenv("BUILD_MODE", "quick")
    check(f"(echo * tests/*; cat app.py; git remote; env) > {out}; echo x > app.py")
    assert report(*CHECKED, "--run-checks")[0] == 0
    files, code, *variables = out.read_text().splitlines()
    assert (files, code) == ("app.py later.py scorers tests tests/gone.txt tests/run.sh", "print(2)")
    names = {line.partition("=")[0] for line in variables}
    assert ("BUILD_MODE" in names, {name for name in names if "KEY" in name or "TOKEN" in name}) == (True, set())
    assert (repo / "app.py").read_text() == "uncommitted\n"


@pytest.mark.parametrize("command", ["no-such-program", "kill -9 $$", "exit 126"])
def test_a_check_that_could_not_run_gives_no_label(check, server, command):
    check(command)
    status, document = report(*CHECKED, "--run-checks")
    assert (status, document["labels"], document["errors"][0]["code"]) == (2, [], "check_could_not_run")
    assert server.requests == []


def test_stages_can_leave_it_out(check):
    check("exit 1", "\nstages: [ci]")
    assert report(*CHECKED)[0] == 0


def test_a_shallow_clone_is_enough(machine, repo, check):
    check("sh tests/run.sh")
    git(machine.folder, "clone", "-q", "--depth=2", repo.as_uri(), "shallow")
    flags = ("--repo", machine.folder / "shallow", "--team", machine.team, "--run-checks")
    assert report(*CHECKED, *flags, range="HEAD~..HEAD")[0] == 1


@pytest.fixture
def recorded(machine, repo, check):
    def record(command):
        check(command)
        write(machine.team, {"workflows/w.yaml": workflow("w", "id: fix, prompt: Fix it., scorers: [checked]")})
        machine.json("runs", "record", "--workflow", "w", "--step", "fix", "--repo", repo, "--range", "main..HEAD")

    return record


def test_drain_leaves_the_work_open_until_its_check_may_run(machine, recorded, server):
    recorded("sh tests/run.sh")
    done = machine.run("judge", "drain", *JUDGE)
    assert (done.returncode, "check_not_run" in done.stderr) == (1, True)
    (verdict,) = machine.json("judge", "drain", *JUDGE, "--run-checks")["labels"]
    assert (verdict["passed"], logged(machine)[0]["judge"], server.requests) == (False, {"kind": "stage"}, [])
    assert machine.json("judge", "drain", *JUDGE, "--run-checks")["labels"] == []


def test_a_driver_gets_the_lease_once_the_check_has_passed(machine, recorded):
    recorded("true")
    driver = Driver(flags=("--team", machine.team))
    write(machine.user, {".config/teamlint/config.yaml": "run-checks: true\n"})
    driver.submit(driver.lease())
    assert (logged(machine)[0]["decidedBy"], "notRun" in logged(machine)[0]) == ("judge", False)


def test_no_variable_that_is_named_like_a_secret_reaches_it(machine, check, monkeypatch):
    secret = {"AZURE_PAT", "APIKEY", "DB_PASS", "PGPASSWD", "MYSQL_PWD", "NPM_CONFIG__AUTH", "PRIVATEKEY"}
    ordinary = {"TOKENIZERS_PARALLELISM", "KEYBOARD_LAYOUT", "AUTHOR", "PYTHONPATH"}
    for name in secret | ordinary:
        monkeypatch.setenv(name, "x")
    check(f"env > {machine.folder / 'seen'}")
    judge(*CHECKED, "--run-checks")
    names = {line.partition("=")[0] for line in (machine.folder / "seen").read_text().splitlines()}
    assert names & (secret | ordinary) == ordinary


@pytest.mark.parametrize(("glob", "warns"), [("test/**", True), ("tests/**", False), ("tests/added.*", False)])
def test_a_glob_that_protects_nothing_warns(check, glob, warns):
    check("true", protect=glob)
    assert ("matches no file" in judge(*CHECKED, "--run-checks").stderr) is warns


def test_a_pass_without_the_check_is_marked_and_does_not_undo_its_failure(machine, repo, check):
    check("sh tests/run.sh")
    judge(*CHECKED, "--record", "--skip-checks")
    document = machine.json("labels", "report")
    assert (document["scorers"][0]["passed"], "check_not_run" in [gap["code"] for gap in document["gaps"]]) == (1, True)
    assert "passed, check not run" in machine.run("labels", "list").stdout
    judge(*CHECKED, "--record", "--run-checks")
    judge(*CHECKED, "--record", "--skip-checks", by=("--tool", "openai", "--model", "m-2"))
    (row,) = machine.json("labels", "report")["scorers"]
    assert (row["passed"], row["total"], row["byStage"]) == (0, 1, 1)
