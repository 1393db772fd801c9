"""Building blocks for tests of labels: storing them, and reading a bare remote."""

import json
import subprocess

from click.testing import CliRunner

from kit import git
from scoring.kits.machine import commit
from teamlint.cli.group import teamlint
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.publish import publish
from teamlint.scoring.labels.store import Verdict
from teamlint.scoring.setup import open_setup

BRANCH = "teamai-reports"
MONTH = "scores/unknown/2026-11.jsonl"


def keep(machine, *labels, reasoning=None, scope=None):
    with journal.locked(machine.home):
        journal.commit(machine.home, [Verdict(each, reasoning, scope) for each in labels])


def send(machine, member=None):
    with open_setup(machine.team) as setup:
        return publish(setup, member)


def labels_command(*arguments):
    """In this process. An error is raised."""
    return CliRunner().invoke(teamlint, ["labels", *arguments], standalone_mode=False, catch_exceptions=False)


def line(label):
    return json.dumps(label, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def remote_file(remote, path=MONTH):
    return subprocess.run(["git", "show", f"{BRANCH}:{path}"], cwd=remote, check=True, capture_output=True).stdout


def remote_labels(remote, path=MONTH):
    return [json.loads(each) for each in remote_file(remote, path).splitlines()]


def remote_paths(remote):
    return git(remote, "ls-tree", "-rz", "--name-only", BRANCH).stdout.split("\0")[:-1]


def report(remote, files):
    """Someone else adds a commit to the branch. Returns their clone."""
    folder = remote.parent / "theirs"
    git(remote.parent, "init", "-q", folder)
    if git(remote, "branch", "--list", BRANCH).stdout:
        git(folder, "pull", "-q", remote, BRANCH)
    commit(folder, files)
    git(folder, "push", "-q", remote, f"HEAD:refs/heads/{BRANCH}")
    return folder


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin:$PATH\n{body}\n")
    path.chmod(0o755)
    return path
