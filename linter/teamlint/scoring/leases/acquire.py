"""`score --next`: tending a driver's leases, and giving it the next one."""

import os
import secrets
from collections.abc import Callable, Collection
from datetime import datetime
from typing import NamedTuple, cast

from teamlint.machine.judges import meets
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.call import Judge, JudgeOptions
from teamlint.scoring.labels import journal
from teamlint.scoring.leases import aside
from teamlint.scoring.leases import attempts as stored
from teamlint.scoring.leases.aside import Setback
from teamlint.scoring.leases.attempts import LIFETIME, Attempt, Driver, is_live, is_orphaned, ref_of
from teamlint.scoring.leases.cleanup import stale_evidence, sweep
from teamlint.scoring.leases.entries import Backlog, WorkEntry
from teamlint.scoring.leases.lease import (
    Lease,
    adopt_orphaned_label,
    close,
    discard_evidence,
    load_lease,
    note_seen,
    prepare_evidence,
    record_lease,
    renew,
    rubric_path,
)
from teamlint.scoring.rubrics import Rubric, RubricVersion
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import read_json, remove
from teamlint.scoring.store.json import Json, compact, digest, present

_CLOSING = ("evidence_empty", "evidence_incomplete")
_SETTING_ASIDE = ("evidence_too_large", "check_could_not_run")


class Offer(NamedTuple):
    """What a driver can do, and what it wants."""

    driver: Driver
    isolation: str
    tools: Collection[str]
    access: str
    choose: Callable[[Rubric], Judge]  # raises a ScoringError that says why there is no judge
    running: Collection[str] = ()  # refs
    only: Collection[str] | None = None  # requested entries, to the exclusion of all other work
    declined: Collection[str] = ()  # entries
    takes_work: bool = True
    options: JudgeOptions = JudgeOptions()
    takes_parts: bool = False  # it judges each of a lease's prompts
    is_local: bool = False  # this process judges
    retries: bool = False  # the work that is set aside too

    def way(self, rubric: Rubric, judge: Judge) -> str:
        """All that decides whether some work can be judged."""
        from teamlint.scoring.judges.launch import endpoint_name

        options, endpoint = self.options, endpoint_name(judge.tool) if self.is_local else judge.tool
        how = [endpoint, judge.model, judge.effort, options.temperature, *options.limits, options.run_checks]
        return digest(compact([rubric.pin.source_hash, *how, self.takes_parts]))


class SkippedEntry(NamedTuple):
    """Open work that this driver cannot judge."""

    entry: WorkEntry
    error: ScoringError

    @property
    def json(self) -> Json:
        about = {"scorer": self.entry.rubric.name, "subject": self.entry.subject.json}
        return {**about, "code": self.error.code, "message": str(self.error)}


