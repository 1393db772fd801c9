"""`--staged`: exactly what the commit will hold."""

import json

import pytest

from kit import TEAM, git, lint_folder, run, scorer, workflow, write

BROKEN = "No frontmatter here.\n"
SHIP = {"workflows/ship.yaml": workflow("ship", "id: a, prompt: Go., scorers: [tests]")}
TESTS = {"scorers/tests.md": scorer()}


def staged(folder):
    return [found.path for found in lint_folder(folder, "--staged").findings]


def reported(done):
    return [finding["path"] for finding in json.loads(done.stdout)["findings"] if finding["level"] != "info"]


def test_the_index_counts_and_the_disk_does_not(clone):
    top = write(clone({"scorers/a.md": scorer(), "scorers/b.md": scorer()}), {"scorers/a.md": BROKEN})
    git(top, "add", "--all")
    write(top, {"scorers/a.md": scorer(), "scorers/b.md": BROKEN, "scorers/c.md": BROKEN})
    assert staged(top) == staged(top / "scorers") == ["scorers/a.md"]
    assert lint_folder(top, "--staged").scope["source"] == "staged"


def test_a_staged_deletion_breaks_an_untouched_file(clone):
    top = clone(SHIP | TESTS)
    git(top, "rm", "--cached", "scorers/tests.md")
    assert staged(top) == ["workflows/ship.yaml"]


def test_intent_to_add_is_not_in_the_commit(clone):
    top = write(clone(SHIP), TESTS)
    git(top, "add", "-N", "scorers/tests.md")
    assert staged(top) == ["workflows/ship.yaml"]
    git(top, "add", "scorers/tests.md")
    assert staged(top) == []


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_before_the_first_commit(tmp_path, object_format):
    git(write(tmp_path, {"teamai.yaml": TEAM, "scorers/a.md": BROKEN}), "init", f"--object-format={object_format}")
    done = run("--staged", cwd=tmp_path)
    assert (done.returncode, "among the staged files" in done.stderr) == (2, True)
    git(tmp_path, "add", "--all")
    assert staged(tmp_path) == ["scorers/a.md"]


def test_a_merge_conflict_stops_staged_and_is_a_finding_on_disk(clone):
    top = clone({})
    for branch in ("ours", "theirs"):
        git(top, "switch", "--create", branch, "main")
        git(write(top, {"teamai.yaml": f"{TEAM}description: {branch}\n"}), "commit", "--all", "--message", branch)
    git(top, "merge", "ours", check=False)
    done = run("--staged", cwd=top)
    assert (done.returncode, "`teamai.yaml` has an unresolved merge conflict" in done.stderr) == (2, True)
    assert "merge conflict marker" in lint_folder(top).only.says


@pytest.fixture
def other_index(clone):
    """A clean repo, with a second index that holds a broken scorer."""
    top = write(clone({}, "outer/team"), {"scorers/a.md": BROKEN})
    clean = (top / ".git/index").read_bytes()
    git(top, "add", "--all")
    (top / ".git/index").rename(top / ".git/next")
    (top / ".git/index").write_bytes(clean)
    return top


def test_the_index_that_git_names_is_read(other_index):
    assert staged(other_index) == []
    for index in (".git/next", str(other_index / ".git/next")):
        done = run("--staged", "--json", cwd=other_index, env={"GIT_INDEX_FILE": index})
        assert reported(done) == ["scorers/a.md"]


@pytest.mark.parametrize("names_git_dir", [True, False])
@pytest.mark.parametrize("other", ["beside", "outer/team/inside", "outer"])
def test_a_hooks_variables_do_not_reach_another_repo(other_index, clone, other, names_git_dir):
    elsewhere = clone({"scorers/b.md": BROKEN}, other)
    env = {"GIT_INDEX_FILE": str(other_index / ".git/next")}
    if names_git_dir:
        env["GIT_DIR"] = str(other_index / ".git")
    assert reported(run("check", elsewhere, "--staged", "--json", cwd=other_index, env=env)) == ["scorers/b.md"]


@pytest.mark.parametrize("option", [("--staged",), ("--branch", "main")])
@pytest.mark.parametrize(("env", "remedy"), [({}, "inside a clone"), ({"PATH": ""}, "Install git")])
def test_without_git_it_says_what_is_missing(tmp_path, option, env, remedy):
    done = run(*option, cwd=write(tmp_path, {"teamai.yaml": TEAM}), env=env)
    assert (done.returncode, done.stderr.count("\n"), remedy in done.stderr) == (2, 1, True)


def test_a_damaged_index_exits_2(clone):
    done = run("--staged", cwd=write(clone({}), {".git/index": "damaged"}))
    assert (done.returncode, done.stderr.count("\n"), "Repair the repository" in done.stderr) == (2, 1, True)
