"""`teamlint calibrate` with one judge, and with two variants."""

import json
import signal
import subprocess
import sys
import threading

import pytest

from kit import github_token, roles, write
from scoring.kits.calibration import (
    ANSWERS,
    FAILS,
    FOLDER,
    JUDGE,
    THRESHOLDS,
    by_model,
    calibrate,
    cases,
    thresholds,
    votes,
)
from scoring.kits.machine import TIDY, commit, tidy
from scoring.kits.model_server import Says
from teamlint.scoring.labels.store import local_labels
from teamlint.scoring.rubrics import Pin

PYTEST_LOG = "..\n2 passed in 0.02s\n"


def test_the_report(machine, server, snapshot):
    write(machine.team, cases("ok", "ok", "ok", "messy", "messy") | thresholds("min-accuracy: 0.4, min-kappa: 0.5"))
    server.script = votes("ok", ["ok", "messy", "ok"], ["ok", "messy", FAILS], "messy", FAILS)
    done = machine.run("calibrate", *JUDGE, "--repeats", 3, "--jobs", 4)
    text = done.stdout.replace(str(machine.data), "DATA").replace(server.url, "URL")
    assert (done.returncode, done.stderr, len(server.requests)) == (1, "", 15)
    assert text == snapshot


def test_results_name_what_was_measured_and_stay_out_of_the_store(machine, server):
    write(machine.team, cases("ok", "messy", "messy") | {f"{FOLDER}/case-0/logs/tests.txt": PYTEST_LOG})
    write(machine.team, {ANSWERS: (machine.team / ANSWERS).read_text().replace("model", "person", 1)})
    server.script = votes(Says("ok", "Nothing is out of place.", model="gpt-scripted-0101"), "ok", FAILS)
    done = calibrate(*JUDGE, "--json")
    result = done.result
    assert (done.status, done.json["published"], result["status"], result["gates"]) == (0, False, "ungated", [])
    assert result["rubric"] == {"path": "scorers/tidy.md", "sourceHash": Pin.freeze(TIDY).source_hash}
    assert result["judge"] == {
        "tool": "openai",
        "model": "gpt-scripted",
        "reportedModels": ["gpt-scripted", "gpt-scripted-0101"],
        "isolation": "verified",
        "access": "answer",
    }
    assert result["scope"]["labelledBy"] == {"person": 1, "model": 2}
    evidence = result["scope"]["evidence"]
    assert (evidence["saw"]["outputs"], evidence["saw"]["logs"], evidence["testsRan"]) == (3, 1, 1)
    assert [each["outcome"] for each in result["cases"]] == ["correct", "wrong", "errored"]
    assert (result["metrics"]["accuracy"]["total"], result["metrics"]["errored"]["count"]) == (3, 1)
    assert result["usage"] == {"inputTokens": 240, "outputTokens": 60}
    assert local_labels(machine.home) == []
    assert not list(machine.data.glob("calibration/evidence/*"))
    assert "out of place" not in done.out
    assert "ok: Nothing is out of place." in (machine.folder / result["reasoningPath"]).read_text()


@pytest.mark.parametrize(
    ("judge", "same", "other", "unknown"),
    [
        (JUDGE, 1, 2, 1),
        (("--tool=openai", "--model=claude-b"), 2, 1, 1),
        (("--tool=openai", "--model=house-model"), 0, 0, 4),
        (("--panel=openai:gpt-a", "--panel=openai:claude-b"), 3, 0, 1),
    ],
)
def test_the_scope_says_whether_judge_and_author_share_a_family(machine, server, judge, same, other, unknown):
    files = cases("ok", "ok", "ok", "ok")
    for author in ("claude-a", "tclaude", "gpt-a"):
        files[ANSWERS] = files[ANSWERS].replace("by: model }", f"by: model, author: {author} }}", 1)
    write(machine.team, files)
    scope = calibrate(*judge, "--json").result["scope"]
    assert scope["authorFamily"] == {"same": same, "other": other, "unknown": unknown}


