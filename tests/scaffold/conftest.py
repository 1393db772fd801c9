import json
import shutil
import subprocess

import pytest

from clones import LEAK, ORIGIN, commit, new_team
from kit import PROJECT, git, run, write
from scaffold.runners import PUSH_BRANCH


@pytest.fixture(scope="session")
def teamlint_repo(tmp_path_factory):
    """This project as a git repository of its own, tagged as the tests pin it."""
    repo = tmp_path_factory.mktemp("teamlint")
    for folder in ("linter", "schemas"):
        shutil.copytree(PROJECT / folder, repo / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / file, repo)
    new_team(repo, {".gitignore": ""})
    git(repo, "tag", "v0.1.0")
    return repo


@pytest.fixture
def hosted(teamlint_repo, monkeypatch):
    """Has git serve the made-up URL of teamlint from that repository."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{teamlint_repo.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://git.example.com/tools/teamlint.git")


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """A team with the files that `init` writes for GitLab and for CNB, whose script is that of any other CI."""
    repo = new_team(tmp_path_factory.mktemp("team"))
    for forge in ("gitlab", "cnb"):
        assert run("init", "--no-hook", "--ci", forge, *ORIGIN, cwd=repo).returncode == 0
    return repo


@pytest.fixture
def checkout(tmp_path):
    """Proposes a change to a team that has an old fault, and checks it out one commit deep, as CI does."""

    def check_out(files, ref="refs/pull/1/head", then=None, team=None):
        author, remote, work = new_team(tmp_path / "author", team), tmp_path / "remote.git", tmp_path / "work"
        commit(author, {"docs/old.md": LEAK})
        git(author, "switch", "-c", "change")
        commit(author, files)
        commit(author, {"docs/more.md": "More.\n", **(then or {})})
        git(author, "switch", "main")
        commit(author, {"docs/later.md": LEAK.replace("19", "21")})
        git(author, "switch", "-c", "merged")
        git(author, "merge", "--no-edit", "change")
        git(tmp_path, "init", "--bare", remote)
        git(author, "push", remote, "main", "change:refs/pull/1/head", "merged:refs/pull/1/merge")
        git(author, "push", remote, f"change:refs/heads/{PUSH_BRANCH}")
        git(tmp_path, "init", work)
        git(work, "remote", "add", "origin", remote.as_uri())
        git(work, "fetch", "--depth=1", "origin", ref)
        git(work, "checkout", "--detach", "FETCH_HEAD")
        assert git(work, "rev-list", "--count", "HEAD").stdout == "1\n"
        return work

    return check_out


@pytest.fixture(scope="session")
def actionlint(request):
    if found := shutil.which("actionlint"):
        return found
    prefix = request.config.cache.mkdir("actionlint") / "env"
    program = prefix / "bin/actionlint"
    if not program.exists():
        if not shutil.which("micromamba"):
            pytest.skip("actionlint is not on PATH, and neither is micromamba, which would install it")
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "actionlint"], check=True)
    return program


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Stands in for pip's record of this teamlint, which at first says that it came from a folder."""

    def record(document):
        files = {"METADATA": "Name: teamlint\nVersion: 0.1.0\n", "direct_url.json": json.dumps(document)}
        write(tmp_path / "site/teamlint-0.1.0.dist-info", files)

    record({"url": tmp_path.as_uri(), "dir_info": {}})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    return record


@pytest.fixture
def repo(tmp_path):
    return new_team(tmp_path / "team")
