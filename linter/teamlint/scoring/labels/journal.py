"""Changing labels, attempts and the audit trail as one step, which a crash can delay but not split.

A change is first written whole to a journal. Whoever takes the lock next completes a journal that is still there.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from teamlint.scoring import audit
from teamlint.scoring.audit import chosen_level
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.label import is_label, label_id, label_version
from teamlint.scoring.labels.store import Verdict, save
from teamlint.scoring.store import lock
from teamlint.scoring.store.files import read_bytes, remove, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, parse, present
from teamlint.wording import quote

_NAMED_IN_A_LABEL = ("scorer", "rubric", "subject", "label", "score", "passed", "judge", "scoredAt")


@contextmanager
def locked(home: Home) -> Iterator[None]:
    """The one lock for every change to attempts, labels and the outbox."""
    lock.wait_for_teamai(home)
    with lock.hold(home, "scores"):
        if journal := _read_journal(home):
            _apply(home, journal, again=True)
        yield


def complete(home: Home) -> None:
    """Finishes a change that a crash cut short, for a command that only reads."""
    if _journal_path(home).exists():
        with locked(home):
            pass


def commit(home: Home, verdicts: Sequence[Verdict], records: Mapping[Path, object] | None = None) -> None:
    """Stores labels, and the `records` (files of the store) that must change with them. Under the lock."""
    files = [[path.relative_to(home.root).parts, record] for path, record in (records or {}).items()]
    # The level is settled first, so that a bad one changes nothing and another process can complete the rest.
    head = audit.read_head(home)
    trail_at = {"level": chosen_level(), "after": head.seq if head else 0}
    journal = {"verdicts": verdicts, "records": files, "audit": trail_at}
    write_json(_journal_path(home), journal)
    try:
        _apply(home, journal, again=False)
    except ScoringError as error:
        raise ScoringError(error.code, f"{error} The change is kept, and the next command completes it.") from error


def _apply(home: Home, journal: Json, *, again: bool) -> None:
    recorded = audit.labels_after(home, journal["audit"]["after"]) if again else set()
    for verdict in map(Verdict._make, journal["verdicts"]):
        save(home, verdict, again=again)
        if label_version(verdict.label) not in recorded:
            _record_label(home, verdict, journal["audit"]["level"])
    for names, record in journal["records"]:
        write_json(home.path(*names), record)
    remove(_journal_path(home))


def _read_journal(home: Home) -> Json | None:
    """The unfinished change, if any. A damaged one stops the command: it may hold a label's only copy."""
    if (data := read_bytes(_journal_path(home))) is None:
        return None
    try:
        journal: Json = parse(data)
        has_labels = all(is_label(Verdict._make(each).label) for each in journal["verdicts"])
        has_paths = all(home.path(*names) for names, _ in journal["records"])
        if has_labels and has_paths and journal["audit"]["after"] >= 0 and journal["audit"]["level"]:
            return journal
    except (ValueError, LookupError, TypeError):
        pass
    damaged = f"{quote(str(_journal_path(home)))} holds an unfinished change, and is damaged."
    raise ScoringError("storage_failed", f"{damaged} Restore it, or move it aside to give that change up.")


def _journal_path(home: Home) -> Path:
    return home.path("scores", "journal.json")


def _record_label(home: Home, verdict: Verdict, level: str) -> None:
    label, fields = verdict.label, dict(verdict.label)
    metadata = {"labelId": label_id(label)} | {key: fields[key] for key in _NAMED_IN_A_LABEL}
    payload = present(reasoning=verdict.reasoning, scope=verdict.scope) or None
    audit.append(home, "label", level, metadata, payload, label_version(label))
