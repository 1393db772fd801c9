"""What every forge's job does with a branch that `teamai push` made."""

import re

import pytest

from clones import ORIGIN, load, new_team
from kit import TEAM, github_token, run, skill
from scaffold.runners import NEW_FAULT, PUSH_BRANCH, run_cnb, run_command, run_job, run_step

NEW_SKILL = {"skills/release/SKILL.md": skill("release")}


def on_github(written, work):
    (*_, step) = load(written / ".github/workflows/teamlint.yml")["jobs"]["teamlint"]["steps"]
    github = {"ref": f"refs/heads/{PUSH_BRANCH}", "event.repository.default_branch": "main"}
    return run_step("lint", work, github=github, **step.get("with", {})), (work.parent / "summary").read_text()


def on_gitlab(written, work):
    done = run_job(written / ".gitlab/teamlint.yml", work, CI_COMMIT_BRANCH=PUSH_BRANCH)
    (artifact,) = load(written / ".gitlab/teamlint.yml")["teamlint"]["artifacts"]["paths"]
    assert (work / artifact).exists(), done.stderr
    return done, (work / artifact).read_text()


def on_cnb(written, work):
    done = run_cnb(written, work, "teamai/push/**", "push", PUSH_BRANCH)
    return done, done.stdout


def in_a_shell(written, work):
    done = run_command("sh .ci/teamlint.sh main", written, work)
    return done, done.stdout


RUNNERS = {"github": on_github, "gitlab": on_gitlab, "cnb": on_cnb, "shell": in_a_shell}


@pytest.fixture(params=RUNNERS)
def push(request, checkout, tmp_path):
    """The finished job, and the text in which it shows the impact."""

    def push_branch(files, then=None, root=""):
        team = {f"{root}teamai.yaml": TEAM}
        written = new_team(tmp_path / "written", team)
        run("init", root or ".", "--no-hook", "--ci", request.param, *ORIGIN, cwd=written)
        return RUNNERS[request.param](written, checkout(files, PUSH_BRANCH, then, team))

    return push_branch


def test_a_token_that_was_added_and_removed_fails(push):
    done, impact = push({"docs/key.md": f"Use {github_token()}.\n"}, then={"docs/key.md": None})
    assert done.returncode == 1, done.stderr
    assert all(words in done.stdout for words in ("leaked-credential", "docs/key.md", "is in commit"))
    assert github_token() not in done.stdout + done.stderr + impact


@pytest.mark.parametrize("root", ["", "our team's/"])
def test_an_old_fault_passes_and_the_impact_is_shown(push, root):
    done, impact = push({root + path: text for path, text in NEW_SKILL.items()}, root=root)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"(?m)^(\| added \||  \+) skill `?release", impact), impact


def test_a_branch_cannot_loosen_the_config_and_its_impact_is_still_shown(push):
    done, impact = push({**NEW_FAULT, **NEW_SKILL, ".teamlint.yaml": "rules: { leaks: off }\n"})
    assert (done.returncode, "docs/new.md" in done.stdout, "old.md" in done.stdout) == (1, True, False), done.stderr
    assert "release" in impact
