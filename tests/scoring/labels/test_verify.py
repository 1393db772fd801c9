"""The audit trail: what it keeps, and what `labels verify` finds."""

import hashlib
import json
import subprocess
import sys

import pytest

from kit import github_token, write
from scoring.kits.labels import keep, labels_command, line
from scoring.kits.machine import label
from teamlint.errors import CannotRun
from teamlint.scoring import audit
from teamlint.scoring.audit import Head, sealed
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.label import label_id, label_version
from teamlint.scoring.labels.store import log_path, pending_path
from teamlint.scoring.labels.verify import verify

CONFIG = ".config/teamlint/config.yaml"


@pytest.fixture
def home(machine):
    """Five records, of which the third is a label's."""
    for event in ("lease", "judge", "label", "lease", "judge"):
        keep(machine, label()) if event == "label" else audit.record(machine.home, event, {"tool": "claude"})
    return machine.home


def lines_of(home):
    return audit.trail_path(home).read_bytes().splitlines(keepends=True)


def change(home, how):
    audit.trail_path(home).write_bytes(b"".join(how(lines_of(home))))


def faults(home, head=None):
    return [(each.kind, each.line) for each in verify(home, head).faults]


def resealed(text, **changes):
    fields = json.loads(text) | changes
    after = Head(fields.pop("seq") - 1, fields.pop("prev"))
    del fields["hash"]
    return sealed(after, fields.pop("label", None), fields)[0].encode() + b"\n"


def test_the_chain_can_be_checked_as_the_docs_describe(home):
    previous = "0" * 64
    for seq, text in enumerate(lines_of(home), 1):
        record = json.loads(text)
        hashed = hashlib.sha256(text.rpartition(b',"hash":')[0] + b"}").hexdigest()
        assert (record["seq"], record["prev"], record["hash"]) == (seq, previous, hashed)
        previous = hashed
    assert verify(home) == (Head(5, previous), 5, 1, [], [])
    assert {path.stat().st_mode & 0o777 for path in home.path("audit").iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        (lambda x: [x[0], x[1].replace(b"claude", b"codex"), *x[2:]], [("edited", 2)]),
        (lambda x: [*x[:4], x[4].replace(b"claude", b"codex")], [("edited", 5)]),
        (lambda x: [x[0], resealed(x[1], event="lease"), *x[2:]], [("edited", 2)]),
        (lambda x: [*x[:4], resealed(x[4], event="lease")], [("edited", 5)]),
        (lambda x: [*x[:4], x[4][:40]], [("edited", 5)]),
        (lambda x: [x[0], b'{"event":"judge"}\n', *x[1:]], [("edited", 2)]),
        (lambda x: x[1:], [("removed", 1)]),
        (lambda x: [x[0], *x[2:]], [("removed", 2)]),
        (lambda x: x[:3], [("removed", None)]),
        (lambda x: [], [("removed", None), ("unaccounted", 1)]),
        (lambda x: [x[1], x[0], *x[2:]], [("reordered", 2)]),
        (lambda x: [*x[:3], x[4], x[3]], [("reordered", 5)]),
        (lambda x: [*x, x[1]], [("repeated", 6)]),
    ],
)
def test_a_changed_trail_is_found_even_after_more_records(home, how, expected):
    change(home, how)
    assert faults(home) == expected
    audit.record(home, "lease", {})
    assert [kind for kind, _ in faults(home)] == [kind for kind, _ in expected]


def test_no_byte_can_change_unnoticed(machine):
    keep(machine, label())
    path = audit.trail_path(machine.home)
    data = path.read_bytes()
    for at in range(0, len(data), 3):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        assert ("edited", 1) in faults(machine.home), at


def test_a_removed_file_is_found(home):
    audit.trail_path(home).unlink()
    assert verify(home).faults[0].message == "Records 1 to 5 were removed from the end."
    audit.head_path(home).unlink()
    assert faults(home) == [("unaccounted", 1)]


@pytest.mark.parametrize("note", [None, "", "[]", '{"seq": -1, "hash": 3}', '{"seq": 1, "hash": 3}'])
def test_a_lost_note_of_the_head_is_a_fault(home, note):
    write(home.root, {"audit/head.json": note})
    assert faults(home) == [("head-missing", None)]


def test_only_a_head_kept_elsewhere_shows_a_trail_cut_along_with_its_note(home):
    earlier, note = verify(home).head.hash, audit.head_path(home).read_bytes()
    audit.record(home, "judge", {})
    kept = verify(home).head.hash
    assert faults(home, earlier) == faults(home, kept) == []

    change(home, lambda lines: lines[:5])
    audit.head_path(home).write_bytes(note)

    assert (faults(home), faults(home, kept)) == ([], [("head-mismatch", None)])


@pytest.mark.parametrize("torn", [b'{"seq":6,"prev":"ab', b"\0" * 20_000], ids=["cut", "zeros"])
def test_a_torn_last_record_is_reported_and_stops_nothing(home, torn):
    change(home, lambda lines: [*lines, torn])
    for records in (5, 6, 7):
        found = verify(home)
        assert (found.records, found.faults) == (records, [])
        assert [(each.kind, each.line) for each in found.notes] == [("torn", 6)]
        audit.record(home, "lease", {"long": "word " * 5000})


