"""What a calibration works on: the user's options, the team's suites of cases, and their rubrics."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from teamlint import kinds
from teamlint.errors import reason_of
from teamlint.findings import Fault
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.judges.call import TIMEOUT, JudgeOptions
from teamlint.scoring.rubrics import InvalidRubric, Pin, Rubric, pin_scorer, read_rubric
from teamlint.scoring.setup import Setup
from teamlint.source.store import Blob
from teamlint.source.tree import File, Tree
from teamlint.team.calibration import FOLDER, Calibration, Suite, is_evidence, is_passed_over
from teamlint.team.items import Item
from teamlint.team.scorers import MARKER
from teamlint.wording import counted, listed, quote, suggestion

_HOW_TO_START = "Add one with `teamlint labels case`."


class CalibrationOptions(NamedTuple):
    """The flags of a calibration that calls a judge."""

    tool: str | None = None
    model: str | None = None
    repeats: int = 1
    jobs: int = 1
    timeout: float = TIMEOUT
    temperature: float | None = None
    prompt_budget: int | None = None
    max_parts: int | None = None
    record: bool = False
    note: str | None = None
    compare_rubric: Path | None = None
    compare_tool: str | None = None
    compare_model: str | None = None
    compare_without_tests: bool = False
    panel: tuple[str, ...] = ()  # each `TOOL` or `TOOL:MODEL`

    @property
    def calls(self) -> JudgeOptions:
        return JudgeOptions(self.tool, self.model, self.timeout, self.temperature, self.prompt_budget, self.max_parts)

    @property
    def compares(self) -> bool:
        return any((self.compare_rubric, self.compare_tool, self.compare_model, self.compare_without_tests))


def chosen_suites(setup: Setup, calibration: Calibration, scorers: Sequence[str]) -> list[Suite]:
    """The suites of these scorers, or without names of all that have cases or thresholds of their own."""
    tree = setup.team.tree
    stop_on(tree, calibration.faults)
    names = list(dict.fromkeys(scorers)) or sorted({*calibration.folders, *calibration.gated_scorers})
    if not names:
        raise ScoringError("calibration_invalid", f"The team has no cases under `{FOLDER}/`. {_HOW_TO_START}")
    suites = []
    for name in names:
        if name not in calibration.definitions and name not in calibration.folders:
            known = f"There are cases for {listed(calibration.folders)}." if calibration.folders else _HOW_TO_START
            advice = suggestion(name, calibration.definitions, known)
            raise ScoringError("scorer_not_found", f"There is no scorer {quote(name)} to calibrate. {advice}")
        suite = calibration.suite(name)
        stop_on(tree, [*suite.faults, *suite.unpaired])
        if not suite.cases:
            raise ScoringError("calibration_invalid", f"{quote(suite.folder + '/')} holds no case. {_HOW_TO_START}")
        _warn_of_ignored_files(suite)
        suites.append(suite)
    return suites


def stop_on(tree: Tree, faults: Sequence[Fault]) -> None:
    if faults:
        span, message, help = faults[0].span, faults[0].message, faults[0].help
        line = "" if span.start is None else ":" + str((tree.read(span.path).text or "").count("\n", 0, span.start) + 1)
        more = f" `teamlint check` lists {counted(len(faults) - 1, 'more fault')}." if faults[1:] else ""
        raise ScoringError("calibration_invalid", f"{span.path}{line}: {message}. {help}{more}")


def own_scorer(setup: Setup, suite: Suite) -> Item:
    """The scorer that the member receives, else the team's only one of that name: CI holds no role."""
    received = setup.received(kinds.SCORER).get(suite.scorer)
    if received is None and len(suite.definitions) > 1:
        where = f"{quote(suite.scorer)} is defined in {listed(each.path for each in suite.definitions)}"
        raise ScoringError("scorer_not_found", f"{where}, and you receive none of them. Give --role or --project.")
    return received or suite.definitions[0]


def team_rubric(setup: Setup, scorer: Item) -> Rubric:
    if setup.is_invalid(scorer):
        raise ScoringError(
            "scorer_not_found", f"The scorer {quote(scorer.path)} is invalid. `teamlint check` says why."
        )
    return read_rubric(scorer.name, pin_scorer(setup.clone, scorer))


def rubric_in_file(name: str, path: Path) -> Rubric:
    """The rubric in a scorer's file or folder, anywhere."""
    file = path / MARKER if os.path.isdir(path) else path
    try:
        support = _support_files(file) if file.name == MARKER else None
        return read_rubric(name, Pin.freeze(_text_of(file), str(file), support))
    except OSError as error:
        raise ScoringError("rubric_invalid", f"{quote(str(file))} cannot be read: {reason_of(error)}.") from error
    except InvalidRubric as error:
        raise ScoringError("rubric_invalid", f"{quote(str(file))} is not a valid scorer: {error}.") from error


def require_labels(suite: Suite, rubric: Rubric) -> None:
    if missing := sorted({case.label for case in suite.cases} - set(rubric.choices)):
        lacks = f"{quote(rubric.pin.relative_path or rubric.name)} has no label {listed(missing, 'or')}"
        raise ScoringError(
            "calibration_invalid", f"{lacks}, so it cannot give the answers in {quote(suite.answers_path)}."
        )


def _support_files(marker: Path) -> dict[str, str]:
    paths = {path.relative_to(marker.parent).as_posix(): path for path in marker.parent.rglob("*") if path != marker}
    wanted = {name: path for name, path in paths.items() if "/." not in f"/{name}" and not path.is_symlink()}
    return {name: _text_of(path) for name, path in wanted.items() if path.is_file()}


def _text_of(path: Path) -> str:
    if (text := File(path.name, Blob.of(path.read_bytes())).text) is None:
        raise InvalidRubric(f"{quote(path.name)} holds binary data")
    return text


def _warn_of_ignored_files(suite: Suite) -> None:
    """Warns of evidence that git ignores, since a `.gitignore` often has `*.log` or `logs/`."""
    ignored = []
    for name, files in suite.evidence.items():
        folder = suite.tree.on_disk(f"{suite.folder}/{name}")
        found = (Path(at, file).relative_to(folder).as_posix() for at, _, names in os.walk(folder) for file in names)
        ignored += [f"{name}/{each}" for each in found if each not in files and _would_be_seen(each)]
    if ignored:
        unseen = f"In {quote(suite.folder + '/')}, git ignores {listed(sorted(ignored), most=3)}"
        warn(f"{unseen}, and the judge sees only what git would commit. `git add --force` adds such a file.")


def _would_be_seen(path: str) -> bool:
    return is_evidence(path) and not is_passed_over(path)


def writable_path(setup: Setup, path: str) -> Path:
    """Where a path of the team is on disk. Refuses teamai's own clone, and a link anywhere on the way."""
    if setup.clone.is_teamais:
        advice = "Run this in a clone of your own, or give one with --team."
        raise ScoringError(
            "storage_failed", f"This clone of the team is teamai's, and teamlint never writes there. {advice}"
        )
    parts = path.split("/")
    for way in ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1)):
        if os.path.islink(setup.team.tree.on_disk(way)):
            advice = "Replace it with what it stands for."
            raise ScoringError("storage_failed", f"{quote(way)} is a link, and teamlint writes through none. {advice}")
    return setup.team.tree.on_disk(path)
