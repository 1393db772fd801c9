"""The envelope of `teamlint score`, and work on demand."""

import json
import os
import subprocess
import sys

import pytest

from kit import write
from scoring.kits.drivers import Driver, code, passes, score
from scoring.kits.machine import RUN, ago, run_record, tidy

A = Driver()
PAYLOAD = A.next_payload()
FIX = ("--run", RUN, "--step", "fix")
REF = "s2f038d11c1819/a00000000"


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("--json", PAYLOAD),
        ("--next", "--lease", REF, "--json", PAYLOAD),
        ("--next", "--submit", "--json", PAYLOAD),
        ("--next", "--json", PAYLOAD, "--tool", "claude"),
        ("--next", "--json", PAYLOAD, "stray"),
        ("--nxet",),
        ("--lease",),
        FIX,
        ("--run", RUN, "--scorer", "tidy"),
        (*FIX, "--scorer", "tidy", "--next"),
        (*FIX, "--scorer", "tidy", "--stdin"),
    ],
)
def test_flags_that_do_not_fit(machine, arguments):
    assert code(score(*arguments)) == "invalid_arguments"


def payload(**judge):
    return json.dumps({"driver": A.identity | {"can": {"judge": A.can | judge}}})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--next",), "one of"),
        (("--next", "--stdin", "--json", PAYLOAD), "one of"),
        (("--next", "--json", " "), "blank"),
        (("--next", "--json", "{"), "not JSON"),
        (("--next", "--json", "[]"), "must be an object"),
        (("--next", "--json", json.dumps({"driver": A.identity})), "`driver.can` is missing"),
        (("--next", "--json", payload(tools=[])), "`driver.can.judge.tools` must be a list of at least 1 item"),
        (("--next", "--json", payload(isolation="none")), "`best-effort` or `verified`"),
        (("--lease", REF, "--submit", "--json", A.submit_payload(None)), "`answer` must be"),
        (("--lease", REF, "--submit", "--json", A.submit_payload({"label": "ok"})), "`answer` must be"),
        (("--lease", REF, "--submit", "--json", A.submit_payload(outcome="done")), "`outcome`"),
        (("--lease", REF, "--submit", "--json", A.submit_payload(model="")), "`judge.model`"),
        (("--lease", REF, "--submit", "--json", A.submit_payload(usage={"inputTokens": -1})), "at least 0"),
        (("--lease", REF, "--submit", "--json", A.submit_payload(usage={"inputTokens": float("inf")})), "not JSON"),
    ],
)
def test_payloads_that_do_not_fit(machine, arguments, cause):
    error = score(*arguments)["error"]
    assert (error["code"], cause in error["message"]) == ("invalid_json", True), error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_payload_as_a_shell_may_pipe_it(machine, encoding):
    text = json.dumps(json.loads(PAYLOAD) | {"unknown": "键"}, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert "idle" in score("--next", "--stdin", input=text.encode(encoding))["data"]


def test_the_real_command_prints_one_line_and_its_status(machine):
    idle = machine.run("score", "--next", "--stdin", input=PAYLOAD)
    assert (idle.returncode, idle.stdout, idle.stderr) == (0, '{"data": {"idle": {"open": 0, "leased": 0}}}\n', "")
    for arguments, expected in ((["--nxet"], "invalid_arguments"), (["--next", "--json", PAYLOAD], "not_initialized")):
        done = machine.run("score", *arguments, cwd=machine.user)
        assert (done.returncode, code(json.loads(done.stdout)), done.stderr) == (1, expected, "")


def test_the_submit_command_works_from_anywhere_when_the_team_was_named(machine):
    machine.store(run_record())
    machine.install()
    command = Driver(flags=["--team", "."]).lease()["submit"]
    done = subprocess.run(
        command, shell=True, cwd=machine.user, input=A.submit_payload(), capture_output=True, text=True
    )
    assert json.loads(done.stdout)["data"]["label"]["passed"]


@pytest.mark.parametrize("place", ["team/.teamai", "team/cache/data", "user/.teamai", "user/.teamai/projects/x"])
def test_no_data_is_kept_in_the_repo_or_in_teamais_folder(machine, monkeypatch, place):
    monkeypatch.setenv("TEAMLINT_HOME", str(machine.folder / place))
    done = score("--next", "--json", PAYLOAD)
    assert ("idle" in done["data"], "TEAMLINT_HOME" in done["stderr"]) == (True, True)
    assert code(score(*FIX, "--scorer", "tidy", "--queue")) == "scoring_unavailable"
    assert not (machine.folder / place).exists()


def test_each_remote_has_a_data_folder_of_its_own(machine, monkeypatch):
    monkeypatch.delenv("TEAMLINT_HOME")
    machine.with_remote()
    for url in (
        "git@git.example.com:a/team.git",
        "https://me@GIT.example.com/a/team/",
        "https://git.example.com/b/team",
    ):
        subprocess.run(["git", "remote", "set-url", "origin", url], check=True)
        A.next()
    assert len(list(machine.user.glob("**/teamlint/teams/team-*/store.json"))) == 2


class TestTheProtocolsLockFile:
    @pytest.mark.parametrize("content", ["{pid}", '{{"pid": {pid}, "owner": "teamai"}}'])
    def test_a_live_holder_makes_the_store_busy(self, machine, content):
        write(machine.data, {"scores/attempts.lock": content.format(pid=os.getpid())})
        assert code(score("--next", "--json", PAYLOAD)) == "busy"

    def test_a_dead_one_does_not(self, machine):
        with subprocess.Popen([sys.executable, "-c", ""]) as process:
            pass
        write(machine.data, {"scores/attempts.lock": str(process.pid)})
        assert "idle" in A.next()


class TestRequests:
    @pytest.mark.parametrize(
        ("arguments", "expected", "lists"),
        [
            ((*FIX, "--pass", "0"), "invalid_pass", ""),
            ((*FIX, "--pass", "1.5"), "invalid_pass", ""),
            (("--run", "../owner", "--step", "fix"), "run_not_found", RUN),
            (("--run", RUN, "--step", "fxi"), "step_not_found", "`fix`"),
            ((*FIX, "--pass", "3"), "pass_not_found", "1 or 2"),
            ((*FIX, "--scorer", "tidi"), "scorer_not_found", "`tidy`"),
        ],
    )
    def test_what_is_not_there(self, machine, arguments, expected, lists):
        machine.store(run_record(steps=passes(2)))
        error = score(*arguments, "--scorer", "tidy", "--queue")["error"]
        assert (error["code"], lists in error["message"]) == (expected, True)
        assert list(machine.data.glob("scores/attempts/*")) == []

    def test_sampling_owner_age_and_the_steps_list_do_not_matter(self, machine):
        machine.store(run_record(scorers={}, updatedAt=ago(days=90), steps=passes(2, installId="elsewhere")))
        write(machine.team, {"scorers/rare.md": tidy().replace("100", "0")})
        queued = score(*FIX, "--scorer", "rare", "--scorer", "rare", "--queue")["data"]["queued"]
        assert queued == [{"scorer": "rare", "subject": {"runId": RUN, "step": "fix", "pass": 2}}]
        assert A.submit(A.lease(), usage={"outputTokens": 4})["data"]["label"]["scorer"] == "rare"
        assert A.next() == {"idle": {"open": 0, "leased": 0}}
        assert '{"judged": 1, "inputTokens": 0, "outputTokens": 4}' in machine.run("runs", "show", RUN, "--json").stdout

    def test_the_runs_pin_outranks_the_teams_file(self, machine):
        pinned = machine.store(run_record())["scorers"]["tidy"]["sourceHash"]
        write(machine.team, {"scorers/tidy.md": tidy(prompt="Newer.")})
        A.submit(A.lease())
        score(*FIX, "--scorer", "tidy", "--queue")
        assert A.lease()["rubric"] == {"sourceHash": pinned}

    def test_a_store_without_markers_still_has_its_requests(self, machine):
        machine.store(run_record(updatedAt=ago(days=90)))
        score(*FIX, "--scorer", "tidy", "--queue")
        for marker in machine.data.glob("scores/active/*"):
            marker.unlink()
        assert A.lease()["scorer"] == "tidy"


def test_without_a_team_the_advice_names_the_flag_that_scoring_takes(machine):
    error = score("--next", "--json", A.next_payload(), "--team", machine.user)["error"]
    assert (error["code"], error["message"].endswith("or give that folder with --team.")) == ("not_initialized", True)
