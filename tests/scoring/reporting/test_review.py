"""`labels review`, with keys piped in and on a real terminal."""

import json
import os
import select
import subprocess
import time

import pytest

from kit import git, write
from scoring.kits.labels import BRANCH, keep
from scoring.kits.machine import TIDY, commit, label, run_record, tidy
from teamlint.scoring.evidence.attachments import keep_transcript
from teamlint.scoring.labels.store import local_labels, pending_labels
from teamlint.scoring.labels.verify import verify
from teamlint.scoring.redaction import redactor
from teamlint.scoring.rubrics import Pin

SESSION = {"source": "session", "subject": {"platform": "codex", "sessionId": "s-1"}}


def judged_work(machine, number, value, text=None, **fields):
    """A run with one commit and a model's label. A higher number is older. Returns the commit."""
    app, run = machine.folder / "app", f"r{number:08x}"
    start, end = commit(app, {"README.md": "App"}), commit(app, {f"{number}.py": text or f"work = {number}\n"})
    step = {"id": "fix", "status": "succeeded", "changes": {"branch": "fix-tax", "from": start, "to": end}}
    machine.store(run_record(run, checkout=str(app), steps=[step]))
    keep(machine, label(value, run, scoredAt=f"2026-11-{20 - number}T09:00:00Z", **fields), reasoning=f"Why {number}.")
    return end


@pytest.fixture
def three(machine):
    return [judged_work(machine, number, value) for number, value in enumerate(["ok", "messy", "ok"], 1)]


def hand_labels(machine):
    return [each for each in local_labels(machine.home) if each["judge"] == {"kind": "human"}]


def given(machine):
    return {int(each["subject"]["runId"][1:], 16): each["label"] for each in hand_labels(machine)}


def review(machine, keys, *options):
    return machine.run("labels", "review", *options, input=keys)


def test_each_verdict_is_shown_with_its_work_and_all_are_published_at_once(machine, three):
    remote = machine.with_remote()
    write(machine.team, {"scorers/tidy.md": tidy(prompt="Edited since.")})
    done = review(machine, "2\na\ns\n", "--member", "ann")
    assert (done.returncode, done.stderr, given(machine)) == (0, "", {1: "messy", 2: "messy"})
    expected = [
        f"1 of 3: r00000001 fix#1 (workflow bugfix, branch fix-tax, commit {three[0][:12]})",
        "+work = 1",
        "tidy: claude said ok (passed)",
        "  > Why 1.",
        "  2  messy  fails   Not clean.",
        "a agree, s skip, q quit",
        "Labelled messy.",
    ]
    assert [line for line in done.stdout.splitlines() if line in expected][: len(expected)] == expected
    assert "Labelled 2 verdicts, 1 as the model did. Left without a hand label: 1.\nPublished 5 labels" in done.stdout
    assert git(remote, "log", "--format=%s", BRANCH).stdout.count("labels of ann") == 1
    (agreement,) = machine.json("labels", "report")["agreement"]
    assert (agreement["agreed"], agreement["total"], verify(machine.home).faults) == (1, 2, [])
    assert "1 of 1: r00000003" in review(machine, "a").stdout
    assert review(machine, "a").stdout == "No verdict of a model awaits a hand label on this machine.\n"


@pytest.mark.parametrize(
    ("keys", "options", "labels"),
    [
        ("", [], {}),
        ("2", [], {1: "messy"}),
        ("aqa", [], {1: "ok"}),
        ("2b1s2", [], {1: "ok", 3: "messy"}),
        ("111", ["--failing"], {2: "ok"}),
        ("111", ["--limit", "2", "--scorer", "tidy"], {1: "ok", 2: "ok"}),
    ],
)
def test_keys_and_options(machine, three, keys, options, labels):
    assert (review(machine, keys, *options).returncode, given(machine)) == (0, labels)


def test_bad_input_stops_it_and_keeps_what_was_given(machine, three):
    machine.with_remote()
    done = review(machine, "2xaa")
    assert (done.returncode, given(machine), pending_labels(machine.home)) == (2, {1: "messy"}, [])
    assert "`x` on standard input is not a key here" in done.stderr
    done = review(machine, "a", "--scorer", "tidi")
    assert (done.returncode, "Did you mean `tidy`?" in done.stderr) == (2, True)


