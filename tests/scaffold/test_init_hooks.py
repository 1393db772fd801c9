"""The git hooks that `teamlint init` sets up, in real clones with real commits."""

import os
import shutil
import subprocess
import sys

import pytest

from clones import LEAK, ORIGIN, URL, commit, new_team
from gate.pushing import SECRET, Pair
from kit import TEAM, git, skill, write
from scaffold.setting_up import assert_guards, init, paths

pytestmark = pytest.mark.usefixtures("installed_from")

EMBEDDED = TEAM + "mode: self\n"


def pre_commit_install(repo, *options):
    subprocess.run([sys.executable, "-m", "pre_commit", "install", *options], cwd=repo, check=True)


def test_it_overwrites_nothing_and_says_what_to_add(repo):
    theirs = {
        ".teamlint.yaml": "profile: fast\n",
        ".pre-commit-config.yaml": "repos: []  # id: teamlint, one day\n",
        ".gitlab-ci.yml": "build: { script: make }\n",
        ".githooks/pre-commit": "#!/bin/sh\nmake lint\n",
    }
    git(repo, "config", "core.hooksPath", ".githooks")
    outcome = init(write(repo, theirs), *ORIGIN)
    assert {path: (repo / path).read_text() for path in theirs} == theirs
    assert set(paths(outcome, "skipped")) == set(theirs) - {".teamlint.yaml"}
    snippets = "".join(step["snippet"] for step in outcome["next"])
    assert all(part in snippets for part in (URL, "check --staged", "local: .gitlab/teamlint.yml"))


@pytest.mark.parametrize(
    ("root", "settings", "start"),
    [(".teamai/", EMBEDDED, "."), ("apps/web/.teamai/", EMBEDDED, "apps/web"), ("our team's/", TEAM, "our team's")],
)
def test_a_team_below_the_top(tmp_path, root, settings, start):
    repo = new_team(tmp_path / "product", {f"{root}teamai.yaml": settings, "src/hosts.md": LEAK})
    hooks = [".git/hooks/pre-commit", ".git/hooks/pre-push"]
    assert paths(init(repo, start), "wrote") == [f"{root}.teamlint.yaml", *hooks]
    assert_guards(repo, root)


def test_it_honours_a_hooks_path_and_puts_no_local_path_in_it(repo):
    git(repo, "config", "core.hooksPath", ".githooks")
    write(repo, {"docs/b.md": "Text.\n"})
    assert ".githooks/pre-commit" in paths(init(repo / "docs"), "wrote")
    assert sys.prefix not in (repo / ".githooks/pre-commit").read_text()
    assert_guards(repo)


def test_it_leaves_hooks_that_other_repositories_share(repo, tmp_path, monkeypatch):
    config = shutil.copy(os.environ["GIT_CONFIG_GLOBAL"], tmp_path / "gitconfig")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    git(repo, "config", "--global", "core.hooksPath", tmp_path / "hooks")
    init(repo)
    assert not (tmp_path / "hooks").exists()
    assert_guards(repo)


def test_a_linked_work_tree(repo, tmp_path):
    git(repo, "worktree", "add", tmp_path / "linked")
    init(tmp_path / "linked")
    assert_guards(tmp_path / "linked")


def test_a_branch_without_a_team_can_be_committed_to(repo):
    init(repo)
    git(repo, "switch", "--orphan", "reports")
    assert "not run" in commit(repo, {"stats/a.yaml": "uses: 1\n"}).stderr


def test_a_hook_that_lost_teamlint_stops_the_commit_until_init_runs_again(repo, tmp_path, monkeypatch):
    init(repo)
    git(repo, "config", "teamlint.python", tmp_path / "removed")
    folders = [folder for folder in os.get_exec_path() if not shutil.which("teamlint", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    done = commit(repo, {}, check=False)
    assert (done.returncode, "nothing was checked" in done.stderr) == (1, True)
    init(repo)
    assert_guards(repo)


def test_beside_pre_commit_with_other_hooks(repo):
    commit(repo, {".pre-commit-config.yaml": "repos: []\n"})
    pre_commit_install(repo)
    assert ".git/hooks/pre-commit.legacy" in paths(init(repo), "wrote")
    assert_guards(repo)


def test_real_pre_commit_runs_the_shared_hook_once(tmp_path, hosted, monkeypatch):
    repo = new_team(tmp_path / "product", {"team/teamai.yaml": TEAM})
    init(repo, "team", *ORIGIN)
    monkeypatch.delenv("PYTHONPATH")
    pre_commit_install(repo)
    assert "Passed" in commit(repo, {}).stderr
    assert_guards(repo, "team/")


def test_a_teammate_with_only_pre_commit_sees_warnings_and_cannot_push_a_leak(tmp_path, hosted, monkeypatch):
    pair = Pair(tmp_path)
    init(pair.clone, *ORIGIN)
    monkeypatch.delenv("PYTHONPATH")
    pre_commit_install(pair.clone, "--overwrite")
    warned = commit(pair.clone, {"skills/release/SKILL.md": skill("release", "See [the list](missing.md).")})
    assert "warn[" in warned.stderr
    assert "pre-commit names only one" in pair.push()
    pair.commit({"docs/a.md": SECRET})
    pair.commit({"docs/a.md": None})
    done = git(pair.clone, "push", check=False)
    assert (done.returncode, "fail[leaked-credential]" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("line", "action"),
    [('echo "install teamlint"', "wrote"), ("pip install teamlint", "wrote"), ("teamlint check --staged", "kept")],
)
def test_a_hook_counts_only_if_it_runs_teamlint(repo, line, action):
    hook = write(repo, {".git/hooks/pre-commit": f"#!/bin/sh\n{line}\n"}) / ".git/hooks/pre-commit"
    hook.chmod(0o755)
    assert ".git/hooks/pre-commit" in paths(init(repo), action)


def test_a_hook_that_is_listed_for_another_stage_does_not_count(repo):
    config = f"repos: [{{ repo: {URL}, rev: v1, hooks: [{{ id: teamlint, stages: [manual] }}] }}]\n"
    outcome = init(write(repo, {".pre-commit-config.yaml": config}), *ORIGIN)
    assert ".pre-commit-config.yaml" in paths(outcome, "skipped")
    assert any("`stages`" in step["text"] for step in outcome["next"])
