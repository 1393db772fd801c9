"""`judge drain`: all open work, several calls at a time. Only the calls run in threads."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event
from typing import Literal, NamedTuple

from teamlint.report.terminal import log_safe
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import JudgeOptions, added, tokens
from teamlint.scoring.labels import journal, scope
from teamlint.scoring.leases.acquire import Poll, set_back
from teamlint.scoring.leases.aside import Setback
from teamlint.scoring.leases.attempts import LIFETIME, Attempt, Driver, active_entries, is_live, live_attempts
from teamlint.scoring.leases.judge import keep_failure, local_offer, question, submit_answer
from teamlint.scoring.leases.lease import Lease, close, discard_evidence, renew
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json
from teamlint.wording import counted

RENEWAL_SECONDS = LIFETIME.total_seconds() / 6

_BYTES_PER_TOKEN = 4
# The next call would end the same way.
_STOPPING = ("judge_tool_unavailable", "judge_model_unavailable")
# By whether they are permanent. Those say little about the judge, unless there is no end of them.
_MOST_FAILURES_IN_A_ROW = {False: 5, True: 25}

Stop = Literal["budget", "judge", "interrupt"]


class Unjudged(NamedTuple):
    """Work that got no label."""

    scorer: str
    subject: Subject
    code: str
    message: str

    @property
    def json(self) -> Json:
        return self._asdict() | {"subject": self.subject.json}


class Drain:
    """Leases, judges and settles open work, until there is none or something stops it."""

    def __init__(
        self, setup: Setup, options: JudgeOptions, jobs: int, max_tokens: int | None, *, retry: bool = False
    ) -> None:
        self._setup, self._jobs, self._max_tokens = setup, jobs, max_tokens
        self._offer = local_offer(setup, f"teamlint-drain-{os.getpid()}", options)._replace(retries=retry)
        self._calls: dict[Future[launch.Answer], Lease] = {}
        self._declined: set[str] = set()
        self._costs: list[int] = []  # of each call so far, in tokens
        self._in_a_row: Counter[bool] = Counter()  # failures, by whether they are permanent
        self._cancel = Event()
        self.verdicts: list[Json] = []
        self.unjudged: list[Unjudged] = []
        self.usage: Json | None = None
        self.stopped_by: Stop | None = None
        self.left = {"open": 0, "leased": 0}

    def run(self, show: Callable[[Json | Unjudged, int], None]) -> None:
        """Judges the work. `show` gets each outcome, and how many entries are still to come."""
        self._show = show
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                while self._fill(pool):
                    done, _ = wait(self._calls, RENEWAL_SECONDS, FIRST_COMPLETED)
                    self._renew()
                    for call in done:
                        self._settle(call)
            except KeyboardInterrupt:
                self.stopped_by = "interrupt"
                self._keep_finished_calls()
            finally:
                self._cancel.set()
                self._release(None)
        if self.stopped_by != "interrupt":
            self.left = Poll(self._setup, self._offer._replace(takes_work=False)).counts

    def _fill(self, pool: ThreadPoolExecutor) -> bool:
        """Starts calls. Whether any is under way."""
        while not self.stopped_by and len(self._calls) < self._jobs and self._may_spend():
            running = [lease.ref for lease in self._calls.values()]
            poll = Poll(self._setup, self._offer._replace(running=running, declined=self._declined))
            self.left = poll.counts
            self._note_passed_over(poll)
            if not (lease := poll.lease):
                break
            self._calls[pool.submit(question(self._setup, lease, lease.judge, self._offer.options, self._cancel))] = (
                lease
            )
        return bool(self._calls)

    def _may_spend(self) -> bool:
        """Whether the budget allows another call.

        One under way counts as the dearest so far, and as the whole budget until any has ended.
        """
        if self._max_tokens is None:
            return True
        if sum(self._costs) >= self._max_tokens:
            self.stopped_by = "budget"
            return False
        return sum(self._costs) + len(self._calls) * max(self._costs, default=self._max_tokens) < self._max_tokens

    def _note_passed_over(self, poll: Poll) -> None:
        self._note_verdicts(poll.decided)
        for attempt, error in poll.closed:
            self._note_unjudged(Unjudged(attempt["scorer"], Subject.of(attempt["subject"]), error.code, str(error)))
        for id, (entry, error) in poll.skipped.items():
            self._declined.add(id)
            self._note_unjudged(Unjudged(entry.rubric.name, entry.subject, error.code, str(error)))

    def _settle(self, call: Future[launch.Answer]) -> None:
        lease, is_permanent = self._calls.pop(call), False
        try:
            try:
                answer = call.result()
            except JudgeFailure as failure:
                self._charge(failure.usage, 0)
                is_permanent = failure.is_permanent
                raise keep_failure(self._setup, lease, failure) from None
            self._charge(answer.usage, _estimate(lease))
            verdicts = submit_answer(self._setup, lease, lease.judge, answer)
        except ScoringError as error:
            if error.code == "storage_failed":
                raise
            self._fail(lease, Setback(error, is_permanent))
            return
        self._in_a_row.clear()
        self._note_verdicts(verdicts)

    def _note_verdicts(self, verdicts: list[Json]) -> None:
        for verdict in verdicts:
            self.verdicts.append(verdict)
            self._show(verdict, self._to_come())

    def _fail(self, lease: Lease, setback: Setback) -> None:
        """Notes a failure and releases the work, which stays open for another judge or a later try."""
        error, is_permanent = setback
        if error.code not in _STOPPING:
            set_back(self._offer, lease, setback)
        self._declined.update(each["entry"] for each in lease.members)
        self._release(lease.id)
        self.left["open"] += len(lease.members)
        self._in_a_row[is_permanent] += 1
        if error.code in _STOPPING or self._in_a_row[is_permanent] >= _MOST_FAILURES_IN_A_ROW[is_permanent]:
            self.stopped_by = "judge"
        for rubric in lease.rubrics:
            self._note_unjudged(Unjudged(rubric.name, lease.subject, error.code, str(error)))

    def _note_unjudged(self, unjudged: Unjudged) -> None:
        self.unjudged.append(unjudged)
        self._show(unjudged, self._to_come())

    def _to_come(self) -> int:
        under_way = sum(len(lease.members) for lease in self._calls.values())
        return max(self.left["open"] - len(self._declined), 0) + under_way

    def _charge(self, usage: Json | None, estimate: int) -> None:
        self.usage = added(self.usage, usage)
        if cost := tokens(usage) or estimate:
            self._costs.append(cost)

    def _keep_finished_calls(self) -> None:
        """Settles the calls that have ended, since they are paid for."""
        for call in [call for call in self._calls if call.done() and not call.exception()]:
            self._settle(call)

    def _renew(self) -> None:
        with journal.locked(self._setup.home):
            now = clock.now()
            if ageing := [each for each in self._held() if not is_live(each, now + LIFETIME / 2)]:
                renew(self._setup.home, ageing, now)

    def _release(self, attempt_id: str | None) -> None:
        """Releases one lease, or all. The store is asked, since an interrupt may come just as one is taken."""
        home = self._setup.home
        with journal.locked(home):
            held = [each for each in self._held() if attempt_id in (None, each["attempt"])]
            for id in (ids := {each["attempt"] for each in held}):
                close(home, [each for each in held if each["attempt"] == id], clock.now())
        for id in ids:
            discard_evidence(home, id)

    def _held(self) -> list[Attempt]:
        home = self._setup.home
        live = live_attempts(home, active_entries(home), clock.now())
        return [each for each in live if Driver.of(each["driver"]) == self._offer.driver]


def _estimate(lease: Lease) -> int:
    """A call's tokens, guessed from its prompt, so that a judge that reports no usage is not free."""
    try:
        return sum(each.stat().st_size for each in lease.evidence.glob("prompt*.md")) // _BYTES_PER_TOKEN
    except OSError:
        return 0