def test_a_stages_label_is_no_models_verdict(machine):
    judged_work(machine, 1, "messy", judge={"kind": "stage"}, decidedBy="check")
    judged_work(machine, 2, "messy", decidedBy="ci")
    assert review(machine, "11").stdout.startswith("No verdict")


def test_a_long_diff_is_cut_until_asked_for_and_is_redacted_and_inert(machine):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    judged_work(machine, 1, "ok", f"key = '{token}'\n\x1b[2J\u202e\n" + "".join(f"n = {n}\n" for n in range(100)))
    short, whole = review(machine, "q").stdout, review(machine, "dq").stdout
    assert ("n = 99" in short, "more lines" in short, "d show all" in short) == (False, True, True)
    assert ("+n = 99\n" in whole, "+key = " in whole, r"+\x1b[2J\u202e" in whole) == (True, True, True)
    assert [part for part in (token, "\x1b", "\u202e") if part in whole] == []


def test_what_cannot_be_shown_is_left_out_with_the_reason(machine):
    judged_work(machine, 1, "ok", rubric={"sourceHash": "../other"})
    gone = {"id": "fix", "status": "succeeded", "outputs": 1, "changes": {"from": "a" * 40, "to": "b" * 40}}
    machine.store(run_record("r00000002", checkout=str(machine.folder / "app"), steps=[gone]))
    machine.store(run_record("r00000004"))
    keep(machine, *(label(run=f"r{number:08x}") for number in (2, 3, 4)), label(**SESSION))
    done = review(machine, "aaaaa")
    assert (done.returncode, given(machine), '"note":"done"' in done.stdout) == (0, {4: "ok"}, True)
    reasons = ["version of the rubric", "commit_missing", "in no run on this machine", "transcript is not on this"]
    assert [why in line for why, line in zip(reasons, done.stderr.splitlines(), strict=True)] == [True] * 4


@pytest.mark.parametrize(
    ("now", "is_kept", "is_labelled"),
    [
        (tidy(prompt="Edited."), True, True),
        (TIDY, False, True),
        (TIDY.replace("Rate: 100", "Rate: 5"), False, True),
        (tidy(prompt="Edited."), False, False),
        (None, False, False),
    ],
)
def test_a_session_shows_its_transcript_and_is_labelled_under_the_models_rubric(machine, now, is_kept, is_labelled):
    pin, file = Pin.freeze(TIDY), write(machine.folder, {"session.txt": "I renamed the total.\n"}) / "session.txt"
    keep(machine, label(**SESSION), scope={"transcript": keep_transcript(machine.home, file, redactor(None))})
    write(machine.team, {"scorers/tidy.md": now})
    write(machine.data, {f"scores/rubrics/{pin.source_hash}.json": json.dumps(pin.json)} if is_kept else {})
    out = review(machine, "2").stdout
    assert ("session:codex:s-1" in out, "I renamed the total." in out) == (is_labelled, is_labelled)
    found = [(each["source"], each["subject"], each["rubric"], each["label"]) for each in hand_labels(machine)]
    assert found == [(*SESSION.values(), pin.version, "messy")] * is_labelled


@pytest.mark.parametrize(("last", "status"), [(b"q", 0), (b"\x04", 0), (b"\x03", 130)], ids=["q", "Ctrl-D", "Ctrl-C"])
def test_on_a_terminal_a_key_needs_no_enter(machine, three, last, status):
    termios = pytest.importorskip("termios")
    machine.with_remote()
    ours, theirs = os.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(machine.command("labels", "review"), cwd=machine.team, env=machine.env, **streams)
    screen, deadline = bytearray(), time.monotonic() + 120

    def read_until(is_ready):
        while not is_ready():
            assert time.monotonic() < deadline, screen
            if select.select([ours], [], [], 0.02)[0]:
                screen.extend(os.read(ours, 65536))

    def is_raw():
        return not termios.tcgetattr(theirs)[3] & termios.ICANON

    try:
        for number, key in enumerate([b"2", b"a", last], 1):
            read_until(lambda number=number: screen.count(b" quit") == number and is_raw())
            os.write(ours, key)
        read_until(lambda: b"Published 5 labels" in screen)
        assert (process.wait(60), is_raw(), b"Traceback" in screen) == (status, False, False)
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert (given(machine), pending_labels(machine.home)) == ({1: "messy", 2: "messy"}, [])
