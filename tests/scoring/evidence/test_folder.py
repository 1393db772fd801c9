"""What an evidence folder holds, from real git."""

import json
import os
import stat
import subprocess
import sys

import pytest

from kit import git, write
from scoring.kits.machine import RUN, commit, run_record
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.folder import is_ready

BUILD = """
import json, resource, sys
from pathlib import Path
from teamlint.scoring.evidence.write import Framing, for_pass
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.runs.model import Run
from teamlint.scoring.setup import open_setup
run, folder, largest = Run(json.loads(sys.argv[1])), Path(sys.argv[2]), int(sys.argv[3])
with open_setup(None) as setup:
    rubrics = [setup.rubric("tidy")]
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest, largest))
    print(flush=True)
    sys.stdin.read()
    try:
        seen = for_pass(folder, setup, run, run.passes[0], rubrics, Framing())
        print(seen["readableFiles"], len(list(folder.glob("repo/*"))))
    except ScoringError as refusal:
        print(refusal.code, refusal)
"""


def in_processes(record, folder, count, largest=1 << 30):
    command = [sys.executable, "-B", "-c", BUILD, json.dumps(record), folder, str(largest)]
    builders = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(count)
    ]
    for builder in builders:
        builder.stdout.readline()
    for builder in builders:
        builder.stdin.close()
        builder.stdin = None
    return [builder.communicate()[0].strip() for builder in builders]


def plumb(repo, *arguments, input):
    return subprocess.run(["git", *arguments], cwd=repo, input=input, capture_output=True, check=True).stdout.strip()


def test_a_pass_with_commits(desk):
    start = commit(
        desk.app, {"cart.py": "a = 1\n", "logo.png": b"\x89\0", "old.txt": b"caf\xe9", "文档/说明.md": "好\r\n"}
    )
    (desk.app / "link").symlink_to("../team/teamai.yaml")
    git(desk.app, "add", "link")
    git(desk.app, "update-index", "--add", "--cacheinfo", f"160000,{start},vendor")
    (desk.app / "vendor").mkdir()
    end = commit(desk.app, {"cart.py": "a = 2\n"})
    write(desk.app, {"cart.py": "uncommitted\n"})
    built = desk.build(changes={"branch": "b", "from": start, "to": end}, outputs=[1], tool="codex", model="gpt-x")
    assert built.files["diff.patch"] == git(desk.app, "diff", start, end).stdout
    assert "Subproject commit" in built.files["diff.patch"]
    assert built.below("repo/") == {"cart.py": "a = 2\n", "link": "../team/teamai.yaml", "文档/说明.md": "好\r\n"}
    assert {key: built.summary[key] for key in ("subject", "kind", "ranges", "repoAt", "gaps", "omitted")} == {
        "subject": {"runId": RUN, "step": "fix", "pass": 1},
        "kind": "prompt",
        "ranges": [{"step": "fix", "pass": 1, "branch": "b", "from": start, "to": end, "source": "changes"}],
        "repoAt": end,
        "gaps": ["submodule_changes_unseen", "transcript_not_found", "files_omitted"],
        "omitted": ["repo/logo.png", "repo/old.txt"],
    }
    told = {"task": True, "commitMessages": True}
    assert built.seen == {
        "saw": {"diff": True, "repoFiles": 1, "transcripts": 0, "outputs": True, "logs": 0} | told,
        "readableFiles": 3,
        "parts": 1,
        "delivered": (str(desk.app), start, end),
        "gaps": ["submodule_changes_unseen", "transcript_not_found", "files_omitted"],
        "cuts": [],
        "tests": {"test_evidence_strength": 0, "test_framework_unknown": False, "passed": 0, "failed": 0, "errored": 0},
        "authors": [{"tool": "codex", "model": "gpt-x"}],
    }
    modes = {(path.is_dir(), stat.S_IMODE(path.lstat().st_mode)) for path in built.folder.parent.rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}
    assert built.files[".ready"] == ""


def gap_that_stops(desk, record):
    with pytest.raises(ScoringError, match="the work cannot be seen") as refused:
        desk.build(record)
    assert refused.value.code == "evidence_incomplete"
    return refused.value.details["gaps"][0]


def test_gaps_of_a_pass_without_usable_commits(desk, machine):
    built = desk.build(run_record())
    assert built.gaps == ["no_recorded_range", "transcript_not_found"]
    assert (sorted(os.listdir(built.folder / "repo")), "diff.patch" in built.files) == ([], False)
    real = desk.change({}, {"a": "1\n"})["changes"]
    assert gap_that_stops(desk, desk.record(changes=real, outputs=1) | {"checkout": None}) == "no_checkout"
    for checkout in (str(machine.folder / "gone"), "../app", "/a\0b", str(machine.user)):
        assert gap_that_stops(desk, desk.record(changes=real, outputs=1) | {"checkout": checkout}) == "commit_missing"
    for name in ("0" * 40, "HEAD", f"--output={machine.folder}/written", "a\0b"):
        record = desk.record(changes={"from": name, "to": real["to"]}, outputs=1)
        assert gap_that_stops(desk, record) == "commit_missing"
    assert not (machine.folder / "written").exists()