def test_a_cli_judge_finds_no_name_in_its_folder_or_its_arguments(machine):
    write(machine.team, cases("ok"))
    seen = machine.folder / "seen.txt"
    reply = {"type": "result", "subtype": "success", "result": json.dumps({"label": "ok", "reasoning": "Fine."})}
    judge = (
        f"#!{sys.executable}\nimport os, sys\n"
        "given = [open(each).read() for each in sys.argv[1:] if os.path.isfile(each)], sys.stdin.read()\n"
        f"print(os.getcwd(), sys.argv, list(os.walk('.')), given, file=open({str(seen)!r}, 'w'))\n"
        f"print({json.dumps(reply)!r})\n"
    )
    (write(machine.bin, {"codebuddy": judge}) / "codebuddy").chmod(0o755)
    result = calibrate("--json").result
    assert (result["judge"]["isolation"], result["cases"][0]["label"]) == ("best-effort", "ok")
    assert ("work 0" in seen.read_text(), "case-0" in seen.read_text()) == (True, False)


def test_without_thresholds_it_says_that_nothing_was_gated(machine, server):
    write(machine.team, cases("messy"))
    done = calibrate(*JUDGE)
    assert (done.status, "nothing was gated" in done.out, "passed" in done.out) == (0, True, False)


def test_the_judge_sees_neither_the_answer_nor_the_name_nor_a_secret(machine, server):
    files = {"outputs.json": json.dumps({"did": f"work with {github_token()}"}), "README.md": "A giveaway."}
    answers = "alpha-name: { label: ok, by: model, note: A giveaway. }\n  beta-name: { label: messy, by: person }"
    write(machine.team, {ANSWERS: f"version: 1\ncases:\n  {answers}\n"})
    for name in ("alpha-name", "beta-name"):
        write(machine.team / FOLDER / name, files)
    assert calibrate(*JUDGE).status == 0
    first, second = (json.dumps(request.body) for request in server.requests)
    assert first == second
    assert "work with" in first
    assert [word for word in ("giveaway", "-name", github_token()) if word in first] == []


def test_failed_calls_do_not_pass_the_false_pass_gate(machine, server):
    write(machine.team, cases("ok", "messy") | thresholds("max-false-pass-rate: 0"))
    server.script = votes("ok", Says(text="I would rather not say."))
    done = calibrate(*JUDGE, "--json")
    assert (done.status, done.result["metrics"]["falsePass"]["undecided"]) == (1, 1)
    assert [each["code"] for each in done.result["failures"]] == ["judge_answer_invalid"]


def test_a_run_without_any_answer_fails_even_ungated(machine, server):
    write(machine.team, cases("ok"))
    server.script = [FAILS]
    done = calibrate(*JUDGE)
    assert (done.status, done.out.splitlines()[0]) == (1, "tidy: FAILED. No call was answered.")


def test_a_scorers_thresholds_lie_over_the_defaults(machine, server):
    limits = "defaults: { min-accuracy: 0.9, min-cases: 5 }\nscorers:\n  tidy: { min-accuracy: 0.5, min-cases: null }\n"
    write(machine.team, cases("ok", "messy") | cases("ok", "messy", scorer="neat"))
    write(machine.team, {"scorers/neat.md": TIDY, THRESHOLDS: f"version: 1\n{limits}"})
    done = calibrate(*JUDGE, "--json")
    found = [(each["scorer"], each["status"], len(each["gates"])) for each in done.json["results"]]
    assert (done.status, found) == (1, [("neat", "failed", 2), ("tidy", "passed", 1)])
    assert calibrate("tidy", *JUDGE).status == 0


