"""One lease as it is stored: its attempts, the rubrics kept for it, and its evidence."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring import audit
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.folder import is_ready, prompt_file
from teamlint.scoring.judges.call import Judge, Limits, added
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.label import Label, label_id, label_version, scored_at
from teamlint.scoring.labels.store import Verdict, pending_model_label, save
from teamlint.scoring.leases.attempts import (
    ATTEMPT_ID,
    ENTRY_ID,
    LIFETIME,
    Attempt,
    AttemptVerdict,
    Driver,
    Status,
    by_path,
    leased_at,
    members_of,
    read_attempt,
    read_attempts,
    read_request,
    ref_of,
    settled,
)
from teamlint.scoring.leases.entries import requested_at
from teamlint.scoring.rubrics import InvalidRubric, Pin, Rubric, answer_schema, read_rubric
from teamlint.scoring.runs.model import Pass, Run, Subject
from teamlint.scoring.runs.store import read_run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import read_json, remove, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, present
from teamlint.wording import quote


class Lease(NamedTuple):
    """One pass, held by one driver, for one scorer or a batch of them."""

    home: Home
    members: list[Attempt]  # an attempt for each scorer
    rubrics: list[Rubric]
    run: Run
    judged: Pass

    @property
    def id(self) -> str:
        return self.members[0]["attempt"]

    @property
    def ref(self) -> str:
        return ref_of(self.members[0])

    @property
    def subject(self) -> Subject:
        return self.run.subject(self.judged)

    @property
    def driver(self) -> Driver:
        return Driver.of(self.members[0]["driver"])

    @property
    def judge(self) -> Judge:
        return Judge.of(self.members[0]["judge"])

    @property
    def evidence(self) -> Path:
        return self.home.path("scores", "evidence", self.id)

    @property
    def seen(self) -> Json | None:
        """What the evidence held. It is kept apart, since evidence is swept and a driver can write to it."""
        seen = read_json(_seen_path(self.home, self.id))
        return seen if isinstance(seen, dict) else None

    @property
    def parts(self) -> int:
        """The number of its prompts."""
        return int((self.seen or {}).get("parts", 1))

    def json(self, submit: str, *, handed_back: bool) -> Json:
        first, (rubric, *mates) = self.members[0], self.rubrics
        asked: Json = {"scorer": rubric.name, "rubric": rubric.pin.version}
        if mates:
            versions = {each.name: each.pin.version for each in self.rubrics}
            asked = {"scorers": list(versions), "rubrics": versions, "batched": True}
        return present(
            ref=self.ref,
            **asked,
            subject=self.subject.json,
            judge=first["judge"],
            evidence=str(self.evidence),
            prompt=str(self.evidence / "prompt.md"),
            prompts=[str(self.evidence / prompt_file(part + 1)) for part in range(self.parts)]
            if self.parts > 1
            else None,
            answer={"schema": answer_schema(self.rubrics)},
            expiresAt=first["expiresAt"],
            cwd=self.run.checkout,
            submit=submit,
            handedBack=handed_back or None,
        )

    def spending(self, usage: Json | None) -> "Lease":
        first, *mates = self.members
        total = added(first.get("usage"), usage)
        return self._replace(members=[first | {"usage": total}, *mates]) if total else self


def find_attempt(home: Home, ref: str) -> Attempt:
    entry, _, id = ref.partition("/")
    if not ENTRY_ID.fullmatch(entry) or not ATTEMPT_ID.fullmatch(id):
        raise ScoringError(
            "lease_unknown", f"{quote(ref)} is not a lease's ref. Give the `ref` that `score --next` gave."
        )
    if attempt := read_attempt(home, entry, id):
        return attempt
    raise ScoringError(
        "lease_unknown", f"There is no lease {ref} in {quote(str(home.root))}. Ask `score --next` for one."
    )


def load_lease(home: Home, ref: str) -> Lease:
    attempt = find_attempt(home, ref)

    def lacks(what: str) -> ScoringError:
        return ScoringError("lease_unknown", f"The lease {ref} has lost {what}. Ask `score --next` for a new one.")

    members = list(filter(None, (read_attempt(home, entry, attempt["attempt"]) for entry in members_of(attempt))))
    if len(members) < len(members_of(attempt)):
        raise lacks("a member of its batch")
    subject = Subject.of(attempt["subject"])
    run = read_run(home, subject.run_id)
    if not run or not (judged := run.find(subject)):
        raise lacks("its pass" if run else "its run")
    rubrics = list(filter(None, (_kept_rubric(home, member) for member in members)))
    if len(rubrics) < len(members):
        raise lacks("its rubric")
    return Lease(home, members, rubrics, run, judged)


def require_holder(lease: Lease, driver: Driver) -> None:
    if differing := [key for key, own in lease.driver._asdict().items() if own != getattr(driver, key)]:
        message = f"The lease {lease.ref} was taken by a driver with another {quote(differing[0])}."
        raise ScoringError("wrong_driver", f"{message} Send the `driver` that was sent to `score --next`.")


def require_unsettled(lease: Lease) -> None:
    if status := next((each["status"] for each in lease.members if each["status"] != "leased"), None):
        raise ScoringError("lease_settled", f"The lease {lease.ref} is already {status}. Ask `score --next` for work.")


def rubric_path(home: Home, source_hash: str) -> Path:
    return home.path("scores", "rubrics", f"{source_hash}.json")


def prepare_evidence(setup: Setup, lease: Lease, limits: Limits) -> None:
    """Builds the lease's evidence, unless it is there. Raises one of the `evidence_` errors."""
    if not is_ready(lease.evidence) or lease.seen is None:
        from teamlint.scoring.evidence.write import Framing, for_pass

        framing = Framing(limits, is_located="pid" not in lease.members[0])
        seen = for_pass(lease.evidence, setup, lease.run, lease.judged, lease.rubrics, framing)
        note_seen(lease, seen)


