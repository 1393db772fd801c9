"""A run record: its passes, the step that each belongs to, and whose they are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypedDict

from teamlint.scoring.rubrics import Pin
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, fits, list_at, table_at, text_at

RUN_ID = re.compile(r"r(?:[0-9a-f]{16}|[0-9a-f]{8})")
OUTCOMES = {"succeeded": "success", "failed": "failed", "skipped": "skipped", "cancelled": "cancelled"}  # by status

_INDEX = re.compile(r"(?:\[[0-9]+\])*")


SubjectRecord = TypedDict("SubjectRecord", {"runId": str, "step": str, "pass": int})


class Subject(NamedTuple):
    """One pass of one step."""

    run_id: str
    step: str
    number: int

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> "Subject":
        return cls(data["runId"], data["step"], int(data["pass"]))

    @property
    def json(self) -> SubjectRecord:
        return {"runId": self.run_id, "step": self.step, "pass": self.number}

    def __str__(self) -> str:
        return f"{self.run_id} {self.step}#{self.number}"


class PassRange(NamedTuple):
    """The commits of a pass."""

    branch: str | None
    start: str
    end: str
    source: str  # `changes`, `read` or `copy`


class Pass(NamedTuple):
    """One execution of one step."""

    step: str
    number: int
    outcome: str
    fields: Json  # as recorded, so of any shape
    is_archived: bool = False

    @property
    def key(self) -> tuple[str, int]:
        return self.step, self.number

    @property
    def within(self) -> tuple[str, int] | None:
        within = table_at(self.fields, "within")
        step, number = text_at(within, "step"), _pass_number(within.get("pass"))
        return (step, number) if step and number else None

    @property
    def range(self) -> PassRange | None:
        for source, first, last in (("changes", "from", "to"), ("read", "base", "commit")):
            recorded = table_at(self.fields, source)
            if (start := text_at(recorded, first)) and (end := text_at(recorded, last)):
                return PassRange(text_at(recorded, "branch"), start, end, source)
        return None

    def text(self, field: str) -> str | None:
        return text_at(self.fields, field)


class StepDefinition(NamedTuple):
    """A step as its workflow defines it."""

    step: Json
    workflows: tuple[Json, ...]  # the named ones on its path, the top one first

    @property
    def is_workflow(self) -> bool:
        return self.step.get("workflow") is not None

    @property
    def scorers(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(text_at, list_at(self.step, "scorers", "names")))))

    @property
    def batch(self) -> bool | None:
        holders = [self.step, *(table_at(workflow, "defaults") for workflow in reversed(self.workflows))]
        values = (table_at(holder, "scorers").get("batch") for holder in holders)
        return next((value for value in values if isinstance(value, bool)), None)


class Run:
    """One execution of a workflow. `record` fits the schema `run`; whatever that leaves open is read with care."""

    def __init__(self, record: Json) -> None:
        self.record = record
        self.id: str = record["id"]
        self.name: str = record["name"]
        self.status: str = record["status"]
        self.created_at = clock.instant(record.get("createdAt"))
        self.updated_at = clock.instant(record.get("updatedAt"))
        self.checkout = text_at(record, "checkout")
        self._definitions: dict[str, StepDefinition | None] = {}

    @cached_property
    def passes(self) -> list[Pass]:
        """Every pass: for each instance its earlier ones and then its current one, and then the archive."""
        return list(self._passes())

    def subject(self, each: Pass) -> Subject:
        return Subject(self.id, each.step, each.number)

    def find(self, subject: Subject) -> Pass | None:
        """The judgeable pass of that step and number."""
        return next((p for p in self.passes if p.key == (subject.step, subject.number) and self.is_judgeable(p)), None)

    def pin(self, scorer: str) -> Pin | None:
        data = table_at(self.record, "scorers", scorer)
        return Pin.of(data) if fits("pin", data) else None

    def definition(self, path: str) -> StepDefinition | None:
        if path not in self._definitions:
            self._definitions[path] = self._resolve(path)
        return self._definitions[path]

    def is_judgeable(self, each: Pass) -> bool:
        definition = self.definition(each.step) if each.outcome == "success" else None
        return bool(definition and (definition.step.get("forEach") is None or each.step.endswith("]")))

    def below(self, parent: Pass) -> list[Pass]:
        """The passes under a step's path, of whichever pass of it."""
        return [each for each in self.passes if each.step.startswith((f"{parent.step}.", f"{parent.step}["))]

    def children(self, parent: Pass) -> list[Pass]:
        """What a pass of a workflow step ran, at any depth."""
        below = self.below(parent)
        is_current = parent.fields is self._instances.get(parent.step)
        held = {at for at, each in enumerate(below) if is_current and not each.is_archived and not each.within}
        while True:
            holders = {parent.key, *(below[at].key for at in held)}
            if not (more := {at for at, each in enumerate(below) if each.within in holders} - held):
                return [below[at] for at in sorted(held)]
            held |= more

    def judged(self, each: Pass) -> list[Pass]:
        """Whose work a label on this pass is about: its own, or for a workflow step that of the steps inside."""

        def is_workflow(candidate: Pass) -> bool:
            definition = self.definition(candidate.step)
            return bool(definition and definition.is_workflow)

        return [child for child in self.children(each) if not is_workflow(child)] if is_workflow(each) else [each]

    def belongs_to(self, install_id: str, each: Pass) -> bool:
        definition = self.definition(each.step)
        if definition and definition.is_workflow:
            each = first_settled([child for child in self.children(each) if child.text("installId")]) or each
        owner = each.text("installId")
        return owner == install_id if owner else self.record.get("publication") is None

    @cached_property
    def _instances(self) -> dict[str, Json]:
        return {each["id"]: each for each in map(table_at, self.record["steps"]) if text_at(each, "id")}

    def _resolve(self, path: str) -> StepDefinition | None:
        workflow, named, rest = self.record["definition"], [self.record["definition"]], path
        while found := _step_at(workflow, rest):
            step, rest = found
            if not rest:
                return StepDefinition(step, tuple(named))
            workflow = step.get("workflow")
            if isinstance(workflow, str):
                workflow = table_at(self.record, "workflows", workflow)
                named.append(workflow)
        return None

    def _passes(self) -> Iterator[Pass]:
        for step, instance in self._instances.items():
            yield from filter(None, (_recorded(step, table_at(each)) for each in list_at(instance, "passes")))
            number, outcome = _pass_number(instance.get("pass", 1)), OUTCOMES.get(text_at(instance, "status") or "")
            if number and outcome:
                yield Pass(step, number, outcome, instance)
        for fields in map(table_at, list_at(self.record, "archive")):
            if each := _recorded(text_at(fields, "step"), fields):
                yield each._replace(is_archived=True)


