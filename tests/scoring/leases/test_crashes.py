"""Races, kills and full disks, with real processes."""

import json
import resource
import shutil
import subprocess
import sys

import pytest

from kit import PROJECT, git, write
from scoring.kits.drivers import Driver, attempt, attempts, code, logged, passes, score
from scoring.kits.machine import RUN, TIDY, label, run_record, tidy
from teamlint.scoring.labels import publish as publishing
from teamlint.scoring.labels.store import pending_labels
from teamlint.scoring.labels.verify import verify

A = Driver()
IDLE = {"idle": {"open": 0, "leased": 0}}

# One process makes all of a driver's calls, which spares 400 start-ups and makes the race tighter.
RACER = """
import sys
from scoring.kits.drivers import Driver
driver = Driver(sys.argv[1])
while lease := driver.next().get("lease"):
    print(driver.submit(lease)["data"]["label"]["labelId"])
"""
# Each write syncs its file before it is put in place, and its folder after. A fork spares each run its start-up.
KILLED = """
import itertools, os, shutil, signal, sys
import teamlint.cli.score, teamlint.scoring.evidence.write, teamlint.scoring.leases.submit, teamlint.engine.run
data = os.environ["TEAMLINT_HOME"]
os.rename(data, data + "-before")
for allowed in itertools.count():
    shutil.copytree(data + "-before", data)
    if not os.fork():
        syncs = itertools.count()
        os.fsync = lambda _: next(syncs) < allowed or os.kill(os.getpid(), signal.SIGKILL)
        teamlint.cli.main()
    if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
        sys.exit(status)
    os.rename(data, f"{data}-killed-{allowed}")
"""


def test_eight_drivers_label_each_of_200_entries_once(machine):
    remote = machine.with_remote()
    for number in range(20):
        machine.store(run_record(f"r{number:016x}", {"tidy": TIDY, "short": tidy(prompt="Short?")}, steps=passes(5)))
    options = {"env": machine.env | {"PYTHONPATH": str(PROJECT / "tests")}, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, str(number)], **options) for number in range(8)]
    won = [racer.communicate()[0].split() for racer in racers]
    assert [racer.returncode for racer in racers] == [0] * 8
    assert sum(map(len, won)) == len({id for ids in won for id in ids}) == len(logged(machine)) == 200
    assert sum(map(bool, won)) > 1
    assert [each["status"] for each in attempts(machine)] == ["succeeded"] * 200
    assert machine.json("labels", "publish")["pending"] == 0
    assert len(git(remote, "grep", "-h", "scoredAt", "teamai-reports").stdout.splitlines()) == 200
    assert machine.run("labels", "verify").returncode == 0


def killed_stores(machine, *arguments):
    """The store as a kill at each of the command's writes leaves it."""
    subprocess.run([sys.executable, "-c", KILLED, *arguments], check=True)
    stores = list(machine.folder.glob("data-killed-*"))
    assert len(stores) > 12
    return stores


def restore(machine, copy):
    shutil.rmtree(machine.data)
    shutil.copytree(copy, machine.data)


def batch_of_two(machine):
    write(machine.team, {"scorers/scoring.yaml": "batch: true\n"})
    machine.store(run_record(scorers={"tidy": TIDY, "short": tidy(prompt="Short?")}))
    return {"tidy": "ok", "short": "messy"}


def assert_labelled_once(machine, answer):
    assert A.next() == IDLE
    assert sorted((each["scorer"], each["label"]) for each in logged(machine)) == sorted(answer.items())
    assert [each["status"] for each in attempts(machine)] == ["succeeded"] * 2
    assert len(pending_labels(machine.home)) == len(list(machine.data.glob("scores/reasoning/*.md"))) == 2


def test_a_kill_at_each_write_of_a_submit(machine):
    answer = batch_of_two(machine)
    lease = A.lease()
    submit = ("score", "--lease", lease["ref"], "--submit", "--json", A.submit_payload(answer))
    for killed in killed_stores(machine, *submit):
        restore(machine, killed)
        assert len(A.submit(lease, answer)["data"]["labels"]) == 2
        assert_labelled_once(machine, answer)
        assert not verify(machine.home).faults
        restore(machine, killed)
        if again := A.next().get("lease"):
            assert again == lease | {"handedBack": True}
            A.submit(again, answer)
        assert_labelled_once(machine, answer)


def test_a_kill_at_each_write_of_taking_a_lease(machine):
    answer = batch_of_two(machine)
    for killed in killed_stores(machine, "score", "--next", "--json", A.next_payload()):
        restore(machine, killed)
        A.submit(A.lease(), answer)
        assert_labelled_once(machine, answer)


