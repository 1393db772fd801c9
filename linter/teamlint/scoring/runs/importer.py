"""`runs import`: takes in run records that teamai, or teamlint on another machine, has written."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from teamlint.errors import reason_of
from teamlint.scoring.rubrics import InvalidRubric, Pin, read_rubric
from teamlint.scoring.runs.model import Run
from teamlint.scoring.runs.store import read_run, run_path
from teamlint.scoring.store import lock
from teamlint.scoring.store.files import write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, list_at, parse, table_at, why_unfit
from teamlint.wording import joined, quote

ImportResult = Literal["added", "updated", "unchanged", "older"]


class Imported(NamedTuple):
    """A run that was offered, and what became of it."""

    run: Run  # as it is stored now
    result: ImportResult


class NotImported(Exception):
    """One file is refused. The message says why."""


def import_file(home: Home, path: Path) -> Imported:
    """Stores the run in a file, unless the stored one is newer. Raises NotImported."""
    run = Run(_read_record(path))
    for fields in _pass_fields(run.record):
        fields["installId"] = home.install_id
    with lock.hold(home, "runs"):
        stored = read_run(home, run.id)
        if stored and _age(run) < _age(stored):
            return Imported(stored, "older")
        if stored and compact(stored.record) == compact(run.record):
            return Imported(stored, "unchanged")
        if stored:
            _refuse_loss(stored, run)
        if os.path.realpath(path) == os.path.realpath(run_path(home, run.id)):
            raise NotImported("it is the data folder's own copy. Import a copy of it from elsewhere.")
        write_json(run_path(home, run.id), run.record)
    return Imported(run, "updated" if stored else "added")


def pin_faults(run: Run) -> Iterator[str]:
    """For each scorer that a succeeded pass lists, what is wrong with its pin, as a sentence."""
    definitions = (run.definition(each.step) for each in run.passes if run.is_judgeable(each))
    listed = [name for definition in filter(None, definitions) for name in definition.scorers]
    pins = table_at(run.record, "scorers")
    for name in dict.fromkeys([*listed, *pins]):
        if fault := _why_unusable(name, pins.get(name)):
            yield f"The scorer {quote(name)} will judge nothing, since {fault}."
        elif (pin := Pin.of(pins[name])).source_hash != Pin.freeze(pin.content, files=pin.files).source_hash:
            yield f"The `sourceHash` of the scorer {quote(name)} is not that of its pinned text. Labels will carry it."


def _why_unusable(name: str, data: object) -> str | None:
    if data is None:
        return "the run did not pin it"
    if fault := why_unfit("pin", data):
        return f"its pin is damaged: {fault}"
    try:
        read_rubric(name, Pin.of(table_at(data)))
    except InvalidRubric as error:
        return f"its pinned text is invalid: {error}"
    return None


def _read_record(path: Path) -> Json:
    if os.path.isdir(path):
        raise NotImported("it is a folder with no `.json` file. teamai keeps runs in `workflows/runs/`.")
    try:
        record = parse(data := path.read_bytes())
    except OSError as error:
        raise NotImported(f"it cannot be read: {reason_of(error)}.") from error
    except UnicodeDecodeError as error:
        raise NotImported("it is not UTF-8 text.") from error
    except json.JSONDecodeError as error:
        place = f"it is not JSON at line {error.lineno}, column {error.colno}"
        raise NotImported(f"{place if data.strip() else 'it is empty'}. A file holds one whole run.") from error
    except ValueError as error:
        raise NotImported(f"{error}.") from error
    if fault := why_unfit("run", record):
        raise NotImported(f"it is no run record: {fault}. teamai keeps runs in `workflows/runs/`.")
    return table_at(record)


def _pass_fields(record: Json) -> Iterator[Json]:
    instances = record["steps"]
    earlier = [each for instance in instances for each in list_at(instance, "passes")]
    return (each for each in (*instances, *earlier, *list_at(record, "archive")) if isinstance(each, dict))


def _age(run: Run) -> tuple[float, float]:
    return run.record["revision"], run.updated_at.timestamp()


def _refuse_loss(stored: Run, run: Run) -> None:
    """Refuses a copy that lacks passes recorded here, as when two machines each added to one run."""
    kept = {(each.key, each.text("recordedAt")) for each in run.passes}
    lost = [
        f"{each.step}#{each.number}"
        for each in stored.passes
        if each.text("recordedAt") and (each.key, each.text("recordedAt")) not in kept
    ]
    if lost:
        passes = joined(map(quote, lost), most=3)
        raise NotImported(f"it lacks what was recorded of {run.id} here: {passes}. The stored run is kept.")
