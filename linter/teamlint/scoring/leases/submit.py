"""`score --lease REF --submit`: the checks on an answer, and the labels that follow from it."""

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, cast

from teamlint.machine.judges import BEST_EFFORT, meets
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.call import Judge, answers_by_scorer
from teamlint.scoring.labels import journal, scope
from teamlint.scoring.labels.label import LabelJudge, check_label, effort_names, model_names, new_label
from teamlint.scoring.labels.store import Verdict, read_scope, reasoning_path
from teamlint.scoring.leases.attempts import Attempt, Driver, by_path, is_live, read_attempts, read_request
from teamlint.scoring.leases.entries import state_by_attempts
from teamlint.scoring.leases.lease import (
    Lease,
    adopt_orphaned_label,
    close,
    discard_evidence,
    find_attempt,
    load_lease,
    require_holder,
    require_unsettled,
    succeeded,
)
from teamlint.scoring.redaction import redactor
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, list_at, present, table_at, text_at
from teamlint.wording import quote

if TYPE_CHECKING:
    from teamlint.scoring.checks import CheckResult


class Launch(NamedTuple):
    """How a judge really ran here, which no payload can claim."""

    judge: Judge
    isolation: str
    access: str
    may_be_cut: bool = False  # by the server


class Submission(NamedTuple):
    """A driver's outcome for a lease."""

    driver: Driver
    outcome: str  # `success`, `failed` or `released`
    answer: Json | None = None
    tool: str | None = None
    model: str | None = None  # as the judge reported it
    isolation: str | None = None
    usage: Json | None = None
    launch: Launch | None = None

    @classmethod
    def of(cls, payload: Json) -> "Submission":
        judge = payload.get("judge", {})
        claimed = (judge.get(key) for key in ("tool", "model", "isolation", "usage"))
        return cls(Driver.of(payload["driver"]), payload["outcome"], payload.get("answer"), *claimed)


def submit(setup: Setup, ref: str, submission: Submission) -> list[Json]:
    """Settles a lease. Returns the verdicts in the members' order, or none if it failed or was released."""
    home = setup.home
    journal.complete(home)
    find_attempt(home, ref)
    with journal.locked(home):
        lease = load_lease(home, ref)
        require_holder(lease, submission.driver)
        if [each for each in lease.members if each["status"] == "leased" and adopt_orphaned_label(home, each)]:
            lease = load_lease(home, ref)
        members = lease.members
        if any(each["status"] != "succeeded" for each in members):
            members = _settle(setup, lease, submission, clock.now())
    discard_evidence(home, lease.id)
    return [_verdict(home, each) for each in members]


def fail_by_check(lease: Lease, result: "CheckResult") -> list[Json]:
    """Settles a lease whose check has failed. Returns its verdict, or none if the work has gone elsewhere meanwhile."""
    home = lease.home
    with journal.locked(home):
        (member,), now = load_lease(home, lease.ref).members, clock.now()
        if member["status"] != "leased":
            return []
        label = check_label(lease.rubrics[0], lease.subject, now)
        verdict, member = Verdict(label, result.report, scope.of_failed_check(result.status)), succeeded(member, label)
        journal.commit(home, [verdict], by_path(home, [member]))
    discard_evidence(home, lease.id)
    return [_verdict(home, member)]


def _settle(setup: Setup, lease: Lease, submission: Submission, now: datetime) -> list[Attempt]:
    require_unsettled(lease)
    require_answerable(lease, now)
    lease = lease.spending(submission.usage)
    if submission.outcome != "success":
        close(lease.home, lease.members, now, "judge_failed" if submission.outcome == "failed" else None)
        return []
    answers = answers_by_scorer(submission.answer, lease.rubrics)
    if submission.tool not in (None, lease.judge.tool):
        message = f"`judge.tool` must be the lease's, {quote(lease.judge.tool)}. To use another, release the lease."
        raise ScoringError("invalid_json", message)
    launch = submission.launch or _as_leased(lease, submission)
    if not meets(launch.isolation, setup.policy.isolation_for(lease.rubrics)):
        message = "This work needs a judge with `verified` isolation, and this one had `best-effort`."
        raise ScoringError("isolation_unmet", f"{message} Judge it again with one that has, or release the lease.")
    verdicts = _verdicts(setup, lease, answers, launch, submission, now)
    members = [succeeded(each, verdict.label) for each, verdict in zip(lease.members, verdicts, strict=True)]
    journal.commit(lease.home, verdicts, by_path(lease.home, members))
    return members


