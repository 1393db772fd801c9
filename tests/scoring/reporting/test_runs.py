"""`teamlint runs list` and `teamlint runs show`."""

import json
from pathlib import Path

from kit import write
from scoring.kits.machine import RUN, TIDY, label, run_record
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.store import Verdict

HAND = {"judge": {"kind": "human"}, "scoredAt": "2026-11-01T00:00:00.000Z"}
TIMES = {"createdAt": "2026-11-02T08:00:00.000Z", "updatedAt": "2026-11-02T08:30:00.000Z"}


def keep(machine, *verdicts):
    with journal.locked(machine.home):
        journal.commit(machine.home, verdicts)


def three_passes(machine):
    passes = [{"pass": 1, "outcome": "success", "tokens": {"input": 1000}}, {"pass": 2, "outcome": "success"}]
    step = {"id": "fix", "status": "failed", "pass": 3, "passes": passes, "tokens": {"input": 200, "output": 30}}
    machine.store(run_record(scorers={"tidy": TIDY, "tests": TIDY}, steps=[step], **TIMES))
    newer_rubric = {"rubric": {"sourceHash": "1" * 64}, "scoredAt": "2026-11-03T00:00:00.000Z"}
    labels = [label("messy"), label("ok", **HAND), label("messy", number=2, **newer_rubric), label("ok", number=2)]
    keep(machine, *map(Verdict, [*labels, label(scorer="tests"), label("messy", run="r00c0ffee", scorer="other")]))


def test_a_hand_label_stands_over_a_models_and_then_the_newest(machine, runs):
    three_passes(machine)
    ok, messy = {"label": "ok", "passed": True}, {"label": "messy", "passed": False}
    first = [{"scorer": "tests", **ok}, {"scorer": "tidy", **ok, "overrules": [{**messy, "judge": "claude"}]}]
    expected = {
        "runId": RUN,
        "workflow": "bugfix",
        "status": "succeeded",
        **TIMES,
        "passes": [
            {"step": "fix", "pass": 1, "outcome": "success", "labels": first},
            {"step": "fix", "pass": 2, "outcome": "success", "labels": [{"scorer": "tidy", **messy}]},
            {"step": "fix", "pass": 3, "outcome": "failed", "labels": []},
        ],
        "tokens": {"input": 1200, "output": 30, "cachedInput": 0},
        "scoring": {"judged": 4, "inputTokens": 0, "outputTokens": 0},
    }
    assert runs("show", RUN, "--json").json == {"version": 1, **expected}
    assert runs("list", "--json").json == {"version": 1, "runs": [expected], "total": 1}


def test_the_text_of_both(machine, runs):
    three_passes(machine)
    assert runs("list").out.splitlines() == [
        "Run                Workflow  Status     Started (UTC)     Tokens  Scoring  Labels",
        f"{RUN}  bugfix    succeeded  2026-11-02 08:00   1,230        0  fix#1 tests: ok (passed)",
        " " * 75 + "fix#1 tidy: ok (passed, by hand); claude said messy (not passed)",
        " " * 75 + "fix#2 tidy: messy (not passed)",
    ]
    assert runs("show", RUN).out.splitlines() == [
        f"{RUN}  bugfix, succeeded; last updated 2026-11-02 08:30 UTC",
        "",
        "fix#1  success",
        "  tests: ok (passed)",
        "  tidy: ok (passed, by hand)",
        "    claude said messy (not passed)",
        "fix#2  success",
        "  tidy: messy (not passed)",
        "  tests: no label",
        "fix#3  failed",
        "",
        "Run's tokens      1,200 in, 30 out",
        "Scoring's tokens  0 in, 0 out; 4 judged",
    ]


def test_a_verdict_shows_its_scope_reasoning_and_cost_and_leaves_the_run_alone(machine, runs):
    machine.store(run_record(steps=[{"id": "fix", "status": "succeeded", "outputs": 1, "tokens": {"input": 5}}]))
    before = (path := machine.data / f"workflows/runs/{RUN}.json").read_bytes()
    driver = {"kind": "ci", "machine": "box", "workspace": ""}
    offer = {"driver": driver | {"can": {"judge": {"isolation": "best-effort", "tools": ["claude"]}}}}
    lease = json.loads(machine.run("score", "--next", "--json", json.dumps(offer)).stdout)["data"]["lease"]
    answer = {"label": "messy", "reasoning": "Stray prints."}
    usage = {"inputTokens": 900, "outputTokens": 40}
    payload = json.dumps({"driver": driver, "outcome": "success", "answer": answer, "judge": {"usage": usage}})
    done = machine.run("score", "--lease", lease["ref"], "--submit", "--json", payload)
    reasoning = json.loads(done.stdout)["data"]["label"]["reasoning"]

    shown = runs("show", RUN, "--json").json
    assert (shown["tokens"]["input"], shown["scoring"]) == (5, {"judged": 1, **usage})
    verdict, scope, where = runs("show", RUN).out.splitlines()[3:6]
    assert (verdict, where) == ("  tidy: messy (not passed)", f"    Reasoning: {reasoning}")
    assert scope.startswith("    saw the task and the outputs; no tests were seen to run; minor gaps: no_rec")
    assert path.read_bytes() == before


