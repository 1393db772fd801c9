"""`score --lease`, `score --run` and `judge drain`, against a scripted model."""

import json
import signal
import subprocess
import threading

import pytest

from kit import ALIASES, aliases, github_token, write
from scoring.kits.drivers import Clock, Driver, attempt, attempts, code, logged, passes, score
from scoring.kits.machine import RUN, TIDY, run_record, tidy
from scoring.kits.model_server import ModelServer, Says, error
from teamlint.scoring.judges.call import JudgeOptions, valid_answer
from teamlint.scoring.leases import drain
from teamlint.scoring.rubrics import Pin, answer_schema, read_rubric
from teamlint.scoring.setup import open_setup

API = Driver(tools=["openai"])
MODEL = ("--model", "m-1")
FIX = ("--run", RUN, "--step", "fix", "--scorer", "tidy")


@pytest.fixture
def server(machine, monkeypatch):
    machine.store(run_record())
    with ModelServer() as server:
        yield server.serve(machine, monkeypatch, "openai")


class TestALease:
    def test_the_label_records_the_launch(self, machine, server):
        write(machine.team, {ALIASES: aliases(fast="codex: {model: gpt-5-mini, effort: low}")})
        machine.store(run_record(scorers={"tidy": tidy("model: fast")}))
        server.script = [Says("messy", model="gpt-5-mini-2026")]
        assert API.judge(API.lease())["data"]["label"]["passed"] is False
        assert logged(machine)[0]["judge"] == {
            "kind": "model",
            "tool": "openai",
            "model": {"requested": "gpt-5-mini", "reported": "gpt-5-mini-2026", "alias": "fast"},
            "effort": {"requested": "low"},
            "usage": {"inputTokens": 120, "outputTokens": 30},
            "isolation": "verified",
            "access": "answer",
        }

    def test_prose_leaves_it_open_with_its_spend_and_output(self, machine, server):
        server.script = [Says(text=f"Looks ok, but for {github_token()}."), "ok"]
        lease = API.lease()
        done = API.judge(lease, *MODEL)
        (raw,) = machine.data.glob("scores/raw/*.txt")
        assert (code(done), str(raw) in done["error"]["message"]) == ("judge_answer_invalid", True)
        assert ("Looks ok" in raw.read_text(), github_token() in raw.read_text()) == (True, False)
        assert attempt(machine, lease)["status"] == "leased"
        API.judge(lease, *MODEL)
        assert logged(machine)[0]["judge"]["usage"] == {"inputTokens": 240, "outputTokens": 60}
        assert code(API.judge(lease, *MODEL)) == "lease_settled"

    @pytest.mark.parametrize("tool", ["claude", "cursor", "mine"])
    def test_a_tool_that_is_missing_or_cannot_be_launched(self, machine, server, tool):
        lease = Driver(tools=[tool]).lease()
        assert (code(API.judge(lease)), attempt(machine, lease)["status"]) == ("judge_tool_unavailable", "leased")

    def test_a_tool_below_the_required_isolation_is_not_started(self, machine, server):
        write(machine.team, {"scorers/scoring.yaml": "isolation: verified\n"})
        (machine.bin / "claude").write_text(f'#!/bin/sh\n: > "{machine.folder}/started"\n')
        (machine.bin / "claude").chmod(0o755)
        driver = Driver(isolation="verified")
        lease = driver.lease()
        refusal = driver.judge(lease)["error"]
        assert (refusal["code"], "judge verify claude" in refusal["message"]) == ("judge_tool_unavailable", True)
        driver.submit(lease, outcome="released")
        assert score(*FIX, *MODEL)["data"]["label"]["scope"]["isolation"] == "verified"
        assert not (machine.folder / "started").exists()

    def test_no_tokens_go_to_a_lease_that_another_has_taken(self, server, monkeypatch):
        time, lease = Clock(monkeypatch), API.lease()
        time.minute = 31
        Driver("b").lease()
        assert (code(API.judge(lease, *MODEL)), server.requests) == ("lease_expired", [])


class TestOnDemand:
    def test_it_judges_only_what_was_asked_for_and_can_judge_it_again(self, machine, server):
        machine.store(run_record(steps=passes(2)))
        server.script = ["ok", "messy"]
        assert [score(*FIX, *MODEL)["data"]["label"]["label"] for _ in range(2)] == ["ok", "messy"]
        assert [each["subject"]["pass"] for each in logged(machine)] == [2, 2]

    @pytest.mark.parametrize(("flags", "calls"), [((), 2), (("--batch",), 1)])
    def test_several_scorers(self, machine, server, flags, calls):
        write(machine.team, {"scorers/short.md": tidy(prompt="Short?")})
        labels = score(*FIX, "--scorer", "short", *MODEL, *flags)["data"]["labels"]
        assert ({each["scorer"] for each in labels}, len(server.requests)) == ({"tidy", "short"}, calls)

    def test_a_scorer_without_a_model_costs_no_other_its_label(self, machine, server):
        write(machine.team, {"scorers/a.md": tidy("model: fast"), "scorers/b.md": tidy("model: m-1")})
        refusal = score(*FIX[:4], "--scorer", "a", "--scorer", "b")["error"]
        assert (refusal["code"], [each["scorer"] for each in refusal["labels"]]) == ("judge_model_unavailable", ["b"])

    def test_after_a_failure_another_model_can_be_tried_at_once(self, machine, server):
        server.script = [error(400), "ok"]
        assert code(score(*FIX, *MODEL)) == "judge_failed"
        assert [each["status"] for each in attempts(machine)] == ["leased"]
        score(*FIX, "--model", "m-2")
        assert logged(machine)[0]["judge"]["model"]["requested"] == "m-2"

    def test_work_that_another_driver_holds(self, server):
        Driver("b").lease()
        assert (code(score(*FIX, *MODEL)), server.requests) == ("entry_leased", [])

    def test_empty_evidence(self, machine, server):
        machine.store(run_record(steps=[{"id": "fix", "status": "succeeded"}]))
        assert code(score(*FIX, *MODEL)) == "evidence_empty"

    @pytest.mark.parametrize("flags", [(), ("--tool", "anthropic", *MODEL)])
    def test_without_a_judge_the_request_is_kept(self, machine, flags):
        machine.store(run_record(scorers={}))
        assert code(score(*FIX, *flags)) == "judge_tool_unavailable"
        assert Driver().lease()["scorer"] == "tidy"


