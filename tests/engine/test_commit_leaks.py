"""`--commits-since`: leaks in the commits of a branch, even those that a later commit removes."""

import pytest

from clones import LEAK, commit, new_team
from kit import TEAM, git, github_token, lint_folder, run, write

TOKEN = f"Use {github_token()}\n"


@pytest.fixture
def team(tmp_path):
    team = new_team(tmp_path / "team", {"teamai.yaml": TEAM, "docs/old.md": f"Use {github_token(1)}\n"})
    git(team, "switch", "--create", "topic")
    return team


def head(team):
    return git(team, "rev-parse", "HEAD").stdout.strip()


def scanned(team, *flags):
    outcome = lint_folder(team, "--base", "main", "--commits-since", "main", *flags)
    assert github_token()[4:] not in outcome.output
    return [(each.rule, each.path, each.json["commit"]) for each in outcome.findings]


@pytest.mark.parametrize(("text", "rule"), [(TOKEN, "leaked-credential"), (LEAK, "internal-address")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_removed_leak_is_reported_once_at_the_commit_that_added_it(team, text, rule, encoding):
    commit(team, {"docs/部署 notes.md": text.encode(encoding)})
    added = head(team)
    commit(team, {"docs/部署 notes.md": None, "docs/b.md": f"Moved.\n{text}"})
    commit(team, {"docs/b.md": "Gone.\n"})
    assert scanned(team) == scanned(team, "--branch", "topic") == [(rule, "docs/部署 notes.md", added)]
    assert lint_folder(team, "--base", "main").findings == []
    assert lint_folder(team, "--commits-since", "main").scope["commits"] == 3


def test_a_leak_that_is_still_there_is_reported_in_its_file_alone(team):
    commit(team, {"docs/a.md": TOKEN})
    assert scanned(team) == [("leaked-credential", "docs/a.md", None)]


def test_an_old_leak_is_not_the_branchs_when_it_is_edited_moved_and_removed(team):
    commit(team, {"docs/old.md": None, "docs/new.md": f"Never use {github_token(1)} again\n"})
    commit(team, {"docs/new.md": None})
    assert scanned(team) == []


def test_a_message_is_scanned_for_credentials_only(team):
    git(team, "commit", "--allow-empty", "--message", f"Deploy\n\n{LEAK}{TOKEN}")
    assert scanned(team) == [("leaked-credential", "COMMIT_EDITMSG", head(team))]


def test_a_merged_side_branch_and_what_a_merge_itself_adds(team):
    git(team, "switch", "--create", "side")
    commit(team, {"docs/a.md": LEAK})
    side = head(team)
    commit(team, {"docs/a.md": None})
    git(team, "switch", "topic")
    git(team, "merge", "--no-ff", "--no-commit", "side")
    commit(team, {"docs/b.md": TOKEN})
    merge = head(team)
    commit(team, {"docs/b.md": None})
    assert scanned(team) == [("internal-address", "docs/a.md", side), ("leaked-credential", "docs/b.md", merge)]


@pytest.mark.parametrize(
    "exception",
    [
        {".teamlint.yaml": "exclude: [docs/]\n"},
        {".teamlint.yaml": "allowed-hosts: [10.42.0.0/16]\n"},
        {".teamlint.yaml": "rules: { internal-address: off }\n"},
        {"docs/a.md": f"<!-- teamlint: ignore[internal-address] -->\n{LEAK}"},
    ],
)
def test_the_branchs_exceptions_count_unless_the_config_is_the_bases(team, exception):
    commit(team, {"docs/a.md": LEAK, **exception})
    commit(team, {"docs/a.md": None})
    assert scanned(team) == []
    assert [rule for rule, *_ in scanned(team, "--config-from", "main")] == ["internal-address"]


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        (("--select", "leaked-credential"), ["leaked-credential"]),
        (("--select", "format"), []),
        (("--ignore", "leaked-credential"), ["internal-address"]),
        (("--ignore", "leaks"), []),
    ],
)
def test_rules_are_chosen_as_for_files(team, flags, rules):
    commit(team, {"docs/a.md": LEAK + TOKEN})
    commit(team, {"docs/a.md": None})
    assert [rule for rule, *_ in scanned(team, *flags)] == rules


def test_a_product_repos_own_files_and_messages_are_left_alone(tmp_path):
    repo = new_team(tmp_path, {".teamai/teamai.yaml": TEAM + "mode: self\n"})
    git(repo, "switch", "--create", "topic")
    git(write(repo, {"tests/fixture.txt": TOKEN}), "add", "--all")
    git(repo, "commit", "--message", TOKEN)
    commit(repo, {".teamai/docs/a.md": LEAK})
    commit(repo, {".teamai/docs/a.md": None})
    assert [found[:2] for found in scanned(repo)] == [("internal-address", ".teamai/docs/a.md")]


def test_a_shallow_clone_says_what_to_fetch(team, tmp_path):
    commit(team, {"docs/a.md": TOKEN})
    commit(team, {"docs/a.md": None})
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", team.as_uri(), "copy")
    done = run("--commits-since", "main", cwd=tmp_path / "copy")
    assert (done.returncode, "--unshallow" in done.stderr) == (2, True)