@pytest.mark.parametrize(
    ("files", "arguments", "says"),
    [
        ({f"{FOLDER}/extra/diff.patch": ""}, [], "the case `extra` has no known answer"),
        ({f"{FOLDER}/case-1/outputs.json": None}, [], "answers.yaml:4: the answer for `case-1` has no case"),
        (cases("ok", "mesy"), [], "Did you mean `messy`?"),
        ({f"{FOLDER}/case-1/outputs.json": "{}"}, [], "`calibration/tidy/case-1`: The case holds nothing to judge"),
        (thresholds("min-accuracy: 80"), [], "thresholds.yaml:2"),
        (cases("ok", scorer="gone"), [], "no scorer `gone`"),
        ({"scorers/neat.md": TIDY, THRESHOLDS: "version: 1\nscorers: { neat: { min-cases: 1 } }"}, [], "holds no case"),
        ({"scorers/tidy.md": tidy("samplingRate: x")}, [], "is invalid"),
        ({"scorers/scoring.yaml": "["}, [], "Nothing is scored"),
        ({}, ["tidi"], "Did you mean `tidy`?"),
        ({}, ["--compare-rubric", "absent.md"], "`absent.md` cannot be read"),
        ({"new.md": "Words."}, ["--compare-rubric", "new.md"], "is not a valid scorer"),
        ({"new.md": TIDY.replace("messy", "bad")}, ["--compare-rubric", "new.md"], "has no label `messy`"),
        ({}, ["--compare-tool", "opnai"], "Did you mean `openai`?"),
        ({}, ["--compare-tool", "claude"], "not on PATH"),
        ({}, ["--replay"], "--replay does not go with --tool"),
        ({}, ["--panel", "claude"], "--panel does not go with --tool"),
        ({}, ["--record", "--compare-without-tests"], "--record does not go with --compare-without-tests"),
        ({}, ["--note", "Hello."], "Add --record"),
    ],
)
def test_faults_stop_the_run_before_any_call(machine, server, files, arguments, says):
    write(write(machine.team, cases("ok", "messy") | cases("ok", scorer="early") | {"scorers/early.md": TIDY}), files)
    done = calibrate(*(["tidy"] if "--compare-rubric" in arguments else []), *JUDGE, *arguments)
    assert (done.status, done.out, server.requests) == (2, "", [])
    assert says in done.err


def test_without_cases_or_a_key_it_cannot_run(machine):
    assert "no cases under `calibration/`" in calibrate().err
    write(machine.team, cases("ok"))
    assert "This machine has no judge" in calibrate().err
    done = calibrate(*JUDGE)
    assert (done.status, "has no key" in done.err) == (2, True)


def test_a_judge_below_the_required_isolation_is_refused(machine):
    write(machine.team, cases("ok") | {"scorers/scoring.yaml": "isolation: verified\n"})
    (write(machine.bin, {"codebuddy": "#!/bin/sh\necho 1.0.0\n"}) / "codebuddy").chmod(0o755)
    done = calibrate("--tool", "codebuddy")
    assert (done.status, "needs `verified` isolation" in done.err) == (2, True)


def test_a_scorer_in_a_namespace(machine, server):
    manifest = {"manifest/roles.yaml": roles(dev={"scorers": "dev"}, ops={"scorers": "ops"})}
    write(machine.team, cases("ok") | manifest | {"scorers/tidy.md": None, "scorers/dev/tidy.md": TIDY})
    assert calibrate(*JUDGE, "--json").result["rubric"]["path"] == "scorers/dev/tidy.md"
    write(machine.team, {"scorers/ops/tidy.md": TIDY})
    assert "Give --role or --project" in calibrate(*JUDGE).err
    assert calibrate(*JUDGE, "--role", "ops", "--json").result["rubric"]["path"] == "scorers/ops/tidy.md"


def test_evidence_that_git_ignores_is_named(machine, server):
    commit(machine.team, cases("ok") | {".gitignore": "*.log\n", f"{FOLDER}/case-0/logs/tests.log": PYTEST_LOG})
    assert "git ignores `case-0/logs/tests.log`" in calibrate(*JUDGE).err


