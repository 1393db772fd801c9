"""`teamlint init`, in real clones with real commits."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from clones import LEAK, ORIGIN, REV, URL, commit, load, new_team
from kit import TEAM, git, github_token, lint_folder, made_up, run, write
from scaffold.setting_up import assert_guards, contents, init, paths

FORGES = ("github", "gitlab", "cnb", "shell")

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


@pytest.mark.parametrize("flags", [(), *((*ORIGIN, "--ci", forge) for forge in FORGES)])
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


@pytest.mark.parametrize("url", ["https://github.com/orchard/teamlint", "git@github.com:orchard/teamlint.git"])
def test_a_teamlint_on_github_is_used_as_an_action(repo, url):
    init(repo, "--url", url, "--rev", REV, "--ci", "github")
    steps = load(repo / ".github/workflows/teamlint.yml")["jobs"]["teamlint"]["steps"]
    assert steps[1:] == [{"uses": f"orchard/teamlint@{REV}"}]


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


def follow(step, folder):
    done = subprocess.run(["sh", "-ec", step["snippet"]], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def step_with(outcome, words):
    (step,) = [step for step in outcome["next"] if words in step["text"] + step["snippet"]]
    return step


@pytest.mark.parametrize("forge", FORGES)
@pytest.mark.parametrize("url", ["https://tools.acme.corp/teamlint.git", "git@10.42.7.3:tools/teamlint.git"])
def test_the_hook_accepts_what_it_writes_for_an_internal_url(repo, forge, url):
    init(repo, "--url", url, "--rev", "3f" * 20, "--ci", forge)
    done = commit(repo, {}, check=False)
    assert done.returncode == 0, done.stderr
    assert lint_folder(repo).findings == []
    assert len(lint_folder(repo, "--no-ignores").of("internal-address")) == 2
    assert_guards(repo)


@pytest.mark.parametrize(
    ("files", "url", "needed"),
    [
        ({}, URL, False),
        ({".teamlint.yaml": "internal-domains: [example.com]\n"}, "https://tools.example.com/teamlint.git", True),
        ({".teamlint.yaml": 'allowed-hosts: ["*.acme.corp"]\n'}, "https://git.acme.corp/teamlint.git", False),
        ({".teamlint.yaml": "rules: { internal-address: off }\n"}, "https://git.acme.corp/teamlint.git", False),
        ({".teamlint.yaml": "exclude: [.ci/]\n"}, "https://git.acme.corp/teamlint.git", False),
        ({"teamai.yaml": TEAM.replace("example.com", "acme.corp")}, "https://git.acme.corp/teamlint.git", False),
        ({"teamai.yaml": None, ".teamai/teamai.yaml": TEAM + "mode: self\n"}, "https://git.acme.corp/a.git", False),
    ],
)
def test_an_ignore_comment_is_written_only_where_it_is_needed(repo, files, url, needed):
    init(write(repo, files), "--url", url, "--rev", REV, "--ci", "shell", "--no-hook")
    assert ("teamlint: ignore" in (repo / ".ci/teamlint.sh").read_text()) == needed
    assert lint_folder(repo).findings == []


@pytest.mark.parametrize(
    ("remote", "repo_host", "allowed"),
    [
        ("git@GitLab.acme.corp:orchard/team.git", "git.example.com", ["gitlab.acme.corp"]),
        ("http://10.42.7.3:8080/orchard/team.git", "git.example.com", ["10.42.7.3"]),
        ("https://gitlab.acme.corp/orchard/team.git", "gitlab.acme.corp", None),
        ("https://gitlab.com/orchard/team.git", "git.example.com", None),
    ],
)
@pytest.mark.parametrize("root", ["", ".teamai/"])
def test_the_host_of_the_remote_is_no_leak(tmp_path, root, remote, repo_host, allowed):
    settings = TEAM.replace("git.example.com", repo_host) + ("mode: self\n" if root else "")
    repo = new_team(tmp_path / "team", {f"{root}teamai.yaml": settings})
    git(repo, "remote", "add", "origin", remote)
    init(repo)
    assert load(repo / root / ".teamlint.yaml").get("allowed-hosts") == allowed
    assert commit(repo, {f"{root}docs/start.md": f"Clone {remote} first.\n"}, check=False).returncode == 0


@pytest.mark.parametrize("on_path", [True, False])
@pytest.mark.parametrize("root", ["", "our team's/"])
def test_old_failures_are_counted_and_the_baseline_that_it_offers_accepts_them(tmp_path, monkeypatch, root, on_path):
    folders = [folder for folder in os.get_exec_path() if not shutil.which("teamlint", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent)] * on_path + folders))
    files = {f"{root}teamai.yaml": TEAM, f"{root}docs/a.md": LEAK, f"{root}docs/b.md": LEAK}
    repo = new_team(tmp_path / "team", files)
    outcome = init(repo, root or ".")
    assert (outcome["failures"], list(repo.rglob("*baseline*"))) == (2, [])
    step = step_with(outcome, "2 failures")
    assert step["snippet"].startswith("teamlint ") == on_path
    follow(step, repo)
    follow(step_with(outcome, "the new files"), repo)
    git(repo, "commit", "-m", "Set up teamlint")
    assert run("check", "--branch", "main", root or ".", cwd=repo).returncode == 0
    again = init(repo, root or ".")
    assert (again["failures"], "baseline" in str(again["next"])) == (0, False)


def test_files_that_git_ignores_are_added_all_the_same(repo):
    step = step_with(init(write(repo, {".gitignore": ".ci/\n"}), *ORIGIN, "--ci", "shell"), "the new files")
    follow(step, repo)
    assert ".ci/teamlint.sh" in git(repo, "ls-files").stdout


def test_old_credentials_are_to_be_revoked(repo):
    commit(repo, {"docs/a.md": f"Use {github_token()}.\n"})
    outcome = init(repo)
    assert "Revoke and remove the 1 credential first" in step_with(outcome, "1 failure")["text"]
    assert github_token() not in str(outcome)


def test_no_baseline_is_offered_for_a_faulty_config(repo):
    step = step_with(init(write(repo, {".teamlint.yaml": "profile: lax\n"})), "1 failure")
    assert ("Fix the 1 fault" in step["text"], "--update-baseline" in step["snippet"]) == (True, False)


def test_the_command_that_it_offers_for_an_unknown_host_completes_the_set_up(tmp_path):
    repo = new_team(tmp_path / "product", {"team/teamai.yaml": TEAM})
    follow(step_with(init(repo, "team", *ORIGIN, "--no-hook"), "--ci shell"), repo)
    assert git(repo, "status", "--porcelain", "-uall").stdout == "?? .ci/teamlint.sh\n?? team/.teamlint.yaml\n"
