"""Recording a judge's answers, and replaying them."""

import json
import shutil

import pytest

from kit import PROJECT, git, lint_folder, write
from scoring.kits.calibration import ANSWERS, FAILS, FOLDER, JUDGE, RECORDING, calibrate, cases, thresholds, votes
from scoring.kits.machine import TIDY, Machine, commit, tidy
from scoring.kits.model_server import Says
from teamlint.team.calibration import fingerprint

IN_FOLDER = {"scorers/tidy.md": None, "scorers/tidy/SCORER.md": TIDY, "scorers/tidy/style.md": "Be\nbrief.\n"}


@pytest.fixture
def live(machine, server):
    """The result of the run that was recorded."""
    write(machine.team, cases("ok", "messy", "messy") | thresholds("min-accuracy: 0.6"))
    server.script = votes(Says("ok", "A private thought.", model="/models/mine.gguf"), ["messy", FAILS, "messy"], "ok")
    done = calibrate(*JUDGE, "--repeats", 3, "--record", "--note", "Scripted judge: 脚本.", "--json")
    assert done.status == 0, done.err
    return done.result


def test_a_replay_needs_no_model_key_or_tool(machine, server, live, tmp_path):
    elsewhere = Machine(write(tmp_path / "ci", {}))
    shutil.copytree(machine.team, elsewhere.team, dirs_exist_ok=True)
    first, second = (elsewhere.run("calibrate", "--replay", "--json") for _ in range(2))
    assert (first.returncode, first.stdout, len(server.requests)) == (0, second.stdout, 9)
    (replayed,) = json.loads(first.stdout)["results"]
    same = ("status", "rubric", "judge", "scope", "metrics", "gates", "cases")
    assert [replayed[key] for key in same] == [live[key] for key in same]
    assert not elsewhere.data.exists()
    text = calibrate("--replay").out
    assert ("no model was asked" in text, "Scripted judge: 脚本." in text) == (True, True)


def test_a_recording_of_an_earlier_prompt_keeps_its_figures_and_says_that_it_is_stale(machine, live):
    assert "STALE" not in calibrate("--replay").out
    recording = json.loads((machine.team / RECORDING).read_bytes())
    write(machine.team, {RECORDING: json.dumps({key: value for key, value in recording.items() if key != "prompt"})})
    done = machine.run("calibrate", "--replay")
    assert (done.returncode, "STALE" in done.stdout, "calibrate tidy --record" in done.stderr) == (0, True, True)
    replayed = calibrate("--replay", "--json").result
    assert (replayed["metrics"], replayed["recording"]["promptChanged"]) == (live["metrics"], True)


def test_a_recording_holds_only_votes(machine, server, live):
    text = (machine.team / RECORDING).read_text(encoding="utf-8")
    assert json.loads(text)["cases"]["case-1"]["votes"] == ["messy", None, "messy"]
    assert [word for word in ("private thought", "127.0.0.1", "/models") if word in text] == []
    assert lint_folder(machine.team, "--profile", "strict").brief == []


def test_thresholds_and_known_answers_apply_as_they_are_now(machine, live):
    write(machine.team, thresholds("min-accuracy: 0.7"))
    assert calibrate("--replay").status == 1
    write(machine.team, {ANSWERS: cases("ok", "messy", "ok")[ANSWERS], f"{FOLDER}/case-0/README.md": "Why."})
    assert calibrate("--replay").status == 0


@pytest.mark.parametrize(
    ("files", "change"),
    [
        ({"scorers/tidy.md": tidy(prompt="Is it neat?")}, "the rubric `scorers/tidy.md` was edited"),
        ({"scorers/tidy.md": TIDY.replace("Not clean", "Dirty")}, "the rubric `scorers/tidy.md` was edited"),
        (IN_FOLDER, "the rubric `scorers/tidy.md` was moved or removed"),
        ({f"{FOLDER}/case-1/outputs.json": '{"did": "more"}'}, "the case `case-1` was edited"),
        ({f"{FOLDER}/case-1/repo/a.py": ""}, "the case `case-1` was edited"),
        (cases("ok", "messy", "messy", "ok", "ok"), "the cases `case-3` and `case-4` were added"),
        (cases("ok", "messy") | {f"{FOLDER}/case-2/outputs.json": None}, "the case `case-2` was removed"),
    ],
)
def test_an_edit_makes_it_stale_even_ungated(machine, live, files, change):
    write(machine.team, files | {"calibration/thresholds.yaml": None})
    done = calibrate("--replay")
    assert (done.status, "tidy: STALE." in done.out, change in done.out, "accuracy" in done.out) == (
        1,
        True,
        True,
        False,
    )
    found = lint_folder(machine.team).only
    assert (found.level, found.rule, found.path, change in found.says) == ("warn", "stale-recording", RECORDING, True)


