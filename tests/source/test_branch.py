"""`--branch`: a commit, straight from git's objects."""

import json

import pytest

from kit import git, lint_folder, run, scorer, write


@pytest.fixture
def origin(clone):
    """`main` is clean and checked out. `topic` has a broken scorer."""
    top = clone({"scorers/good.md": scorer()}, "origin")
    git(top, "config", "uploadpack.allowFilter", "true")
    git(top, "switch", "--create", "topic")
    git(write(top, {"scorers/bad.md": "No frontmatter here.\n"}), "add", "--all")
    git(top, "commit", "--message", "Add a scorer")
    git(top, "switch", "main")
    return top


def copy_of(origin, *options):
    git(origin.parent, "clone", *options, origin.as_uri(), "copy")
    return origin.parent / "copy"


def on(folder, ref):
    return [found.path for found in lint_folder(folder, "--branch", ref).findings]


def test_a_branch_is_linted_without_touching_the_checkout(origin):
    git(origin, "tag", "--annotate", "--message", "First", "v1", "topic")
    commit = git(origin, "rev-parse", "topic").stdout.strip()
    assert on(origin, "topic") == on(origin, "v1") == on(origin, commit[:10]) == ["scorers/bad.md"]
    assert on(origin, "main") == on(origin, "topic~1") == []
    assert git(origin, "status", "--short", "--branch").stdout == "## main\n"


def test_origin_is_tried_only_after_the_local_name(origin):
    copy = copy_of(origin)
    assert on(copy, "topic") == ["scorers/bad.md"]
    git(copy, "branch", "topic", "main")
    assert on(copy, "topic") == []


@pytest.mark.parametrize("options", [["--bare"], ["--mirror"], ["--no-checkout"], ["--depth=1", "--no-single-branch"]])
def test_other_kinds_of_clone(origin, options):
    assert on(copy_of(origin, *options), "topic") == ["scorers/bad.md"]


@pytest.mark.parametrize("source", [(), ("--staged",)])
def test_a_bare_clone_needs_a_branch(origin, source):
    done = run(*source, cwd=copy_of(origin, "--bare"))
    assert (done.returncode, "--branch REF" in done.stderr) == (2, True)


def test_a_partial_clone_reports_what_it_lacks_and_fetches_nothing(origin):
    copy = copy_of(origin, "--filter=blob:none")
    git(copy, "config", "protocol.file.allow", "always")
    before = git(copy, "count-objects", "-v").stdout
    found = lint_folder(copy, "--branch", "topic").only
    assert (found.rule, found.path, "--filter" in found.says) == ("unreadable-file", "scorers/bad.md", True)
    assert git(copy, "count-objects", "-v").stdout == before


def test_a_clone_without_trees_exits_2(origin):
    done = run("--branch", "topic", cwd=copy_of(origin, "--filter=tree:0"))
    assert (done.returncode, done.stderr.count("\n"), "partial clone" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("ref", ["topic", "origin/topic"])
def test_the_advice_for_an_unfetched_branch_works(origin, ref):
    copy = copy_of(origin, "--depth=1")
    done = run("--branch", ref, cwd=copy)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    git(copy, *done.stderr.partition(": git ")[2].split())
    assert on(copy, ref) == ["scorers/bad.md"]


@pytest.mark.parametrize("ref", ["", "--all", "-h", "main..topic", "^main", "main:scorers", "HEAD~9", "a;b"])
def test_what_is_no_commit_exits_2_and_offers_no_command(origin, ref):
    done = run(f"--branch={ref}", cwd=origin)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert f"`{ref}`" in done.stderr
    assert "git fetch" not in done.stderr


def test_review_stands_in_for_teamais_command(origin):
    done = run("review", "--branch", "topic", "--json", cwd=origin)
    report = json.loads(done.stdout)
    assert (done.returncode, report["branch"], report["ok"], report["scope"]["source"]) == (1, "topic", False, "branch")
    assert [(each["level"], each["check"], each["path"]) for each in report["findings"]] == [
        ("fail", "scorers", "scorers/bad.md")
    ]
    assert run("review", "--branch", "main", "--json", cwd=origin).returncode == 0
