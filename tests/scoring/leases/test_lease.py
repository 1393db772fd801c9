"""Taking, renewing, losing and settling a lease."""

import json
import os
import shutil
from pathlib import Path

import pytest

from kit import github_token, write
from scoring.kits.drivers import Clock, Driver, attempt, code, logged, passes, score
from scoring.kits.machine import RUN, TIDY, ago, label, run_record, tidy
from teamlint.scoring.labels.label import label_id, label_version
from teamlint.scoring.rubrics import Pin

A, B = Driver("a"), Driver("b")
SUBJECT = {"runId": RUN, "step": "fix", "pass": 1}
QUEUE = ("--run", RUN, "--step", "fix", "--pass", 1, "--scorer", "tidy", "--queue")
IDLE = {"idle": {"open": 0, "leased": 0}}


@pytest.fixture
def time(machine, monkeypatch):
    machine.store(run_record(steps=passes(2)))
    return Clock(monkeypatch)


def test_the_first_lease(machine, time):
    machine.store(run_record(steps=passes(2), checkout="/srv/app"))
    lease = A.lease()
    id = lease["ref"].removeprefix("s2f038d11c1819/")
    evidence = machine.data / "scores/evidence" / id
    answer = {"label": {"enum": ["ok", "messy"]}, "reasoning": {"type": "string"}}
    schema = {"type": "object", "required": ["label", "reasoning"], "additionalProperties": False, "properties": answer}
    assert lease == {
        "ref": f"s2f038d11c1819/{id}",
        "scorer": "tidy",
        "rubric": {"sourceHash": Pin.freeze(TIDY).source_hash},
        "subject": SUBJECT,
        "judge": {"tool": "claude", "by": "tool_default", "isolation": "best-effort", "access": "full"},
        "evidence": str(evidence),
        "prompt": str(evidence / "prompt.md"),
        "answer": {"schema": schema},
        "expiresAt": time.stamp(30),
        "cwd": "/srv/app",
        "submit": f"teamlint score --lease s2f038d11c1819/{id} --submit --stdin",
    }
    assert json.loads((evidence / "evidence.json").read_text())["gaps"] == ["no_recorded_range", "transcript_not_found"]


def test_the_label_and_its_reasoning(machine, time):
    lease = A.lease()
    time.minute = 5
    data = A.submit(lease)["data"]
    expected = label(scoredAt=time.stamp(5))
    assert logged(machine) == [expected]
    reasoning = machine.data / "scores/reasoning" / f"{label_version(expected)}.md"
    assert data["label"].pop("scope")["isolation"] == "best-effort"
    verdict = {"label": "ok", "score": 1, "passed": True, "labelId": label_id(expected), "reasoning": str(reasoning)}
    assert data == {"label": {"scorer": "tidy", "subject": SUBJECT, **verdict}, "published": False}
    assert reasoning.read_text().endswith(f"label: ok\nscoredAt: {time.stamp(5)}\n\nIt is ok.\n")
    assert not os.path.exists(lease["evidence"])


def test_a_label_that_does_not_pass_names_its_reasoning(time):
    done = A.submit(A.lease(), "messy")
    assert done["data"]["label"]["reasoning"] in done["stderr"]
    assert A.submit(A.lease())["stderr"] == ""


def test_a_secret_in_the_reasoning_is_not_kept(time):
    done = A.submit(A.lease(), {"label": "ok", "reasoning": f"It prints {github_token()} once."})
    assert Path(done["data"]["label"]["reasoning"]).read_text().endswith("It prints <REDACTED:gh_tok> once.\n")


def test_a_lease_that_is_not_listed_is_handed_back(time):
    lease = A.lease()
    time.minute = 10
    assert A.lease("nonsense", "s0/a00000000") == lease | {"handedBack": True}


def test_a_listed_lease_is_renewed(machine, time):
    lease = A.lease()
    time.minute = 20
    assert A.lease(lease["ref"])["subject"]["pass"] == 2
    assert attempt(machine, lease)["expiresAt"] == time.stamp(50)


def test_a_lapsed_lease_is_not_renewed(machine, time):
    lease = A.lease()
    time.minute = 30
    again = A.lease(lease["ref"])
    assert (again["subject"], attempt(machine, lease)["expiresAt"]) == (SUBJECT, time.stamp(30))
    assert again["ref"] != lease["ref"]
    assert not os.path.exists(lease["evidence"])


def test_a_late_answer_counts_if_nobody_took_the_work(time):
    lease = A.lease()
    time.minute = 40
    assert A.submit(lease)["data"]["label"]["scope"]["saw"]["outputs"]


