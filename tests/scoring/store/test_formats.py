"""What a release has stored opens whole in every later one.

`fixtures/store-format-1` was written by the commands themselves, with scripted answers and a scripted hand label.
Never write it again: a new format gets a fixture of its own, and this one then tests the migration.
"""

import shutil
from pathlib import Path

import pytest

from kit import PROJECT
from scoring.kits.drivers import Driver, score
from scoring.kits.machine import RUN
from teamlint.scoring.labels.label import Label, LabelJudge
from teamlint.scoring.leases.attempts import Attempt, AttemptVerdict, EntryRequest
from teamlint.syntax.schema import load_schema


def test_format_1(machine):
    shutil.copytree(PROJECT / "fixtures/store-format-1", machine.data)
    verified = machine.json("labels", "verify")
    assert (verified["ok"], verified["records"], verified["labels"]) == (True, 5, 3)

    run = machine.json("runs", "show", RUN)
    assert [[label["label"] for label in each["labels"]] for each in run["passes"]] == [["ok"], ["ok"], []]
    assert run["scoring"] == {"judged": 2, "inputTokens": 200, "outputTokens": 20}

    (failed,) = machine.json("labels", "list", "--failed")["labels"]
    assert (failed["pending"], failed["scope"]["tests"]["passed"]) == (True, 2)
    assert Path(failed["reasoning"]).read_text().endswith("\nScripted.\n")

    driver = Driver(tools=["scripted"])
    assert driver.submit({"ref": "s0139ab004bdaa/aca4d37bb"})["data"]["label"]["label"] == "messy"
    score("--run", RUN, "--step", "fix", "--scorer", "tidy", "--queue")
    scope = driver.submit(driver.lease())["data"]["label"]["scope"]
    assert (scope["saw"]["transcripts"], scope["saw"]["logs"], scope["gaps"]) == (1, 1, ["no_recorded_range"])

    machine.with_remote()
    assert (machine.json("labels", "publish")["count"], machine.json("labels", "verify")["ok"]) == (4, True)


@pytest.mark.parametrize(
    ("record", "name", "key"),
    [
        (Label, "label", None),
        (LabelJudge, "label", "judge"),
        (Attempt, "attempt", None),
        (AttemptVerdict, "attempt", "verdict"),
        (EntryRequest, "request", None),
    ],
)
def test_a_typed_record_has_the_keys_of_its_schema(record, name, key):
    schema = load_schema(f"scoring/{name}")
    schema = schema["properties"][key] if key else schema
    assert record.__required_keys__ == set(schema["required"])
    assert record.__annotations__.keys() >= schema["properties"].keys()
