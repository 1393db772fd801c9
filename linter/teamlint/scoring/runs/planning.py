"""Starting a run: the team's workflow and scorers, frozen as the member receives them now."""

from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.runs.model import Run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, present
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.team.workflows import BUILT_INS, Flow, Step, Workflow
from teamlint.wording import listed, quote, suggestion

RECORDER = "teamlint"
_SCHEMA_VERSION = "v1alpha1"


def new_run(setup: Setup, name: str, run_id: str) -> Run:
    """It has no pass yet, and is not stored. Raises `workflow_not_found`."""
    workflows = _with_callees(setup, name)
    top, *called = workflows
    names = [scorer.text for workflow in workflows for step in workflow.steps for scorer in step.scorers]
    now = clock.stamp(clock.now())
    return Run(
        {
            "schemaVersion": _SCHEMA_VERSION,
            "id": run_id,
            "name": name,
            "revision": 0,
            "status": "succeeded",
            "createdAt": now,
            "updatedAt": now,
            "recordedBy": RECORDER,
            "definition": _definition(top),
            "workflows": {workflow.name: _definition(workflow) for workflow in called},
            "scorers": _pins(setup, list(dict.fromkeys(names))),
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
        is_valid = setup.team.documents[received[name].path].is_valid
        return None if is_valid else f"The workflow {quote(name)} is invalid. `teamlint check` says why."
    if name in setup.lint.resolver.definitions(kinds.WORKFLOW):
        return f"The workflow {quote(name)} is not delivered to you. Give --role or --project; see `teamlint show`."
    known = f"You receive {listed(sorted(received))}." if received else "You receive none; add one in `workflows/`."
    return f"There is no workflow {quote(name)}. {suggestion(name, received, known)}"


def _pins(setup: Setup, names: list[str]) -> Json:
    pins = {}
    for name in names:
        try:
            pins[name] = setup.rubric(name).pin.json
        except ScoringError as refusal:
            warn(f"This run goes without a scorer. {refusal}")
    return pins


def _definition(workflow: Workflow) -> Json:
    """Only what scoring reads. Prompts, commands and their variables stay in the team repo."""
    batch = _batch(workflow.node["defaults"])
    return present(
        schemaVersion=_SCHEMA_VERSION,
        name=workflow.name,
        description=workflow.node["description"].text,
        defaults=None if batch is None else {"scorers": {"batch": batch}},
        steps=_steps(workflow.top),
    )


def _steps(flow: Flow) -> list[Json]:
    return [_step(step) for step in flow.steps]


def _step(step: Step) -> Json:
    names, for_each = [name.text for name in step.scorers], step.node["for_each"]
    return present(
        id=step.id,
        scorers=present(names=names, batch=_batch(step.node)) if names else None,
        forEach={"items": (for_each["items"] or for_each).text} if for_each else None,
        workflow={"steps": _steps(step.inline)} if step.inline else step.callee or step.node["workflow"].data,
    )


def _batch(holder: Node) -> bool | None:
    batch = holder["scorers"]["batch"].data
    return batch if isinstance(batch, bool) else None
