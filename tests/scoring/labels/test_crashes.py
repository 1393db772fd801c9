"""A kill or a full disk at each write loses no label, and never makes `verify` cry wolf."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from kit import git, write
from scoring.kits.labels import BRANCH, keep, line, remote_labels, send
from scoring.kits.machine import label
from teamlint.scoring.audit import trail_path
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.label import label_version
from teamlint.scoring.labels.store import local_labels, log_path, logged_labels, pending_labels, reasoning_path
from teamlint.scoring.labels.verify import verify

LABELS = [label(), label("messy", number=2)]

# For each number on standard input, a child does the work and fails at that write. Forking spares the imports.
FAILING = """
import errno, json, os, signal, sys
from teamlint.scoring.labels import journal
from teamlint.scoring.audit import kept_at
from teamlint.scoring.labels.publish import publish
from teamlint.scoring.labels.store import Verdict
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.setup import open_setup

work, failure, labels = sys.argv[1:]
kept_at("metadata", {"labels": json.loads(labels)}, None)  # compiles the redactor's patterns

def failing(real):
    def call(*arguments, **options):
        global left
        if (left := left - 1) == 0:
            if failure == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments, **options)
    return call

with open_setup(None) as setup:
    home = setup.home
    for left in map(int, sys.stdin):
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        os.fsync, os.replace, os.unlink = map(failing, (os.fsync, os.replace, os.unlink))
        try:
            if work == "publish":
                publish(setup)
            else:
                with journal.locked(home):
                    verdicts = [Verdict(each, "Why.") for each in json.loads(labels)]
                    journal.commit(home, verdicts, {home.path("attempt.json"): {"done": True}})
        except ScoringError as error:
            os._exit(2 if "no space left on device" in str(error) else 1)
        os._exit(3 if left <= 0 else 0)
"""


def each_failure(machine, work, failure, prepare):
    """Yields after each failed try, until the work has fewer writes than the number of the one that fails."""
    command = [sys.executable, "-c", FAILING, work, failure, json.dumps(LABELS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for write_number in range(1, 200):
            shutil.rmtree(machine.data, ignore_errors=True)
            prepare()
            print(write_number, file=process.stdin, flush=True)
            if (status := int(process.stdout.readline())) == 0:
                return
            if status != 3:  # a write that may fail, such as syncing a folder
                assert status == (-signal.SIGKILL if failure == "kill" else 2)
                yield


def chained(home):
    records = map(json.loads, trail_path(home).read_text().splitlines() if trail_path(home).exists() else [])
    return [each["label"] for each in records if each["event"] == "label"]


@pytest.mark.parametrize("failure", ["kill", "full disk"])
def test_a_commit_is_whole_or_absent(machine, failure):
    home, outcomes = machine.home, []
    for _ in each_failure(machine, "commit", failure, home.prepare):
        found = verify(home)
        expected = LABELS if home.path("attempt.json").exists() else []
        assert (found.faults, found.notes) == ([], [])
        assert logged_labels(home) == expected == sorted(pending_labels(home), key=lambda each: -each["score"])
        assert chained(home) == [label_version(each) for each in expected]
        assert all(reasoning_path(home, version).exists() for version in chained(home))
        outcomes.append(bool(expected))
    assert outcomes == sorted(outcomes)
    assert outcomes.count(True) > 10 > outcomes.count(False) > 0


@pytest.mark.parametrize("failure", ["kill", "full disk"])
def test_the_next_publish_completes_one_that_was_cut_short(machine, failure):
    remote, tries = machine.with_remote(), 0

    def prepare():
        git(remote, "update-ref", "-d", f"refs/heads/{BRANCH}")
        keep(machine, *LABELS)

    for _ in each_failure(machine, "publish", failure, prepare):
        assert verify(machine.home).faults == []
        assert send(machine).published
        assert logged_labels(machine.home) == LABELS == sorted(remote_labels(remote), key=lambda each: -each["score"])
        tries += 1
    assert tries > 4


def test_a_torn_last_line_costs_no_other_label_and_is_reported(machine, capsys):
    keep(machine, LABELS[0])
    log_path(machine.home).write_bytes(line(LABELS[0]) + line(label(number=9))[:80])
    keep(machine, LABELS[1])

    assert logged_labels(machine.home) == local_labels(machine.home) == LABELS
    assert "torn or damaged at line 2" in capsys.readouterr().err
    found = verify(machine.home)
    assert (found.faults, [(each.kind, each.line) for each in found.notes]) == ([], [("torn", 2)])


@pytest.mark.parametrize("text", ["", "[1]", '{"verdicts": [[{}, null, null]]}', '{"verdicts": [], "records": 3}'])
def test_a_damaged_journal_is_never_overwritten(machine, text):
    write(machine.data, {"scores/journal.json": text})
    with pytest.raises(ScoringError, match="holds an unfinished change, and is damaged"):
        journal.complete(machine.home)
    assert (machine.data / "scores/journal.json").read_text() == text
