"""Reading what test runners print, and `teamlint runs tests`."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kit import github_token, made_up
from scoring.kits.runner_logs import LOGS, log, tail
from teamlint.scoring.test_results.strength import CommandOutput, assess, every_result

# Passed, failed and errored, from the tests in the projects of `record.py`.
COUNTS = {
    "pytest/pass pytest/quiet pytest/silent pytest/verbose-tty pytest/coverage": (2, 0, 0),
    "pytest/fail pytest/fail-tty pytest/quiet-fail pytest/silent-fail pytest/xdist pytest/junit": (3, 1, 1),
    "pytest/long pytest/deselected": (1, 0, 0),
    "pytest/interrupted pytest/exit": (1, 0, 1),
    "pytest/collection-error pytest/conftest cargo/compile-error mocha/broken": (0, 0, 1),
    "pytest/no-tests pytest/skipped go/no-test-files go/no-tests go/skipped cargo/filtered": (0, 0, 0),
    "jest/no-tests vitest/no-tests mocha/no-tests": (0, 0, 0),
    "go/pass go/cached go/coverage": (1, 0, 0),
    "go/verbose": (3, 0, 0),
    "go/fail vitest/junit": (1, 1, 0),
    "go/verbose-fail": (5, 1, 0),
    "go/json": (5, 1, 1),
    "go/build-failure": (1, 0, 1),
    "go/panic node/broken": (0, 1, 0),
    "cargo/pass cargo/pass-tty cargo/quiet": (5, 0, 0),
    "cargo/died": (3, 0, 1),
    "jest/pass jest/coverage vitest/pass mocha/pass mocha/coverage": (2, 0, 0),
    "node/tap-pass node/spec-pass node/coverage": (2, 0, 0),
    "cargo/fail jest/fail jest/fail-tty vitest/fail vitest/fail-tty mocha/fail mocha/fail-tty": (3, 1, 0),
    "mocha/dot mocha/junit node/tap-fail node/spec-fail-tty node/junit": (3, 1, 0),
    "jest/broken jest/threshold vitest/broken vitest/unhandled": (2, 0, 1),
    "pytest/threshold jest/teardown mocha/threshold mocha/late": (2, 0, 1),
}
EXPECTED = {
    name: ("junit" if name.endswith("junit") else name.partition("/")[0], *counts)
    for names, counts in COUNTS.items()
    for name in names.split()
}
UNKNOWN = ["pytest/unittest", "pytest/died", "pytest/collect-only", "go/functions"]
SEVERAL = {
    # With the spec reporter, and then with TAP. None of node's counts holds a hook or a suite that throws.
    "node/hook": [("node", 3, 0, 1)] * 2,
    "node/suite": [("node", 2, 0, 1)] * 2,
    "node/todo": [("node", 2, 0, 0)] * 2,
    "cargo/no-fail-fast": [("cargo", 3, 1, 0), ("cargo", 1, 0, 0)],
}


def counts(text):
    return [tuple(each.values())[:4] for each in every_result(text)["results"]]


def prefixed(prefix):
    return lambda text: re.sub(r"(?m)^", prefix, text)


def test_every_recorded_log_has_an_expectation():
    assert {f"{path.parent.name}/{path.stem}" for path in LOGS.glob("*/*.log")} == {*EXPECTED, *UNKNOWN, *SEVERAL}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_log(name):
    assert counts(log(name)) == [EXPECTED[name]]
    assert every_result(log(name))["test_framework_unknown"] is False


def test_a_plugin_may_add_an_outcome_to_pytests_summary():
    assert counts("== 1 failed, 2 passed, 3 retried, 4 subtests passed in 0.31s ==") == [("pytest", 2, 1, 0)]


@pytest.mark.parametrize("name", SEVERAL)
def test_a_real_log_with_several_results(name):
    assert counts(log(name)) == SEVERAL[name]


def test_runs_of_pytest_without_a_summary_stay_apart():
    names = [
        "pytest/silent-fail",
        "pytest/quiet",
        "pytest/silent",
        "pytest/silent-fail",
        "pytest/pass",
        "pytest/silent",
    ]
    assert counts("".join(map(log, names))) == [EXPECTED[name] for name in names]


@pytest.mark.parametrize(
    ("name", "kept", "expected"),
    [
        ("pytest/fail", r"===.*(?:starts|FAILURES)|tests/", ("pytest", 3, 1, 1)),
        ("go/verbose-fail", r"--- FAIL", ("go", 0, 1, 0)),
        ("jest/broken", r"FAIL|Tests:", ("jest", 2, 0, 1)),
        ("vitest/broken", r".*(?:Failed Suites|Tests )", ("vitest", 2, 0, 1)),
    ],
)
def test_a_failure_that_a_filter_left_still_fails(name, kept, expected):
    assert counts("\n".join(line for line in log(name).split("\n") if re.match(kept, line))) == [expected]


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("pytest/long", 61.02),
        ("go/fail", 0.009),
        ("go/cached", None),
        ("cargo/pass", 0.34),
        ("jest/pass", 1.443),
        ("vitest/pass", 0.304),
        ("vitest/fail-tty", 0.74),
        ("mocha/pass", 0.032),
        ("mocha/junit", 0.008),
    ],
)
def test_durations(name, seconds):
    assert every_result(log(name))["results"][0]["duration_s"] == seconds


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: re.sub(r"\r?\n", "\r\n", text),
        prefixed("2026-11-02T09:05:00.1234567Z "),
        prefixed("test\tRun tests\t2026-11-02T09:05:00.1234567Z "),
        prefixed("2026-11-02T09:05:00.123456Z 01O "),
        prefixed("[2026-11-02T09:05:00.123Z] "),
        prefixed("#12 3.456 "),
        prefixed("web-1  | "),
        prefixed("@shop/web:test: "),
        lambda text: json.dumps({"output": text, "metadata": {"exit_code": 0, "duration_seconds": 1.2}}),
        lambda text: f"Exit code: 0\nWall time: 1.2 seconds\nOutput:\n{text}",
        str.strip,
    ],
)
def test_what_is_put_around_a_log_changes_nothing(wrap):
    assert {name: counts(wrap(log(name))) for name in EXPECTED} == {name: [each] for name, each in EXPECTED.items()}


def test_runners_in_one_log_keep_their_order():
    names = ["jest/fail", "pytest/fail", "go/verbose", "mocha/junit", "cargo/pass", "vitest/pass", "node/tap-pass"]
    names += ["mocha/fail", "pytest/quiet", "go/pass", "cargo/fail"]
    assert counts("".join(map(log, names))) == [EXPECTED[name] for name in names]


@pytest.mark.parametrize(
    ("name", "lines", "expected"),
    [
        ("pytest/fail", 1, ("pytest", 3, 1, 1)),
        ("jest/fail", 4, ("jest", 3, 1, 0)),
        ("vitest/fail", 4, ("vitest", 3, 1, 0)),
        ("go/build-failure", 2, ("go", 1, 0, 1)),
        ("cargo/fail", 1, ("cargo", 0, 0, 1)),
        ("cargo/no-fail-fast", 5, ("cargo", 1, 0, 1)),
        ("node/tap-fail", 6, ("node", 3, 1, 0)),
    ],
)
def test_the_tail_of_a_failing_run_still_fails(name, lines, expected):
    assert counts(tail(name, lines)) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        *map(log, UNKNOWN),
        "",
        "All 12 tests passed.\n",
        "I ran pytest and got 12 passed in 0.31s, so this is done.\n",
        "12 passed\nTests: all passed\n12 passing\nok\nPASS\n",
        log("cargo/pass").partition("test result")[0],
        log("go/verbose").partition("\nPASS")[0],
        log("node/junit")[:400],
    ],
)
def test_prose_and_runs_without_a_summary_are_not_results(text):
    assert every_result(text) == {"results": [], "test_framework_unknown": True}


def test_a_run_without_a_summary_is_flagged_beside_one_that_has_it():
    found = every_result(log("pytest/pass") + log("pytest/died"))
    assert (len(found["results"]), found["test_framework_unknown"]) == (1, True)


@pytest.mark.parametrize(
    ("xml", "expected", "seconds"),
    [
        (
            '<testsuites tests="99"><testsuite time="1,234.5"><testcase time="1"/><testsuite time="7">'
            "<testcase><error/></testcase><testcase><skipped/></testcase></testsuite></testsuite>"
            '<testsuite><testcase time="0,5"><failure/><failure/></testcase></testsuite></testsuites>',
            (1, 1, 1),
            1235.0,
        ),
        ('<testsuite tests="9" failures="2" errors="1" skipped="3" time="nan"/>', (3, 2, 1), None),
        ('<testsuite errors="1"><testcase/></testsuite>', (1, 0, 1), None),
        ("<testsuites></testsuites>", (0, 0, 0), None),
        (
            "<testsuite><testcase><system-out><![CDATA[</testsuite>\n9 failed in 1s\n]]>&#27;</system-out></testcase>"
            "</testsuite>",
            (1, 0, 0),
            None,
        ),
        (
            '<!DOCTYPE testsuite [<!ENTITY more "&#60;testcase/>">]>\n<testsuite><testcase/>&more;</testsuite>',
            (1, 0, 0),
            None,
        ),
        ("<testsuite>" * 5000 + "<testcase/>" + "</testsuite>" * 5000, (1, 0, 0), None),
    ],
    ids=["nested", "only counts", "outside its cases", "empty", "printed output", "entity", "deep"],
)
def test_junit_xml_inside_a_log(xml, expected, seconds):
    text = f"Uploading the report\n{xml}\nDone\n"
    assert counts(text) == [("junit", *expected)]
    assert every_result(text)["results"][0]["duration_s"] == seconds


def test_the_tail_is_short_plain_and_ends_with_the_summary():
    (result,) = every_result("noise\n" * 100 + log("pytest/fail-tty") + "Uploading\n")["results"]
    lines = result["raw_tail"].split("\n")
    assert len(lines) == 20
    assert lines[-1].strip("= ") == "1 failed, 3 passed, 1 skipped, 1 xfailed, 1 error in 0.46s"
    assert not re.search("[\x1b\r]", result["raw_tail"])


@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(sorted(EXPECTED)), st.slices(2000), st.text(max_size=3))), st.text())
def test_spliced_logs_and_any_command_give_json(pieces, command):
    text = "".join(log(name)[part.start : part.stop] + between for name, part, between in pieces)
    facts = assess([CommandOutput(text), CommandOutput(text, f"pytest {command}")], ["src/cart.js"], [])
    assert json.loads(json.dumps(facts, allow_nan=False))["test_evidence_strength"] in (None, 1, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_needs_no_team_and_no_store(machine, encoding):
    (machine.user / "run.log").write_bytes(log("node/spec-fail-tty").encode(encoding))
    found = machine.json("runs", "tests", "run.log", cwd=machine.user)
    assert list(found) == ["results", "test_framework_unknown"]
    (result,) = found["results"]
    assert list(result) == ["framework", "passed", "failed", "errored", "duration_s", "raw_tail"]
    assert tuple(result.values())[:4] == ("node", 3, 1, 0)
    assert not machine.data.exists()


def test_the_table(machine):
    done = machine.run("runs", "tests", "-", input=log("pytest/fail") + log("go/cached"))
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        [
            "Framework  Passed  Failed  Errored    Time",
            "pytest          3       1        1  0.21 s",
            "go              1       0        0       -",
        ],
    )


def test_a_binary_file_is_read_and_not_recognised(machine):
    (machine.team / "core").write_bytes(bytes(range(256)) * 40)
    done = machine.run("runs", "tests", "core")
    assert (done.returncode, done.stdout.partition(".")[0]) == (0, "No test summary was recognised")


@pytest.mark.parametrize(("name", "cause"), [("gone.log", "no such file"), ("scorers", "is a directory")])
def test_a_file_that_cannot_be_read(machine, name, cause):
    done = machine.run("runs", "tests", name, env={"TEAMLINT_DEBUG": None})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert f"`{name}` cannot be read: {cause}" in done.stderr


def test_a_secret_is_redacted_before_the_tail_is_cut(machine):
    body = [made_up(64, seed) for seed in range(30)]
    key = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", *body, "-----END PRIVATE" + " KEY-----"])
    text = f"{key}\nusing {github_token()} ##[error]\n{log('pytest/quiet')}"
    done = machine.run("runs", "tests", "-", "--json", input=text)
    assert "using <REDACTED:" in json.loads(done.stdout)["results"][0]["raw_tail"]
    assert [each for each in (*body, github_token(), "##[") if each in done.stdout] == []
