"""Work that cannot be judged says so, and keeps no other work waiting."""

import json
import shutil
import subprocess
from threading import Event

import pytest

from kit import workflow, write
from scoring.kits.drivers import Driver, logged, passes
from scoring.kits.machine import commit, run_record
from scoring.kits.model_server import error
from scoring.kits.ranges import JUDGE


def drain(machine, *flags):
    done = machine.run("judge", "drain", *JUDGE, *flags, "--json")
    return done.returncode, json.loads(done.stdout)


def failing_the_first(count, status):
    tries = [f'"try":{number}}}' for number in range(1, count + 1)]
    return lambda request: error(status, "Not this.") if any(it in request.prompt for it in tries) else "ok"


def test_work_that_is_refused_is_set_aside_with_the_reason(machine, server):
    machine.store(run_record(steps=passes(8)))
    server.script = failing_the_first(6, 400)
    status, first = drain(machine)
    assert (status, len(first["labels"]), len(first["unjudged"]), first["stoppedBy"]) == (1, 2, 6, None)
    status, second = drain(machine)
    assert (status, len(second["unjudged"]), len(server.requests)) == (1, 6, 8)
    assert all("Set aside" in each["message"] and "Not this." in each["message"] for each in second["unjudged"])
    server.script = ["ok"]
    assert len(drain(machine, "--retry")[1]["labels"]) == 6


def test_another_model_gets_work_that_was_set_aside(machine, server):
    machine.store(run_record())
    server.script = [error(400), "ok"]
    assert [drain(machine, *flags)[0] for flags in ((), (), ("--model", "m-2"))] == [1, 1, 0]


def test_work_that_keeps_failing_goes_last(machine, server):
    machine.store(run_record(steps=passes(7)))
    server.script = failing_the_first(5, 500)
    assert [len(drain(machine)[1]["labels"]) for _ in range(2)] == [0, 2]


def test_a_lease_is_taken_over_once_its_process_is_dead(machine, server):
    machine.store(run_record())
    called = Event()
    server.script = [lambda _: (called.set(), server.closing.wait()), "ok"]
    with subprocess.Popen(machine.command("judge", "drain", *JUDGE), cwd=machine.team, env=machine.env) as first:
        try:
            assert called.wait(60)
            assert drain(machine)[1]["left"] == {"open": 0, "leased": 1}
        finally:
            first.kill()
    assert len(drain(machine)[1]["labels"]) == 1


def test_empty_work_makes_drain_exit_1(machine, server):
    machine.store(run_record(steps=[{"id": "fix", "status": "succeeded"}]))
    assert [drain(machine)[0] for _ in range(2)] == [1, 0]


@pytest.fixture
def record(machine):
    """Records a pass with a log, in the checkout `app`."""
    app = machine.folder / "app"
    step = "id: fix, prompt_file: prompts/fix.md, scorers: [tidy]"
    write(machine.team, {"workflows/w.yaml": workflow("w", step), "prompts/fix.md": "Fix the cart.\n"})
    log = write(machine.folder, {"t.log": "===== 3 passed in 0.1s =====\n"}) / "t.log"

    def run(text, *flags):
        commit(app, {"app.py": "a = 1\n"})
        commit(app, {"app.py": text}, "Count to two")
        machine.json(
            "runs", "record", "--workflow=w", "--step=fix", "--repo", app, "--range=HEAD~..", "--log", log, *flags
        )
        return app

    return run


def test_the_kept_diff_outlives_the_checkout(machine, server, record):
    shutil.rmtree(record("a = 2\n"))
    (verdict,) = drain(machine)[1]["labels"]
    assert all(text in server.requests[0].prompt for text in ("+a = 2", "Fix the cart.", "Count to two"))
    assert verdict["scope"]["gaps"][0] == "repo_missing"


def test_without_it_the_work_is_not_judged(machine, server, record):
    shutil.rmtree(record("a = 2\n", "--no-keep-diff"))
    status, document = drain(machine)
    assert (status, document["unjudged"][0]["code"]) == (1, "evidence_incomplete")
    assert (server.requests, logged(machine)) == ([], [])


def test_a_driver_gets_a_long_diff_only_if_it_takes_parts(machine, server, record):
    record("".join(f"line_{number} = {number}\n" for number in range(18_000)))
    for _ in range(2):
        reply = Driver().next()
        assert ("lease" in reply, reply["skipped"][0]["code"]) == (False, "evidence_too_large")
    able = Driver("b", parts=True)
    lease = able.lease()
    assert (len(lease["prompts"]), lease["prompts"][0]) == (2, lease["prompt"])
    assert able.judge(lease, *JUDGE)["data"]["label"]["scope"]["parts"] == len(server.requests) == 2
