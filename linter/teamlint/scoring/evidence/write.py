"""Writes the evidence folder for a pass, a range of commits or a calibration case.

Each `for_` function returns what the judge gets to see: `{saw, gaps, cuts, tests, authors}`.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from posixpath import dirname

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.cases import as_case, gather_case
from teamlint.scoring.evidence.checkout import MOST_BYTES, text_of
from teamlint.scoring.evidence.collect import Material, gather_pass, gather_range
from teamlint.scoring.evidence.folder import DraftFolder, UniqueNames, drafting, file_name, is_ready
from teamlint.scoring.evidence.prompt import SupportFiles, fenced, instructions, one_line, unfenced
from teamlint.scoring.evidence.truncate import PromptSection, Rank, cut_middle, cut_record, fit, share, units
from teamlint.scoring.redaction import Redactor, redact_value, redactor
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import remove
from teamlint.scoring.store.json import Json, present, readable
from teamlint.scoring.test_results.risk import by_risk
from teamlint.scoring.test_results.strength import assess
from teamlint.wording import quote

_SUPPORT_LIMIT, _LEAST_SUPPORT = 50_000, 1_000


def for_pass(folder: Path, setup: Setup, run: Run, each: Pass, rubrics: Sequence[Rubric]) -> Json:
    """Writes a pass's evidence. A ready folder stands, since another process may have handed it out."""
    redact = redactor(setup.team)
    material = gather_pass(setup.home, run, each, redact)
    if material.is_empty:
        cause = f"{quote(str(run.subject(each)))} has no diff, outputs, transcript or log, so there is nothing to judge"
        raise _empty(f"{cause}. Record at least one of them.", material)
    with drafting(folder, clear=True) as draft:
        return _Writer(draft, material, redact).write(rubrics, _location(folder), with_tests=True)


def for_range(
    folder: Path, setup: Setup, repo: Path, start: str, end: str, rubrics: Sequence[Rubric], logs: Sequence[Path] = ()
) -> Json:
    redact = redactor(setup.team)
    material = gather_range(repo, start, end, logs, redact)
    if material.patch is None:
        cause = f"Git gives no diff for {quote(f'{start}..{end}')}: a commit is missing, or the diff is over 100 MiB"
        raise _empty(f"{cause}. Fetch both commits, or judge a shorter range.", material)
    return _build_anew(folder, material, redact, rubrics, _location(folder), with_tests=True)


def for_case(
    folder: Path, setup: Setup, files: Mapping[str, str], rubrics: Sequence[Rubric], *, with_tests: bool = True
) -> Json:
    """Writes a case's evidence. The prompt names no path of this machine, so it is the same everywhere."""
    redact = redactor(setup.team)
    material = gather_case(files, redact)
    if material.is_empty and not material.repo_paths:
        remedy = "Add `diff.patch`, `outputs.json`, or a file under `transcripts/`, `logs/` or `repo/`."
        raise _empty(f"The case holds nothing to judge. {remedy}", material)
    return _build_anew(folder, material, redact, rubrics, "", with_tests=with_tests)


def case_files(setup: Setup, run: Run, each: Pass) -> dict[str, str]:
    """A pass as the files of a calibration case, by path."""
    redact = redactor(setup.team)
    return as_case(gather_pass(setup.home, run, each, redact), redact)


def _build_anew(
    folder: Path, material: Material, redact: Redactor, rubrics: Sequence[Rubric], location: str, *, with_tests: bool
) -> Json:
    """Replaces earlier evidence, but never a folder that holds anything else."""
    if is_ready(folder):
        remove(folder)
    with drafting(folder, clear=False) as draft:
        return _Writer(draft, material, redact).write(rubrics, location, with_tests=with_tests)


def _location(folder: Path) -> str:
    return f"{Path(os.path.abspath(folder)).as_posix()}/"


def _empty(message: str, material: Material) -> ScoringError:
    return ScoringError("evidence_empty", message, gaps=list(dict.fromkeys(material.gaps)))