def test_a_published_runs_scoring_is_counted_from_its_models_labels(machine, runs):
    machine.store(run_record(publication={}))
    usage = {"inputTokens": 900, "outputTokens": 40}
    keep(machine, Verdict(label(judge=label()["judge"] | {"usage": usage})), Verdict(label(**HAND)))
    assert runs("show", RUN, "--json").json["scoring"] == {"judged": 1, **usage}


def test_a_stage_is_named_and_a_hand_label_leaves_the_reasoning_in_sight(machine, runs):
    machine.store(run_record())
    stage = label("messy", judge={"kind": "stage"}, decidedBy="check", scoredAt="2026-11-03T00:00:00.000Z")
    keep(machine, Verdict(label(), "Looks fine."), Verdict(stage, "It exited 1."))
    assert "  tidy: messy (not passed, by the check stage)\n" in runs("show", RUN).out
    shown = runs("show", RUN, "--json").json
    assert (shown["passes"][0]["labels"][0]["stage"], shown["scoring"]["judged"]) == ("check", 1)
    keep(machine, Verdict(label(**HAND)))
    lines = runs("show", RUN).out.splitlines()[4:8]
    assert lines[::2] == ["    check stage said messy (not passed)", "    claude said ok (passed)"]
    reasons = [Path(line.partition("Reasoning: ")[2]).read_text().splitlines()[-1] for line in lines[1::2]]
    assert reasons == ["It exited 1.", "Looks fine."]


def test_a_damaged_scope_costs_only_its_own_line(machine, runs):
    machine.store(run_record())
    keep(machine, Verdict(label(), None, {"saw": 3}))
    assert "  tidy: ok (passed)\n    its scope is on record, but damaged\n" in runs("show", RUN).out


def test_tokens_are_counted_once_and_only_when_they_are_counts(machine, runs):
    spent = {"build": {"input": 30}, "build.a": {"input": 10}, "build.b": {"input": 20, "cachedInput": 4}}
    spent |= {"alone": {"input": 100, "output": "many"}, "odd": {"input": -1, "output": None}, "none": []}
    machine.store(run_record(steps=[{"id": id, "status": "failed", "tokens": each} for id, each in spent.items()]))
    assert runs("show", RUN, "--json").json["tokens"] == {"input": 130, "output": 0, "cachedInput": 4}


def test_the_list_is_the_newest_and_says_what_it_leaves_out(machine, runs):
    for at in range(25):
        machine.store(run_record(f"r{at:08x}", name="ab"[at % 2], createdAt=f"2026-11-{25 - at:02}T00:00:00.000Z"))

    def listed(*options):
        said = runs("list", *options, "--json").json
        return [int(each["runId"][1:], 16) for each in said["runs"]], said["total"]

    assert listed() == (list(range(20)), 25)
    assert listed("--all") == (list(range(25)), 25)
    assert listed("--workflow", "b", "--limit", 2) == ([1, 3], 12)
    assert runs("list").out.endswith("\nThe newest 20 of 25 runs. Give --limit N or --all for more.\n")
    assert "newest" not in runs("list", "--all").out
    assert runs("list", "--workflow", "c").out == "No run of `c`. There are runs of `a` and `b`.\n"


def test_an_empty_store(machine, runs):
    assert runs("list").out.startswith("No runs yet.")
    said = runs("show", RUN)
    assert (said.status, machine.data.exists()) == (2, False)
    assert f"There is no run `{RUN}` here" in said.err


def test_a_runs_text_stays_text(machine, runs):
    text = "::stop-commands::\x1b[2J\n##[error]"
    machine.store(run_record(name=text, createdAt=None, steps=[{"id": text, "status": "succeeded", "tool": text}]))
    keep(machine, Verdict(label(text, subject={"runId": RUN, "step": text, "pass": 1})))
    for out in (runs("list").out, runs("show", RUN).out):
        assert out.count("stop-commands") >= 3
        assert ("\x1b" in out, "##[" in out) == (False, False)
        assert [line for line in out.splitlines() if line.lstrip().startswith("::")] == []
    assert runs("list", "--json").json["runs"][0]["createdAt"] is None


def test_a_damaged_run_is_reported_and_hides_no_other(machine, runs):
    machine.store(run_record())
    write(machine.data, {"workflows/runs/r00c0ffee.json": "{"})
    said = runs("list", "--json")
    assert (said.status, said.json["total"]) == (0, 1)
    assert "r00c0ffee.json` is left out" in said.err
