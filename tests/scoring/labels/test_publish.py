"""Publishing with real git, to bare remotes."""

import json
import subprocess
import sys

import pytest

from kit import TEAM, git, write
from scoring.kits.labels import (
    BRANCH,
    MONTH,
    keep,
    line,
    remote_file,
    remote_labels,
    remote_paths,
    report,
    script,
    send,
)
from scoring.kits.machine import Machine, commit, label
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels import publish as publishing
from teamlint.scoring.labels.publish import published_labels
from teamlint.scoring.labels.store import log_path, logged_labels, pending_labels
from teamlint.scoring.labels.verify import verify
from teamlint.scoring.setup import open_setup

LATER = "2026-11-03T00:00:00.000Z"


@pytest.fixture
def remote(machine):
    return machine.with_remote()


def config(machine, extra="", kind="git"):
    repo = f"repo: {{localPath: {machine.team}, remote: x, kind: {kind}}}"
    write(machine.user, {".teamai/config.yaml": f"{repo}\nusername: mei\n{extra}\n"})


def commits(remote):
    return int(git(remote, "rev-list", "--count", BRANCH).stdout)


def test_the_first_publish_makes_an_orphan_branch_of_labels_alone(machine, remote):
    december = label(number=2, scoredAt="2026-12-01T00:00:00.000Z")
    keep(machine, label(), december, reasoning="private thoughts", scope={"gaps": ["private_gap"]})

    assert send(machine) == (True, 2, 0, None)

    assert remote_paths(remote) == [MONTH, "scores/unknown/2026-12.jsonl"]
    assert remote_file(remote) == line(label())
    assert commits(remote) == 1
    assert "private" not in git(remote, "log", "-p", BRANCH).stdout
    assert pending_labels(machine.home) == []
    assert send(machine) == (True, 0, 0, None)


def test_other_files_and_lines_keep_their_bytes(machine, remote):
    foreign = b'not json \xff\r\n\n{"judge": {"kind": "stage"}}\n' + json.dumps(label(number=7, runMode="ci")).encode()
    theirs = report(remote, {MONTH: foreign, "members/名.yaml": "a: 1\n", "scores/li/2026-11.jsonl": "x", "run": ""})
    (theirs / "run").chmod(0o755)
    (theirs / "link").symlink_to("run")
    report(remote, {})
    keep(machine, label())

    send(machine)

    assert remote_file(remote) == foreign + b"\n" + line(label())
    assert git(remote, "diff", "--name-status", f"{BRANCH}~", BRANCH).stdout == f"M\t{MONTH}\n"


def test_an_older_label_never_replaces_a_newer(machine, remote, capsys):
    report(remote, {MONTH: line(label("messy", scoredAt=LATER))})
    keep(machine, label())

    assert send(machine).published

    assert remote_labels(remote) == [label("messy", scoredAt=LATER)]
    assert commits(remote) == 1
    assert "1 label" in capsys.readouterr().err


def test_an_older_label_does_not_replace_a_newer_in_the_outbox(machine):
    keep(machine, label(scoredAt=LATER))
    keep(machine, label("messy"))
    assert pending_labels(machine.home) == [label(scoredAt=LATER)]


def test_a_label_that_comes_during_the_push_stays_pending(machine, remote, monkeypatch):
    real = publishing._send
    monkeypatch.setattr(publishing, "_send", lambda *all: (real(*all), keep(machine, label(scoredAt=LATER)))[0])
    keep(machine, label("messy"))

    assert send(machine) == (False, 1, 1, None)
    assert pending_labels(machine.home) == [label(scoredAt=LATER)]


def test_a_label_that_the_log_has_lost_is_put_back_before_it_leaves_the_outbox(machine, remote):
    keep(machine, label())
    log_path(machine.home).write_bytes(line(label())[:50])
    send(machine)
    assert logged_labels(machine.home) == [label()]


def test_a_lost_race_is_run_again_on_the_winners_commit(machine, remote):
    theirs = report(remote, {"stats/a": "1"})
    commit(theirs, {MONTH: line(label(number=2))})
    once = machine.folder / "raced"
    rival = f"[ -e {once} ] || {{ touch {once}; git -C {theirs} push -q {remote} HEAD:{BRANCH} </dev/null >&2; }}"
    receiver = script(machine.bin / "rival", f'{rival}\nexec git receive-pack "$@"')
    git(machine.team, "config", "remote.origin.receivepack", receiver)
    keep(machine, label())

    assert send(machine).published

    assert remote_labels(remote) == [label(number=2), label()]
    assert commits(remote) == 3


