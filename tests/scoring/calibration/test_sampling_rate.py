"""`samplingRate` plays no part in whether a recording is stale."""

import json

import pytest

from kit import TEAM, lint_folder, write
from scoring.kits.calibration import JUDGE, RECORDING, calibrate, cases
from scoring.kits.machine import TIDY
from teamlint.team.calibration import fingerprint

NONE = TIDY.replace("samplingRate: 100\n", "")


def rated(rate, before="---\nIs"):
    return NONE.replace(before, f"samplingRate: {rate}\n{before}")


def is_stale(folder, then, now, main):
    """With a recording of the first release, whose fingerprint is of the rubric's whole text."""
    path, files = f"scorers/tidy/{main}" if main else "scorers/tidy.md", cases("ok")
    case = fingerprint({"outputs.json": files["calibration/tidy/case-0/outputs.json"]})
    recording = {
        "version": 1,
        "recordedAt": "2026-11-02T09:05:00.000Z",
        "rubric": {"path": path, "fingerprint": fingerprint({main: then})},
        "judge": {"tool": "openai", "model": "scripted"},
        "cases": {"case-0": {"fingerprint": case, "votes": ["ok"]}},
    }
    write(folder, {"teamai.yaml": TEAM, path: now.encode(), RECORDING: json.dumps(recording), **files})
    return "stale-recording" in str(lint_folder(folder).brief)


@pytest.mark.parametrize("main", ["", "SCORER.md"])
@pytest.mark.parametrize(
    ("then", "now", "stale"),
    [
        (rated("33.33 # a third"), rated("33.33 # a third"), False),
        (rated(100), rated(10), False),
        (rated("0.1  # costly"), rated("12.5  # costly"), False),
        (NONE, rated("7.77 # new"), False),
        (rated(100), NONE, False),
        (rated(0, "labels:"), NONE, False),
        (rated(2.5, "passingScore"), "\ufeff" + rated(50).replace("\n", "\r\n"), False),
        (rated(100), rated(10).replace("Not clean", "Dirty"), True),
        (rated(100), rated(100).replace("passingScore: 1", "passingScore: 0.5"), True),
        (NONE, NONE + "samplingRate: 10\n", True),
        (NONE + "samplingRate: 100\n", NONE + "samplingRate: 10\n", True),
    ],
)
def test_a_released_recording(tmp_path, then, now, stale, main):
    assert is_stale(tmp_path, then, now, main) == stale


def test_a_new_recording_does_not_depend_on_it(machine, server):
    write(machine.team, cases("ok") | {"scorers/tidy.md": rated("33.33 # a third")})
    assert calibrate(*JUDGE, "--record").status == 0
    for text in (TIDY, NONE):
        write(machine.team, {"scorers/tidy.md": text})
        assert calibrate("--replay", "--json").result["status"] == "ungated"
