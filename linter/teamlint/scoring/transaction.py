"""Changing labels and attempts as one step, which a crash can delay but not split.

A change is first written whole to a journal. Whoever takes the lock next completes a journal that is still there.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from teamlint.scoring import lock
from teamlint.scoring.canon import Json
from teamlint.scoring.files import read_json, remove, write_json
from teamlint.scoring.home import Home
from teamlint.scoring.labels.store import Verdict, save


@contextmanager
def locked(home: Home) -> Iterator[None]:
    """The one lock for every change to attempts, labels and the outbox."""
    lock.wait_for_teamai(home)
    with lock.hold(home, "scores"):
        if journal := read_json(_journal_path(home)):
            _apply(home, journal, again=True)
        yield


def complete(home: Home) -> None:
    """For a command that only reads."""
    if _journal_path(home).exists():
        with locked(home):
            pass


def commit(home: Home, verdicts: Sequence[Verdict], records: Mapping[Path, Json] | None = None) -> None:
    """Under the lock. `records` are other files of the store that must change with these labels."""
    files = [[path.relative_to(home.root).parts, record] for path, record in (records or {}).items()]
    journal = {"verdicts": verdicts, "records": files}
    write_json(_journal_path(home), journal)
    _apply(home, journal, again=False)


def _apply(home: Home, journal: Json, *, again: bool) -> None:
    for verdict in map(Verdict._make, journal["verdicts"]):
        save(home, verdict, again=again)
    for names, record in journal["records"]:
        write_json(home.path(*names), record)
    remove(_journal_path(home))


def _journal_path(home: Home) -> Path:
    return home.path("scores", "journal.json")
