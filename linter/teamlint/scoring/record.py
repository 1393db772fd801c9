"""`runs record`: adds one pass of a workflow step to a run, for a script or a CI job.

A run's first pass freezes the team's workflow and scorers as the member receives them then.
"""

import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from teamlint import kinds
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.evidence.attachments import AttachedLog, keep_changes, keep_log, keep_transcript, store_log
from teamlint.scoring.evidence.checkout import Checkout, CommitUnavailable
from teamlint.scoring.evidence.collect import read_changes
from teamlint.scoring.redaction import redact_value, redactor
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.commits import changes_in, checkout_for, open_repository
from teamlint.scoring.runs.model import OUTCOMES, RUN_ID, Pass, Run, StepDefinition, Subject
from teamlint.scoring.runs.store import read_run, run_path
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock, lock
from teamlint.scoring.store.files import write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, canon, digest, list_at, present, table_at, text_at
from teamlint.source.git import Repository
from teamlint.syntax.nodes import Node
from teamlint.team.workflows import BUILT_INS, Flow, Step, Workflow, own_text_file, prompt_name
from teamlint.wording import listed, quote, suggestion

_EVIDENCE = ("changes", "outputs", "transcript", "session", "logs")

RECORDER = "teamlint"
RANGE = "range"  # the workflow and the step of a recorded range
_SCHEMA_VERSION = "v1alpha1"

_SEGMENT = re.compile(r"([^.\[\]]+)(\[(?:0|[1-9][0-9]{0,8})\])?")
_STATUSES = {outcome: status for status, outcome in OUTCOMES.items()}


class StepResult(NamedTuple):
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
    task: str | None = None
    keep_diff: bool = True


def keyed_run_id(home: Home, workflow: str, key: str) -> str:
    """The run id for `--key`. The install is part of it, so that members with one key share no labels."""
    return "r" + digest(canon([home.install_id, workflow, key]))[:16]


def record_pass(setup: Setup, workflow: str | None, run_id: str | None, work: StepResult) -> tuple[Run, Pass]:
    """Stores a pass, and starts its run if that is not stored yet. A refused pass changes no run."""
    home, run_id = setup.home, run_id or f"r{secrets.token_hex(8)}"
    if not (run := _stored(home, run_id, workflow)):
        if not workflow:
            raise ScoringError("run_not_found", f"There is no run {quote(run_id)} here. Give --workflow to start it.")
        run = new_run(setup, workflow, run_id)
    step_at(run, work.step)
    repository = open_repository(work.repo or Path()) if work.repo or work.range is not None else None
    changes = changes_in(repository, work.range) if repository and work.range is not None else None
    fields = _fields(setup, work, changes)
    if repository and changes and work.keep_diff:
        fields |= _kept_diff(setup, repository, changes)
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
    """The scorers that may judge the pass, if it is sampled."""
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


def _fields(setup: Setup, work: StepResult, changes: Json | None) -> Json:
    home, redact = setup.home, redactor(setup.team)
    return present(
        installId=home.install_id,
        tool=work.tool or None,
        model=work.model or None,
        session=work.session or None,
        task=work.task and redact(work.task),
        changes=changes,
        outputs=redact_value(work.outputs, redact),
        transcript=keep_transcript(home, work.transcript, redact) if work.transcript else None,
        logs=[keep_log(home, log, redact) for log in work.logs] or None,
        tokens=work.tokens or None,
        used={"skills": sorted(set(work.skills))} if work.skills else None,
    )


def _kept_diff(setup: Setup, repository: Repository, changes: Json) -> Json:
    try:
        found = read_changes(Checkout(repository.top), changes["from"], changes["to"], redactor(setup.team))
    except CommitUnavailable:
        warn("Git gives no diff for this range, so none is kept. The pass can be judged only from its checkout.")
        return {}
    return {"diff": keep_changes(setup.home, found)}


def record_range(
    setup: Setup,
    repository: Repository,
    changes: Json,
    task: str | None,
    logs: Sequence[AttachedLog],
    rubrics: Sequence[Rubric],
) -> Subject:
    """Stores a judged range as a run of one step, which its labels can be about. The same range stays one run."""
    home = setup.home
    run_id = keyed_run_id(home, RANGE, canon([changes["from"], changes["to"], task, *(log.name for log in logs)]))
    fields = _fields(setup, StepResult(RANGE, task=task), changes) | _kept_diff(setup, repository, changes)
    fields |= present(logs=[store_log(home, log) for log in logs] or None)
    # Its step lists no scorer, so that it is nobody's open work.
    definition = {"schemaVersion": _SCHEMA_VERSION, "name": RANGE, "description": "", "steps": [{"id": RANGE}]}
    with lock.hold(home, "runs"):
        earlier = _stored(home, run_id, RANGE)
        pins = table_at(earlier.record if earlier else {}, "scorers") | {each.name: each.pin.json for each in rubrics}
        record = _blank_run(run_id, definition, {}, pins).record | {"checkout": str(repository.top)}
        record |= {key: earlier.record[key] for key in ("revision", "createdAt")} if earlier else {}
        run, added = with_pass(Run(record), RANGE, "success", fields)
        write_json(run_path(home, run_id), run.record)
    return run.subject(added)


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


