"""Judging a lease on this machine. A failed call leaves the lease open, with its spend and output on record."""

import socket
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from threading import Event

from teamlint.machine.judges import VERIFIED
from teamlint.scoring.errors import JudgeFailure, ScoringError, warn
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import Call, Judge, JudgeOptions
from teamlint.scoring.labels import journal
from teamlint.scoring.leases.acquire import Offer, Poll
from teamlint.scoring.leases.attempts import Driver, by_path, is_live
from teamlint.scoring.leases.cleanup import raw_path
from teamlint.scoring.leases.lease import Lease, load_lease, prepare_evidence, renew, require_holder, require_unsettled
from teamlint.scoring.leases.submit import Launch, Submission, require_answerable, submit
from teamlint.scoring.parts import ask_in_parts
from teamlint.scoring.redaction import redactor
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import write_file
from teamlint.scoring.store.json import Json

# A call that is still going must not lose its evidence to a sweep.
_MARGIN = timedelta(minutes=1)


def local_offer(setup: Setup, kind: str, options: JudgeOptions, preferred: list[str] | None = None) -> Offer:
    """This machine's offer as a driver. It says `verified`, since a judge's real isolation is checked on choosing."""
    untrusted = (setup.clone.extent,)
    tools = sorted(launch.offered_tools(options.tool, untrusted), key=lambda tool: tool not in (preferred or ()))
    driver = Driver(kind, socket.gethostname(), str(setup.clone.root))
    return Offer(
        driver,
        VERIFIED,
        tools,
        "read",
        lambda rubric: setup.local_judge(rubric, tools, options.model, launch.isolation_here(untrusted)),
        options=options.with_settings(),
        takes_parts=True,
        is_local=True,
    )


def judge_ref(setup: Setup, ref: str, driver: Driver, options: JudgeOptions) -> list[Json]:
    """`score --lease REF`. Returns the verdicts."""
    journal.complete(setup.home)
    lease = load_lease(setup.home, ref)
    require_holder(lease, driver)
    require_unsettled(lease)
    tool = options.tool or lease.judge.tool
    launch.require_launchable(tool)
    require_answerable(lease, clock.now())  # before any tokens are spent
    prepare_evidence(setup, lease, options.with_settings().limits)
    is_as_leased = tool == lease.judge.tool and not options.model
    judge = lease.judge if is_as_leased else setup.judge_for(lease.rubrics[0], [tool], options.model)
    return judge_lease(setup, lease, judge, options)


def judge_lease(setup: Setup, lease: Lease, judge: Judge, options: JudgeOptions) -> list[Json]:
    try:
        answer = question(setup, lease, judge, options)()
    except JudgeFailure as failure:
        raise keep_failure(setup, lease, failure) from None
    return submit_answer(setup, lease, judge, answer)


def question(
    setup: Setup, lease: Lease, judge: Judge, options: JudgeOptions, cancel: Event | None = None
) -> Callable[[], launch.Answer]:
    """The lease's calls, ready to be made in any thread. With `cancel`, the caller keeps the lease alive."""
    checkout = lease.run.checkout
    untrusted = (setup.clone.extent, *([Path(checkout)] if checkout and _is_a_checkout(checkout) else []))
    required = setup.policy.isolation_for(lease.rubrics)

    def ask(call: Call) -> launch.Answer:
        if not cancel:
            _outlast(lease, timedelta(seconds=options.timeout) + _MARGIN)
        return launch.ask(lease.home, call, required)

    call = judge.call(lease.evidence, lease.rubrics, options, untrusted, cancel)
    return partial(ask_in_parts, ask, call, lease.rubrics, lease.parts)


def submit_answer(setup: Setup, lease: Lease, judge: Judge, answer: launch.Answer) -> list[Json]:
    launched = Launch(judge, answer.isolation, answer.access, answer.may_be_cut)
    submission = Submission(lease.driver, "success", answer.answer, model=answer.model, usage=answer.usage)
    return submit(setup, lease.ref, submission._replace(launch=launched))


def keep_failure(setup: Setup, lease: Lease, failure: JudgeFailure) -> ScoringError:
    """Stores a failed call's spend and output. Returns the error as the user should read it."""
    home, redact, message = lease.home, redactor(setup.team), str(failure)
    with journal.locked(home):
        if failure.usage:
            journal.commit(home, [], by_path(home, load_lease(home, lease.ref).spending(failure.usage).members[:1]))
        if failure.output:
            write_file(raw_path(home, lease.id), redact(failure.output))
            message += f" Its output: {raw_path(home, lease.id)}"
    return ScoringError(failure.code, redact(message))


def _is_a_checkout(path: str) -> bool:
    """Whether a run's path is a repo to distrust. A home folder that is kept in git holds the user's own tools."""
    return "\0" not in path and Path(path).is_absolute() and not Path.home().is_relative_to(path)


def _outlast(lease: Lease, duration: timedelta) -> None:
    with journal.locked(lease.home):
        now, members = clock.now(), load_lease(lease.home, lease.ref).members
        if all(is_live(each, now) for each in members) and not is_live(members[0], now + duration):
            renew(lease.home, members, now)


def judge_requested(setup: Setup, run: Run, judged: Pass, entries: Sequence[str], options: JudgeOptions) -> list[Json]:
    """`score --run`. Returns the verdicts; an error has those that came before it as its detail `labels`."""
    verdicts: list[Json] = []
    try:
        authors = list(filter(None, (each.text("tool") for each in run.judged(judged))))
        offer = local_offer(setup, "teamlint-score", options, authors)._replace(only=entries)
        errors: list[ScoringError] = []
        while True:
            poll = Poll(setup, offer)
            verdicts += poll.decided
            errors += [*(error for _, error in poll.closed), *(each.error for each in poll.skipped.values())]
            if not poll.lease:
                break
            verdicts += judge_lease(setup, poll.lease, poll.lease.judge, options)
        if errors:
            raise errors[0]
    except ScoringError as error:
        if verdicts:
            error.details["labels"] = verdicts
        raise
    if not verdicts:
        raise ScoringError("entry_leased", "Another driver holds this work. `teamlint runs show` will have its label.")
    if (held := len(entries) - len(verdicts)) > 0:
        warn(f"Another driver holds {held} of these scorers. `teamlint runs show {run.id}` will have the labels.")
    return verdicts
