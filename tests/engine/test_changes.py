"""When the rules about a change run, and how one change is accepted."""

import json
import shutil
import sys

import pytest

from kit import ALIASES, PROJECT, TEAM, agent, aliases, commit, git, lint_folder, run, write

HOOKS = "hooks/hooks.yaml"
ACCEPT = "# teamlint: ignore[command-changed]"


def hooks(**lines):
    """Each hook's command, which may start with a comment for the line above it."""
    text = "hooks:\n"
    for id, line in lines.items():
        comment, _, command = line.rpartition("\n")
        text += f"  - id: {id}\n    description: A hook.\n    event: Stop\n    {comment}\n    command: {command}\n"
    return {HOOKS: text}


@pytest.fixture
def team(tmp_path):
    return commit(tmp_path / "team", {"teamai.yaml": TEAM, **hooks(a="make a", b="make b")})


def staged(team, edits, *arguments):
    git(write(team, edits), "add", "-A")
    return lint_folder(team, "--staged", *arguments)


def rules(outcome):
    return [found.rule for found in outcome.findings]


def test_staged_compares_with_head_and_still_reports_old_faults(team):
    commit(team, {"docs/hosts.md": "Use db.orchard.corp.\n"})
    outcome = staged(team, hooks(a="make all", b="make b"))
    assert (rules(outcome), outcome.scope["compared"]) == (["internal-address", "command-changed"], True)
    assert rules(lint_folder(team, "--staged", "--base", "HEAD")) == ["command-changed"]


def test_an_edit_that_is_not_staged_is_no_change(team):
    assert rules(lint_folder(write(team, hooks(a="make all")), "--staged")) == []


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_branch_and_the_working_tree_agree(tmp_path, object_format):
    git(tmp_path, "init", f"--object-format={object_format}")
    commit(tmp_path, {".teamai/teamai.yaml": TEAM + "mode: self\n", f".teamai/{HOOKS}": hooks(a="make a")[HOOKS]})
    git(tmp_path, "switch", "-c", "topic")
    commit(tmp_path, {f".teamai/{HOOKS}": hooks(a="make all")[HOOKS]})
    on_disk, in_git = (lint_folder(tmp_path, "--base", "main", *more) for more in ((), ("--branch", "topic")))
    assert on_disk.only.json == in_git.only.json


def test_a_file_behind_a_link_is_compared(team):
    write(team, {HOOKS: None, "shared.yaml": hooks(a="make a")[HOOKS]})
    (team / HOOKS).symlink_to("../shared.yaml")
    commit(team)
    assert len(staged(team, {"shared.yaml": hooks(a="make all")[HOOKS]}).of("command-changed")) == 1


def test_a_merge_answers_only_for_what_neither_parent_had(team):
    git(team, "switch", "-c", "topic")
    commit(team, hooks(a="make all", b="make b"))
    git(team, "switch", "main")
    commit(team, {"docs/a.md": "Text.\n"})
    git(team, "merge", "--no-commit", "topic")
    assert rules(lint_folder(team, "--staged")) == []
    assert staged(team, hooks(a="make all", b="make more")).only.marked == "make more"


def test_the_scope_says_when_there_was_nothing_to_compare_with(tmp_path):
    git(write(tmp_path, {"teamai.yaml": TEAM, **hooks(a="make")}), "init")
    first = staged(tmp_path, {})
    assert (first.brief, first.scope["compared"]) == ([], False)
    assert "no earlier revision" in first.scope["notChecked"][0]
    plain = lint_folder(tmp_path).scope
    assert (plain["compared"], plain["notChecked"]) == (False, [])
    assert "nothing to compare with" in run("check", "-v", cwd=tmp_path).stdout
    assert "give --base or --staged" in lint_folder(tmp_path, "--select", "new-host").scope["notChecked"][0]


def test_a_team_can_raise_the_level(team):
    commit(team, {".teamlint.yaml": "rules: { risk: fail }\n"})
    assert staged(team, hooks(a="make all")).status == 1


def test_a_comment_accepts_one_change(team):
    assert staged(team, hooks(a=f"{ACCEPT}\nmake all", b="make b")).all == []
    commit(team)
    assert lint_folder(team).all == lint_folder(team, "--staged").all == []
    assert staged(team, hooks(a=f"{ACCEPT}\nmake more", b="make b")).only.marked == "make more"
    assert staged(team, hooks(a=f"{ACCEPT} Agreed.\nmake more", b="make b")).all == []
    assert staged(team, hooks(a=f"{ACCEPT}\nmake all", b=f"{ACCEPT}\nmake more")).all == []
    moved = {HOOKS: None, "hooks/dev/hooks.yaml": hooks(a=f"{ACCEPT}\nmake more")[HOOKS]}
    assert len(staged(team, moved).of("command-changed")) == 1


def test_a_branch_cannot_accept_itself_under_the_config_of_main(team):
    write(team, hooks(a=f"{ACCEPT}\nmake all"))
    assert rules(lint_folder(team, "--base", "main", "--config-from", "main")) == ["command-changed"]


def test_a_baseline_accepts_one_change(team):
    write(team, hooks(a="make all", b="make b"))
    assert run("check", "--base", "main", "--update-baseline", cwd=team).returncode == 0
    assert lint_folder(team, "--base", "main").all == []
    assert rules(lint_folder(write(team, hooks(a="make more", b="make b")), "--base", "main")) == ["command-changed"]


def test_a_baseline_for_one_version_of_a_script_accepts_no_other(team):
    commit(team, hooks(a="sh ~/.teamai/team-scripts/a.sh") | {"team-scripts/a.sh": "one\n"})
    run("check", "--base", "main", "--update-baseline", cwd=write(team, {"team-scripts/a.sh": "two\n"}))
    assert lint_folder(team, "--base", "main").all == []
    write(team, {"team-scripts/a.sh": "two\nthree\n"})
    assert rules(lint_folder(team, "--base", "main")) == ["command-changed"]


def test_the_push_gate_refuses_a_removed_alias(team, tmp_path):
    commit(team, {ALIASES: aliases(deep="claude: opus"), "agents/a.yaml": agent("a", "targets: [claude]\nmodel: deep")})
    git(tmp_path, "clone", "--bare", team, "remote.git")
    git(team, "remote", "add", "origin", tmp_path / "remote.git")
    git(team, "fetch")
    hook = team / ".git/hooks/pre-push"
    hook.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m teamlint hook pre-push --json "$@"\n')
    hook.chmod(0o755)
    commit(team, {ALIASES: aliases(careful="claude: opus"), **hooks(a="make all")})
    done = git(team, "push", "origin", "main", check=False)
    (ref,) = json.loads(done.stdout)["refs"]
    assert (done.returncode, [each["rule"] for each in ref["findings"]]) == (1, ["alias-removed", "command-changed"])


@pytest.mark.parametrize("name", ["clean", "faulty"])
def test_comments_and_line_ends_in_every_file_are_no_change(tmp_path, name):
    team = commit(shutil.copytree(PROJECT / "fixtures" / name, tmp_path / "team"))
    for path in team.rglob("*"):
        if path.suffix in (".yaml", ".md", ".sh") and ".git" not in path.parts:
            comment = b"\n# A note.\n" * (path.suffix != ".md")
            path.write_bytes((path.read_bytes() + comment).replace(b"\n", b"\r\n"))
    outcome = lint_folder(team, "--base", "main", "--select", "breaking,risk")
    assert (outcome.all, outcome.scope["compared"]) == ([], True)
