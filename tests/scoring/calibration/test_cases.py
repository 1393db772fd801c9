"""`teamlint labels case`."""

import json
import subprocess

import pytest

from kit import github_token, lint_folder, write
from scoring.kits.calibration import ANSWERS, FOLDER, JUDGE, calibrate, cases, invoke
from scoring.kits.machine import RUN, commit, label, run_record, tidy
from teamlint.scoring.calibration.cases import with_answer

CASE = ("labels", "case", "--run", RUN, "--step", "fix", "--scorer", "tidy")
NEW = "new: { label: ok, by: person }"
OLD = "old: { label: ok, by: model }"


def store_labels(machine, *labels):
    write(machine.data, {"scores/labels.jsonl": "".join(json.dumps(each) + "\n" for each in labels)})


def by_hand(value, **fields):
    return label(value, judge={"kind": "human"}, **fields)


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def labelled(machine):
    """A pass that changed some files, with a hand label between two of a model."""
    product = machine.folder / "product"
    start = commit(product, {"shop.py": "price = 1\n"})
    changed = {"shop.py": f"price = 2\ntoken = '{github_token()}'\n", ".gitignore": "*.py\n", "aux.txt": "Device.\n"}
    end = commit(product, changed)
    step = {"id": "fix", "status": "succeeded", "outputs": {"note": "done"}, "changes": {"from": start, "to": end}}
    machine.store(run_record(checkout=str(product), steps=[step | {"tool": "claude", "model": "opus"}]))
    store_labels(machine, label("ok"), by_hand("messy"), label("ok", scoredAt="2026-11-03T09:05:00.000Z"))


def test_a_pass_becomes_a_redacted_case_that_calibrates(machine, labelled, server):
    made = machine.json(*CASE)
    name = f"{RUN}-fix-1"
    assert (made["path"], made["label"]) == (f"{FOLDER}/{name}", "messy")
    assert made["leftOut"] == ["repo/.gitignore", "repo/aux.txt"]
    files = files_of(machine.team / made["path"])
    assert sorted(files) == made["files"]
    assert b"+price = 2" in files["diff.patch"]
    assert [path for path, data in files.items() if github_token().encode() in data] == []
    answer = "{ label: messy, by: person, author: opus }"
    assert (machine.team / ANSWERS).read_text() == f"version: 1\ncases:\n  {name}: {answer}\n"
    assert lint_folder(machine.team).brief == []
    server.script = ["messy"]
    result = calibrate(*JUDGE, "--record", "--json").result
    assert (result["metrics"]["accuracy"]["rate"], result["scope"]["labelledBy"]["person"]) == (1, 1)
    assert RUN not in server.requests[0].prompt
    assert "The recording is now stale" in invoke(*CASE, "--name", "again").out


@pytest.mark.parametrize(
    ("files", "arguments", "says"),
    [
        ({}, ["--name", "case-0"], "is there already"),
        ({}, ["--name", "CASE-0"], "is there already"),
        ({ANSWERS: f"version: 1\ncases:\n  {OLD}\n"}, ["--name", "old"], "has `old` already"),
        ({ANSWERS: "version: 1\ncases: [\n"}, [], "cannot be added"),
        ({ANSWERS: "version: 1\ncases:\n".encode("utf-16")}, [], "must be UTF-8"),
        ({"scorers/tidy.md": tidy().replace("messy", "bad")}, [], "no longer has"),
        ({"scorers/neat.md": tidy()}, ["--scorer", "neat"], "has no hand label"),
        ({}, ["--scorer", "../tidy"], "There is no scorer"),
        ({}, ["--pass", "2"], "no succeeded pass 2"),
        *(({}, ["--name", name], "cannot be a case's name") for name in ("../up", "", "nul", "answers.yaml")),
    ],
)
def test_a_refusal_changes_nothing(machine, labelled, files, arguments, says):
    before = files_of(write(machine.team, cases("ok") | files))
    done = invoke(*CASE, *arguments)
    assert (done.status, says in done.err, files_of(machine.team)) == (2, True, before), done.err


