"""The hook, installed by pre-commit and run by `git commit`."""

import subprocess
import sys

import pytest

from kit import TEAM, git, scorer, workflow, write

BROKEN = "No frontmatter here.\n"
SCORER = "scorers/tests.md"
SHIP = {"workflows/ship.yaml": workflow("ship", "id: a, prompt: Go., scorers: [tests]")}


def pre_commit(folder, *arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture
def hooked(tmp_path, shared, published, monkeypatch):
    """Makes a repo with the hook and these files staged. pre-commit builds one environment for all."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(shared / "pre-commit"))

    def make(files, arguments=()):
        hook = f"{{ id: teamlint, args: {list(arguments)} }}"
        rev = git(published, "rev-parse", "HEAD").stdout.strip()
        config = f"repos:\n  - repo: {published.as_uri()}\n    rev: '{rev}'\n    hooks: [{hook}]\n"
        top = write(tmp_path / "team", {".pre-commit-config.yaml": config, **files})
        git(top, "init")
        git(top, "add", "--all")
        done = pre_commit(top, "install", "--install-hooks", "-t", "pre-commit", "-t", "pre-merge-commit")
        assert done.returncode == 0, done.stdout
        return top

    return make


@pytest.fixture
def team(hooked):
    top = hooked({"teamai.yaml": TEAM, SCORER: scorer(), **SHIP})
    git(top, "commit", "--no-verify", "--message", "Start")
    return top


def assert_stopped(top, naming, *options, command="commit"):
    before = git(top, "rev-list", "--all").stdout
    done = git(top, command, "--message", "Change", *options, check=False)
    assert (done.returncode, git(top, "rev-list", "--all").stdout) == (1, before)
    assert "exit code: 1" in done.stderr
    assert naming in done.stderr


def assert_committed(top, *options):
    done = git(top, "commit", "--message", "Change", *options, check=False)
    assert (done.returncode, "Passed" in done.stderr) == (0, True), done.stderr


def test_a_first_commit(hooked):
    top = hooked({"teamai.yaml": TEAM, SCORER: BROKEN})
    assert_stopped(top, SCORER)
    git(write(top, {SCORER: scorer()}), "add", "--all")
    assert_committed(top)


def test_deleting_a_scorer_that_a_workflow_lists_is_stopped(team):
    git(team, "rm", SCORER)
    assert_stopped(team, "workflows/ship.yaml")


@pytest.mark.parametrize("intends_to_add", [False, True])
def test_a_workflow_whose_scorer_is_untracked_is_stopped(team, intends_to_add):
    tidy = workflow("tidy", "id: a, prompt: Go., scorers: [style]")
    git(write(team, {"workflows/tidy.yaml": tidy, "scorers/style.md": scorer()}), "add", "workflows")
    if intends_to_add:
        git(team, "add", "-N", "scorers")
    assert_stopped(team, "workflows/tidy.yaml")
    git(team, "add", "scorers")
    assert_committed(team)


def test_a_staged_fault_fixed_only_on_disk_is_stopped(team):
    git(write(team, {SCORER: BROKEN}), "add", "--all")
    assert_stopped(write(team, {SCORER: scorer()}), SCORER)
    assert (team / SCORER).read_text() == scorer()


def test_faults_that_are_not_staged_stop_nothing(team):
    git(write(team, {"docs/a.md": "Hello.\n"}), "add", "--all")
    assert_committed(write(team, {SCORER: BROKEN, "scorers/draft.md": BROKEN}))


def test_commit_all(team):
    assert_stopped(write(team, {SCORER: BROKEN}), SCORER, "--all")
    git(team, "add", "--all")
    assert_committed(write(team, {SCORER: scorer("samplingRate: 50")}), "--all")


def test_committing_named_paths_leaves_the_other_staged_files_out(team):
    tidy = workflow("tidy", "id: a, prompt: Go., scorers: [style]")
    git(write(team, {"workflows/tidy.yaml": tidy, "scorers/style.md": scorer()}), "add", "--all")
    assert_stopped(team, "workflows/tidy.yaml", "workflows/tidy.yaml")


def test_a_linked_worktree_has_its_own_index(team):
    linked = team.parent / "linked"
    git(team, "worktree", "add", linked)
    assert_stopped(write(linked, {SCORER: BROKEN}), SCORER, "--all")
    git(write(team, {SCORER: BROKEN}), "add", "--all")
    assert_committed(write(linked, {SCORER: scorer("samplingRate: 50")}), "--all")


def test_a_merge_of_two_sound_branches_can_be_stopped(team):
    git(team, "switch", "--create", "tidy")
    git(write(team, {"workflows/tidy.yaml": workflow("tidy", "id: a, prompt: Go., scorers: [tests]")}), "add", "--all")
    assert_committed(team)
    git(team, "switch", "main")
    git(team, "rm", SCORER, *SHIP)
    assert_committed(team)
    assert_stopped(team, "workflows/tidy.yaml", "tidy", command="merge")


@pytest.mark.parametrize(("root", "extra", "arguments"), [(".teamai", "mode: self\n", []), ("ai", "", ["ai"])])
def test_a_team_inside_a_product_repo(hooked, root, extra, arguments):
    top = hooked({f"{root}/teamai.yaml": TEAM + extra, f"{root}/{SCORER}": BROKEN, "src/app.py": "pass\n"}, arguments)
    assert_stopped(top / "src", f"{root}/{SCORER}")


def test_all_files_sees_unstaged_edits_but_no_untracked_file(team):
    done = pre_commit(write(team, {SCORER: BROKEN}), "run", "--all-files")
    assert (done.returncode, SCORER in done.stdout) == (1, True)
    assert pre_commit(team, "run").returncode == 0
    git(team, "add", "--all")
    assert pre_commit(write(team, {SCORER: scorer(), "scorers/draft.md": BROKEN}), "run", "--all-files").returncode == 0
    assert pre_commit(team, "run").returncode == 1