def test_labels_that_came_or_went_behind_the_trails_back(home):
    log, pending = log_path(home), pending_path(home, label_id(label()))
    log.write_bytes(line(label()) + line(label(number=2)))
    assert faults(home) == [("unaccounted", 2)]

    log.write_bytes(line(label()))
    pending.write_bytes(line(label("messy")))
    assert [(each.kind, each.path) for each in verify(home).faults] == [("unaccounted", pending)]

    pending.unlink()
    log.write_bytes(line(label("messy")))
    assert faults(home) == [("unaccounted", 1), ("vanished", 3)]

    log.unlink()
    assert faults(home) == [("vanished", 3)]


@pytest.mark.parametrize(
    ("level", "parts"), [("counts", ["counts"]), ("", ["metadata"]), ("payloads", ["metadata", "payload"])]
)
def test_each_level_keeps_its_parts_redacted_and_accounts_for_labels(machine, monkeypatch, level, parts):
    monkeypatch.setenv("TEAMLINT_AUDIT_LEVEL", level)
    token = github_token()
    metadata = {"tool": f"x {token}", "scorers": ["tidy"], "usage": {"inputTokens": 7}}
    audit.record(machine.home, "judge", metadata, {"prompt": [f"use {token}"]})
    keep(machine, label(), reasoning=f"It leaks {token}.")

    judged, labelled = map(json.loads, lines_of(machine.home))
    assert list(judged) == ["seq", "prev", "event", "at", "level", *parts, "hash"]
    assert labelled["label"] == label_version(label())
    assert faults(machine.home) == []
    text = audit.trail_path(machine.home).read_text()
    assert token not in text
    assert ("tidy" in text, "It leaks <REDACTED" in text) == (level != "counts", level == "payloads")
    assert level != "counts" or judged["counts"] == {"scorers": 1, "usage": {"inputTokens": 7}}


def test_the_level_is_the_variables_else_the_users_config(machine, monkeypatch):
    write(machine.team, {".teamlint.yaml": "audit-level: payloads\n"})
    audit.record(machine.home, "lease", {})
    write(machine.user, {CONFIG: "audit-level: counts\n"})
    audit.record(machine.home, "lease", {})
    monkeypatch.setenv("TEAMLINT_AUDIT_LEVEL", "payloads")
    audit.record(machine.home, "lease", {})
    monkeypatch.setenv("__TEAMAI_ENV_KEYS", "TEAMLINT_AUDIT_LEVEL")  # it came from the team's `env.yaml`
    audit.record(machine.home, "lease", {})
    levels = [json.loads(each)["level"] for each in lines_of(machine.home)]
    assert levels == ["metadata", "counts", "payloads", "counts"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("audit-level: full", "is `full`, not an audit level. Use `counts`, `metadata` or `payloads`"),
        ("audit-level: [counts]", "not an audit level"),
        ("audit-level: [", "cannot be read"),
        ("audit_level: counts", "Did you mean `audit-level`"),
    ],
)
def test_an_unknown_level_changes_nothing(machine, text, cause):
    write(machine.user, {CONFIG: text})
    with pytest.raises(ScoringError, match=cause):
        keep(machine, label())
    assert not machine.home.path("scores").exists()


def test_appending_reads_only_the_end(home, monkeypatch):
    change(home, lambda lines: lines * 1000)
    read = []
    real = audit.read_record
    monkeypatch.setattr(audit, "read_record", lambda text: read.append(text) or real(text))
    audit.record(home, "lease", {})
    assert 0 < len(read) <= 2


def test_racing_processes_make_one_chain(machine):
    program = (
        "from teamlint.scoring.audit import record; from teamlint.scoring.store.home import chosen_home\n"
        "for _ in range(20): record(chosen_home(), 'lease', {})"
    )
    running = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(4)]
    assert [each.wait() for each in running] == [0] * 4
    assert verify(machine.home)[1:] == (80, 0, [], [])


def test_the_command(machine, home):
    head = verify(home).head.hash
    clean = {"version": 1, "ok": True, "head": head, "records": 5, "labels": 1, "faults": [], "notes": []}
    assert machine.json("labels", "verify", "--head", head.upper(), cwd=machine.user) == clean

    change(home, lambda lines: lines[1:])
    done = machine.run("labels", "verify")
    assert (done.returncode, done.stdout.splitlines()) == (
        1,
        [
            "removed  audit/trail.jsonl:1  Record 1 was removed.",
            "",
            f"1 fault among 4 records and 1 label in {home.root}.",
            f"Head: {head}",
        ],
    )
    with pytest.raises(CannotRun, match="64 hex digits"):
        labels_command("verify", "--head", head[:12])


def test_an_empty_store_is_not_called_sound(machine):
    assert labels_command("verify").stdout.startswith("Nothing to verify")
    assert labels_command("verify", "--head", "a" * 64).return_value == 1
    assert not machine.data.exists()
