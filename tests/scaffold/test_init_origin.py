"""Which teamlint `init` pins, by how this one was installed."""

import json
import shutil
import subprocess
import sys

import pytest

from clones import REV, URL, commit, load, new_team
from kit import PROJECT, git, made_up
from scaffold.setting_up import init

pytestmark = pytest.mark.usefixtures("installed_from")


@pytest.fixture
def clone(tmp_path, installed_from):
    """A clone of the running code whose origin has its commit, and which pip is said to have installed."""
    folder = tmp_path / "my tools/teamlint"
    shutil.copytree(PROJECT / "linter", folder / "linter", ignore=shutil.ignore_patterns("__pycache__"))
    new_team(folder, {".gitignore": ""})
    git(folder, "remote", "add", "origin", URL)
    git(folder, "update-ref", "refs/remotes/origin/main", "HEAD")
    installed_from({"url": folder.as_uri(), "dir_info": {}})
    return folder


def head(folder):
    return git(folder, "rev-parse", "HEAD").stdout.strip()


def advice(outcome):
    return " ".join(step["text"] for step in outcome["next"])


def test_the_url_comes_from_the_install_without_its_login(repo, installed_from):
    url = URL.replace("//", f"//ci:{made_up(16)}@")
    installed_from({"url": url, "vcs_info": {"vcs": "git", "commit_id": "1" * 40}})
    init(repo)
    expected = [{"repo": URL, "rev": "1" * 40, "hooks": [{"id": "teamlint"}, {"id": "teamlint-push"}]}]
    assert load(repo / ".pre-commit-config.yaml")["repos"] == expected


def test_an_install_from_a_clone_with_no_origin_is_no_url(repo, installed_from):
    installed_from({"url": repo.as_uri(), "vcs_info": {"vcs": "git", "commit_id": "1" * 40}})
    assert init(repo)["teamlint"] is None


def test_a_real_install_from_a_clone_sets_up_everything(repo, teamlint_repo, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    clone, venv = tmp_path / "teamlint", tmp_path / "venv"
    git(tmp_path, "clone", teamlint_repo, clone)
    git(clone, "remote", "set-url", "origin", URL)
    git(repo, "remote", "add", "origin", "git@github.com:orchard/team.git")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", "."], cwd=clone, check=True)
    outcome = json.loads(subprocess.check_output([venv / "bin/teamlint", "init", "--json"], cwd=repo))
    assert (outcome["complete"], outcome["teamlint"]) == (True, {"url": URL, "rev": head(clone)})
    assert "teamlint's commit" not in advice(outcome)
    assert head(clone) in (repo / ".github/workflows/teamlint.yml").read_text()
    assert commit(repo, {}, check=False).returncode == 0


@pytest.mark.parametrize("details", [{}, {"editable": True}])
def test_the_url_of_the_clone_loses_its_login(repo, clone, installed_from, details):
    installed_from({"url": clone.as_uri(), "dir_info": details})
    git(clone, "remote", "set-url", "origin", URL.replace("//", f"//ci:{made_up(16)}@"))
    outcome = init(repo, "--ci", "gitlab")
    assert (outcome["complete"], outcome["teamlint"]) == (True, {"url": URL, "rev": head(clone)})
    assert made_up(16) not in str(outcome)


def test_a_commit_that_pip_recorded_outranks_the_present_one(repo, clone, installed_from):
    recorded = head(clone)
    installed_from({"url": clone.as_uri(), "vcs_info": {"vcs": "git", "commit_id": recorded}})
    commit(clone, {})
    assert init(repo)["teamlint"] == {"url": URL, "rev": recorded}


def test_an_unpushed_commit_is_to_be_pushed_if_it_is_pinned(repo, clone):
    commit(clone, {})
    assert "Push teamlint's commit" not in advice(init(repo, "--no-hook", "--ci", "none"))
    assert "Push teamlint's commit" not in advice(init(repo, "--no-hook", "--ci", "cnb", "--rev", REV))
    assert f"Push teamlint's commit {head(clone)[:7]}" in advice(init(repo))


def test_a_clone_that_has_moved_on_is_pinned_with_a_warning(repo, clone):
    commit(clone, {"linter/teamlint/errors.py": ""})
    git(clone, "update-ref", "refs/remotes/origin/main", "HEAD")
    outcome = init(repo)
    assert outcome["teamlint"]["rev"] == head(clone)
    assert "differs from this copy's" in advice(outcome)


@pytest.mark.parametrize("relative", [True, False])
def test_an_origin_that_is_a_folder_gives_no_ci(repo, clone, tmp_path, relative):
    git(clone, "remote", "set-url", "origin", "../.." if relative else tmp_path)
    outcome = init(repo, "--ci", "github")
    assert (outcome["teamlint"]["url"], outcome["complete"]) == (tmp_path.as_uri(), False)
    assert not (repo / ".github").exists()


def test_an_ssh_origin_needs_a_key_in_ci(repo, clone):
    git(clone, "remote", "set-url", "origin", "git@git.example.com:tools/teamlint.git")
    assert "SSH key" in advice(init(repo, "--ci", "gitlab"))


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (shutil.rmtree, "which is gone"),
        (lambda clone: shutil.rmtree(clone / ".git"), "cannot read as a clone"),
        (lambda clone: (clone / ".git").rename(clone.parent / ".git"), "no clone of teamlint"),
        (lambda clone: git(clone, "switch", "--orphan", "other"), "no clone of teamlint"),
        (lambda clone: git(clone, "remote", "remove", "origin"), "no `origin`"),
        (lambda clone: git(clone, "remote", "set-url", "origin", f"{URL}; make"), "no `origin`"),
    ],
)
def test_a_clone_that_gives_no_url_is_named_with_the_cause(repo, clone, change, says):
    change(clone)
    outcome = init(repo, "--ci", "github")
    assert (outcome["teamlint"], outcome["complete"]) == (None, False)
    assert (advice(outcome).count(says), str(clone) in advice(outcome)) == (1, True)
