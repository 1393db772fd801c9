"""The cache of run summaries spares reading, and never changes an answer."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from scoring.kits.machine import ago, run_record
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.runs import store
from teamlint.scoring.store import clock

OLD, NEW, RUNNING = "r0000000a", "r0000000b", "r0000000c"


@pytest.fixture
def read(machine, monkeypatch):
    """The runs that have been parsed. Three are stored, and count as written long ago."""
    machine.store(run_record(OLD, createdAt=ago(days=31), updatedAt=ago(days=30)))
    machine.store(run_record(NEW))
    machine.store(run_record(RUNNING, status="running", createdAt=ago(days=20), updatedAt=ago(days=20)))
    monkeypatch.setattr(store, "_is_settled", lambda state, now: True)
    ids, read_run = [], store.read_run
    monkeypatch.setattr(store, "read_run", lambda home, id: ids.append(id) or read_run(home, id))
    return ids


def recent(machine):
    return [run.id for run in store.recent_runs(machine.home, clock.now() - timedelta(days=14))]


def test_a_second_call_parses_no_run_and_writes_nothing(machine, read):
    assert (recent(machine), set(read)) == ([NEW, RUNNING], {OLD, NEW, RUNNING})
    read.clear()
    before = (machine.data / "cache/runs").stat()
    assert (recent(machine), read) == ([NEW, RUNNING], [])
    assert (machine.data / "cache/runs").stat().st_ino == before.st_ino
    assert before.st_mode & 0o777 == 0o600


def test_the_limit_itself_is_not_recent(machine, read):
    updated = store.read_run(machine.home, NEW).updated_at
    for _ in ("cold", "cached"):
        assert [run.id for run in store.recent_runs(machine.home, updated)] == [RUNNING]
        assert len(store.recent_runs(machine.home, updated - timedelta(milliseconds=1))) == 2


def test_files_added_and_removed_by_hand_count(machine, read):
    recent(machine)
    store.run_path(machine.home, NEW).unlink()
    machine.store(run_record("r0000000d"))
    assert recent(machine) == [RUNNING, "r0000000d"]
    assert NEW not in (machine.data / "cache/runs").read_text()


def test_an_edit_that_keeps_size_inode_and_time_counts(machine, read):
    path = store.run_path(machine.home, OLD)
    recent(machine)
    before, edited = path.stat(), json.dumps(json.loads(path.read_text()) | {"updatedAt": ago(hours=1)})
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text(edited)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, path.stat().st_ino) == (before.st_size, before.st_ino)
    assert recent(machine) == [OLD, NEW, RUNNING]


def test_a_file_is_not_cached_in_the_tick_in_which_it_was_written(machine, monkeypatch):
    machine.store(run_record(NEW))
    written = store.run_path(machine.home, NEW).stat().st_ctime_ns
    for later, is_cached in ((10**6, False), (3 * 10**9, True)):
        monkeypatch.setattr(store.time, "time_ns", lambda later=later: written + later)
        assert (recent(machine), (machine.data / "cache/runs").exists()) == ([NEW], is_cached)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: b"\xff[]",
        lambda data: data.replace(b"running", b"rubbish"),
    ],
    ids=["empty", "torn", "foreign", "altered"],
)
def test_a_damaged_cache_is_rebuilt_in_silence(machine, read, capsys, damage):
    recent(machine)
    cache = machine.data / "cache/runs"
    whole = cache.read_bytes()
    cache.write_bytes(damage(whole))
    assert (recent(machine), cache.read_bytes(), capsys.readouterr().err) == ([NEW, RUNNING], whole, "")


@pytest.mark.parametrize("obstacle", ["cache", "cache/runs/x"])
def test_a_cache_that_cannot_be_written_changes_nothing(machine, read, obstacle):
    (machine.data / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (machine.data / obstacle).touch()
    assert recent(machine) == recent(machine) == [NEW, RUNNING]


def test_a_damaged_run_is_reported_and_counts_again_once_fixed(machine, read, capsys):
    recent(machine)
    store.run_path(machine.home, NEW).write_text("{")
    assert recent(machine) == [RUNNING]
    assert f"{NEW}.json` is left out, since it is not JSON" in capsys.readouterr().err
    machine.store(run_record(NEW))
    assert recent(machine) == [NEW, RUNNING]


def test_callers_that_race_each_see_the_run_that_they_stored(machine, read):
    def store_and_look(number):
        store_as = store.run_path(machine.home, id := f"r{number:016x}")
        store_as.with_suffix(".new").write_text(json.dumps(run_record(id)))
        store_as.with_suffix(".new").rename(store_as)
        return id in recent(machine)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(store_and_look, range(24)))
    assert len(recent(machine)) == 26


def test_an_unknown_run_names_the_newest(machine, read):
    with pytest.raises(ScoringError, match=f"no run `../x` here. The newest are `{NEW}`, `{RUNNING}` and `{OLD}`"):
        store.require_run(machine.home, "../x")


def test_an_empty_store_is_left_unmade(machine):
    assert (recent(machine), machine.data.exists()) == ([], False)
