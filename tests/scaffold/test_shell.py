"""The script for any CI, and CNB's pipelines, which call it."""

import shutil

import pytest

from kit import PROJECT, git
from scaffold.runners import NEW_FAULT, SCRIPT, run_cnb, run_command

LINE = f"sh {SCRIPT} main"


def test_the_docs_give_the_line_that_these_tests_run():
    assert f"`{LINE}`" in (PROJECT / "docs/reference/ci.md").read_text("utf-8")


def test_it_installs_teamlint_and_leaves_nothing_behind(written, checkout, hosted):
    work = checkout({**NEW_FAULT, "venv.py": "raise SystemExit('the branch ran')\n"})
    before = set(work.parent.iterdir())
    done = run_command(LINE, written, work, install=True)
    assert (done.returncode, "docs/new.md" in done.stdout) == (1, True), done.stderr
    assert set(work.parent.iterdir()) == before


@pytest.mark.parametrize(("files", "status"), [({}, 0), (NEW_FAULT, 1)])
def test_a_pull_request_on_cnb_is_compared_with_its_target(written, checkout, files, status):
    work = checkout(files, "refs/pull/1/merge")
    git(work.parent / "remote.git", "branch", "-m", "main", "master")
    done = run_cnb(written, work, "master", "pull_request", "master")
    assert (done.returncode, "old.md" in done.stdout) == (status, False), done.stderr


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_the_default_branch_is_linted_whole(written, checkout, is_overtaken):
    work = checkout({}, "main")
    if is_overtaken:
        git(work.parent / "remote.git", "update-ref", "refs/heads/main", "refs/pull/1/merge")
    done = run_cnb(written, work, "main", "push", "main")
    assert (done.returncode, "docs/old.md" in done.stdout) == (1, True), done.stderr


def test_a_full_clone_needs_no_credentials(written, checkout):
    work = checkout(NEW_FAULT)
    git(work, "fetch", "--unshallow", "origin")
    shutil.rmtree(work.parent / "remote.git")
    done = run_command(LINE, written, work)
    assert (done.returncode, "docs/new.md" in done.stdout, "copy of it is used" in done.stderr) == (1, True, True)


@pytest.mark.parametrize(
    ("argument", "says"),
    [("", "Name the branch"), ("''", "Name the branch"), ("gone", "did not run"), ("'$(touch ran)'", "did not run")],
)
def test_a_bad_branch_fails_and_runs_nothing(written, checkout, argument, says):
    work = checkout({})
    done = run_command(f"sh {SCRIPT} {argument}", written, work)
    assert (done.returncode != 0, says in done.stderr, (work / "ran").exists()) == (True, True, False)


def test_a_branch_that_cannot_be_linted_fails(written, checkout):
    done = run_command(LINE, written, checkout({"teamai.yaml": None}))
    assert (done.returncode, "No TeamAI team repo" in done.stderr) == (2, True)
