"""Open work, computed from runs, attempts and labels on every call. An entry is one scorer on one pass."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.labels.label import Label, scored_at
from teamlint.scoring.labels.store import logged_labels, pending_model_label, read_log
from teamlint.scoring.leases.attempts import (
    Attempt,
    EntryRequest,
    active_entries,
    entry_id,
    is_live,
    leased_at,
    live_attempts,
    read_attempts,
    read_request,
)
from teamlint.scoring.rubrics import InvalidRubric, Pin, Rubric, read_rubric
from teamlint.scoring.runs.model import Pass, Run, Subject
from teamlint.scoring.runs.store import read_runs, recent_runs
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import read_bytes, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import canon, digest, parse
from teamlint.wording import quote

WINDOW = timedelta(days=14)
TOLERATED_LAPSES = 3

# Open entries to find before the lock is taken. Other drivers may be about to lease some of them.
_READ_AHEAD = 50

State = Literal["labelled", "leased", "failed", "expired", "open"]
_LabelKey = tuple[str, str, Subject]  # the scorer, its rubric's hash, and the subject


class WorkEntry(NamedTuple):
    """One scorer on one pass, sampled or requested."""

    run: Run
    judged: Pass
    rubric: Rubric
    request: EntryRequest | None = None

    @property
    def subject(self) -> Subject:
        return self.run.subject(self.judged)

    @property
    def id(self) -> str:
        return entry_id(self.rubric.name, self.subject)

    def batches(self, by_default: bool) -> bool:
        definition = self.run.definition(self.judged.step)
        settings = (self.request and self.request.get("batch"), definition and definition.batch, by_default)
        return next(setting for setting in settings if isinstance(setting, bool))


def requested_at(request: EntryRequest | None) -> datetime:
    return clock.instant(request and request["requestedAt"])


def state_by_attempts(attempts: Sequence[Attempt], request: EntryRequest | None, run: Run, now: datetime) -> State:
    since = requested_at(request)
    statuses = [each["status"] for each in attempts if leased_at(each) >= since]
    if "succeeded" in statuses:
        return "labelled"
    if any(is_live(each, now) for each in attempts):
        return "leased"
    if "failed" in statuses or statuses.count("leased") > TOLERATED_LAPSES:
        return "failed"
    return "expired" if max(run.updated_at, since) + WINDOW <= now else "open"


class Backlog:
    """The entries without a label. `only` limits them to some requests.

    Runs are read oldest first, and only as far as needed, so that a backlog does not slow each call.
    """

    def __init__(self, home: Home, now: datetime, only: Collection[str] | None = None) -> None:
        self._home, self._now, self._with_sampled = home, now, only is None
        active = active_entries(home) if only is None else only
        self.requests = {id: request for id in active if (request := read_request(home, id))}
        self.entries: dict[str, WorkEntry] = {}  # so far, in the order in which they are offered
        self.states: dict[str, State] = {}
        self.labelled: set[str] = set()  # of the requested ones
        named = {each["subject"]["runId"] for each in (*self.requests.values(), *live_attempts(home, active, now))}
        log = read_log(home)
        finished, recent = FinishedRuns(home, log), recent_runs(home, now - WINDOW) if only is None else []
        created_at = {each.id: each.created_at for each in recent if each.identity not in finished.identities}
        created_at |= {run.id: run.created_at.timestamp() for run in read_runs(home, named)}
        self._labelled_at = _newest_model_labels(logged_labels(home, created_at, log))
        self._unread = read_runs(home, sorted(created_at, key=lambda id: (created_at[id], id)))
        self._unfinished = set(created_at)
        open_entries = 0
        while open_entries < _READ_AHEAD and (ids := self._read_next()) is not None:
            open_entries += sum(self.states[id] == "open" for id in ids)
        if only is None:
            finished.remember({each.identity for each in recent if each.identity and each.id not in self._unfinished})

    def in_order(self) -> Iterator[str]:
        """Every entry's id."""
        yield from list(self.entries)
        while (ids := self._read_next()) is not None:
            yield from ids

    def state(self, id: str, now: datetime) -> State:
        """An entry's state as the files have it now. It holds only for as long as the lock is held."""
        entry = self.entries[id]
        state = state_by_attempts(read_attempts(self._home, id), entry.request, entry.run, now)
        if state == "labelled":
            return state
        label = pending_model_label(self._home, entry.rubric.name, entry.rubric.pin.source_hash, entry.subject)
        return "labelled" if label and scored_at(label) >= requested_at(entry.request) else state

    def _read_next(self) -> list[str] | None:
        """Adds one run's entries, and returns their ids. None after the last run."""
        if (run := next(self._unread, None)) is None:
            return None
        sampled = _sampled(run, self._home.install_id) if self._with_sampled else ()
        if not (unlabelled := {entry.id: entry for entry in sampled if not self._is_logged(entry)}):
            self._unfinished.discard(run.id)
        added = {id: entry for id, entry in unlabelled.items() if id not in self.requests}
        for entry in _requested(run, self.requests.values()):
            if self._is_logged(entry):
                self.labelled.add(entry.id)
            else:
                added[entry.id] = entry
        self.entries |= added
        self.states |= {id: self.state(id, self._now) for id in added}
        return list(added)

    def _is_logged(self, entry: WorkEntry) -> bool:
        at = self._labelled_at.get((entry.rubric.name, entry.rubric.pin.source_hash, entry.subject))
        return at is not None and at >= requested_at(entry.request)