def test_evidence_is_empty_only_without_any_of_it(desk):
    with pytest.raises(ScoringError, match="nothing to judge") as refused:
        desk.build(tool="claude", session="lost")
    assert refused.value.code == "evidence_empty"
    assert not (desk.machine.folder / "evidence").exists()
    head = commit(desk.app, {"a": "1"})
    built = desk.build(read={"base": head, "commit": head})
    assert (built.files["diff.patch"], built.summary["ranges"][0]["source"]) == ("", "read")


def test_no_setting_changes_the_patch_or_runs_a_program(desk, monkeypatch):
    text = "".join(f"line {number}\n\n" for number in range(9))
    before = {"a.txt": text, "old": text.upper(), "z": "1\n", ".gitattributes": "*.txt diff=mine\n"}
    change = desk.change(before, {"a.txt": text.replace("4", "four"), "old": None, "new": text.upper(), "z": "2\n"})
    expected = git(desk.app, "diff", *change["changes"].values()).stdout
    ran = desk.machine.folder / "ran"
    write(desk.machine.folder, {"order": "z\n", "attributes": "z -diff\n"})
    settings = {
        **dict.fromkeys(("diff.external", "diff.mine.textconv", "diff.mine.command", "core.pager"), f"echo >{ran}"),
        **dict.fromkeys(("diff.noprefix", "diff.mnemonicPrefix", "diff.suppressBlankEmpty"), "true"),
        "color.ui": "always",
        "diff.context": 0,
        "diff.renames": "false",
        "core.abbrev": 20,
        "diff.orderFile": "../order",
        "core.attributesFile": "../attributes",
        "core.bigFileThreshold": 1,
    }
    for name, value in settings.items():
        git(desk.app, "config", name, value)
    git(desk.app, "replace", change["changes"]["to"], commit(desk.app, {"z": "3\n"}))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", f"echo >{ran}")
    assert desk.build(**change).files["diff.patch"] == expected
    assert not ran.exists()


def test_the_judged_work_cannot_hide_its_diff_as_binary(desk):
    change = desk.change({"a.py": "a = 1\n"}, {"a.py": "a = 2\n", ".gitattributes": "* -diff\n"})
    assert "\n+a = 2\n" in desk.build(**change).files["diff.patch"]


def test_paths_in_a_tree_cannot_leave_the_folder(desk):
    start = commit(desk.app, {})
    blob = bytes.fromhex(plumb(desk.app, "hash-object", "-w", "--stdin", input=b"x\n").decode())

    def tree(*entries):
        data = b"".join(mode + b" " + name + b"\0" + id for mode, name, id in entries)
        return bytes.fromhex(
            plumb(desk.app, "hash-object", "-w", "-t", "tree", "--literally", "--stdin", input=data).decode()
        )

    inner = tree((b"100644", b"prompt.md", blob))
    files = [(b"100644", name, blob) for name in (b"both", b"caf\xe9", b"n" * 300, b"ok")]
    top = tree((b"40000", b"..", inner), (b"40000", b".GIT", inner), *files, (b"40000", b"both", inner))
    end = git(desk.app, "commit-tree", "-m", "Odd", top.hex()).stdout.strip()
    built = desk.build(changes={"from": start, "to": end})
    assert len(built.below("repo/")) == 2
    assert built.files["repo/ok"] == "x\n"
    assert built.prompt.startswith("Is the change tidy?")
    assert len(built.summary["omitted"]) == 5
    assert {"repo/../prompt.md", "repo/.GIT/prompt.md", "repo/" + "n" * 300} < set(built.summary["omitted"])


