"""Adding a pass to a run, so that each pass of a workflow step keeps the children that it ran."""

import re
from collections.abc import Iterator
from copy import deepcopy

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.runs.model import OUTCOMES, Definition, Pass, Run
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, items, mapping, text
from teamlint.wording import listed, quote, suggestion

_SEGMENT = re.compile(r"([^.\[\]]+)(\[(?:0|[1-9][0-9]{0,8})\])?")
_STATUSES = {outcome: status for status, outcome in OUTCOMES.items()}


def step_at(run: Run, path: str) -> Definition:
    """Raises `step_not_found`, which says what the path should have been."""
    *outer, last = path.split(".")
    prefix, steps = "", run.record["definition"]["steps"]
    for segment in outer:
        step = _enter(run, prefix, segment, steps).step
        if step.get("forEach") is not None and not segment.endswith("]"):
            example = quote(f"{prefix}{segment}[0]{path[len(prefix + segment) :]}")
            raise _not_found(f"{quote(prefix + segment)} has `for_each`. Name the item, as in {example}.")
        inner = step.get("workflow")
        inner = mapping(run.record.get("workflows")).get(inner) if isinstance(inner, str) else inner
        if not (steps := items(mapping(inner).get("steps"))):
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
    """It goes on from archived passes too, or two passes would share a subject and so their labels."""
    return 1 + max((each.number for each in run.passes if each.step == path), default=0)


def _enter(run: Run, prefix: str, segment: str, steps: list[Json]) -> Definition:
    if not (parts := _SEGMENT.fullmatch(segment)):
        raise _not_found("A step's path is written like `fix`, `build.lint` or `build[0].lint`. Check --step.")
    step, index = parts.groups()
    if not (definition := run.definition(prefix + step)):
        known = [prefix + id for each in steps if (id := text(mapping(each).get("id")))]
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
    """Outermost first: `a`, `a[0]` and `a[0].b` for `a[0].b.c`."""
    return [path[:at] for at, char in enumerate(path) if char in ".["]


class _Instances:
    """The `steps` and the `archive` of a record, changed in place."""

    def __init__(self, record: Json) -> None:
        self._record = record
        self._by_path = {
            each["id"]: {"pass": 1, **each, "passes": list(map(mapping, items(each.get("passes"))))}
            for each in map(mapping, record["steps"])
            if text(each.get("id"))
        }

    def is_settled(self, path: str) -> bool:
        return text(self._by_path.get(path, {}).get("status")) in OUTCOMES

    @property
    def status(self) -> str:
        """Never `running`, since nothing would come to end it. A step's outcome stands for those inside it."""
        outermost = [path for path in self._by_path if not any(map(self.is_settled, _steps_around(path)))]
        statuses = [self._by_path[path].get("status") for path in outermost]
        return next((status for status in ("failed", "cancelled") if status in statuses), "succeeded")

    def reopen(self, path: str, number: int) -> None:
        """Its current pass becomes an earlier one, and what that ran goes to the archive."""
        inside = [each for each in self._by_path if path in _steps_around(each)]
        archived = [{"step": step, "within": self._holder(step), **each} for step in inside for each in self._all(step)]
        self._record["archive"] = [*items(self._record.get("archive")), *archived]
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