def pinned_rubric(run: Run, name: str) -> Rubric | None:
    return _rubric(run, name, run.pin(name))


def _rubric(run: Run, name: str, pin: Pin | None) -> Rubric | None:
    try:
        return read_rubric(name, pin) if pin else None
    except InvalidRubric as error:
        warn(f"The run {run.id} is not scored by {quote(name)}, whose pinned text is invalid: {error}.")
        return None


def _newest_model_labels(labels: list[Label]) -> dict[_LabelKey, datetime]:
    newest: dict[_LabelKey, datetime] = {}
    for label in labels:
        if label["judge"]["kind"] != "human" and label["source"] == "workflow":
            key = label["scorer"], label["rubric"]["sourceHash"], Subject.of(label["subject"])
            newest[key] = max(scored_at(label), newest.get(key, clock.LONG_AGO))
    return newest


def _sampled(run: Run, install_id: str) -> Iterator[WorkEntry]:
    rubrics: dict[str, Rubric | None] = {}
    for each in run.passes:
        definition = run.definition(each.step)
        if definition and definition.scorers and run.is_judgeable(each) and run.belongs_to(install_id, each):
            for name in definition.scorers:
                if name not in rubrics:
                    rubrics[name] = pinned_rubric(run, name)
                if (rubric := rubrics[name]) and is_sampled(name, run.subject(each), rubric.sampling_rate):
                    yield WorkEntry(run, each, rubric)


def _requested(run: Run, requests: Collection[EntryRequest]) -> Iterator[WorkEntry]:
    own = [request for request in requests if request["subject"]["runId"] == run.id]
    for request in sorted(own, key=lambda request: (requested_at(request), request["scorer"])):
        judged = run.find(Subject.of(request["subject"]))
        if judged and (rubric := _rubric(run, request["scorer"], Pin.of(request["pin"]))):
            yield WorkEntry(run, judged, rubric, request)


def is_sampled(scorer: str, subject: Subject, rate: float) -> bool:
    if not 0 < rate < 100:
        return rate >= 100
    bucket = int(digest(canon({"scorer": scorer, **subject.json}))[:8], 16) % 10_000
    return bucket < rate * 100


class FinishedRuns:
    """A cache of the runs whose sampled work all has labels, so that a poll need not read them again.

    It holds for as long as a run's file is unchanged, by `IndexedRun.identity`, and the log of labels has only grown.
    """

    def __init__(self, home: Home, log: bytes) -> None:
        self._path, self._install_id, self._log = home.path("cache", "finished.json"), home.install_id, log
        self.identities: set[str] = set()
        with suppress(ScoringError, ValueError, LookupError, TypeError):
            cached = parse(read_bytes(self._path) or "")
            if cached["basis"] == self._basis(cached["size"]):
                self.identities = set(cached["runs"])

    def remember(self, identities: set[str]) -> None:
        if identities != self.identities and (size := len(self._log)):
            with suppress(ScoringError):
                write_json(self._path, {"basis": self._basis(size), "size": size, "runs": list(identities)})

    def _basis(self, size: int) -> str:
        return f"{self._install_id} {zlib.crc32(memoryview(self._log)[:size])}"