def new_run(setup: Setup, name: str, run_id: str) -> Run:
    """A run of the workflow, with no pass and not yet stored. Raises `workflow_not_found`."""
    workflows = _with_callees(setup, name)
    names = [scorer.text for workflow in workflows for step in workflow.steps for scorer in step.scorers]
    definitions = {workflow.name: _definition(setup, workflow) for workflow in workflows}
    return _blank_run(run_id, definitions.pop(name), definitions, _pins(setup, list(dict.fromkeys(names))))


def _blank_run(run_id: str, definition: Json, called: Json, pins: Json) -> Run:
    now = clock.stamp(clock.now())
    return Run(
        {
            "schemaVersion": _SCHEMA_VERSION,
            "id": run_id,
            "name": definition["name"],
            "revision": 0,
            "status": "succeeded",
            "createdAt": now,
            "updatedAt": now,
            "recordedBy": RECORDER,
            "definition": definition,
            "workflows": called,
            "scorers": pins,
            "steps": [],
            "archive": [],
            "settledAttempts": [],
        }
    )


def _with_callees(setup: Setup, name: str) -> list[Workflow]:
    """The workflow, and then those that it runs by name, at any depth."""
    received = {name: each for name, each in setup.received(kinds.WORKFLOW).items() if isinstance(each, Workflow)}
    if fault := _why_unusable(setup, received, name):
        raise ScoringError("workflow_not_found", fault)
    found, seen = [received[name]], {name}
    for workflow in found:
        for callee in filter(None, (step.callee for step in workflow.steps)):
            if callee in seen or (callee in BUILT_INS and callee not in received):
                continue
            seen.add(callee)
            if fault := _why_unusable(setup, received, callee):
                warn(f"This run cannot record the steps inside {quote(callee)}. {fault}")
            else:
                found.append(received[callee])
    return found


def _why_unusable(setup: Setup, received: dict[str, Workflow], name: str) -> str | None:
    if name in received:
        is_invalid = setup.is_invalid(received[name])
        return f"The workflow {quote(name)} is invalid. `teamlint check` says why." if is_invalid else None
    if name in setup.lint.resolver.definitions(kinds.WORKFLOW):
        return f"The workflow {quote(name)} is not delivered to you. Give --role or --project; see `teamlint show`."
    known = f"You receive {listed(sorted(received))}." if received else "You receive none; add one in `workflows/`."
    return f"There is no workflow {quote(name)}. {suggestion(name, received, known)}"


def _pins(setup: Setup, names: list[str]) -> Json:
    pins = {}
    for name in names:
        try:
            pins[name] = setup.rubric(name).pin.json
        except ScoringError as error:
            warn(f"This run goes without a scorer. {error}")
    return pins


def _definition(setup: Setup, workflow: Workflow) -> Json:
    """As much of a workflow as scoring reads. Commands and their variables stay in the team repo."""
    redact = redactor(setup.team)

    def prompt_of(step: Step) -> str | None:
        item = setup.member.one(kinds.PROMPT, prompt_name(workflow, step))
        path = item.path if item else own_text_file(workflow, step)
        text = step.node["prompt"].string or (path and "prompt_file" in step.node and setup.team.tree.read(path).text)
        return redact(text) if text else None

    batch = _batch(workflow.node["defaults"])
    return present(
        schemaVersion=_SCHEMA_VERSION,
        name=workflow.name,
        description=workflow.node["description"].text,
        defaults=None if batch is None else {"scorers": {"batch": batch}},
        steps=_steps(workflow.top, prompt_of),
    )


def _steps(flow: Flow, prompt_of: Callable[[Step], str | None]) -> list[Json]:
    return [_step(step, prompt_of) for step in flow.steps]


def _step(step: Step, prompt_of: Callable[[Step], str | None]) -> Json:
    names, for_each = [name.text for name in step.scorers], step.node["for_each"]
    return present(
        id=step.id,
        prompt=prompt_of(step),
        scorers=present(names=names, batch=_batch(step.node)) if names else None,
        forEach={"items": (for_each["items"] or for_each).text} if for_each else None,
        workflow={"steps": _steps(step.inline, prompt_of)}
        if step.inline
        else step.callee or step.node["workflow"].data,
    )


def _batch(holder: Node) -> bool | None:
    batch = holder["scorers"]["batch"].data
    return batch if isinstance(batch, bool) else None