class _Writer:
    """Writes one folder, once."""

    def __init__(self, draft: DraftFolder, material: Material, redact: Redactor) -> None:
        self._draft = draft
        self._material = material
        self._redact = redact
        self._gaps = list(material.gaps)
        self._cuts = list(material.cuts)
        self._omitted: list[str] = []

    def write(self, rubrics: Sequence[Rubric], location: str, *, with_tests: bool) -> Json:
        """Returns what the judge gets to see. `location` is put before a path in the folder, for the judge."""
        material = self._material
        changed = by_risk(material.changes, material.repo_paths)
        changed_paths = [each["path"] for each in changed]
        tests = assess(material.commands, changed_paths, material.repo_paths, self._redact) if with_tests else None
        facts = {"tests": _verdict_first(tests), "changedFiles": changed} if tests else {}
        repo = self._write_repo(changed_paths)
        sections = [
            *([] if material.patch is None else [self._write("diff.patch", material.patch, Rank.WORK, -2)]),
            *repo,
            *(self._write(path, text, Rank.WORK) for path, text in material.transcripts.items()),
            *(self._write(path, text, Rank.CHANGED) for path, text in material.logs.items()),
            self._write("outputs.json", readable(material.outputs), Rank.WORK, -1),
        ]
        supports = self._write_scorers(rubrics, location)
        facts = redact_value(facts, self._redact)
        evidence, cuts = fit(
            sections, lambda path: unfenced(self._draft.read(path)), lambda cuts: unfenced(self._summary(facts, cuts))
        )
        words = instructions(rubrics, supports, self._redact, with_tests=with_tests)
        self._draft.write("evidence.json", self._summary(facts, cuts))
        self._draft.write("prompt.md", f"{words}\n\n{fenced(evidence)}")
        saw = {
            "diff": material.patch is not None,
            "repoFiles": len(repo),
            "transcripts": len(material.transcripts),
            "outputs": material.has_outputs,
            "logs": len(material.logs),
        }
        return {"saw": saw, **self._losses(cuts), "tests": tests and _totals(tests), "authors": material.authors}

    def _write(self, path: str, text: str, rank: Rank, place: int = 0) -> PromptSection:
        self._draft.write(path, text)
        return self._section(path, text, rank, place)

    def _section(self, path: str, text: str, rank: Rank, place: int) -> PromptSection:
        return PromptSection(path, one_line(self._redact(path)), units(unfenced(text)), rank, place)

    def _write_repo(self, changed: Sequence[str]) -> list[PromptSection]:
        """Writes the repo's files: the changed ones first, the riskiest leading, and then those beside them."""
        self._draft.make_folder("repo")
        if not (repo := self._material.repo):
            return []
        risk, folders = {path: at for at, path in enumerate(changed)}, set(map(dirname, changed))
        paths = sorted(repo.paths, key=lambda path: (risk.get(path, len(risk)), dirname(path) not in folders))
        written: dict[str, PromptSection] = {}
        room = MOST_BYTES
        for place, (path, blob) in enumerate(zip(paths, repo.read(paths), strict=True)):
            self._gaps += ["commit_missing"] if blob.error else []
            text = text_of(blob) if blob.size <= room else None
            if text is not None and self._admit(f"repo/{path}", text := self._redact(text, path)):
                room -= blob.size
                rank = Rank.CHANGED if path in risk else Rank.UNCHANGED
                written[path] = self._section(f"repo/{path}", text, rank, place)
            elif text is None:
                self._omitted.append(self._redact(f"repo/{path}"))
        return [written[path] for path in repo.paths if path in written]

    def _write_scorers(self, rubrics: Sequence[Rubric], location: str) -> list[SupportFiles]:
        """Copies the scorers' support files. The prompt holds them too, for a judge without tools."""
        names, supports, copies = UniqueNames(), [], []
        for rubric in rubrics:
            folder = f"scorers/{names.claim(file_name(rubric.name))}"
            supports.append(support := SupportFiles(location + folder, {}))
            if rubric.pin.files is not None:
                self._draft.make_folder(folder)
            for path, whole in sorted((rubric.pin.files or {}).items()):
                if self._admit(f"{folder}/{path}", text := self._redact(whole, path)):
                    copies.append((support, self._redact(path), text))
        # The smallest first, so that one large file does not crowd out the rest.
        copies.sort(key=lambda copy: min(units(copy[2]), _LEAST_SUPPORT))
        parts = share([units(path) + units(text) + 40 for _, path, text in copies], _SUPPORT_LIMIT, _LEAST_SUPPORT)
        losses = []
        for (support, path, text), part in zip(copies, parts, strict=True):
            if (limit := part - units(path) - 40) >= min(units(text), _LEAST_SUPPORT // 4):
                support.texts[path], lost = cut_middle(text, limit)
                losses.append(lost)
            else:
                losses.append(units(text))
        self._cuts += cut_record("scorer_files", "scorers/", losses)
        return [support._replace(texts=dict(sorted(support.texts.items()))) for support in supports]

    def _admit(self, path: str, text: str) -> bool:
        if not (admitted := self._draft.admit(path, text)):
            self._omitted.append(self._redact(path))
        return admitted

    def _losses(self, prompt_cuts: list[Json]) -> Json:
        cuts = [*self._cuts, *prompt_cuts]
        gaps = [*self._gaps, *["files_omitted"] * bool(self._omitted), *(f"{cut['what']}_cut" for cut in cuts)]
        return {"gaps": list(dict.fromkeys(gaps)), "cuts": cuts}

    def _summary(self, facts: Json, prompt_cuts: list[Json]) -> str:
        losses = self._losses(prompt_cuts)
        missing = present(omitted=sorted(self._omitted) or None, cuts=losses["cuts"] or None)
        return readable(self._material.about | {"gaps": losses["gaps"]} | facts | missing)


def _verdict_first(tests: Json) -> Json:
    """The test facts with the long results last, so that the verdict outlives a cut."""
    return dict(sorted(tests.items(), key=lambda item: item[0] == "results"))


def _totals(tests: Json) -> Json:
    counts = {key: sum(result[key] for result in tests["results"]) for key in ("passed", "failed", "errored")}
    return {key: value for key, value in tests.items() if key != "results"} | counts