def first_settled(passes: Sequence[Pass]) -> Pass | None:
    """The first pass that no other precedes."""
    unpreceded = (each for each in passes if not any(_precedes(other, each) for other in passes))
    return next(unpreceded, passes[0] if passes else None)


def _precedes(first: Pass, second: Pass) -> bool:
    if first.step == second.step:
        return first.number < second.number
    before, after = first.range, second.range
    return bool(before and after and before.start != before.end == after.start)


def _pass_number(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 1 <= value < 2**53 and value == int(value) else None


def _recorded(step: str | None, fields: Json) -> Pass | None:
    number, outcome = _pass_number(fields.get("pass")), text_at(fields, "outcome")
    return Pass(step, number, outcome, fields) if step and number and outcome else None


def _step_at(workflow: Any, path: str) -> tuple[Json, str] | None:
    """The step that the path starts with, and the rest of the path. An id may itself hold a dot."""
    steps = map(table_at, list_at(workflow, "steps"))
    leading = [step for step in steps if (id := text_at(step, "id")) and path.startswith(id)]
    for step in sorted(leading, key=lambda step: -len(step["id"])):
        rest = path[len(step["id"]) :]
        rest = _INDEX.sub("", rest, count=1)
        if not rest or (rest[0] == "." and len(rest) > 1):
            return step, rest[1:]
    return None