@pytest.mark.parametrize("is_logged", [False, True])
@pytest.mark.parametrize("next_call", ["next", "submit"])
def test_a_label_in_the_outbox_is_completed_without_a_journal(machine, is_logged, next_call):
    machine.store(run_record())
    lease = A.lease()
    leased = attempt(machine, lease)
    first = A.submit(lease)["data"]["label"]
    write(machine.data, {f"scores/attempts/{lease['ref']}.json": json.dumps(leased)})
    if not is_logged:
        write(machine.data, {"scores/labels.jsonl": None})
    if next_call == "next":
        assert A.next() == IDLE
    else:
        assert A.submit(lease, "messy")["data"]["label"] == first
    assert ([each["label"] for each in logged(machine)], attempt(machine, lease)["status"]) == (["ok"], "succeeded")


def test_a_torn_last_line_costs_no_other_label_and_is_reported(machine):
    machine.store(run_record(steps=passes(2)))
    torn = json.dumps(label(run="r00000000"))[:-60]
    write(machine.data, {"scores/labels.jsonl": f"{json.dumps(label())}\n{torn}"})
    done = machine.run("score", "--next", "--json", A.next_payload())
    lease = json.loads(done.stdout)["data"]["lease"]
    assert (lease["subject"]["pass"], "line 2" in done.stderr) == (2, True)
    A.submit(lease)
    first, kept, last = (machine.data / "scores/labels.jsonl").read_text().splitlines()
    assert (json.loads(first), kept, json.loads(last)["subject"]["pass"]) == (label(), torn, 2)


def test_a_disk_that_takes_nothing_leaves_the_lease_open(machine):
    machine.store(run_record())
    lease = A.lease()
    command = machine.command("score", "--lease", lease["ref"], "--submit", "--json", A.submit_payload())
    done = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    )
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"], "file too large" in error["message"]) == (1, "storage_failed", True)
    assert (attempt(machine, lease)["status"], list(machine.data.rglob(".tmp-*"))) == ("leased", [])
    assert A.submit(lease)["data"]["label"]["passed"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_disk_that_fills_up_on_the_way_leaves_the_label_pending(machine):
    machine.store(run_record())
    lease, log = A.lease(), machine.data / "scores/labels.jsonl"
    log.symlink_to("/dev/full")
    done = A.submit(lease)
    assert (code(done), "no space left" in done["error"]["message"]) == ("storage_failed", True)
    assert (len(pending_labels(machine.home)), "The change is kept" in done["error"]["message"]) == (1, True)
    log.unlink()
    assert A.next() == IDLE
    assert [each["label"] for each in logged(machine)] == ["ok"]


def test_an_unreachable_remote_does_not_fail_the_submit(machine):
    remote = machine.with_remote()
    machine.store(run_record())
    moved = remote.rename(machine.folder / "moved.git")
    lease = A.lease()
    done = A.submit(lease)
    assert (done["data"]["published"], "pending" in done["stderr"]) == (False, True)
    moved.rename(remote)
    assert A.submit(lease)["data"]["published"]


@pytest.mark.parametrize(
    ("error", "cause"), [(PermissionError(13, "Permission denied"), "permission denied"), (KeyError(), "KeyError")]
)
def test_no_failure_of_publishing_fails_a_stored_label(machine, monkeypatch, error, cause):
    def fail(*_):
        raise error

    machine.store(run_record())
    monkeypatch.setattr(publishing, "ReportsBranch", fail)
    done = A.submit(A.lease())
    assert (done["data"]["published"], cause in done["stderr"], len(pending_labels(machine.home))) == (False, True, 1)


def test_a_file_that_cannot_be_cleared_away_does_not_fail_the_submit(machine):
    machine.store(run_record())
    lease = A.lease()
    shutil.rmtree(machine.data / "scores/seen")
    (machine.data / "scores/seen").touch()
    assert A.submit(lease)["data"]["label"]["passed"]


def test_an_unknown_audit_level_refuses_each_change_before_it_is_made(machine, monkeypatch):
    machine.store(run_record(steps=passes(3)))
    settled = A.lease()
    verdict = A.submit(settled)["data"]["label"]
    held = A.lease()

    def stored():
        return {path: path.read_bytes() for path in machine.data.glob("scores/attempts/*/*")}

    before = stored()
    monkeypatch.setenv("TEAMLINT_AUDIT_LEVEL", "everything")
    refused = [
        score("--next", "--json", A.next_payload(held["ref"])),
        score("--next", "--json", Driver("b").next_payload()),
        score("--run", RUN, "--step", "fix", "--scorer", "tidy", "--queue"),
        *(A.submit(held, outcome=outcome) for outcome in ("success", "failed", "released")),
    ]
    assert (set(map(code, refused)), stored(), len(logged(machine))) == ({"audit_level_invalid"}, before, 1)
    assert A.submit(settled)["data"]["label"] == verdict