def test_a_models_label_is_no_known_answer(machine, labelled):
    store_labels(machine, label("ok"), by_hand("ok", number=2))
    assert "has no hand label" in invoke(*CASE).err


@pytest.mark.parametrize("link", ["calibration", FOLDER, ANSWERS, f"{FOLDER}/new"])
def test_it_writes_through_no_link(machine, labelled, tmp_path, link):
    outside = write(tmp_path / "outside", {"answers.yaml": "version: 1\ncases:\n"})
    (machine.team / link).parent.mkdir(parents=True, exist_ok=True)
    (machine.team / link).symlink_to(outside / "answers.yaml" if link == ANSWERS else outside)
    done = invoke(*CASE, "--name", "new")
    assert (done.status, f"`{link}` is a link" in done.err) == (2, True)
    assert files_of(outside) == {"answers.yaml": b"version: 1\ncases:\n"}


def test_it_leaves_teamais_own_clone_alone(machine, labelled):
    clone = write(machine.user / ".teamai/team-repo", files_of(machine.team))
    done = invoke(*CASE, "--team", clone)
    assert (done.status, "never writes there" in done.err, (clone / "calibration").exists()) == (2, True, False)


def test_it_warns_of_an_older_rubric_and_of_ignored_files(machine, labelled):
    commit(machine.team, {".gitignore": "*.patch\n", "scorers/tidy.md": tidy(prompt="Is it neat?")})
    done = invoke(*CASE)
    assert (done.status, "another version of `tidy`" in done.err, "ignores `diff.patch`" in done.err) == (0, True, True)


def test_processes_that_race_lose_no_answer(machine, labelled):
    write(machine.team, {ANSWERS: "\ufeff# Kept.\r\nversion: 1\r\ncases:\r\n"})
    commands = [machine.command(*CASE, "--name", name) for name in ("a", "b", "c", "c")]
    options = {"cwd": machine.team, "env": machine.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    assert sorted(each.wait() for each in [subprocess.Popen(each, **options) for each in commands]) == [0, 0, 0, 2]
    lines = (machine.team / ANSWERS).read_bytes().decode().split("\r\n")
    assert (lines[0], sorted(line[:4] for line in lines[3:])) == ("\ufeff# Kept.", ["", "  a:", "  b:", "  c:"])
    assert lint_folder(machine.team).brief == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cases: # None yet.", f"cases: # None yet.\n  {NEW}\n"),
        ("cases: {}\n", f"cases: {{ {NEW} }}\n"),
        (f"cases: {{ {OLD} }} # Few.\n", f"cases: {{ {NEW}, {OLD} }} # Few.\n"),
        (f"# Top.\ncases:\n    {OLD} # Why.\n\n# End.\n", f"# Top.\ncases:\n    {OLD} # Why.\n    {NEW}\n\n# End.\n"),
        (f"cases:\n# Aside.\n  {OLD}\nversion: 1\n", f"cases:\n# Aside.\n  {OLD}\n  {NEW}\nversion: 1\n"),
        ("cases:\n  a: |\n    One.\n\n    Two.\n", f"cases:\n  a: |\n    One.\n\n    Two.\n  {NEW}\n"),
        (f"---\ncases:\n  {OLD}\n...\n", f"---\ncases:\n  {OLD}\n  {NEW}\n...\n"),
        (f"cases:\n  {NEW}\n", None),
        ("cases: [a]\n", None),
        ("version: 1\n", None),
    ],
)
def test_an_answer_is_added_as_text(before, after):
    assert with_answer(before, "new", {"label": "ok", "by": "person"}) == after


def test_what_yaml_would_misread_is_quoted():
    assert with_answer("cases:\n", "007", {"label": "a, b"}) == 'cases:\n  "007": { label: "a, b" }\n'