class Progress:
    """Prints each outcome on standard error, so that it can go beside JSON."""

    def __init__(self, drain: Drain) -> None:
        self._drain = drain
        self._explained: set[str] = set()

    def show(self, outcome: Json | Unjudged, to_come: int) -> None:
        done = len(self._drain.verdicts) + len(self._drain.unjudged)
        if isinstance(outcome, Unjudged):
            lines = [f"not judged  {outcome.scorer}  {outcome.subject}  {outcome.code}"]
            lines += [outcome.message] * (outcome.message not in self._explained)
            self._explained.add(outcome.message)
        else:
            result, subject = "pass" if outcome["passed"] else "FAIL", Subject.of(outcome["subject"])
            lines = [f"{result}  {outcome['scorer']}: {outcome['label']}  {subject}"]
            lines += [f"scope: {scope.describe(outcome['scope'])}"] if "scope" in outcome else []
            lines += [] if outcome["passed"] else [f"reasoning: {outcome['reasoning']}"]
        if sys.stderr:
            print(f"[{done}/{done + to_come}] " + "\n    ".join(map(log_safe, lines)), file=sys.stderr, flush=True)


def drain_summary(drain: Drain, published: bool) -> list[str]:
    if not (drain.verdicts or drain.unjudged or drain.stopped_by or any(drain.left.values())):
        return ["There is no open work."]
    failing = sum(not verdict["passed"] for verdict in drain.verdicts)
    where = "" if not drain.verdicts else ", published" if published else ", not published"
    counts_are_final = drain.stopped_by != "interrupt"
    return [
        f"{counted(len(drain.verdicts), 'label')} ({failing} not passing){where}.",
        f"{len(drain.unjudged):,} not judged." * bool(drain.unjudged),
        f"{counted(tokens(drain.usage), 'token')} spent." * bool(drain.usage),
        f"{drain.left['open']:,} still open." * (counts_are_final and bool(drain.left["open"])),
        f"{drain.left['leased']:,} held by other drivers." * (counts_are_final and bool(drain.left["leased"])),
    ]
