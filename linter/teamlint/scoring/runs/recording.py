"""Recording one pass of a workflow step, for a script or a CI job."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.evidence.attachments import keep_log, keep_transcript
from teamlint.scoring.redaction import redact_value, redactor
from teamlint.scoring.runs.commits import changes_in, checkout_for, open_repository
from teamlint.scoring.runs.growing import step_at, with_pass
from teamlint.scoring.runs.model import RUN_ID, Pass, Run
from teamlint.scoring.runs.planning import RECORDER, new_run
from teamlint.scoring.runs.store import read_run, run_path
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import lock
from teamlint.scoring.store.files import write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, canon, digest, present
from teamlint.wording import quote

_EVIDENCE = ("changes", "outputs", "transcript", "session", "logs")


class Work(NamedTuple):
    """One pass, as its recorder tells it."""

    step: str
    outcome: str = "success"
    range: str | None = None
    repo: Path | None = None
    outputs: Any = None
    transcript: Path | None = None
    logs: Sequence[Path] = ()
    session: str | None = None
    tool: str | None = None
    model: str | None = None
    tokens: Json | None = None
    skills: Sequence[str] = ()


def keyed_run_id(home: Home, workflow: str, key: str) -> str:
    """The install is part of it, since members who chose the same key must not share labels."""
    return "r" + digest(canon([home.install_id, workflow, key]))[:16]


def record_pass(setup: Setup, workflow: str | None, run_id: str | None, work: Work) -> tuple[Run, Pass]:
    """Starts the run if it is not stored yet. A refused pass changes no run."""
    home, run_id = setup.home, run_id or f"r{secrets.token_hex(8)}"
    if not (run := _stored(home, run_id, workflow)):
        if not workflow:
            raise ScoringError("run_not_found", f"There is no run {quote(run_id)} here. Give --workflow to start it.")
        run = new_run(setup, workflow, run_id)
    step_at(run, work.step)
    repository = open_repository(work.repo or Path()) if work.repo or work.range is not None else None
    changes = changes_in(repository, work.range) if repository and work.range is not None else None
    fields = _fields(setup, work, changes)
    with lock.hold(home, "runs"):
        # Another recorder may have started the run, or added to it, since it was read.
        run = _stored(home, run_id, workflow) or run
        step_at(run, work.step)
        if repository:
            run = Run(run.record | {"checkout": checkout_for(run, repository, changes)})
        run, added = with_pass(run, work.step, work.outcome, fields)
        write_json(run_path(home, run_id), run.record)
    _warn_if_unjudgeable(run, added)
    return run, added


def scorers_of(run: Run, each: Pass) -> list[str]:
    """Those that may judge the pass, if it is sampled."""
    definition = run.definition(each.step)
    return [name for name in definition.scorers if run.pin(name)] if definition and run.is_judgeable(each) else []


def _stored(home: Home, run_id: str, workflow: str | None) -> Run | None:
    if not RUN_ID.fullmatch(run_id):
        cause = f"{quote(run_id)} is no run id, which is `r` and 16 hex digits."
        raise ScoringError("invalid_arguments", f"{cause} To name a run in your own words, give --key.")
    if not (run := read_run(home, run_id)):
        if run_path(home, run_id).exists():
            raise ScoringError(
                "storage_failed", f"The run {run_id} is damaged. Restore its file, or start another run."
            )
        return None
    if run.record.get("recordedBy") != RECORDER:
        cause = f"The run {run_id} is teamai's, and importing it again would drop this pass."
        raise ScoringError("invalid_arguments", f"{cause} Start another run.")
    if workflow not in (None, run.name):
        cause = f"The run {run_id} is of the workflow {quote(run.name)}."
        raise ScoringError("invalid_arguments", f"{cause} Leave out --workflow, or start another run.")
    return run


def _fields(setup: Setup, work: Work, changes: Json | None) -> Json:
    home, redact = setup.home, redactor(setup)
    return present(
        installId=home.install_id,
        tool=work.tool or None,
        model=work.model or None,
        session=work.session or None,
        changes=changes,
        outputs=redact_value(work.outputs, redact),
        transcript=keep_transcript(home, work.transcript, redact) if work.transcript else None,
        logs=[keep_log(home, log, redact) for log in work.logs] or None,
        tokens=work.tokens or None,
        used={"skills": sorted(set(work.skills))} if work.skills else None,
    )


def _warn_if_unjudgeable(run: Run, added: Pass) -> None:
    definition = step_at(run, added.step)
    if added.outcome != "success" or not definition.scorers:
        return
    if not run.is_judgeable(added):
        if not run.children(added):
            warn(f"{quote(added.step)} has `for_each`, so only its items are judged, as {quote(f'{added.step}[0]')}.")
    elif definition.is_workflow and not run.children(added) and not added.range:
        warn(f"This pass of {quote(added.step)} gives a judge nothing to read. Record the steps inside it first.")
    elif not any(field in each.fields for each in (added, *run.children(added)) for field in _EVIDENCE):
        warn(
            f"This pass of {quote(added.step)} gives a judge nothing to read. Give --range, --outputs or --transcript."
        )
