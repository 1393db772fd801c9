"""Reading the working tree, with and without git."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from kit import ALIASES, TEAM, git, github_token, lint_folder, run, scorer, workflow, write

LEAK = f"token: {github_token()}\n"
IGNORING = {
    "teamai.yaml": TEAM,
    ".gitignore": "*.local\n/build/\n!kept.local\n[z-a]\n",
    "docs/.gitignore": "draft.md\r\n!back.local\r\n",
    **dict.fromkeys(("a.local", "build/out.txt", "docs/draft.md", "docs/b.local"), LEAK),
    **dict.fromkeys(("kept.local", "docs/back.local", "docs/build/page.md", "draft.md"), LEAK),
}
NOT_IGNORED = ["docs/back.local", "docs/build/page.md", "draft.md", "kept.local"]


def leaking(report):
    return [finding["path"] for finding in report["findings"] if finding["rule"] == "leaked-credential"]


def skipped(outcome):
    return {each["path"]: each["reason"] for each in outcome.scope["skipped"]}


def run_unprivileged(*arguments, cwd):
    """Root reads any file, unless it gives up the capabilities for that."""
    drop = []
    if os.geteuid() == 0:
        drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
        if not shutil.which("setpriv") or subprocess.run([*drop, "true"]).returncode:
            pytest.skip("root cannot give up its capabilities here")
    command = [*drop, sys.executable, "-m", "teamlint", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(("is_clone", "has_git"), [(True, True), (True, False), (False, True), (False, False)])
def test_gitignore_means_the_same_with_and_without_git(tmp_path, is_clone, has_git):
    write(tmp_path, IGNORING)
    if is_clone:
        git(tmp_path, "init")
    done = run("--json", cwd=tmp_path / "docs", env={} if has_git else {"PATH": ""})
    assert leaking(json.loads(done.stdout)) == NOT_IGNORED


def test_a_clone_is_named_from_its_top_when_git_is_missing(clone):
    files = {"ai/teamai.yaml": TEAM, "ai/a.md": LEAK, "ai/b.local": LEAK, ".gitignore": "*.local\n"}
    done = run("check", "ai", "--json", cwd=clone({"teamai.yaml": None, **files}), env={"PATH": ""})
    assert leaking(json.loads(done.stdout)) == ["ai/a.md"]


def test_a_tracked_file_is_read_even_if_ignored(clone):
    top = write(clone({"notes.local": LEAK}), {".gitignore": "*.local\n"})
    assert lint_folder(top).only.path == "notes.local"


def test_an_ignored_folder_is_linted_when_asked_for(clone):
    top = write(clone({".gitignore": "/try/\n"}), {"try/teamai.yaml": TEAM, "try/a.md": LEAK})
    assert lint_folder(top / "try").only.path == "try/a.md"
    assert lint_folder(top).findings == []


def test_a_file_deleted_on_disk_is_gone(clone):
    ship = workflow("ship", "id: a, prompt: Go., scorers: [tests]")
    top = clone({"scorers/tests.md": scorer(), "workflows/ship.yaml": ship})
    assert lint_folder(top).findings == []
    assert lint_folder(write(top, {"scorers/tests.md": None})).only.marked == "tests"


def test_a_tracked_file_may_become_a_folder(clone):
    top = write(write(clone({"notes": "Hello.\n"}), {"notes": None}), {"notes/a.md": LEAK})
    outcome = lint_folder(top)
    assert (outcome.only.path, skipped(outcome)) == ("notes/a.md", {})


@pytest.mark.parametrize("ignored", ["", "/docs\n"])
def test_a_tracked_folder_replaced_by_a_link_is_not_followed(clone, tmp_path, ignored):
    top = clone({"docs/a.md": "Hello.\n"})
    shutil.rmtree(top / "docs")
    (top / "docs").symlink_to(write(tmp_path / "outside", {"a.md": LEAK}))
    assert lint_folder(write(top, {".gitignore": ignored})).findings == []


def test_a_fifo_is_never_opened(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "models/README.md": "Models.\n"})
    for name in ("pipe", ".gitignore", ALIASES):
        os.mkfifo(tmp_path / name)
    outcome = lint_folder(tmp_path)
    assert outcome.only.brief == ("fail", "unreadable-file", ALIASES, None)
    assert skipped(outcome)["pipe"] == "special file"


@pytest.mark.parametrize("is_clone", [True, False])
def test_what_cannot_be_read_is_a_finding_and_the_rest_is_checked(tmp_path, is_clone):
    write(tmp_path, {"teamai.yaml": TEAM, "scorers/a.md": scorer(), "a.txt": "", "shut/a.md": "", "z.md": LEAK})
    if is_clone:
        git(tmp_path, "init")
    for name in ("scorers/a.md", "a.txt", "shut"):
        (tmp_path / name).chmod(0)
    done = run_unprivileged("--json", cwd=tmp_path)
    (tmp_path / "shut").chmod(0o700)
    findings = json.loads(done.stdout)["findings"]
    assert [(each["path"], each["rule"]) for each in findings] == [
        ("a.txt", "unreadable-file"),
        ("scorers/a.md", "unreadable-file"),
        ("shut", "unreadable-file"),
        ("z.md", "leaked-credential"),
    ]
    assert all("permission denied" in each["message"] for each in findings[:3])


@pytest.mark.parametrize("path", ["team", "team/docs"])
def test_a_folder_that_cannot_be_entered_exits_2(tmp_path, path):
    write(tmp_path / "team", {"teamai.yaml": TEAM, "docs/a.md": ""}).chmod(0)
    done = run_unprivileged("check", path, cwd=tmp_path)
    (tmp_path / "team").chmod(0o700)
    assert (done.returncode, "cannot be read: permission denied" in done.stderr) == (2, True)


def test_a_reader_that_leaves_early_does_not_change_the_status(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "a.md": LEAK})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "teamlint"], cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")
