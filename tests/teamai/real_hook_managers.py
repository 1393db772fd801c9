"""Following the advice of `hook install` under the real husky and lefthook."""

import json
import os
import subprocess
import sys

import pytest

from gate.pushing import BROKEN, SECRET, hooks
from kit import git, run, write


@pytest.fixture(autouse=True)
def on_path(tmp_path, member, monkeypatch):
    """A manager's config calls teamlint by name."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "teamlint").symlink_to(os.path.join(os.path.dirname(sys.executable), "teamlint"))
    (folder / "lefthook").symlink_to(next(member.modules.glob("lefthook-linux-*/bin/lefthook")))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def advice(team):
    return hooks("install", cwd=team.clone, status=1)["clones"][0]["next"]


def assert_guarded(team):
    assert hooks("install", cwd=team.clone)["complete"]
    report = json.loads(run("doctor", "--json", cwd=team.clone).stdout)
    assert [report["hook"]["installed"], report["pushGates"][0]["installed"]] == [True, True]
    team.commit({})
    team.push()
    write(team.clone, BROKEN)
    team.git("add", "--all")
    done = git(team.clone, "commit", "-m", "Break", check=False)
    assert (done.returncode, "unknown-scorer" in done.stdout + done.stderr) == (1, True)
    team.git("reset", "--hard")
    team.commit({"docs/a.md": SECRET})
    team.commit({"docs/a.md": None})
    done = git(team.clone, "push", check=False)
    assert (done.returncode, "leaked-credential" in done.stdout + done.stderr) == (1, True)


def test_husky(member, team):
    subprocess.run(["node", member.modules / "husky/bin.js"], cwd=team.clone, check=True)
    for name, step in zip((".husky/pre-commit", ".husky/pre-push"), advice(team), strict=True):
        assert name in step["text"]
        write(team.clone, {name: step["snippet"]})
    assert_guarded(team)


def test_lefthook(team):
    config = "pre-commit: { commands: { a: { run: 'true' } } }\npre-push: { commands: { a: { run: 'true' } } }\n"
    write(team.clone, {"lefthook.yml": config})
    subprocess.run(["lefthook", "install"], cwd=team.clone, check=True)
    commit, push = advice(team)
    line = push["text"].split("`")[1]
    write(team.clone, {"lefthook.yml": commit["snippet"] + push["snippet"], ".lefthook/pre-push/teamlint.sh": line})
    subprocess.run(["lefthook", "install"], cwd=team.clone, check=True)
    assert_guarded(team)