def require_answerable(lease: Lease, now: datetime) -> None:
    """Refuses a lease whose entries are no longer open. Until then, one that has lapsed may still be answered."""
    home = lease.home
    states = {
        state_by_attempts(read_attempts(home, each["entry"]), read_request(home, each["entry"]), lease.run, now)
        for each in lease.members
    }
    if "labelled" in states or ("leased" in states and not is_live(lease.members[0], now)):
        message = f"The lease {lease.ref} lapsed, and its work has since been leased again."
        raise ScoringError("lease_expired", f"{message} Drop this answer, and ask `score --next` for work.")
    if states & {"failed", "expired"}:
        cause = "has failed or lapsed too often" if "failed" in states else "is more than 14 days old"
        raise ScoringError(
            "entry_closed", f"The work of the lease {lease.ref} {cause}. `score --run` asks for it again."
        )


def _as_leased(lease: Lease, submission: Submission) -> Launch:
    offered = lease.members[0]["judge"]
    isolation = BEST_EFFORT if submission.isolation == BEST_EFFORT else offered["isolation"]
    return Launch(lease.judge, isolation, offered["access"])


def _verdicts(
    setup: Setup, lease: Lease, answers: dict[str, Json], launch: Launch, submission: Submission, now: datetime
) -> list[Verdict]:
    redact, seen, skills, verdicts = redactor(setup.team), lease.seen, _skills(lease), []
    for member, rubric in zip(lease.members, lease.rubrics, strict=True):
        # Mates share the model, but each may have come to it through an alias of its own.
        judge = Judge.of(member["judge"]) if launch.judge == lease.judge else launch.judge
        described = present(
            kind="model",
            tool=judge.tool,
            model=model_names(requested=judge.model, reported=submission.model, alias=judge.alias),
            effort=effort_names(requested=judge.effort),
            usage=member.get("usage"),
            isolation=launch.isolation,
            access=launch.access,
            batched=len(lease.members) > 1 or None,
        )
        value, minimum = answers[rubric.name]["label"], setup.policy.minimum_test_strength.get(rubric.name)
        decision = scope.decide(
            rubric, value, seen, judge, launch.isolation, launch.access, submission.model, minimum, launch.may_be_cut
        )
        label = new_label(rubric, value, lease.subject, cast(LabelJudge, described), now, skills) | {
            "passed": decision.passed
        }
        if "check" in decision.scope:
            label["decidedBy"] = "judge"
        if "notRun" in decision.scope:
            label["notRun"] = decision.scope["notRun"]
        verdicts.append(Verdict(label, redact(answers[rubric.name]["reasoning"]), decision.scope))
    return verdicts


def _skills(lease: Lease) -> list[str] | None:
    reports = [table_at(each.fields, "used").get("skills") for each in lease.run.judged(lease.judged)]
    if not any(isinstance(skills, list) for skills in reports):
        return None
    return sorted({name for skills in reports for name in filter(None, map(text_at, list_at(skills)))})


def _verdict(home: Home, attempt: Attempt) -> Json:
    verdict = attempt["verdict"]
    return present(
        scorer=attempt["scorer"],
        subject=attempt["subject"],
        label=verdict["label"],
        score=verdict["score"],
        passed=verdict["passed"],
        labelId=attempt["labelId"],
        reasoning=str(reasoning_path(home, verdict["version"])),
        scope=read_scope(home, verdict["version"]),
    )
