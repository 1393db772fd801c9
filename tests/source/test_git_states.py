"""Clones in states where a plain reading gives a wrong answer: distrusted, blobless, sparse or merging."""

import json
import os
import shlex
import shutil

import pytest

from clones import LEAK, commit, new_team
from kit import PROJECT, TEAM, git, github_token, lint_folder, run, skill, write

# Git's own switch for testing a repository of another owner.
ANOTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


def follow(advice, folder, env=None):
    """Runs the git command that ends a message."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (env or {}).items():
            patch.setenv(name, value)
        git(folder, *shlex.split(advice.rpartition(": git ")[2]))


@pytest.fixture
def hidden_token(tmp_path):
    team = new_team(tmp_path / "a team", {"teamai.yaml": TEAM, ".gitignore": ".env\n"})
    git(write(team, {".env": f"TOKEN={github_token()}\n"}), "add", "--force", ".env")
    git(team, "commit", "--message", "Add settings")
    return team


def test_a_distrusted_clone_with_an_ignored_file_does_not_pass(hidden_token, tmp_path):
    config = shutil.copy(os.environ["GIT_CONFIG_GLOBAL"], tmp_path / "gitconfig")
    env = {**ANOTHER_OWNER, "GIT_CONFIG_GLOBAL": str(config)}
    done = run(cwd=hidden_token, env=env)
    assert (done.returncode, "`.env`" in done.stderr, done.stdout) == (2, True, "")
    follow(done.stderr, tmp_path, env)
    done = run(cwd=hidden_token, env=env)
    assert (done.returncode, "leaked-credential" in done.stdout) == (1, True)


def test_a_distrusted_clone_that_ignores_nothing_is_linted(tmp_path):
    done = run("--json", cwd=new_team(tmp_path, {"teamai.yaml": TEAM, "docs/a.md": LEAK}), env=ANOTHER_OWNER)
    report = json.loads(done.stdout)
    assert (done.returncode, "safe.directory" in report["scope"]["notChecked"][0]) == (1, True)


def test_without_git_an_ignored_file_is_named_as_not_checked(hidden_token):
    (gap,) = json.loads(run("--json", cwd=hidden_token, env={"PATH": ""}).stdout)["scope"]["notChecked"]
    assert "`.env`" in gap
    assert "Install git" in gap


@pytest.fixture
def blobless(tmp_path):
    """A branch edits a skill that has an old fault. The clone has only the branch's version of it."""
    origin = new_team(tmp_path / "origin", {"teamai.yaml": TEAM, "skills/ship/SKILL.md": skill("ship", LEAK)})
    commit(origin, {".teamlint.yaml": "rules: { format: warn }\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "switch", "--create", "topic")
    commit(origin, {"skills/ship/SKILL.md": skill("ship", LEAK + "More.\n"), ".teamlint.yaml": "version: 1\n"})
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "copy")
    return tmp_path / "copy"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check --base main", 0),
        ("check --config-from main", 1),
        ("impact main", 0),
        ("impact main HEAD", 0),
        ("show --branch main", 0),
    ],
)
def test_a_blobless_clone_says_what_to_fetch(blobless, command, status):
    done = run(*command.split(), cwd=blobless)
    assert (done.returncode, done.stdout, "partial clone" in done.stderr) == (2, "", True)
    follow(done.stderr, blobless)
    done = run(*command.split(), cwd=blobless)
    assert (done.returncode, done.stderr) == (status, "")


def test_a_blobless_clone_needs_no_base_for_a_branch_without_findings(blobless):
    write(blobless, {"skills/ship/SKILL.md": skill("ship")})
    done = run("--base", "main", "--json", cwd=blobless)
    assert done.returncode == 0
    assert "breaking and risky changes. This partial clone lacks" in json.loads(done.stdout)["scope"]["notChecked"][0]


@pytest.fixture(params=[(), ("--sparse-index",), ("--no-cone",)])
def sparse(tmp_path, request):
    team = new_team(shutil.copytree(PROJECT / "fixtures/clean", tmp_path / "team"), {"docs/old.md": LEAK})
    whole = lint_folder(team)
    git(team, "sparse-checkout", "set", *request.param, "workflows")
    assert not (team / "scorers").exists()
    return team, whole


def test_a_sparse_checkout_gives_the_findings_of_a_whole_one(sparse):
    team, whole = sparse
    assert lint_folder(team).output == whole.output
    assert json.loads(run("impact", "main", "--json", cwd=team).stdout)["changed"] is False


def test_a_sparse_checkout_sees_its_own_edits(sparse):
    team, _ = sparse
    land = team / "workflows/land.yaml"
    land.write_text(land.read_text().replace("readable", "gone"))
    assert [found.rule for found in lint_folder(team, "--base", "main").findings] == ["unknown-scorer"]


def test_a_fix_leaves_files_outside_a_sparse_checkout_alone(tmp_path):
    team = new_team(tmp_path, {"teamai.yaml": TEAM, "skills/ship/SKILL.md": "\n" + skill("ship"), "docs/a.md": "A.\n"})
    assert lint_folder(team).only.json["fix"]
    git(team, "sparse-checkout", "set", "docs")
    done = run("--fix", "--unsafe-fixes", cwd=team)
    assert (done.stderr, (team / "skills").exists()) == ("Fixed nothing.\n", False)


@pytest.mark.parametrize("source", [(), ("--staged",)])
def test_a_merge_in_progress_is_not_blamed_for_what_it_takes_in(tmp_path, source):
    team = new_team(tmp_path)
    git(team, "switch", "--create", "topic")
    commit(team, {"docs/mine.md": LEAK})
    git(team, "switch", "main")
    commit(team, {"docs/theirs.md": LEAK.replace("19", "20"), "skills/ship/SKILL.md": skill("ship")})
    git(team, "switch", "topic")
    git(team, "merge", "--no-commit", "main")
    assert [found.path for found in lint_folder(team, "--base", "main", *source).findings] == ["docs/mine.md"]
    assert "ship" not in run("impact", "main", cwd=team).stdout