@pytest.mark.parametrize("b_has_answered", [False, True])
def test_a_late_answer_is_refused_if_somebody_did(machine, time, b_has_answered):
    lease = A.lease()
    time.minute = 31
    other = B.lease()
    time.minute = 33
    if b_has_answered:
        B.submit(other, "messy")
    assert code(A.submit(lease)) == "lease_expired"
    assert [each["label"] for each in logged(machine)] == ["messy"] * b_has_answered


def test_the_fourth_lapse_fails_the_entry(time):
    for time.minute in (0, 31, 62, 93):
        lease = A.lease()
        assert lease["subject"] == SUBJECT
    time.minute = 125
    assert code(A.submit(lease)) == "entry_closed"
    assert A.lease()["subject"]["pass"] == 2


def test_a_bad_label_keeps_the_lease_and_a_second_answer_is_a_replay(machine, time):
    lease = A.lease()
    before = attempt(machine, lease)
    for bad in ("great", "OK", "ok ", {"tidy": "ok"}):
        assert code(A.submit(lease, bad, usage={"inputTokens": 5})) == "label_invalid"
    assert attempt(machine, lease) == before
    first = A.submit(lease)
    assert A.submit(lease, "messy") == A.submit(lease, outcome="failed") == first
    assert len(logged(machine)) == 1


def test_a_released_lease_reopens_its_entry_any_number_of_times(time):
    refs = set()
    for _ in range(6):
        lease = A.lease()
        assert lease["subject"] == SUBJECT
        assert A.submit(lease, outcome="released")["data"] == {"settled": {"ref": lease["ref"], "status": "released"}}
        refs.add(lease["ref"])
    assert (code(A.submit(lease)), len(refs)) == ("lease_settled", 6)


def test_a_failed_entry_is_reopened_only_by_a_request(machine, time):
    lease = A.lease()
    assert A.submit(lease, outcome="failed")["data"]["settled"]["status"] == "failed"
    assert attempt(machine, lease)["code"] == "judge_failed"
    A.submit(A.lease())
    assert A.next() == IDLE
    time.minute = 1
    assert score(*QUEUE)["data"] == {"queued": [{"scorer": "tidy", "subject": SUBJECT}]}
    assert A.submit(A.lease())["data"]["label"]["subject"] == SUBJECT
    assert A.next() == IDLE
    assert list(machine.data.glob("scores/attempts/*/request.json")) == []


def test_idle_counts_the_entries_of_all_drivers(time):
    first = A.lease()
    B.lease()
    assert A.next(first["ref"]) == {"idle": {"open": 0, "leased": 2}}


@pytest.mark.parametrize("key", ["kind", "machine", "workspace"])
def test_only_the_holder_may_settle(time, key):
    lease, other = A.lease(), Driver("a")
    other.identity[key] = ""
    assert code(other.submit(lease, outcome="released")) == code(other.judge(lease)) == "wrong_driver"


@pytest.mark.parametrize("ref", ["", "s2f038d11c1819/a00000000", "../../owner", "s2f038d11c1819/request", "s1/a1"])
def test_an_unknown_ref(time, ref):
    A.lease()
    assert code(A.submit({"ref": ref})) == code(A.judge({"ref": ref})) == "lease_unknown"


@pytest.mark.parametrize("lost", ["workflows/runs/*.json", "scores/rubrics/*.json"])
def test_a_lease_that_has_lost_its_run_or_rubric(machine, time, lost):
    lease = A.lease()
    next(machine.data.glob(lost)).write_text("{")
    assert code(A.submit(lease)) == "lease_unknown"
    A.next()
    assert attempt(machine, lease)["status"] == "released"


@pytest.mark.parametrize("later", [Driver("a", ["codex"], "verified"), Driver("a", ["claude"])])
def test_a_lease_is_released_once_its_driver_can_do_less(machine, time, later):
    lease = Driver("a", isolation="verified").lease()
    again = later.lease(lease["ref"])
    assert (attempt(machine, lease)["status"], again["subject"]) == ("released", SUBJECT)


def test_the_judge_is_recorded_without_what_could_be_a_path(machine, time):
    usage = {"inputTokens": 7, "cost": {"amount": 0.5, "unit": "usd"}, "note": "private"}
    lease = A.lease()
    assert code(A.submit(lease, tool="codex")) == "invalid_json"
    A.submit(lease, tool="claude", model="claude-sonnet-4-5", usage=usage, isolation="verified")
    A.submit(Driver(access="answer").lease(), model="C:/models/own.gguf")
    first, second = (each["judge"] for each in logged(machine))
    assert (first["model"], first["isolation"]) == ({"reported": "claude-sonnet-4-5"}, "best-effort")
    assert first["usage"] == {"inputTokens": 7, "cost": {"amount": 0.5, "unit": "usd"}}
    assert second == {"kind": "model", "tool": "claude", "isolation": "best-effort", "access": "answer"}