def test_a_partial_clone_fetches_nothing(desk, machine):
    origin = machine.folder / "origin"
    start, end = commit(origin, {"a": "1\n"}), commit(origin, {"a": "2\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(machine.folder, "clone", "-q", "--no-checkout", "--filter=blob:none", origin.as_uri(), desk.app)
    packs = os.listdir(desk.app / ".git/objects/pack")
    assert gap_that_stops(desk, desk.record(changes={"from": start, "to": end}, outputs=1)) == "commit_missing"
    assert os.listdir(desk.app / ".git/objects/pack") == packs


def workflow_run(desk, children, **fields):
    inner = [{"id": child["id"].removeprefix("re-do."), "prompt": "Do it."} for child in children]
    record = run_record(checkout=str(desk.app), **fields)
    record["definition"]["steps"] = [{"id": "re-do", "workflow": {"steps": inner}}]
    return record | {"steps": [{"id": "re-do", "status": "succeeded"}, *children]}


def test_a_workflow_step_shows_its_children(desk):
    first, second, third = (commit(desk.app, {name: "1\n"}) for name in "abc")
    children = [
        {"id": "re-do.late", "status": "failed", "outputs": 2, "changes": {"from": second, "to": third}},
        {"id": "re-do.early", "status": "succeeded", "outputs": 1, "changes": {"from": first, "to": second}},
    ]
    built = desk.build(workflow_run(desk, children, archive=[{"step": "re-do.early", "pass": 7, "outcome": "success"}]))
    patches = [git(desk.app, "diff", *ends).stdout for ends in ((second, third), (first, second))]
    assert built.files["diff.patch"] == "\n".join(patches)
    assert (built.summary["kind"], built.summary["repoAt"]) == ("workflow", second)
    assert json.loads(built.files["outputs.json"]) == {"re-do.late#1": 2, "re-do.early#1": 1}
    assert sorted(built.gaps) == ["children_unattributed", "transcript_not_found"]

    branch = f"teamai/{RUN}/re-do-x72652d646f/p1"
    built = desk.build(workflow_run(desk, children, copies={branch: {"commit": third}}))
    copy = {"step": "re-do", "pass": 1, "branch": branch, "from": first, "to": third, "source": "copy"}
    assert (built.summary["ranges"][0], len(built.summary["ranges"])) == (copy, 3)
    assert built.files["diff.patch"] == git(desk.app, "diff", first, third).stdout


def test_no_step_name_leaves_the_folder_or_takes_another_file(desk):
    names = ["审查[0]", "a", "A", "/../../../x", "a/b", "a-b", "a\0b", "n" * 300, "n" * 301, "\ud800", "a\nb"]
    children = [
        {"id": f"re-do.{name}", "status": "succeeded", "transcript": desk.keep("session.txt", f"words {number}")}
        for number, name in enumerate(names)
    ]
    built = desk.build(workflow_run(desk, children))
    transcripts = built.below("transcripts/")
    assert sorted(transcripts.values()) == sorted(f"words {number}\n" for number in range(len(names)))
    assert {"re-do.审查[0]#1.md", "re-do.a#1.md", "re-do.A#1~2.md"} < set(transcripts)
    assert not any("/" in name for name in transcripts)
    assert os.listdir(built.folder.parent) == [built.folder.name]


def test_a_ready_folder_is_reused_and_any_other_is_rebuilt(desk):
    first = desk.build(outputs="first", tool="claude")
    again = desk.build(outputs="second", tool="claude", folder=first.folder)
    assert (again.seen, again.files) == (first.seen, first.files)
    write(first.folder, {".ready": None, "repo/deep/stale": "x"})
    assert not is_ready(first.folder)
    rebuilt = desk.build(outputs="second", folder=first.folder)
    assert ("second" in rebuilt.prompt, rebuilt.below("repo/"), is_ready(first.folder)) == (True, {}, True)
    assert sorted(rebuilt.files) == [".ready", "evidence.json", "outputs.json", "prompt.md", "task.md"]


def test_processes_that_build_one_folder_all_get_it_whole(desk):
    record = desk.record(**desk.change({}, {f"file{number}": "x\n" for number in range(150)}))
    folder = write(desk.new_folder(), {f"repo/stale{number}": "x" for number in range(150)})
    assert in_processes(record, folder, 4) == ["150 150"] * 4
    assert os.listdir(folder.parent) == [folder.name]


def test_a_failed_write_leaves_nothing(desk):
    record, folder = desk.record(**desk.change({"large": "x\n" * 9000}, {"a": "1\n"})), desk.new_folder()
    [said] = in_processes(record, folder, 1, largest=4096)
    assert said.startswith(f"storage_failed `{folder}` cannot be written: file too large")
    assert os.listdir(folder.parent) == []


def test_a_range_needs_no_store_and_replaces_only_evidence(desk, machine):
    desk.change({"cart.py": "a = 1\n"}, {"cart.py": "a = 2\n"})
    log = write(machine.folder, {"test.log": "===== 3 passed in 0.1s =====\n".encode("utf-16")}) / "test.log"
    built = desk.range("HEAD~1", "main", [log])
    assert (built.gaps, built.strength, built.seen["tests"]["passed"]) == ([], 2, 3)
    assert built.below("logs/") == {"test.log": "===== 3 passed in 0.1s =====\n"}
    assert desk.range("HEAD~1", "main", folder=built.folder).strength == 0
    assert not machine.data.exists()
    with pytest.raises(ScoringError, match="cannot be written"):
        desk.range("HEAD~1", "main", folder=machine.team)
    assert (machine.team / "teamai.yaml").exists()
    with pytest.raises(ScoringError, match="a commit is missing"):
        desk.range("--output=x", "main")
