"""The GitLab job that `init` writes."""

import json
import re
import subprocess
import sys

import pytest
from junitparser import JUnitXml

from clones import load
from scaffold.runners import NEW_FAULT, PUSH_BRANCH, run_job

MERGE_REQUEST = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_PROJECT_ID": "1"}


@pytest.fixture
def job_file(written):
    (include,) = load(written / ".gitlab-ci.yml")["include"]
    return written / include["local"]


def reported(job_file, work):
    names = load(job_file)["teamlint"]["artifacts"]["reports"]
    quality = [each["location"]["path"] for each in json.loads((work / names["codequality"]).read_text())]
    return quality, JUnitXml.fromfile(str(work / names["junit"])).failures


def test_it_is_valid(job_file):
    files = [job_file, job_file.parent.parent / ".gitlab-ci.yml"]
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "gitlab-ci", *files]
    assert subprocess.run(command).returncode == 0


def test_a_merge_request_fails_for_its_own_fault_whatever_its_config(job_file, checkout, hosted):
    work = checkout({**NEW_FAULT, ".teamlint.yaml": "rules: { leaks: off }\n"})
    done = run_job(job_file, work, install=True, **MERGE_REQUEST)
    assert done.returncode == 1, done.stderr
    assert reported(job_file, work) == (["docs/new.md", "docs/old.md"], 1)


def test_old_faults_do_not_fail_a_merge_request(job_file, checkout):
    work = checkout({})
    done = run_job(job_file, work, **MERGE_REQUEST)
    assert done.returncode == 0, done.stderr
    assert reported(job_file, work) == (["docs/old.md"], 0)


def test_a_fork_is_compared_with_the_target_project(job_file, checkout):
    work = checkout(NEW_FAULT)
    subprocess.run(["git", "remote", "remove", "origin"], cwd=work, check=True)
    fork = {"CI_PROJECT_ID": "2", "CI_MERGE_REQUEST_PROJECT_URL": (work.parent / "remote").as_uri()}
    assert run_job(job_file, work, **MERGE_REQUEST, **fork).returncode == 1
    assert reported(job_file, work)[1] == 1


def test_the_default_branch_is_linted_whole(job_file, checkout):
    work = checkout({}, "main")
    assert run_job(job_file, work, CI_COMMIT_BRANCH="main").returncode == 1
    assert reported(job_file, work) == (["docs/later.md", "docs/old.md"], 2)


def test_a_rule_picks_the_branches_of_teamai_push(job_file):
    (pattern,) = re.findall(r"=~ /(.*)/ ", job_file.read_text())
    branches = [PUSH_BRANCH, "teamai-reports", "teamai-learnings", f"old/{PUSH_BRANCH}"]
    assert [branch for branch in branches if re.search(pattern, branch)] == [PUSH_BRANCH]


def test_a_job_that_cannot_lint_fails(job_file, checkout):
    work = checkout({"teamai.yaml": None})
    done = run_job(job_file, work, CI_COMMIT_BRANCH="main")
    assert done.returncode != 0
    assert "No TeamAI team repo" in done.stderr
