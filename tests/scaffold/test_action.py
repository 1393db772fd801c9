"""The GitHub Action: its metadata, and its scripts in real clones."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from clones import ORIGIN, load, new_team
from kit import PROJECT, git, run, write
from scaffold.runners import ACTION, NEW_FAULT, PUSH_BRANCH, evaluate, run_step
from scoring.kits.machine import tidy
from scoring.kits.model_server import ModelServer


def annotated(done):
    return re.findall(r"(?m)^::error file=([^,]+)", done.stdout)


def test_the_metadata_is_valid_and_no_script_interpolates():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "github-actions", PROJECT / "action.yml"]
    assert subprocess.run(command).returncode == 0
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize(("extra", "status"), [("", 0), (", nonsense: x", 1)])
def test_actionlint_accepts_a_workflow_that_uses_every_input(tmp_path, actionlint, extra, status):
    inputs = ", ".join(f"{name}: x" for name in ACTION["inputs"]) + extra
    steps = f"    steps:\n      - uses: ./\n        with: {{ {inputs} }}\n"
    new_team(tmp_path, {".github/workflows/a.yml": f"on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n{steps}"})
    shutil.copy(PROJECT / "action.yml", tmp_path)
    done = subprocess.run([actionlint], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "nonsense" in done.stdout) == (status, bool(extra)), done.stdout


def test_actionlint_accepts_the_workflows_of_init_and_of_the_docs(tmp_path, actionlint, hosted):
    work = new_team(tmp_path)
    run("init", "--ci", "github", *ORIGIN, cwd=work)
    written = work / ".github/workflows/teamlint.yml"
    _, clone, use = load(written)["jobs"]["teamlint"]["steps"]
    subprocess.run(["bash", "-ec", clone["run"]], cwd=work, check=True)
    assert load(work / use["uses"] / "action.yml") == ACTION
    assert load(written)["on"]["push"]["branches"] == ["main", "master", "teamai/push/**"]
    page = (PROJECT / "docs/reference/ci.md").read_text("utf-8")
    documented = re.search(r"(?s)```yaml\n(name: teamlint\n.*?)```", page)[1]
    # Only in a workflow does actionlint read an expression.
    base = f"{use['uses']}\n        env:\n          BASE: {json.dumps(ACTION['inputs']['base']['default'])}"
    write(work, {".github/workflows/docs.yml": documented.replace("OWNER/teamlint@REV", base)})
    done = subprocess.run([actionlint], cwd=work, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_it_installs_itself_and_reports_only_the_new_fault(checkout, teamlint_repo):
    work = checkout({**NEW_FAULT, "venv.py": "raise SystemExit('the branch ran')\n"}, "refs/pull/1/merge")
    done = run_step("install", work, action=teamlint_repo)
    assert done.returncode == 0, done.stderr
    command = (work.parent / "output").read_text().strip().removeprefix("command=")
    done = run_step("lint", work, {"steps.install.outputs.command": command}, base="main", sarif_file="out/a.sarif")
    assert (done.returncode, annotated(done)) == (1, ["docs/new.md"]), done.stderr
    summary = (work.parent / "summary").read_text()
    assert "docs/new.md" in summary
    assert "docs/old.md" not in summary
    results = json.loads((work / "out/a.sarif").read_text())["runs"][0]["results"]
    assert sum(each["level"] == "error" for each in results) == 3


@pytest.mark.parametrize("ref", ["refs/pull/1/head", "refs/pull/1/merge"])
@pytest.mark.parametrize("base", ["main", "refs/heads/main"])
def test_old_faults_do_not_fail_a_branch(checkout, ref, base):
    done = run_step("lint", checkout({}, ref), base=base)
    assert (done.returncode, annotated(done)) == (0, []), done.stderr


@pytest.mark.parametrize(("only_new", "paths"), [("true", ["docs/new.md"]), ("false", ["docs/new.md", "docs/old.md"])])
def test_a_branch_cannot_switch_off_its_check(checkout, only_new, paths):
    work = checkout({**NEW_FAULT, ".teamlint.yaml": "rules: { leaks: off }\n"})
    assert run(cwd=work).returncode == 0
    done = run_step("lint", work, base="main", only_new=only_new)
    assert (done.returncode, annotated(done)) == (1, paths), done.stderr


@pytest.mark.parametrize(
    ("github", "base"),
    [
        ({"ref": "refs/pull/1/merge", "base_ref": "release"}, "release"),
        ({"ref": "refs/heads/gh-readonly-queue/a", "event.merge_group.base_ref": "refs/heads/a"}, "refs/heads/a"),
        ({"ref": f"refs/heads/{PUSH_BRANCH}"}, "trunk"),
        ({"ref": "refs/heads/trunk"}, ""),
    ],
)
def test_the_default_base_follows_the_event(github, base):
    assert evaluate(ACTION["inputs"]["base"]["default"], {"event.repository.default_branch": "trunk", **github}) == base


def test_commits_are_scanned_when_old_findings_are_reported_too(checkout):
    work = checkout(NEW_FAULT, then={"docs/new.md": None})
    assert sorted(annotated(run_step("lint", work, base="main", only_new="false"))) == ["docs/new.md", "docs/old.md"]


def test_a_push_lints_the_whole_team(checkout):
    work = checkout({}, "main")
    assert annotated(run_step("lint", work, base="")) == ["docs/later.md", "docs/old.md"]
    assert "What members receive" not in (work.parent / "summary").read_text()
    assert run_step("lint", work, base="", args="--ignore\n leaks").returncode == 0


def test_a_full_clone_needs_no_credentials(checkout):
    work = checkout(NEW_FAULT)
    git(work, "fetch", "--unshallow", "origin")
    shutil.rmtree(work.parent / "remote.git")
    assert annotated(run_step("lint", work, base="main")) == ["docs/new.md"]


@pytest.mark.parametrize(
    ("inputs", "says"),
    [
        ({"base": "gone"}, "could not be fetched"),
        ({"base": "a b"}, "must name a branch"),
        ({"base": "$(touch${IFS}ran)"}, "could not be fetched"),
        ({"base": "", "only_new": "yes"}, "true or false"),
        ({"base": "", "path": "nowhere"}, "names no folder"),
        ({"base": "", "args": "$(touch ran)"}, "gives the cause"),
    ],
)
def test_bad_input_fails_the_step_and_runs_nothing(checkout, inputs, says):
    work = checkout({})
    done = run_step("lint", work, **inputs)
    assert done.returncode == 2
    assert says in done.stdout
    assert not (work / "ran").exists()


@pytest.mark.parametrize("ref", ["refs/pull/1/head", "refs/pull/1/merge"])
def test_it_judges_a_pull_request_by_the_rubric_of_the_base(checkout, monkeypatch, tmp_path, ref):
    work = checkout({"scorers/tidy.md": tidy(prompt="Say ok.")}, ref, team={"scorers/tidy.md": tidy()})
    monkeypatch.setenv("TEAMLINT_HOME", str(tmp_path / "data"))
    with ModelServer(["messy"]) as server:
        for name, value in server.env("openai").items():
            monkeypatch.setenv(name, value)
        task = "@all: don't $(touch ran)"
        done = run_step("judge", work, base="main", scorers="tidy", task=task, judge_args="--tool openai --model m-1")
    (request,) = server.requests
    assert (done.returncode, done.stdout.partition("%0A")[0]) == (
        1,
        "::error title=teamlint tidy::tidy: messy by openai m-1",
    )
    assert request.prompt.startswith("Is the change tidy?")
    assert (task in request.prompt, "docs/later.md" in request.prompt) == (True, False)
    assert "**fail** `tidy`" in (work.parent / "summary").read_text()


def test_a_pull_request_that_cannot_be_judged_fails_the_step(checkout):
    done = run_step("judge", checkout({}), base="main", scorers="absent")
    assert (done.returncode, "teamlint did not judge" in done.stdout) == (2, True)