def test_a_refusal_is_not_retried_and_says_what_the_server_said(machine, remote):
    tries = machine.folder / "tries"
    script(remote / "hooks/pre-receive", f"echo x >> {tries}; echo 'reports are frozen' >&2; exit 1")
    keep(machine, label())

    done = machine.run("labels", "publish")

    assert (done.returncode, done.stderr.count("\n"), tries.read_text()) == (2, 1, "x\n")
    assert "refused by `origin`: remote: reports are frozen" in done.stderr
    assert "1 label is still pending" in done.stderr
    assert pending_labels(machine.home) == [label()]


def test_an_unreachable_remote_leaves_the_label_pending_until_it_is_back(machine, remote):
    keep(machine, label())
    away = remote.rename(remote.with_name("away"))
    with pytest.raises(
        ScoringError, match=r"could not be fetched from `origin`.*does not appear to be a git repository"
    ):
        send(machine)
    assert pending_labels(machine.home) == [label()]

    away.rename(remote)
    assert machine.json("labels", "publish") == {"version": 1, "published": True, "count": 1, "pending": 0}
    trail = [json.loads(each) for each in (machine.data / "audit/trail.jsonl").read_text().splitlines()]
    assert [(each["event"], each["metadata"].get("published")) for each in trail[1:]] == [
        ("publish", 0),
        ("publish", 1),
    ]
    assert trail[-1]["metadata"]["commit"] == git(remote, "rev-parse", BRANCH).stdout.strip()


def test_a_publish_that_died_after_its_push_adds_nothing_the_second_time(machine, remote, capsys):
    report(remote, {MONTH: line(label())})
    keep(machine, label())
    assert send(machine) == (True, 1, 0, None)
    assert (commits(remote), capsys.readouterr().err) == (1, "")


@pytest.mark.parametrize("files", [{"scores": "a file"}, {f"{MONTH}/inner": "a folder"}])
def test_what_is_in_the_way_is_not_overwritten(machine, remote, files):
    report(remote, files)
    keep(machine, label())
    with pytest.raises(ScoringError, match="on the reports branch is not a"):
        send(machine)
    assert remote_paths(remote) == list(files)


def test_clones_that_publish_at_once_keep_every_label(machine, remote):
    machines = [machine]
    for number in range(3):
        machines.append(Machine(machine.folder / f"other{number}"))
        machines[-1].with_remote(remote)
    for at, each in enumerate(machines):
        keep(each, *(label(number=at * 10 + number) for number in range(1, 6)))

    running = [subprocess.Popen(each.command("labels", "publish"), cwd=each.team, env=each.env) for each in machines]

    assert [each.wait() for each in running] == [0] * 4
    passes = sorted(each["subject"]["pass"] for each in remote_labels(remote))
    assert passes == [at * 10 + number for at in range(4) for number in range(1, 6)]


def test_eight_processes_that_label_and_publish_send_each_label_once(machine, remote):
    program = """
import json, sys
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.publish import publish
from teamlint.scoring.labels.store import Verdict
from teamlint.scoring.setup import open_setup
with open_setup(None) as setup:
    for label in json.loads(sys.argv[1]):
        with journal.locked(setup.home):
            journal.commit(setup.home, [Verdict(label)])
        print(publish(setup).count)
"""
    shares = [json.dumps([label(number=at * 4 + number) for number in range(1, 5)]) for at in range(8)]
    running = [subprocess.Popen([sys.executable, "-c", program, each], stdout=subprocess.PIPE) for each in shares]
    counts = [int(count) for each in running for count in each.communicate()[0].split()]

    assert (len(counts), sum(counts)) == (32, 32)
    assert sorted(each["subject"]["pass"] for each in remote_labels(remote)) == list(range(1, 33))
    found = verify(machine.home)
    assert (found.faults, found.notes, found.records) == ([], [], 32 + commits(remote))


