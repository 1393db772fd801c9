"""`labels list` and `labels set`."""

import json
from pathlib import Path

import pytest

from kit import write
from scoring.kits.labels import MONTH, keep, labels_command, line, remote_labels, report, send
from scoring.kits.machine import RUN, TIDY, label, run_record, tidy
from teamlint.errors import CannotRun
from teamlint.scoring.labels.store import local_labels, pending_labels
from teamlint.scoring.labels.verify import verify
from teamlint.scoring.rubrics import Pin

SET = ("set", "--run", RUN, "--step", "fix", "--scorer", "tidy", "--label")
HUMAN = {"kind": "human"}
SCOPE = {"saw": None, "gaps": ["no_recorded_range"], "isolation": "best-effort"}


def listed(*options):
    return json.loads(labels_command("list", "--json", *options).stdout)["labels"]


@pytest.fixture
def three(machine):
    """The first is published."""
    remote = machine.with_remote()
    keep(machine, label())
    send(machine)
    keep(machine, label("messy", number=2, scoredAt="2026-11-03T10:00:00.000Z"), reasoning="Dead code.", scope=SCOPE)
    keep(machine, label(run="r00c0ffee", number=3, judge=HUMAN, scorer="docs", scoredAt="2026-11-04T00:00:00.000Z"))
    return remote


def test_the_list_is_newest_first_and_needs_no_team(machine, three):
    assert machine.run("labels", "list", cwd=machine.user).stdout.splitlines() == [
        "SCORED (UTC)      SUBJECT                  SCORER  LABEL  RESULT  JUDGE   STATE",
        "2026-11-04 00:00  r00c0ffee fix#3          docs    ok     passed  human   pending",
        "2026-11-03 10:00  r0123456789abcdef fix#2  tidy    messy  failed  claude  pending",
        "2026-11-02 09:05  r0123456789abcdef fix#1  tidy    ok     passed  claude  published",
        "",
        "3 labels, 1 failed, 2 pending. --details shows where the reasoning is.",
    ]


def test_filters(three):
    expected = {
        f"--run {RUN}": [2, 1],
        f"--run {RUN} --run r00c0ffee --passed": [3, 1],
        "--step fix --pass 2": [2],
        "--step other": [],
        "--scorer docs": [3],
        "--label messy": [2],
        "--judge model": [2, 1],
        "--failed": [2],
        "--pending": [3, 2],
        "--since 2026-11-03": [3, 2],
        "--since 2026-11-03T12:01+02:00": [3],
        "--limit 1": [3],
    }
    assert {each: [one["subject"]["pass"] for one in listed(*each.split())] for each in expected} == expected


def test_scope_and_reasoning_are_at_hand(three):
    (failed,) = listed("--failed")
    assert (failed["pending"], failed["scope"]) == (True, SCOPE)
    assert Path(failed["reasoning"]).read_text().endswith("\nDead code.\n")
    text = labels_command("list", "--details").stdout
    assert f"  reasoning: {failed['reasoning']}\n" in text
    assert "gaps: no_recorded_range" in text


@pytest.mark.parametrize("scope", [{"saw": 3}, {"tests": {"test_evidence_strength": 9}}, {"families": None}])
def test_a_damaged_scope_costs_only_its_own_line(machine, scope):
    keep(machine, label(), scope=scope)
    assert "  scope: its scope is on record, but damaged\n" in labels_command("list", "--details").stdout


def test_published_labels_stay_text_and_cannot_pose_as_local(three):
    hostile = label("\x1b[2J\n::error::x", number=5, reasoning="/etc/passwd", member="boss", pending=True)
    report(three, {"scores/li/2026-11.jsonl": line(hostile).replace(b"{", b'{"huge":1e999,', 1)})

    assert [each["member"] for each in listed("--published", "--no-fetch")] == ["unknown"]
    (theirs,) = listed("--published", "--member", "li")
    assert (theirs["member"], theirs["pending"], theirs["huge"], "reasoning" in theirs) == ("li", False, None, False)
    text = labels_command("list", "--published").stdout
    assert ("\x1b" in text, "\n::" in text, len(text.splitlines())) == (False, False, 5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--since 01/02/2026", "Give a date like"),
        ("--member li", "Add --published"),
        ("--pending --published", "not both"),
        ("--published", "not in a git repo"),
    ],
)
def test_options_that_cannot_work(machine, options, cause):
    with pytest.raises(CannotRun, match=cause):
        labels_command("list", *options.split())


