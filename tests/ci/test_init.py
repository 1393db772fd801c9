"""`teamlint init`, in real clones with real commits."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from clones import LEAK, ORIGIN, REV, URL, commit, load, new_team
from kit import TEAM, git, lint_folder, made_up, run, write

EMBEDDED = TEAM + "mode: self\n"


@pytest.fixture(autouse=True)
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


def init(folder, *arguments):
    done = run("init", "--json", *arguments, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def paths(outcome, action):
    return [change["path"] for change in outcome["changes"] if change["action"] == action and change["path"]]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_guards(repo, root=""):
    """A clean commit passes, and a faulty one is stopped by one lint."""
    commit(repo, {f"{root}docs/a.md": "Fine.\n"})
    head = git(repo, "rev-parse", "HEAD").stdout
    done = commit(repo, {f"{root}docs/a.md": LEAK}, check=False)
    assert done.stderr.count("fail[internal-address]") == 1, done.stderr
    assert (done.returncode, git(repo, "rev-parse", "HEAD").stdout) == (1, head)


def pre_commit_install(repo):
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=repo, check=True)


def test_without_a_url_this_clone_is_guarded_and_no_url_is_made_up(repo):
    git(repo, "remote", "add", "origin", "git@github.com:orchard/team.git")
    done = run("init", cwd=repo)
    assert "skipped  CI: no git URL" in done.stdout
    assert "--url URL --rev" in done.stdout
    assert git(repo, "status", "--porcelain").stdout == "?? .teamlint.yaml\n"
    assert_guards(repo)


def test_the_config_is_valid_with_its_examples_switched_on(repo):
    init(repo)
    config = re.sub(r"(?m)^# (?= *[a-z-]+:)", "", (repo / ".teamlint.yaml").read_text())
    write(repo, {".teamlint.yaml": config})
    assert load(config).keys() == {"version", "tools", "oldest-teamai", "rules", "exclude"}
    assert lint_folder(repo).all == []


@pytest.mark.parametrize("flags", [(), (*ORIGIN, "--ci", "github"), (*ORIGIN, "--ci", "gitlab")])
def test_a_second_run_changes_nothing(repo, flags):
    assert init(repo, *flags)["complete"] == bool(flags)
    before = contents(repo)
    again = init(repo, *flags)
    assert (again["complete"], paths(again, "wrote")) == (bool(flags), [])
    assert contents(repo) == before
    assert lint_folder(repo).findings == []


def test_it_overwrites_nothing_and_says_what_to_add(repo):
    theirs = {
        ".teamlint.yaml": "profile: fast\n",
        ".pre-commit-config.yaml": "repos: []  # id: teamlint, one day\n",
        ".gitlab-ci.yml": "build: { script: make }\n",
        ".git/hooks/pre-commit": "#!/bin/sh\nmake lint\n",
    }
    outcome = init(write(repo, theirs), *ORIGIN)
    assert {path: (repo / path).read_text() for path in theirs} == theirs
    assert set(paths(outcome, "skipped")) == set(theirs) - {".teamlint.yaml"}
    snippets = "".join(step["snippet"] for step in outcome["next"])
    assert all(part in snippets for part in (URL, "check --staged", "local: .gitlab/teamlint.yml"))


def test_it_writes_through_no_link(repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (repo / ".github").symlink_to(outside)
    (repo / ".teamlint.yaml").symlink_to(outside / "config")
    assert not init(repo, *ORIGIN, "--ci", "github")["complete"]
    assert list(outside.iterdir()) == []


def test_a_file_in_the_way_is_named_and_the_rest_is_done(repo):
    outcome = init(write(repo, {".github": ""}), *ORIGIN, "--ci", "github")
    assert paths(outcome, "skipped") == [".github/workflows/teamlint.yml"]
    assert_guards(repo)


@pytest.mark.parametrize(
    ("root", "settings", "start"),
    [(".teamai/", EMBEDDED, "."), ("apps/web/.teamai/", EMBEDDED, "apps/web"), ("our team's/", TEAM, "our team's")],
)
def test_a_team_below_the_top(tmp_path, root, settings, start):
    repo = new_team(tmp_path / "product", {f"{root}teamai.yaml": settings, "src/hosts.md": LEAK})
    assert paths(init(repo, start), "wrote") == [f"{root}.teamlint.yaml", ".git/hooks/pre-commit"]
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
    advice = init(repo)["next"][-1]["snippet"].splitlines()[0]
    assert not (tmp_path / "hooks").exists()
    subprocess.run(advice.split(), cwd=repo, check=True)
    init(repo)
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


@pytest.mark.parametrize(
    ("remote", "written"),
    [
        ("git@github.com:gitlab/team.git", [".github/workflows/teamlint.yml"]),
        ("https://gitlab.example.com/github/team.git", [".gitlab/teamlint.yml", ".gitlab-ci.yml"]),
        ("https://git.example.com/github/team.git", []),
    ],
)
def test_ci_follows_the_remote(repo, remote, written):
    git(repo, "remote", "add", "origin", remote)
    outcome = init(repo, *ORIGIN, "--no-hook")
    assert (paths(outcome, "wrote"), outcome["complete"]) == ([".teamlint.yaml", *written], bool(written))


@pytest.mark.parametrize("url", ["https://github.com/orchard/teamlint", "git@github.com:orchard/teamlint.git"])
def test_a_teamlint_on_github_is_used_as_an_action(repo, url):
    init(repo, "--url", url, "--rev", REV, "--ci", "github")
    steps = load(repo / ".github/workflows/teamlint.yml")["jobs"]["teamlint"]["steps"]
    assert steps[1:] == [{"uses": f"orchard/teamlint@{REV}"}]


def test_the_url_comes_from_the_install_without_its_login(repo, installed_from):
    url = URL.replace("//", f"//ci:{made_up(16)}@")
    installed_from({"url": url, "vcs_info": {"vcs": "git", "commit_id": "1" * 40}})
    init(repo)
    expected = [{"repo": URL, "rev": "1" * 40, "hooks": [{"id": "teamlint"}]}]
    assert load(repo / ".pre-commit-config.yaml")["repos"] == expected


def test_an_install_from_a_local_clone_is_no_url(repo, installed_from):
    installed_from({"url": repo.as_uri(), "vcs_info": {"vcs": "git", "commit_id": "1" * 40}})
    assert init(repo)["teamlint"] is None


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--url", URL], "needs --rev"),
        (["--rev", REV], "needs --url"),
        (["--url", URL, "--rev", "v1; make"], "not a git revision"),
        (["--url", "teamlint", "--rev", REV], "neither a git URL nor a folder"),
        (["--url", URL.replace("//", f"//ci:{made_up(16)}@"), "--rev", REV], "holds a login"),
        (["nowhere"], "does not exist"),
    ],
)
def test_bad_input_writes_nothing(repo, arguments, says):
    before = contents(repo)
    done = run("init", *arguments, cwd=repo)
    assert (done.returncode, says in done.stderr, made_up(16) in done.stderr) == (2, True, False)
    assert contents(repo) == before


def test_it_needs_git(tmp_path):
    done = run("init", cwd=write(tmp_path / "loose", {"teamai.yaml": TEAM}))
    assert (done.returncode, "needs a git repository" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("line", "action"),
    [('echo "install teamlint"', "skipped"), ("pip install teamlint", "skipped"), ("teamlint check --staged", "kept")],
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


@pytest.mark.parametrize(("line", "counts"), [("echo try teamlint", False), ("teamlint check", True)])
def test_a_job_counts_only_if_it_runs_teamlint(repo, line, counts):
    write(repo, {".github/workflows/ci.yml": f"jobs: {{ a: {{ steps: [{{ name: teamlint, run: {line} }}] }} }}\n"})
    assert (".github/workflows/ci.yml" in paths(init(repo, *ORIGIN, "--ci", "github"), "kept")) == counts


@pytest.mark.parametrize("name", [".teamlint.yml", "teamlint.yaml"])
def test_a_misnamed_config_is_to_be_renamed(repo, name):
    outcome = init(write(repo, {name: "profile: fast\n"}))
    assert not (repo / ".teamlint.yaml").exists()
    assert f"Rename {name} to .teamlint.yaml." in [step["text"] for step in outcome["next"]]