def step_at(run: Run, path: str) -> StepDefinition:
    """The step at a path. Raises `step_not_found`, which says what the path should have been."""
    *outer, last = path.split(".")
    prefix, steps = "", run.record["definition"]["steps"]
    for segment in outer:
        step = _enter(run, prefix, segment, steps).step
        if step.get("forEach") is not None and not segment.endswith("]"):
            example = quote(f"{prefix}{segment}[0]{path[len(prefix + segment) :]}")
            raise _not_found(f"{quote(prefix + segment)} has `for_each`. Name the item, as in {example}.")
        inner = step.get("workflow")
        inner = table_at(run.record, "workflows").get(inner) if isinstance(inner, str) else inner
        if not (steps := list_at(inner, "steps")):
            raise _not_found(f"This run knows no steps inside {quote(prefix + segment)}. Record that step itself.")
        prefix += f"{segment}."
    return _enter(run, prefix, last, steps)


def with_pass(run: Run, path: str, outcome: str, fields: Json) -> tuple[Run, Pass]:
    """A copy of the run, in which the step has its next pass."""
    record = deepcopy(run.record)
    instances = _Instances(record)
    for step in (*_steps_around(path), path):
        if instances.is_settled(step):
            instances.reopen(step, _next_number(run, step))
    number = _next_number(run, path)
    now = clock.stamp(clock.now())
    instances.settle(path, {"status": _STATUSES[outcome], "pass": number, **fields, "recordedAt": now})
    record |= {"revision": record["revision"] + 1, "status": instances.status, "updatedAt": now}
    grown = Run(record)
    return grown, next(each for each in grown.passes if each.key == (path, number))


def _next_number(run: Run, path: str) -> int:
    """The step's next pass number. Archived passes count, or two would share a subject and so their labels."""
    return 1 + max((each.number for each in run.passes if each.step == path), default=0)


def _enter(run: Run, prefix: str, segment: str, steps: list[Json]) -> StepDefinition:
    if not (parts := _SEGMENT.fullmatch(segment)):
        raise _not_found("A step's path is written like `fix`, `build.lint` or `build[0].lint`. Check --step.")
    step, index = parts.groups()
    if not (definition := run.definition(prefix + step)):
        known = [prefix + id for each in steps if (id := text_at(each, "id"))]
        advice = suggestion(prefix + step, known, f"It has {listed(known)}.")
        if run.passes:
            advice += " A run keeps the workflow that it began with."
        raise _not_found(f"The workflow {quote(run.name)} has no step {quote(prefix + step)}. {advice}")
    if index and definition.step.get("forEach") is None:
        raise _not_found(f"{quote(prefix + step)} has no `for_each`. Leave out {quote(index)}.")
    return definition


def _not_found(message: str) -> ScoringError:
    return ScoringError("step_not_found", message)


def _steps_around(path: str) -> list[str]:
    """The steps that hold a path, outermost first: `a`, `a[0]` and `a[0].b` for `a[0].b.c`."""
    return [path[:at] for at, char in enumerate(path) if char in ".["]


class _Instances:
    """The `steps` and the `archive` of a record, changed so that each pass keeps the children that it ran."""

    def __init__(self, record: Json) -> None:
        self._record = record
        self._by_path = {
            each["id"]: {"pass": 1, **each, "passes": list(map(table_at, list_at(each, "passes")))}
            for each in map(table_at, record["steps"])
            if text_at(each, "id")
        }

    def is_settled(self, path: str) -> bool:
        return text_at(self._by_path.get(path, {}), "status") in OUTCOMES

    @property
    def status(self) -> str:
        """The run's status, never `running`: nothing would come to end it. A step stands for those inside it."""
        outermost = [path for path in self._by_path if not any(map(self.is_settled, _steps_around(path)))]
        statuses = [self._by_path[path].get("status") for path in outermost]
        return next((status for status in ("failed", "cancelled") if status in statuses), "succeeded")

    def reopen(self, path: str, number: int) -> None:
        """Starts a step's next pass. The current one becomes an earlier one, and what it ran goes to the archive."""
        inside = [each for each in self._by_path if path in _steps_around(each)]
        archived = [{"step": step, "within": self._holder(step), **each} for step in inside for each in self._all(step)]
        self._record["archive"] = [*list_at(self._record, "archive"), *archived]
        for step in inside:
            del self._by_path[step]
        self._by_path[path] = {"id": path, "status": "running", "pass": number, "passes": list(self._all(path))}

    def settle(self, path: str, fields: Json) -> None:
        self._by_path[path] = {"id": path, **fields, "passes": self._by_path.get(path, {}).get("passes", [])}
        self._record["steps"] = list(self._by_path.values())

    def _holder(self, path: str) -> Json:
        step = next(filter(self.is_settled, reversed(_steps_around(path))))
        return {"step": step, "pass": self._by_path[step]["pass"]}

    def _all(self, path: str) -> Iterator[Json]:
        instance = self._by_path[path]
        yield from instance["passes"]
        if self.is_settled(path):
            fields = {key: value for key, value in instance.items() if key not in ("id", "status", "passes")}
            yield {"outcome": OUTCOMES[instance["status"]], **fields}