def test_a_hand_label_goes_by_the_runs_pin_and_is_published(machine):
    remote = machine.with_remote()
    machine.store(run_record())
    write(machine.team, {"scorers/tidy.md": tidy(prompt="Edited since.")})
    keep(machine, label())

    answer = machine.json("labels", *SET, "messy", "--member", "mei")

    at = answer["label"]["scoredAt"]
    by_hand = label("messy", judge=HUMAN, scoredAt=at)
    assert (answer["published"], answer["count"], answer["label"]["pending"]) == (True, 2, False)
    assert remote_labels(remote, f"scores/mei/{at[:7]}.jsonl")[-1] == by_hand
    assert local_labels(machine.home) == [label(), by_hand]
    assert verify(machine.home).faults == []


def test_a_scorer_that_the_run_has_not_pinned_is_taken_as_it_is_now(machine):
    machine.store(run_record(scorers={}))
    assert labels_command(*SET, "ok").stdout.startswith(f"tidy: ok (passed) for {RUN} fix#1, by hand.\n")
    assert pending_labels(machine.home)[0]["rubric"] == Pin.freeze(TIDY).version


def test_a_hand_label_is_newer_than_the_last_even_if_the_clock_went_back(machine):
    remote = machine.with_remote()
    machine.store(run_record())
    keep(machine, label(judge=HUMAN, scoredAt="2999-11-02T09:05:00.000Z"))
    send(machine)

    labels_command(*SET, "messy")

    newer = label("messy", judge=HUMAN, scoredAt="2999-11-02T09:05:00.001Z")
    assert local_labels(machine.home) == remote_labels(remote, MONTH.replace("2026", "2999")) == [newer]


def test_a_failed_publish_does_not_fail_the_label(machine):
    remote = machine.with_remote()
    remote.rename(remote.with_name("away"))
    machine.store(run_record())
    done = machine.run("labels", *SET, "ok")
    assert (done.returncode, done.stdout.splitlines()[1]) == (0, "1 label is still pending.")
    assert "stays pending until `teamlint labels publish`" in done.stderr


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("mesy", "label_invalid"),
        ("ok --pass 2", "pass_not_found"),
        ("ok --step other", "step_not_found"),
        ("ok --scorer other", "scorer_not_found"),
        ("ok --run ../../x", "run_not_found"),
        ("ok --member ../x", "member_invalid"),
    ],
)
def test_a_mistake_stores_nothing(machine, options, code):
    machine.store(run_record())
    with pytest.raises(CannotRun) as refusal:
        labels_command(*SET, *options.split())
    assert (refusal.value.code, local_labels(machine.home)) == (code, [])


def test_each_judge_keeps_a_published_label_of_its_own(machine):
    remote, judge = machine.with_remote(), label()["judge"]
    theirs = [label(judge=judge | {"model": {"reported": name}}) for name in ("one", "two")]
    report(remote, {"scores/bo/2026-11.jsonl": b"".join(map(line, [*theirs, label("messy", decidedBy="ci")]))})
    session = label(source="session", subject={"platform": "codex", "sessionId": "s-1"})
    keep(machine, label("messy", judge={"kind": "stage"}, decidedBy="check"), session)
    assert (send(machine).count, verify(machine.home).faults) == (2, [])
    rows = [" ".join(row.split()[2:]) for row in labels_command("list", "--published").stdout.splitlines()[1:6]]
    assert sorted(rows) == [
        f"{RUN} fix#1 tidy messy failed check stage unknown",
        f"{RUN} fix#1 tidy messy failed ci stage bo",
        f"{RUN} fix#1 tidy ok passed claude one bo",
        f"{RUN} fix#1 tidy ok passed claude two bo",
        "session:codex:s-1 tidy ok passed claude unknown",
    ]
    assert [len(listed("--published", "--judge", kind)) for kind in ("stage", "model")] == [2, 3]


def test_a_failing_hand_label_points_to_the_models_reasoning(machine):
    keep(machine, label(), reasoning="Looks fine.")
    keep(machine, label("messy", judge=HUMAN))
    assert "--details shows where the reasoning is" in labels_command("list").stdout