def test_the_member_comes_from_the_flag_then_the_variable_then_teamai(machine, remote, monkeypatch):
    config(machine)
    for number, (variable, flag) in enumerate([("", None), ("ci[bot]", None), ("ci[bot]", "张 三")], 1):
        monkeypatch.setenv("TEAMLINT_MEMBER", variable)
        keep(machine, label(number=number))
        send(machine, flag)
    assert remote_paths(remote) == [f"scores/{name}/2026-11.jsonl" for name in ("ci[bot]", "mei", "张 三")]


def test_a_name_that_is_no_plain_folder_is_refused(machine, remote):
    keep(machine, label())
    for name in ("../x", "a/b", "a\\b", "..", ".git", "GIT~1", "", "a\nb", "a\udcff", "nul", "a:b", "x.", "名" * 40):
        with pytest.raises(ScoringError, match="from --member, cannot be the name of a folder"):
            send(machine, name)
    assert git(remote, "branch", "--list", BRANCH).stdout == ""


@pytest.mark.parametrize(
    ("team", "own", "kind", "why_not"),
    [
        ("usageReport: false", "", "git", "`usageReport` is off"),
        ("usageReport: 'no'", "", "git", "`usageReport` is off"),
        ("usageReport: true", "usageReportEnabled: false", "git", "`usageReportEnabled` is off"),
        ("usageReport: false", "usageReportEnabled: true", "git", None),
        ("", "usageReportEnabled: true", "http", "over HTTP"),
    ],
)
def test_the_usage_reporting_switch(machine, remote, team, own, kind, why_not):
    write(machine.team, {"teamai.yaml": f"{TEAM}{team}\n"})
    config(machine, own, kind)
    keep(machine, label())

    outcome = send(machine)

    assert bool(git(remote, "branch", "--list", BRANCH).stdout) == outcome.published == (why_not is None)
    assert why_not is None or (why_not in outcome.why_not and outcome.pending == 1)


@pytest.mark.parametrize("text", ["usageReport: [false\n", "just words\n", b"a: \xff\xfe\n"])
@pytest.mark.parametrize("path", ["user/.teamai/config.yaml", "team/teamai.yaml"])
def test_an_unreadable_file_is_no_consent(machine, remote, path, text):
    write(machine.folder, {path: text})
    keep(machine, label())
    with pytest.raises(
        ScoringError, match=f"{path.rpartition('/')[2]}` cannot be read, and may turn usage reporting off"
    ):
        send(machine)


def test_without_a_repo_or_an_origin_a_submit_is_quiet_and_the_command_is_not(machine, capsys):
    keep(machine, label())
    assert "not in a git repo" in send(machine).why_not
    commit(machine.team, {})
    assert "no remote `origin`" in send(machine).why_not
    assert capsys.readouterr().err == ""

    done = machine.run("labels", "publish")
    assert done.returncode == 2
    assert "git remote add origin" in done.stderr


def test_a_team_that_merely_lies_inside_a_repo_does_not_report_to_it(machine, remote):
    stray = write(machine.team / "scratch", {"teamai.yaml": TEAM})
    keep(machine, label())
    with open_setup(stray) as setup:
        assert "not in a git repo" in publishing.publish(setup).why_not
    commit(machine.team, {})
    with open_setup(stray) as setup:
        assert publishing.publish(setup).published
    assert remote_paths(remote) == [MONTH]


def test_published_labels_are_merged_across_months_and_say_what_was_left_out(machine, remote, capsys):
    newer = label("messy", scoredAt="2026-12-01T00:00:00.000Z", runMode="ci")
    files = {
        "scores/li/2026-11.jsonl": line(label()) + b"torn",
        "scores/li/2026-12.jsonl": line(newer),
        "scores/mei/2026-11.jsonl": b"\xef\xbb\xbf" + line(label()).replace(b"\n", b"\r\n"),
        "stats/li/2026-11.jsonl": line(label(number=9)),
    }
    with open_setup(None) as setup:
        assert published_labels(setup, fetch=True) == []
        report(remote, files)
        assert published_labels(setup, fetch=False) == []
        assert published_labels(setup, fetch=True) == [("li", newer), ("mei", label())]
        remote.rename(remote.with_name("away"))
        assert published_labels(setup, fetch=False) == [("li", newer), ("mei", label())]
    assert "1 line of `scores/li/2026-11.jsonl`" in capsys.readouterr().err
