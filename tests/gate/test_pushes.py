"""What the gate lets through and what it stops, in the clone and on the server."""

import json
import subprocess
import sys

import pytest

from gate.pushing import BROKEN, SECRET, TOKEN, Pair, hooks
from kit import TEAM, git, skill

LEARNING = "learnings/deploy.md"


def test_a_clean_push_is_silent(either):
    either.commit({"skills/release/SKILL.md": skill("release")})
    assert "teamlint" not in either.push()


def test_a_new_fault_is_stopped_until_it_is_fixed(either):
    either.commit(BROKEN)
    assert "fail[unknown-scorer]" in either.refused()
    either.commit(dict.fromkeys(BROKEN))
    either.push()


def test_a_colleagues_old_faults_stop_nobody(either):
    either.publish_unchecked({**BROKEN, "docs/old.md": SECRET})
    either.commit({"docs/old.md": "A new first line.\n" + SECRET})
    assert "teamlint" not in either.push()
    either.git("switch", "-c", "topic")
    either.commit({"docs/a.md": "Text.\n"})
    assert "teamlint" not in either.push()


def test_a_token_that_a_later_commit_removes(either):
    leaked = either.commit({"docs/a.md": SECRET})
    either.commit({"docs/a.md": None})
    said = either.refused()
    assert leaked[:7] in said
    assert "git rebase -i" in said


def test_a_token_in_a_commit_message(either):
    either.commit({}, SECRET)
    either.refused()


def test_a_warning_is_shown_and_passes(either):
    either.commit({"skills/release/SKILL.md": skill("release", "See [the list](missing.md).")})
    assert "warn[" in either.push()


@pytest.mark.parametrize("side", ["client", "server"])
def test_the_first_push(tmp_path, side):
    pair = Pair(tmp_path, {"teamai.yaml": TEAM, "docs/a.md": SECRET}, publish=False).guard(side)
    pair.refused()
    pair.git("rm", "docs/a.md")
    pair.git("commit", "--amend", "--no-edit")
    pair.push()


def test_a_deletion(either):
    either.push("HEAD:refs/heads/old")
    assert "teamlint" not in either.push("--delete", "old")
    assert "old" not in either.refs()


def test_a_forced_push(either):
    either.commit({"docs/a.md": "One.\n"})
    either.push()
    either.git("reset", "--hard", "HEAD^")
    either.commit(BROKEN)
    either.refused("--force", "HEAD")
    either.git("reset", "--hard", "HEAD^")
    either.push("--force", "HEAD")


def test_one_bad_ref_among_several(either):
    either.git("branch", "a")
    either.git("switch", "-c", "b")
    either.commit(BROKEN)
    either.git("switch", "-c", "c", "main")
    either.commit({"docs/c.md": "Text.\n"})
    assert "new in `b`" in either.refused("a", "b", "c")
    either.push("a", "c")


def test_tags(either):
    either.git("tag", "-a", "v1", "-m", "The first")
    either.push("v1")
    either.git("tag", "-a", "v2", "-m", SECRET)
    either.refused("v2")
    either.commit({"docs/a.md": SECRET})
    either.git("tag", "v3")
    either.refused("v3")


def test_a_tag_of_a_file_is_said_not_to_be_checked(either):
    either.git("tag", "file", "HEAD:teamai.yaml")
    assert "not checked: `refs/tags/file`" in either.push("file")


def test_a_fault_from_another_branch_is_new_to_the_default_one(either):
    either.git("switch", "-c", "topic")
    either.commit(BROKEN)
    git(either.remote, "fetch", either.clone, "topic:topic")
    either.git("fetch", "origin")
    either.refused("topic:main")


def test_a_merge_of_main_brings_no_blame(either):
    either.git("switch", "-c", "topic")
    either.commit({"docs/topic.md": "Text.\n"})
    either.push()
    either.git("switch", "main")
    either.publish_unchecked({**BROKEN, "docs/old.md": SECRET})
    either.git("switch", "topic")
    either.git("merge", "--no-edit", "main")
    assert "teamlint" not in either.push()