def note_seen(lease: Lease, seen: Json) -> None:
    write_json(_seen_path(lease.home, lease.id), (lease.seen or {}) | seen)


def discard_evidence(home: Home, attempt_id: str) -> None:
    """Removes the evidence of a lease that has ended. A file that cannot be removed fails nothing."""
    with suppress(ScoringError):
        remove(home.path("scores", "evidence", attempt_id))
        remove(_seen_path(home, attempt_id))


def renew(home: Home, members: list[Attempt], now: datetime) -> None:
    """Gives a lease its full time again. Under the lock, as is `close`."""
    journal.commit(home, [], by_path(home, [each | {"expiresAt": clock.stamp(now + LIFETIME)} for each in members]))


def close(home: Home, members: list[Attempt], now: datetime, code: str | None = None) -> None:
    """Ends a lease without a label: failed with `code`, or else released."""
    status: Status = "failed" if code else "released"
    ended = [settled(each, status, now) for each in members]
    journal.commit(home, [], by_path(home, [each | {"code": code} for each in ended] if code else ended))
    record_lease(home, status, members, **present(code=code))


def record_lease(home: Home, action: str, members: list[Attempt], **more: object) -> None:
    first = members[0]
    about = {"subject": first["subject"], "driver": first["driver"], "judge": first["judge"]}
    scorers = [each["scorer"] for each in members]
    audit.record(home, "lease", {"action": action, "ref": ref_of(first), "scorers": scorers, **about, **more})


def _seen_path(home: Home, attempt_id: str) -> Path:
    return home.path("scores", "seen", f"{attempt_id}.json")


def _kept_rubric(home: Home, attempt: Attempt) -> Rubric | None:
    if not (kept := read_json(rubric_path(home, attempt["rubric"]["sourceHash"]), "pin")):
        return None
    try:
        return read_rubric(attempt["scorer"], Pin.of(kept | attempt["rubric"]))
    except InvalidRubric:
        return None


def succeeded(attempt: Attempt, label: Label) -> Attempt:
    verdict = AttemptVerdict(
        label=label["label"], score=label["score"], passed=label["passed"], version=label_version(label)
    )
    return settled(attempt, "succeeded", scored_at(label)) | {"labelId": label_id(label), "verdict": verdict}


def adopt_orphaned_label(home: Home, attempt: Attempt) -> bool:
    """Completes a submit that reached the outbox and no further, where no journal is left to say so.

    Under the lock. Returns whether the attempt, which is leased, turned out to have its label already.
    """
    subject = Subject.of(attempt["subject"])
    label = pending_model_label(home, attempt["scorer"], attempt["rubric"]["sourceHash"], subject)
    if not label or scored_at(label) < max(leased_at(attempt), requested_at(read_request(home, attempt["entry"]))):
        return False
    attempts = read_attempts(home, attempt["entry"])
    versions = [each["verdict"]["version"] for each in attempts if each["status"] == "succeeded"]
    if attempts[-1] != attempt or label_version(label) in versions:
        return False
    save(home, Verdict(label), again=True)
    journal.commit(home, [], by_path(home, [succeeded(attempt, label)]))
    return True
