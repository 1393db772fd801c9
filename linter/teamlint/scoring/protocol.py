"""What each form of `teamlint score` answers: the `data` of its envelope."""

from collections.abc import Sequence

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.judges.call import JudgeOptions
from teamlint.scoring.leases.acquire import Offer, Poll
from teamlint.scoring.leases.attempts import Driver, ref_of
from teamlint.scoring.leases.requests import find_pass, request, rubric_for
from teamlint.scoring.runs.store import require_run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.json import Json, present
from teamlint.wording import quote

# What only some forms need is imported in them, since drivers poll `--next`.


def next_lease(setup: Setup, payload: Json, submit_command: str, options: JudgeOptions) -> Json:
    """`score --next`. `submit_command` has REF where the lease's ref goes."""
    can = payload["driver"]["can"]["judge"]
    offer = Offer(
        Driver.of(payload["driver"]),
        can["isolation"],
        can["tools"],
        can.get("access", "full"),
        lambda rubric: setup.judge_for(rubric, can["tools"]),
        payload.get("running", ()),
        options=options.with_settings(),
        takes_parts=can.get("parts", False),
    )
    try:
        poll = Poll(setup, offer)
    except ScoringError as error:
        if error.code not in ("scoring_unavailable", "scoring_settings_invalid"):
            raise
        warn(str(error))
        return {"idle": {"open": 0, "leased": 0}}
    if poll.decided:
        _labelled(setup, poll.decided)
    lease = poll.lease
    return present(
        lease=lease and lease.json(submit_command.replace("REF", lease.ref, 1), handed_back=poll.handed_back),
        idle=None if lease else poll.counts,
        closed=[{"ref": ref_of(each), "code": error.code} for each, error in poll.closed] or None,
        decided=poll.decided or None,
        skipped=[each.json for each in poll.skipped.values()] or None,
    )


def submit_lease(setup: Setup, ref: str, payload: Json) -> Json:
    from teamlint.scoring.leases.submit import Submission, submit

    verdicts = submit(setup, ref, Submission.of(payload))
    return _labelled(setup, verdicts) if verdicts else {"settled": {"ref": ref, "status": payload["outcome"]}}


def judge_here(setup: Setup, ref: str, payload: Json, options: JudgeOptions) -> Json:
    from teamlint.scoring.leases.judge import judge_ref

    return _labelled(setup, judge_ref(setup, ref, Driver.of(payload["driver"]), options))


def on_demand(
    setup: Setup,
    run_id: str,
    step: str,
    number: int | None,
    scorers: Sequence[str],
    batch: bool,
    options: JudgeOptions | None,
) -> Json:
    """`score --run`: requests labels for one pass, and judges them here. Without `options`, any driver may."""
    home, _ = setup.home, setup.policy  # each refuses before a name is looked up
    run = require_run(home, run_id)
    judged = find_pass(run, step, number)
    rubrics = [rubric_for(setup, run, name) for name in dict.fromkeys(scorers)]
    entries = request(home, run.subject(judged), rubrics, batch=batch)
    if options is None:
        return {"queued": [{"scorer": rubric.name, "subject": run.subject(judged).json} for rubric in rubrics]}
    from teamlint.scoring.leases.judge import judge_requested

    try:
        return _labelled(setup, judge_requested(setup, run, judged, entries, options))
    except ScoringError as error:
        if "labels" in error.details:
            _labelled(setup, error.details["labels"])
        raise


def _labelled(setup: Setup, verdicts: list[Json]) -> Json:
    from teamlint.scoring.labels.publish import try_to_publish
    from teamlint.scoring.labels.scope import overruled

    for verdict in verdicts:
        if not verdict["passed"]:
            why = overruled(verdict.get("scope")) or f"it is labelled {quote(verdict['label'])}"
            subject = "{step}#{pass} of {runId}".format_map(verdict["subject"])
            warn(f"{subject} did not pass {quote(verdict['scorer'])}: {why}. The reasoning: {verdict['reasoning']}")
    labels = {"labels": verdicts} if len(verdicts) > 1 else {"label": verdicts[0]}
    return {**labels, "published": try_to_publish(setup).published}