def test_a_recording_holds_however_its_release_read_other_encodings(machine, server):
    logs = {"a": ("# it’s done\n", "cp1252", "latin-1"), "b": ("# 测试通过\n", "gbk", "gbk")}
    logs |= {"c": ("3 passed in 0.1s\n", "utf-16-le", "utf-16-le")}
    files = {f"logs/{name}.txt": text.encode(saved) for name, (text, saved, _) in logs.items()}
    write(machine.team, cases("ok") | {f"{FOLDER}/case-0/{path}": data for path, data in files.items()})
    assert calibrate(*JUDGE, "--record").status == 0
    texts = {f"logs/{name}.txt": text.encode(saved).decode(read) for name, (text, saved, read) in logs.items()}
    texts["outputs.json"] = (machine.team / FOLDER / "case-0/outputs.json").read_text()
    recording = json.loads((machine.team / RECORDING).read_text())
    recording["cases"]["case-0"]["fingerprint"] = fingerprint(texts)
    write(machine.team, {RECORDING: json.dumps(recording)})
    assert calibrate("--replay").status == 0
    write(machine.team, {f"{FOLDER}/case-0/logs/b.txt": "# 测试失败\n".encode("gbk")})
    assert calibrate("--replay", "--json").result["status"] == "stale"


def test_a_scorers_support_file_counts_and_a_crlf_checkout_does_not(machine, server, tmp_path):
    write(machine.team, cases("ok") | IN_FOLDER)
    assert calibrate(*JUDGE, "--record").status == 0
    commit(machine.team, {})
    windows = tmp_path / "windows"
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", machine.team, windows)
    assert all(b"\r\n" in (windows / path).read_bytes() for path in ("scorers/tidy/style.md", RECORDING))
    assert calibrate("--replay", "--team", windows) == calibrate("--replay")
    assert (calibrate("--replay").status, lint_folder(windows).brief) == (0, [])
    write(windows, {"scorers/tidy/style.md": "Be long."})
    assert calibrate("--replay", "--team", windows, "--json").result["status"] == "stale"


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"version": 1', '"version": 2', "A later teamlint wrote it"),
        ('"cases": {', '<<<<<<< HEAD\n"cases": {', "Restore it"),
        ('["messy", null, "messy"]', '["messy"]', "differ in their number of votes"),
        ("null, ", '"great", ', "`great` is not a label"),
        ('"judge"', '"judges"', "lacks the required key"),
    ],
)
def test_a_damaged_recording_is_refused_and_can_be_made_again(machine, live, old, new, says):
    write(machine.team, {RECORDING: (machine.team / RECORDING).read_text(encoding="utf-8").replace(old, new)})
    done = calibrate("--replay")
    assert (done.status, says in done.err, lint_folder(machine.team).only.rule) == (2, True, "invalid-calibration")
    assert (calibrate(*JUDGE, "--record").status, calibrate("--replay").status) == (0, 0)


def test_a_missing_recording_is_no_pass(machine):
    write(machine.team, cases("ok"))
    done = calibrate("--replay")
    assert (done.status, "calibrate tidy --record" in done.err) == (2, True)


def test_an_outage_does_not_replace_a_recording(machine, server, live):
    before = (machine.team / RECORDING).read_bytes()
    server.script = [FAILS]
    done = calibrate(*JUDGE, "--record")
    assert (done.status, "was not written" in done.err, (machine.team / RECORDING).read_bytes()) == (1, True, before)


def test_the_figures_outlive_a_recording_that_cannot_be_written(machine, server):
    write(machine.team, cases("ok"))
    server.script = lambda _: (machine.team / RECORDING).mkdir() or "ok"
    done = calibrate(*JUDGE, "--record")
    assert (done.status, "cannot be written" in done.err, "1 of 1 case" in done.out) == (2, True, True)


def test_an_edit_during_the_run_is_not_vouched_for(machine, server):
    write(machine.team, cases("ok") | IN_FOLDER)
    server.script = lambda _: write(machine.team, {"scorers/tidy/style.md": "Be long."}) and "ok"
    assert (calibrate(*JUDGE, "--record").status, calibrate("--replay", "--json").result["status"]) == (0, "stale")


def test_it_is_written_through_no_link(machine, server, tmp_path):
    write(machine.team, cases("ok"))
    (machine.team / RECORDING).symlink_to(tmp_path / "outside")
    done = calibrate(*JUDGE, "--record")
    assert (done.status, "is a link" in done.err, server.requests) == (2, True, [])


def test_the_recipe_for_fingerprints_stays():
    # printf '1:a2:b\n' | sha256sum
    assert fingerprint({"a": "b\r\n"}) == "5edc7cd45baf9bef"


def test_the_example_replays_and_says_what_it_is(machine, tmp_path):
    example = shutil.copytree(PROJECT / "fixtures/calibrated", tmp_path / "example")
    done = calibrate("--replay", "--team", example)
    assert (done.status, "6 model-labelled" in done.out, "scripted judge" in done.out) == (0, True, True)
    page = (PROJECT / "docs/reference/scoring/calibration.md").read_text(encoding="utf-8")
    assert set(page.split("```text\n")[1].partition("```")[0].splitlines()) <= set(done.out.splitlines())
    assert lint_folder(example, "--profile", "strict").brief == []