def test_names_and_labels_stay_text(machine, server):
    name = "::error::\x1b[2J"
    answers = f"version: 1\ncases:\n  {json.dumps(name)}: {{ label: messy, by: model }}\n"
    write(machine.team, {ANSWERS: answers, f"{FOLDER}/{name}/outputs.json": '{"did": "work"}'})
    out = calibrate(*JUDGE).out
    assert ("error::" in out, "::error" in out, "\x1b" in out) == (True, False, False)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_calls_and_leaves_nothing(machine, server, sent):
    write(machine.team, cases("ok", "ok", "ok"))
    called = threading.Event()
    server.script = [lambda _: (called.set(), server.closing.wait())]
    command = machine.command("calibrate", *JUDGE, "--record")
    with subprocess.Popen(command, cwd=machine.team, env=machine.env, stderr=subprocess.PIPE) as process:
        assert called.wait(60)
        process.send_signal(sent)
        assert (process.wait(60), process.stderr.read().strip(), len(server.requests)) == (130, b"", 1)
    assert [*machine.data.glob("calibration/evidence/*"), *machine.team.rglob("recording.json")] == []


def test_the_next_run_removes_the_evidence_of_a_killed_one_and_not_of_a_live_one(machine, server):
    write(machine.team, cases("ok"))
    called = threading.Event()

    def hang(_):
        called.set()
        server.closing.wait()

    server.script = by_model({"gpt-scripted": votes("ok"), "slow": lambda _: hang})
    command = machine.command("calibrate", "--tool=openai", "--model=slow")
    with subprocess.Popen(command, cwd=machine.team, env=machine.env) as process:
        try:
            assert called.wait(60)
            assert calibrate(*JUDGE).status == 0
        finally:
            process.kill()
    assert len(list(machine.data.glob("calibration/evidence/*/*/prompt.md"))) == 1
    assert calibrate(*JUDGE).status == 0
    assert list(machine.data.glob("calibration/evidence/*")) == []


def test_a_call_that_outlasts_the_timeout_is_errored(machine, server):
    write(machine.team, cases("ok"))
    server.script = [lambda _: server.closing.wait()]
    result = calibrate(*JUDGE, "--timeout", 1, "--json").result
    assert result["cases"][0]["outcome"] == "errored"
    assert "1 s" in result["failures"][0]["message"]


def test_two_models_are_compared_case_by_case(machine, server, snapshot):
    write(machine.team, cases("ok", "messy", "messy") | thresholds("min-accuracy: 0.6"))
    server.script = by_model({"gpt-scripted": votes("ok", "ok", "messy"), "other": votes("messy", "messy", FAILS)})
    done = calibrate(*JUDGE, "--compare-model", "other", "--json")
    comparison = done.result["comparison"]
    assert (done.status, comparison["first"]["status"], comparison["second"]["status"]) == (1, "passed", "failed")
    assert (comparison["onlyFirstCorrect"], comparison["onlySecondCorrect"]) == (2, 1)
    assert comparison["differing"] == ["case-0", "case-1", "case-2"]
    text = calibrate(*JUDGE, "--compare-model", "other").out
    assert text[text.index("tidy, second against") : text.index("The judge's reasoning")] == snapshot


@pytest.mark.parametrize("path", ["draft.md", "draft", "draft/SCORER.md"])
def test_two_rubrics_are_compared(machine, server, path):
    strict = tidy(prompt="Be strict.")
    write(machine.team, cases("messy") | {"draft.md": strict, "draft/SCORER.md": strict, "draft/style.md": "Be brief."})
    server.script = lambda request: "messy" if "Be strict." in request.prompt else "ok"
    comparison = calibrate(*JUDGE, "--compare-rubric", path, "--json").result["comparison"]
    assert (comparison["accuracyChange"], comparison["differing"]) == (1, ["case-0"])
    support = None if path == "draft.md" else {"style.md": "Be brief."}
    assert comparison["second"]["rubric"]["sourceHash"] == Pin.freeze(strict, None, support).source_hash


def test_with_and_without_test_evidence(machine, server):
    write(machine.team, cases("ok") | {f"{FOLDER}/case-0/logs/tests.txt": PYTEST_LOG})
    server.script = lambda request: "ok" if "test_evidence_strength" in request.prompt else "messy"
    comparison = calibrate(*JUDGE, "--compare-without-tests", "--json").result["comparison"]
    assert [comparison[each]["scope"]["evidence"]["testsRan"] for each in ("first", "second")] == [1, None]
    assert comparison["onlyFirstCorrect"] == 1
