"""`teamlint init`, in real clones with real commits."""

import re

import pytest

from ci.setting_up import assert_guards, contents, init, paths
from clones import ORIGIN, REV, URL, load
from kit import TEAM, git, lint_folder, made_up, run, write

pytestmark = pytest.mark.usefixtures("installed_from")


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


@pytest.mark.parametrize(("line", "counts"), [("echo try teamlint", False), ("teamlint check", True)])
def test_a_job_counts_only_if_it_runs_teamlint(repo, line, counts):
    write(repo, {".github/workflows/ci.yml": f"jobs: {{ a: {{ steps: [{{ name: teamlint, run: {line} }}] }} }}\n"})
    assert (".github/workflows/ci.yml" in paths(init(repo, *ORIGIN, "--ci", "github"), "kept")) == counts


@pytest.mark.parametrize("name", [".teamlint.yml", "teamlint.yaml"])
def test_a_misnamed_config_is_to_be_renamed(repo, name):
    outcome = init(write(repo, {name: "profile: fast\n"}))
    assert not (repo / ".teamlint.yaml").exists()
    assert f"Rename {name} to .teamlint.yaml." in [step["text"] for step in outcome["next"]]
