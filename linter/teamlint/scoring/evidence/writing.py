"""Turning gathered material into the files of an evidence folder."""

from collections.abc import Sequence
from posixpath import dirname

from teamlint.scoring.evidence.checkout import MOST_BYTES, text_of
from teamlint.scoring.evidence.cutting import cut_middle, cut_record, share, units
from teamlint.scoring.evidence.fitting import Rank, Section, fit
from teamlint.scoring.evidence.folder import Draft
from teamlint.scoring.evidence.material import Material
from teamlint.scoring.evidence.names import Names, file_name
from teamlint.scoring.evidence.prompt import Support, fenced, instructions, one_line, unfenced
from teamlint.scoring.evidence.readable import readable
from teamlint.scoring.redaction import Redactor, redact_value
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.store.json import Json, present
from teamlint.scoring.testing.facts import assess
from teamlint.scoring.testing.risk import by_risk

_SUPPORT_LIMIT, _LEAST_SUPPORT = 50_000, 1_000


class Writer:
    """Writes one folder, once."""

    def __init__(self, draft: Draft, material: Material, redact: Redactor) -> None:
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

    def _write(self, path: str, text: str, rank: Rank, place: int = 0) -> Section:
        self._draft.write(path, text)
        return self._section(path, text, rank, place)

    def _section(self, path: str, text: str, rank: Rank, place: int) -> Section:
        return Section(path, one_line(self._redact(path)), units(unfenced(text)), rank, place)

    def _write_repo(self, changed: Sequence[str]) -> list[Section]:
        """Changed files come first, the riskiest leading, and then those beside them."""
        self._draft.make_folder("repo")
        if not (repo := self._material.repo):
            return []
        risk, folders = {path: at for at, path in enumerate(changed)}, set(map(dirname, changed))
        paths = sorted(repo.paths, key=lambda path: (risk.get(path, len(risk)), dirname(path) not in folders))
        written: dict[str, Section] = {}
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

    def _write_scorers(self, rubrics: Sequence[Rubric], location: str) -> list[Support]:
        """The prompt holds their files too, since a judge without tools cannot open them."""
        names, supports, copies = Names(), [], []
        for rubric in rubrics:
            folder = f"scorers/{names.claim(file_name(rubric.name))}"
            supports.append(support := Support(location + folder, {}))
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
    """So that it outlives a cut."""
    return dict(sorted(tests.items(), key=lambda item: item[0] == "results"))


def _totals(tests: Json) -> Json:
    counts = {key: sum(result[key] for result in tests["results"]) for key in ("passed", "failed", "errored")}
    return {key: tests[key] for key in ("test_evidence_strength", "test_framework_unknown")} | counts