class Poll:
    """One driver's request for work. Afterwards there is a `lease`, or `counts` says how much is left for others."""

    def __init__(self, setup: Setup, offer: Offer) -> None:
        self._setup, self._home, self._policy, self._offer = setup, setup.home, setup.policy, offer
        self._judges: dict[tuple[str, str], Judge | ScoringError] = {}
        self.handed_back = False
        self._options = offer.options
        self.closed: list[tuple[Attempt, ScoringError]] = []  # attempts whose work cannot be seen
        self.decided: list[Json] = []  # the verdicts of checks that failed
        self.skipped: dict[str, SkippedEntry] = {}
        journal.complete(self._home)
        self._backlog = Backlog(self._home, clock.now(), offer.only)
        while lease := self._lease():
            if self._is_ready(lease):
                break
        self.lease = lease

    @property
    def counts(self) -> dict[str, int]:
        states = [self._backlog.states[id] for id in self._backlog.in_order()]
        return {state: states.count(state) for state in ("open", "leased")}

    def _lease(self) -> Lease | None:
        home = self._home
        with journal.locked(home):
            now = clock.now()
            for entry in (id for id, state in self._backlog.states.items() if state == "leased"):
                stored.mark_active(home, entry)  # a lease that was copied in has no marker
            active = {entry: stored.read_attempts(home, entry) for entry in stored.active_entries(home)}
            sweep(home, self._backlog, active, now)
            live = [each for attempts in active.values() for each in attempts if is_live(each, now)]
            waiting = self._tend([each for each in live if not adopt_orphaned_label(home, each)], now)
            stale = stale_evidence(home, {each["attempt"] for each in stored.live_attempts(home, active, now)})
            self.handed_back = bool(waiting)
            lease = waiting[0] if waiting else self._take(now) if self._offer.takes_work else None
        for folder in stale:
            remove(folder)
        return lease

    def _tend(self, live: list[Attempt], now: datetime) -> list[Lease]:
        """Releases and renews. Returns the leases to hand back, in the order of work."""
        offer, order = self._offer, {id: at for at, id in enumerate(self._backlog.entries)}
        running = {ref.partition("/")[2] for ref in offer.running}
        leases: dict[str, list[Attempt]] = {}
        for attempt in sorted(live, key=lambda attempt: order.get(attempt["entry"], len(order))):
            leases.setdefault(attempt["attempt"], []).append(attempt)
        waiting = []
        for id, members in leases.items():
            entries = stored.members_of(members[0])
            is_whole = {each["entry"] for each in members} == set(entries)
            if is_orphaned(members[0]):
                close(self._home, members, now)
                continue
            is_own = Driver.of(members[0]["driver"]) == offer.driver
            if is_whole and not (is_own and (offer.only is None or set(entries) & set(offer.only))):
                continue
            if not is_whole or not (lease := self._still_fitting(members[0])):
                close(self._home, members, now)
            elif id in running:
                renew(self._home, members, now)
            else:
                waiting.append(lease)
        return waiting

    def _still_fitting(self, attempt: Attempt) -> Lease | None:
        offer = self._offer
        try:
            lease = load_lease(self._home, ref_of(attempt))
        except ScoringError as error:
            if error.code != "lease_unknown":
                raise
            return None
        if lease.judge.tool not in offer.tools or not meets(offer.isolation, attempt["judge"]["isolation"]):
            return None
        return lease if offer.only is None or self._is_as_requested(lease) else None

    def _is_as_requested(self, lease: Lease) -> bool:
        """Whether an earlier lease has the rubrics and the judge that are now asked for."""
        entries = (self._backlog.entries.get(each["entry"]) for each in lease.members)
        return all(
            entry and entry.rubric.pin.source_hash == rubric.pin.source_hash and self._judge(rubric) == lease.judge
            for entry, rubric in zip(entries, lease.rubrics, strict=True)
        )

    def _take(self, now: datetime) -> Lease | None:
        """Leases the oldest work. What has failed before goes last."""
        chosen = None
        for id in self._backlog.in_order():
            judge = self._judge_if_open(id, now)
            if isinstance(judge, ScoringError):
                self.skipped[id] = SkippedEntry(self._backlog.entries[id], judge)
            elif judge and not self._setback(id, judge):
                chosen = id, judge
                break
            elif judge:
                chosen = chosen or (id, judge)
        if not chosen:
            return None
        id, judge = chosen
        entry = self._backlog.entries[id]
        mates = self._mates(id, judge, now) if entry.batches(self._policy.batch) and not entry.rubric.check else {}
        return self._write({id: judge, **mates}, now)

    def _setback(self, id: str, judge: Judge) -> Setback | None:
        entry = self._backlog.entries[id]
        return aside.recall(self._home, id, self._offer.way(entry.rubric, judge), entry.request)

    def _obstacle(self, id: str, judge: Judge) -> ScoringError | None:
        entry = self._backlog.entries[id]
        # A driver may run the check itself. Its label says that teamlint did not.
        if entry.rubric.check and self._options.run_checks is None and self._offer.is_local:
            from teamlint.scoring.checks import lacking_consent
            from teamlint.scoring.evidence.collect import ranges_of

            if ranges_of(entry.run, entry.judged):
                return lacking_consent(entry.rubric)
        setback = None if self._offer.retries else self._setback(id, judge)
        return setback.error if setback and setback.is_permanent else None

    def _judge_if_open(self, id: str, now: datetime) -> Judge | ScoringError | None:
        backlog, offer = self._backlog, self._offer
        if backlog.states[id] == "leased":
            backlog.states[id] = backlog.state(id, now)
        rubric = backlog.entries[id].rubric
        if backlog.states[id] != "open" or id in offer.declined or id in self.skipped:
            return None
        if not meets(offer.isolation, self._policy.isolation_for([rubric])):
            return None
        if isinstance(judge := self._judge(rubric), Judge):
            if obstacle := self._obstacle(id, judge):
                return obstacle
            backlog.states[id] = backlog.state(id, now)  # another driver may have come first
        return judge if backlog.states[id] == "open" else None

    def _judge(self, rubric: Rubric) -> Judge | ScoringError:
        if (key := (rubric.name, rubric.pin.source_hash)) not in self._judges:
            try:
                self._judges[key] = self._offer.choose(rubric)
            except ScoringError as error:
                self._judges[key] = error
        return self._judges[key]

    def _mates(self, first: str, judge: Judge, now: datetime) -> dict[str, Judge]:
        entries = self._backlog.entries
        others = [id for id, entry in entries.items() if id != first and entry.subject == entries[first].subject]
        judges = {id: self._judge_if_open(id, now) for id in others if not entries[id].rubric.check}
        return {id: each for id, each in judges.items() if isinstance(each, Judge) and each.runs_like(judge)}

    def _write(self, judges: dict[str, Judge], now: datetime) -> Lease:
        home, offer, attempt_id = self._home, self._offer, f"a{secrets.token_hex(4)}"
        entries = [self._backlog.entries[id] for id in judges]
        members, kept = [], {}
        for (id, judge), entry in zip(judges.items(), entries, strict=True):
            pin = entry.rubric.pin
            kept[rubric_path(home, pin.source_hash)] = present(
                sourceHash=pin.source_hash, content=pin.content, files=pin.files
            )
            attempt: Attempt = {
                "status": "leased",
                "attempt": attempt_id,
                "entry": id,
                "scorer": entry.rubric.name,
                "subject": entry.subject.json,
                "driver": offer.driver._asdict(),
                "rubric": cast(RubricVersion, present(**pin.version, relativePath=pin.relative_path)),
                "judge": judge.json | {"isolation": offer.isolation, "access": offer.access},
                "leasedAt": clock.stamp(now),
                "expiresAt": clock.stamp(now + LIFETIME),
            }
            if len(judges) > 1:
                attempt["batch"] = list(judges)
            if offer.is_local:
                attempt["pid"] = os.getpid()
            members.append(attempt)
            stored.mark_active(home, id)
            self._backlog.states[id] = "leased"
        record_lease(home, "taken", members)
        missing = {path: record for path, record in kept.items() if read_json(path) != record}
        journal.commit(home, [], {**missing, **stored.by_path(home, members)})
        return Lease(home, members, [entry.rubric for entry in entries], entries[0].run, entries[0].judged)

    def _is_ready(self, lease: Lease) -> bool:
        """Builds its evidence and runs its check. A lease that can go no further is ended here."""
        try:
            prepare_evidence(self._setup, lease, self._options.limits)
            if lease.parts > 1 and not self._offer.takes_parts:
                cause = f"The diff needs {lease.parts} prompts, and this driver takes one."
                raise ScoringError("evidence_too_large", f"{cause} Use `judge drain`, or declare `can.judge.parts`.")
            return self._passes_check(lease)
        except ScoringError as error:
            if error.code not in (*_CLOSING, *_SETTING_ASIDE):
                raise
            self._end(lease, error)
            return False

    def _passes_check(self, lease: Lease) -> bool:
        rubric, seen = lease.rubrics[0], lease.seen or {}
        if not (rubric.check and self._options.run_checks and "delivered" in seen) or "check" in seen:
            return True
        from teamlint.scoring.checks import PASSED, run_check
        from teamlint.scoring.evidence.collect import Delivered
        from teamlint.scoring.leases.submit import fail_by_check
        from teamlint.scoring.redaction import redactor

        result = run_check(rubric.check, Delivered(*seen["delivered"]), redactor(self._setup.team))
        if result.status:
            self.decided += fail_by_check(lease, result)
            return False
        with journal.locked(self._home):
            members = load_lease(self._home, lease.ref).members
            renew(self._home, [each for each in members if is_live(each, clock.now())], clock.now())
        note_seen(lease, {"check": PASSED})
        return True

    def _end(self, lease: Lease, error: ScoringError) -> None:
        home, is_closed = self._home, error.code in _CLOSING
        with journal.locked(home):
            if unsettled := [each for each in load_lease(home, lease.ref).members if each["status"] == "leased"]:
                close(home, unsettled, clock.now(), error.code if is_closed else None)
        discard_evidence(home, lease.id)
        if is_closed:
            self.closed += [(each, error) for each in lease.members]
            return
        set_back(self._offer, lease, Setback(error, is_permanent=True))
        for id in (each["entry"] for each in lease.members if each["entry"] in self._backlog.entries):
            self._backlog.states[id] = "open"
            self.skipped[id] = SkippedEntry(self._backlog.entries[id], error)


def set_back(offer: Offer, lease: Lease, setback: Setback) -> None:
    for member, rubric in zip(lease.members, lease.rubrics, strict=True):
        aside.note(lease.home, member["entry"], offer.way(rubric, lease.judge), setback)