def test_skills_are_copied_to_the_label(machine):
    machine.store(run_record(steps=passes(1, used={"skills": ["b", "a", "b"]})))
    A.submit(A.lease())
    assert logged(machine)[0]["used"] == {"skills": ["a", "b"]}


def test_the_pinned_rubric_decides_the_score(machine, time):
    lease = A.lease()
    write(machine.team, {"scorers/tidy.md": TIDY.replace("value: ok", "value: fine")})
    assert A.submit(lease)["data"]["label"]["score"] == 1


def test_empty_evidence_closes_the_entry_and_the_next_is_leased(machine):
    steps = passes(2)
    del steps[0]["passes"][0]["outputs"]
    machine.store(run_record(steps=steps))
    data = A.next()
    ((ref, reason),) = [each.values() for each in data["closed"]]
    assert (reason, attempt(machine, {"ref": ref})["code"]) == ("evidence_empty", "evidence_empty")
    assert data["lease"]["subject"]["pass"] == 2
    assert "closed" not in A.next()


def test_scoring_changes_no_run(machine, time):
    path = next(machine.data.glob("workflows/runs/*.json"))
    before = path.read_bytes(), path.stat().st_mtime_ns
    A.submit(A.lease())
    score(*QUEUE)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_the_store_is_private_and_has_a_format(machine, time):
    A.submit(A.lease())
    A.lease()
    made = [path for path in (machine.data / "scores").rglob("*") if path.stat().st_mode & 0o077]
    assert (made, json.loads((machine.data / "store.json").read_text())) == ([], {"format": 1})
    write(machine.data, {"store.json": '{"format": 2}'})
    assert code(score("--next", "--json", A.next_payload())) == "store_too_new"