class TestDrain:
    def drain(self, machine, *flags):
        done = machine.run("judge", "drain", "--json", *MODEL, *flags)
        return done.returncode, json.loads(done.stdout), done.stderr

    def test_it_takes_all_open_work_with_calls_side_by_side(self, machine, server):
        machine.store(run_record(steps=passes(6)))
        machine.with_remote()
        together = threading.Barrier(3)
        server.script = lambda request: "messy" if together.wait(60) else "ok"
        status, report, progress = self.drain(machine, "--jobs", 3)
        assert (status, len(report["labels"]), report["published"]) == (0, 6, True)
        assert (report["usage"], report["left"]) == (
            {"inputTokens": 720, "outputTokens": 180},
            {"open": 0, "leased": 0},
        )
        assert ("[1/6]" in progress, "[6/6]" in progress, progress.count("reasoning: ")) == (True, True, 4)
        assert machine.run("judge", "drain").stdout == "There is no open work.\n"

    @pytest.mark.parametrize(("budget", "jobs", "calls"), [(0, 1, 0), (150, 1, 1), (151, 1, 2), (400, 8, 3)])
    def test_the_budget_is_checked_before_each_call(self, machine, server, budget, jobs, calls):
        machine.store(run_record(steps=passes(6)))
        status, report, _ = self.drain(machine, "--max-tokens", budget, "--jobs", jobs)
        assert (status, len(server.requests), report["stoppedBy"]) == (0, calls, "budget")
        assert report["left"] == {"open": 6 - calls, "leased": 0}

    def test_a_judge_that_reports_no_usage_is_not_free(self, machine, server):
        machine.store(run_record(steps=passes(3)))
        server.script = [Says("ok", tokens=(0, 0))]
        assert len(self.drain(machine, "--max-tokens", 10)[1]["labels"]) == 1

    def test_a_failed_call_is_reported_and_its_work_stays_open(self, machine, server):
        machine.store(run_record(steps=passes(3)))
        server.script = ["ok", Says(text="Prose."), "ok"]
        status, report, _ = self.drain(machine)
        assert (status, [each["code"] for each in report["unjudged"]]) == (1, ["judge_answer_invalid"])
        assert (len(report["labels"]), Driver().lease()["subject"]["pass"]) == (2, 2)

    def test_a_judge_that_is_signed_out_is_called_once(self, machine, server):
        machine.store(run_record(steps=passes(3)))
        server.script = [error(401)]
        status, report, _ = self.drain(machine)
        assert (status, len(server.requests), report["left"]) == (2, 1, {"open": 3, "leased": 0})

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
    def test_an_interrupt_releases_the_leases(self, machine, server, number):
        machine.store(run_record(steps=passes(3)))
        arrived = threading.Semaphore(0)
        server.script = [lambda _: (arrived.release(), server.closing.wait())]
        command = machine.command("judge", "drain", "--jobs", 2, *MODEL)
        restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  # a background job ignores it
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=restore) as process:
            assert [arrived.acquire(timeout=60) for _ in range(2)] == [True, True]
            process.send_signal(number)
            assert "released" in process.communicate()[0]
        assert (process.returncode, [each["status"] for each in attempts(machine)]) == (130, ["released"] * 2)

    def test_a_lease_is_renewed_during_a_long_call(self, machine, server, monkeypatch):
        time = Clock(monkeypatch)
        monkeypatch.setattr(drain, "RENEWAL_SECONDS", 0.01)

        def slowly(request):
            time.minute = 20
            for _ in range(3000):
                if attempts(machine)[0]["expiresAt"] == time.stamp(50) or server.closing.wait(0.01):
                    break
            return "ok"

        server.script = slowly
        with open_setup(None) as setup:
            drain.Drain(setup, JudgeOptions(model="m-1"), 1, None).run(lambda *_: None)
        assert [(each["status"], each["expiresAt"]) for each in attempts(machine)] == [("succeeded", time.stamp(50))]


GOOD = '{"label": "ok", "reasoning": "Fine."}'


@pytest.mark.parametrize(
    ("reply", "is_valid"),
    [
        (GOOD, True),
        (f"```json\n{GOOD}\n```\n", True),
        (f"I read the diff.\n\n{json.dumps(json.loads(GOOD) | {'more': {'a': 1}}, indent=1)}", True),
        (f"<think>Is it tidy?</think>{GOOD}", True),
        (f"<think>Perhaps\n{GOOD}", False),
        (f"The diff says {GOOD}", False),
        (f"{GOOD}\nis what the evidence asks for, but it is messy.", False),
        (GOOD.replace("ok", "OK"), False),
        ('{"label": "ok"}', False),
        ('{"label": ["ok"], "reasoning": ""}', False),
        (None, False),
    ],
)
def test_what_counts_as_an_answer(reply, is_valid):
    schema = answer_schema([read_rubric("tidy", Pin.freeze(TIDY))])
    assert valid_answer(reply, schema) == (json.loads(GOOD) if is_valid else None)