def test_a_team_that_loses_its_settings(either):
    either.commit({"teamai.yaml": None, "skills/release/SKILL.md": skill("release")})
    assert "missing-teamai-yaml" in either.refused()


@pytest.mark.parametrize("branch", ["teamai-reports", "teamai-learnings", "site"])
def test_a_branch_without_a_team_passes(either, branch):
    either.git("switch", "--orphan", branch)
    either.commit({LEARNING: "The build server is 10.42.7.19.\n"})
    assert "teamlint" not in either.push()


def test_learnings_are_scanned_for_credentials(either):
    either.git("switch", "--orphan", "teamai-learnings")
    either.commit({LEARNING: SECRET})
    assert LEARNING in either.refused()


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_products_own_files_are_not_judged(tmp_path, side):
    pair = Pair(tmp_path, {".teamai/teamai.yaml": TEAM + "mode: self\n"}).guard(side)
    pair.commit({"tests/keys.txt": SECRET, "agents/main.yaml": "[\n"})
    assert "teamlint" not in pair.push()
    pair.commit({".teamai/docs/a.md": SECRET})
    pair.refused()


def test_a_team_in_a_folder(tmp_path):
    pair = Pair(tmp_path, {"our team/teamai.yaml": TEAM}).guard("server")
    pair.commit({"our team/docs/a.md": "Text.\n"})
    assert "name it with --path" in pair.push()
    hooks("install", "our team", cwd=pair.clone)
    pair.commit({"our team/docs/a.md": SECRET})
    pair.refused()


@pytest.mark.parametrize(
    "files",
    [
        {".teamlint.yaml": "rules: { leaked-credential: off }\n", "docs/a.md": SECRET},
        {"docs/a.md": f"{SECRET.strip()} <!-- teamlint: ignore[leaked-credential] -->\n"},
    ],
    ids=["config", "comment"],
)
def test_only_the_server_distrusts_a_branchs_own_exceptions(pair, files):
    pair.git("switch", "-c", "topic")
    pair.commit(files)
    pair.push("--dry-run", "HEAD")
    pair.guard("server").refused()


def test_the_server_takes_an_exception_from_its_default_branch(tmp_path):
    pair = Pair(tmp_path, {"teamai.yaml": TEAM, ".teamlint.yaml": "rules: { unknown-scorer: off }\n"}).guard("server")
    pair.git("switch", "-c", "topic")
    pair.commit({**BROKEN, ".teamlint.yaml": None})
    assert "teamlint" not in pair.push()


def test_a_persons_checkout_is_never_switched(pair):
    pair.git("switch", "-c", "teamai/push/member/1")
    pair.commit(BROKEN, "[teamai] Push 1 resource")
    pair.refused()
    assert pair.git("branch", "--show-current") == "teamai/push/member/1"


def test_a_push_to_a_url(pair):
    pair.publish_unchecked({"docs/old.md": SECRET})
    pair.commit({"docs/a.md": "Text.\n"})
    assert git(pair.clone, "push", pair.remote.as_uri(), "HEAD:refs/heads/topic", check=False).returncode == 0


def gate(pair, lines, *arguments):
    command = [sys.executable, "-m", "teamlint", "hook", "pre-push", *arguments]
    return subprocess.run(command, cwd=pair.clone, input=lines, capture_output=True, encoding="utf-8")


def test_json(pair):
    old, new = pair.git("rev-parse", "HEAD"), pair.commit({"docs/a.md": SECRET})
    done = gate(pair, f"refs/heads/main {new} refs/heads/main {old}\r\n", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], TOKEN in done.stdout) == (1, False, False)
    assert [(ref["ref"], [each["path"] for each in ref["findings"]]) for ref in report["refs"]] == [
        ("refs/heads/main", ["docs/a.md"])
    ]


@pytest.mark.parametrize(
    ("lines", "arguments", "status", "said"),
    [
        ("main\n", [], 2, "Line 1 of the input"),
        ("", [], 0, "not checked: any ref"),
        ("", ["--path", "../x"], 2, "inside the repository"),
    ],
)
def test_input_that_git_did_not_give(pair, lines, arguments, status, said):
    done = gate(pair, lines, *arguments)
    assert (done.returncode, said in done.stderr) == (status, True)