class TestOpenWork:
    @pytest.mark.parametrize(("minute", "is_offered"), [(-1, True), (0, False)])
    def test_the_window_is_14_days(self, machine, time, minute, is_offered):
        machine.store(run_record(status="running", updatedAt=time.stamp(0)))
        time.minute = 14 * 24 * 60 + minute
        assert ("lease" in A.next()) == is_offered

    def test_a_live_lease_outlasts_the_window(self, machine, time):
        machine.store(run_record(updatedAt=time.stamp(0)))
        time.minute = 14 * 24 * 60 - 1
        lease = A.lease()
        time.minute += 20
        assert B.next() == {"idle": {"open": 0, "leased": 1}}
        assert A.submit(lease)["data"]["label"]["passed"]

    def test_the_oldest_run_comes_first(self, machine):
        for id, days in (("r00000001", 1), ("r00000002", 3), ("r00000003", 2)):
            machine.store(run_record(id, createdAt=ago(days=days)))
        order = [A.submit(A.lease())["data"]["label"]["subject"]["runId"] for _ in range(3)]
        assert order == ["r00000002", "r00000003", "r00000001"]

    @pytest.mark.parametrize(("rate", "sampled"), [(0, []), (36.51, []), (36.52, [1]), (96.74, [1, 2])])
    def test_sampling_uses_the_pinned_rate(self, machine, rate, sampled):
        machine.store(run_record(scorers={"tidy": TIDY.replace("100", str(rate))}, steps=passes(2)))
        assert [A.submit(A.lease())["data"]["label"]["subject"]["pass"] for _ in sampled] == sampled
        assert A.next() == IDLE

    def test_only_this_installs_passes_are_offered(self, machine):
        machine.store(run_record("r00000001", steps=passes(1, installId="elsewhere")))
        machine.store(run_record("r00000002", publication={}))
        assert A.next() == IDLE
        machine.store(run_record(publication={}, steps=passes(1, installId=machine.home.install_id)))
        assert A.lease()["subject"] == SUBJECT

    def test_a_hand_label_leaves_the_entry_open_and_a_models_closes_it(self, machine):
        machine.store(run_record())
        write(machine.data, {"scores/labels.jsonl": json.dumps(label(judge={"kind": "human"})) + "\n"})
        A.submit(A.lease(), outcome="released")
        write(machine.data, {"scores/labels.jsonl": json.dumps(label()) + "\n"})
        assert A.next() == IDLE

    @pytest.mark.parametrize("change", ["the run grows", "the labels are removed", "the label is edited"])
    def test_a_finished_run_is_read_again_after_a_change(self, machine, change):
        machine.store(run_record())
        write(machine.data, {"scores/labels.jsonl": json.dumps(label()) + "\n"})
        cache = machine.data / "cache/finished.json"
        # A file that has only just been written is not yet trusted to stay as it is.
        assert any(A.next() == IDLE and cache.exists() for _ in range(2000))
        if change == "the run grows":
            machine.store(run_record(steps=passes(2)))
        elif change == "the label is edited":
            log = machine.data / "scores/labels.jsonl"
            log.write_text(log.read_text().replace('"model"', '"human"'))
        else:
            shutil.rmtree(machine.data / "scores")
        assert A.lease()["subject"]["pass"] == (2 if change == "the run grows" else 1)

    def test_a_lease_that_was_copied_in_is_handed_back_with_its_evidence(self, machine):
        machine.store(run_record())
        lease = A.lease()
        shutil.rmtree(machine.data / "scores/active")
        assert (B.next(), os.path.exists(lease["prompt"])) == ({"idle": {"open": 0, "leased": 1}}, True)
        assert A.lease() == lease | {"handedBack": True}

    def test_a_label_from_before_a_request_does_not_answer_an_older_lease(self, machine):
        machine.store(run_record())
        lease = A.lease()
        earlier = label(scoredAt=ago(minutes=5))
        backdated = attempt(machine, lease) | {"leasedAt": ago(minutes=10)}
        planted = {f"attempts/{lease['ref']}.json": backdated, f"pending/{label_id(earlier)}.json": earlier}
        write(machine.data / "scores", {name: json.dumps(each) for name, each in planted.items()})
        score(*QUEUE)
        assert A.submit(lease, "messy")["data"]["label"]["label"] == "messy"

    def test_a_label_that_is_only_in_the_outbox_closes_the_entry(self, machine):
        machine.store(run_record())
        write(machine.data, {f"scores/pending/{label_id(label())}.json": json.dumps(label())})
        assert A.next() == IDLE

    def test_work_behind_a_backlog_that_the_driver_cannot_take_is_found_and_counted(self, machine):
        for number in range(3):
            scorers = {"tidy": tidy("isolation: verified")}
            machine.store(run_record(f"r0000000{number}", scorers, createdAt=ago(days=2), steps=passes(40)))
        machine.store(run_record())
        lease = A.lease()
        assert (lease["subject"], A.lease()) == (SUBJECT, lease | {"handedBack": True})
        assert A.next(lease["ref"]) == {"idle": {"open": 120, "leased": 1}}

    def test_an_invalid_pin_is_reported_and_costs_no_other_scorer(self, machine):
        machine.store(run_record(scorers={"bad": "No frontmatter.", "tidy": TIDY}))
        done = score("--next", "--json", A.next_payload())
        assert (done["data"]["lease"]["scorer"], "`bad`" in done["stderr"]) == ("tidy", True)

    def test_a_name_from_a_run_makes_no_path(self, machine):
        record = run_record(scorers={"../../x": TIDY, "y": tidy(prompt="Other.")})
        record["scorers"]["y"]["sourceHash"] = "../../../y"
        record["definition"]["steps"][0]["id"] = record["steps"][0]["id"] = "../../../z"
        machine.store(record)
        assert A.submit(A.lease())["data"]["label"]["scorer"] == "../../x"
        assert A.next() == IDLE
        assert sorted(path.name for path in machine.folder.iterdir()) == ["bin", "data", "team", "user"]


class TestSweeping:
    def test_what_no_attempt_needs_is_removed(self, machine, time):
        lease = A.lease()
        id = lease["ref"].partition("/")[2]
        orphans = [f"rubrics/{'0' * 64}.json", "raw/a00000000.txt", "evidence/a00000000.tmp-1-abcdef/prompt.md"]
        write(machine.data / "scores", dict.fromkeys([*orphans, f"raw/{id}.txt"], "x"))
        B.lease()
        assert [name for name in orphans if (machine.data / "scores" / name).exists()] == []
        assert os.path.exists(lease["prompt"])
        A.submit(lease, outcome="released")
        time.minute = 1
        Driver("c").lease()
        assert (machine.data / f"scores/raw/{id}.txt").exists()
        B.next()
        assert not (machine.data / f"scores/raw/{id}.txt").exists()

    def test_evidence_goes_in_the_call_that_releases_its_lease(self, time):
        released, taken = A.lease(), Driver("a", tools=["codex"]).lease()
        assert [os.path.exists(each["evidence"]) for each in (released, taken)] == [False, True]

    def test_a_rubric_stays_while_any_attempt_names_it(self, machine, time):
        A.submit(A.lease())
        time.minute = 15 * 24 * 60
        for _ in range(2):
            assert A.next() == IDLE
            (machine.data / "cache/users.json").unlink()
        assert len(list(machine.data.glob("scores/rubrics/*"))) == 1
