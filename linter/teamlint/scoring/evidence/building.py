"""Building the evidence for a pass, a range of commits or a calibration case.

Each builder returns what the judge gets to see: `{saw, gaps, cuts, tests, authors}`.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.cases import as_case, gather_case
from teamlint.scoring.evidence.folder import drafting, is_ready
from teamlint.scoring.evidence.gathering import gather_pass, gather_range
from teamlint.scoring.evidence.material import Material
from teamlint.scoring.evidence.writing import Writer
from teamlint.scoring.redaction import Redactor, redactor
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import remove
from teamlint.scoring.store.json import Json
from teamlint.wording import quote


def for_pass(folder: Path, setup: Setup, run: Run, each: Pass, rubrics: Sequence[Rubric]) -> Json:
    """A ready folder stands, since another process may have handed it out. Any other is replaced."""
    redact = redactor(setup)
    material = gather_pass(setup.home, run, each, redact)
    if material.is_empty:
        cause = f"{quote(str(run.subject(each)))} has no diff, outputs, transcript or log, so there is nothing to judge"
        raise _empty(f"{cause}. Record at least one of them.", material)
    with drafting(folder, clear=True) as draft:
        return Writer(draft, material, redact).write(rubrics, _location(folder), with_tests=True)


def for_range(
    folder: Path, setup: Setup, repo: Path, start: str, end: str, rubrics: Sequence[Rubric], logs: Sequence[Path] = ()
) -> Json:
    redact = redactor(setup)
    material = gather_range(repo, start, end, logs, redact)
    if material.patch is None:
        cause = f"Git gives no diff for {quote(f'{start}..{end}')}: a commit is missing, or the diff is over 100 MiB"
        raise _empty(f"{cause}. Fetch both commits, or judge a shorter range.", material)
    return _build_anew(folder, material, redact, rubrics, _location(folder), with_tests=True)


def for_case(
    folder: Path, setup: Setup, files: Mapping[str, str], rubrics: Sequence[Rubric], *, with_tests: bool = True
) -> Json:
    """The prompt names no path of this machine, so it is the same wherever it is built."""
    redact = redactor(setup)
    material = gather_case(files, redact)
    if material.is_empty and not material.repo_paths:
        remedy = "Add `diff.patch`, `outputs.json`, or a file under `transcripts/`, `logs/` or `repo/`."
        raise _empty(f"The case holds nothing to judge. {remedy}", material)
    return _build_anew(folder, material, redact, rubrics, "", with_tests=with_tests)


def case_files(setup: Setup, run: Run, each: Pass) -> dict[str, str]:
    """A pass as the files of a calibration case, by path."""
    redact = redactor(setup)
    return as_case(gather_pass(setup.home, run, each, redact), redact)


def _build_anew(
    folder: Path, material: Material, redact: Redactor, rubrics: Sequence[Rubric], location: str, *, with_tests: bool
) -> Json:
    """Replaces earlier evidence, but never a folder that holds anything else."""
    if is_ready(folder):
        remove(folder)
    with drafting(folder, clear=False) as draft:
        return Writer(draft, material, redact).write(rubrics, location, with_tests=with_tests)


def _location(folder: Path) -> str:
    return f"{Path(os.path.abspath(folder)).as_posix()}/"


def _empty(message: str, material: Material) -> ScoringError:
    return ScoringError("evidence_empty", message, gaps=list(dict.fromkeys(material.gaps)))
