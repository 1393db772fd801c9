"""Writes the evidence folder, and the prompts in it, for a pass, a range, a session or a calibration case.

Each function returns what the judge gets to see: `{saw, parts, gaps, cuts, tests, authors}`.
"""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from teamlint.scoring import gaps
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence import patches
from teamlint.scoring.evidence.cases import as_case, gather_case
from teamlint.scoring.evidence.checkout import MOST_BYTES, text_of
from teamlint.scoring.evidence.collect import Material, gather_pass
from teamlint.scoring.evidence.folder import DraftFolder, UniqueNames, drafting, file_name, is_ready, prompt_file
from teamlint.scoring.evidence.prompt import SupportFiles, instructions, one_line, prompt_text, unfenced
from teamlint.scoring.evidence.sections import SUMMARY, SUMMARY_WHEN_SHORT, Fitted, Rank, Section, fit
from teamlint.scoring.evidence.truncate import cut_middle, cut_record, pieces, share, units
from teamlint.scoring.judges.call import Limits
from teamlint.scoring.redaction import Redactor, redact_value, redactor
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import remove
from teamlint.scoring.store.json import Json, present, readable
from teamlint.scoring.test_results.risk import by_risk
from teamlint.scoring.test_results.strength import assess
from teamlint.wording import counted, quote

_SUPPORT_LIMIT, _LEAST_SUPPORT = 50_000, 1_000
_LEAST_ROOM = 2_000
_BESIDE_THE_WORK = 0.4  # the share of a prompt that other sections can claim before the work is split


class Framing(NamedTuple):
    """How the evidence is put before a judge."""

    limits: Limits = Limits()
    with_tests: bool = True
    with_repo: bool = True  # under `repo/`, for a judge that can read files
    is_located: bool = False  # the prompt names the folder, for a judge that runs elsewhere


def for_pass(folder: Path, setup: Setup, run: Run, each: Pass, rubrics: Sequence[Rubric], framing: Framing) -> Json:
    """Writes a pass's evidence. A ready folder stands, since another process may have handed it out."""
    redact = redactor(setup.team)
    material, subject = gather_pass(setup.home, run, each, redact), quote(str(run.subject(each)))
    if any(gap in gaps.BLOCKING for gap in material.gaps):
        where = f"are not in {quote(run.checkout)}" if run.checkout else "have no checkout here"
        cause = f"The commits of {subject} {where}, and no diff was kept, so the work cannot be seen"
        code = "evidence_empty" if material.is_empty else "evidence_incomplete"
        raise _refusal(code, f"{cause}. Restore them, and ask again with `score --run`.", material)
    if material.is_empty:
        cause = f"{subject} has no diff, outputs, transcript or log, so there is nothing to judge"
        raise _refusal("evidence_empty", f"{cause}. Record at least one of them.", material)
    with drafting(folder, clear=True) as draft:
        return _Writer(draft, material, redact, framing).write(rubrics, folder)


def for_case(folder: Path, setup: Setup, files: Mapping[str, str], rubrics: Sequence[Rubric], framing: Framing) -> Json:
    redact = redactor(setup.team)
    material = gather_case(files, redact)
    if material.is_empty and not material.repo_paths:
        remedy = "Add `diff.patch`, `outputs.json`, or a file under `transcripts/`, `logs/` or `repo/`."
        raise _refusal("evidence_empty", f"The case holds nothing to judge. {remedy}", material)
    return for_material(folder, material, redact, rubrics, framing)


def case_files(setup: Setup, run: Run, each: Pass) -> dict[str, str]:
    """A pass as the files of a calibration case, by path."""
    redact = redactor(setup.team)
    return as_case(gather_pass(setup.home, run, each, redact), redact)


def for_material(
    folder: Path, material: Material, redact: Redactor, rubrics: Sequence[Rubric], framing: Framing
) -> Json:
    """Replaces earlier evidence, but never a folder that holds anything else."""
    if is_ready(folder):
        remove(folder)
    with drafting(folder, clear=False) as draft:
        return _Writer(draft, material, redact, framing).write(rubrics, folder)


def _refusal(code: str, message: str, material: Material) -> ScoringError:
    return ScoringError(code, message, gaps=material.all_gaps)


class _Writer:
    """Writes one folder, once."""

    def __init__(self, draft: DraftFolder, material: Material, redact: Redactor, framing: Framing) -> None:
        self._draft = draft
        self._material = material
        self._redact = redact
        self._framing = framing
        self._gaps = material.all_gaps
        self._cuts: list[Json] = []  # of its own making
        self._omitted: list[str] = []
        self._readable = 0  # of the repo's files
        self._code: dict[str, str] = {}  # those that the prompt may show

    def write(self, rubrics: Sequence[Rubric], folder: Path) -> Json:
        material, framing = self._material, self._framing
        changed = by_risk(material.changes, material.repo_paths)
        changed_paths = [each["path"] for each in changed]
        tests = (
            assess(material.commands, changed_paths, material.repo_paths, self._redact) if framing.with_tests else None
        )
        facts = redact_value({"tests": _verdict_first(tests), "changedFiles": changed} if tests else {}, self._redact)
        self._write_repo(changed_paths)
        supports = self._write_scorers(rubrics, f"{Path(os.path.abspath(folder)).as_posix()}/" * framing.is_located)
        with_task = bool(material.task or material.messages)
        words = instructions(rubrics, supports, self._redact, with_tests=framing.with_tests, with_task=with_task)
        prompts = self._fitted(
            self._write_files(), facts, framing.limits.budget - units(prompt_text(words, "", 999, 999))
        )
        for number, prompt in enumerate(prompts, 1):
            self._draft.write(prompt_file(number), prompt_text(words, prompt.text, number, len(prompts)))
        in_prompts = {cut["path"]: cut for prompt in prompts for cut in prompt.cuts}
        cuts = [*material.cuts, *self._cuts, *in_prompts.values()]
        found = gaps.ordered([*self._gaps, *["files_omitted"] * bool(self._omitted), *_as_gaps(cuts)])
        missing = present(omitted=sorted(self._omitted) or None, cuts=cuts or None)
        self._draft.write(SUMMARY, readable(material.about | {"gaps": found} | facts | missing))
        return present(
            saw=self._saw({title for prompt in prompts for title in prompt.titles}),
            readableFiles=self._readable,
            parts=len(prompts),
            delivered=material.delivered,
            gaps=found,
            cuts=cuts,
            authors=material.authors,
        ) | {"tests": tests and _totals(tests)}

    def _saw(self, sent: set[str]) -> Json:
        def count(folder: str) -> int:
            return sum(title.startswith(folder) for title in sent)

        return {
            "diff": "diff.patch" in sent,
            "repoFiles": count("repo/"),
            "transcripts": count("transcripts/"),
            "outputs": "outputs.json" in sent,
            "logs": count("logs/"),
            "task": "task.md" in sent,
            "commitMessages": "commits.txt" in sent,
        }

    def _write_files(self) -> list[Section]:
        material = self._material
        spoken = Rank.WORK if material.about["kind"] == "session" else Rank.RECORD
        files = [
            ("task.md", material.task or None, Rank.TASK),
            ("commits.txt", material.messages or None, Rank.TASK),
            ("diff.patch", material.patch, Rank.WORK),
            *((path, text, spoken) for path, text in material.transcripts.items()),
            *((path, text, Rank.BACKGROUND) for path, text in material.logs.items()),
            ("outputs.json", readable(material.outputs), Rank.RECORD),
        ]
        sections = []
        for path, text, rank in files:
            if text is not None:
                self._draft.write(path, text)
                sections += [self._section(path, text, rank)] * (path != "outputs.json" or material.has_outputs)
        return sections

    def _section(self, path: str, text: str, rank: Rank) -> Section:
        return Section(one_line(self._redact(path)), unfenced(text), rank)

    def _fitted(self, sections: list[Section], facts: Json, room: int) -> list[Fitted]:
        """One prompt, or one for each part of the work. None names the subject, so that a case gives the same."""
        limits = self._framing.limits
        if room < _LEAST_ROOM:
            cause = f"The rubric leaves no room for the work in a prompt of {limits.budget:,} characters."
            raise _refusal("evidence_too_large", f"{cause} Raise --prompt-budget.", self._material)

        def summary(cuts: list[Json]) -> str:
            cuts = [*self._cuts, *cuts]
            return unfenced(
                readable({"gaps": gaps.real([*self._gaps, *_as_gaps(cuts)])} | facts | present(cuts=cuts or None))
            )

        at = next((at for at, each in enumerate(sections) if each.rank is Rank.WORK), None)
        if at is None:  # a case may show files without a diff
            code = [self._section(f"repo/{path}", text, Rank.BACKGROUND) for path, text in self._code.items()]
            return [fit([*sections, *code], summary, room)]
        work, claimed = sections[at], min(units(summary([])), SUMMARY_WHEN_SHORT)
        claimed += sum(each.cost for each in sections if each.rank in (Rank.TASK, Rank.RECORD))
        limit = room - min(claimed + _LEAST_ROOM // 2, int(room * _BESIDE_THE_WORK)) - work._replace(text="").cost
        is_diff = work.title == "diff.patch"
        text = patches.with_short_context(work.text) if is_diff else work.text
        parts = patches.split(text, limit) if is_diff else list(pieces(text, limit))
        if len(parts) > limits.parts:
            size = f"{units(text):,} characters, which take {counted(len(parts), 'prompt')} of {limits.budget:,}"
            cause = f"The {'diff' if is_diff else 'transcript'} has {size}, and the most is {limits.parts:,}."
            raise _refusal("evidence_too_large", f"{cause} Raise --max-parts or --prompt-budget.", self._material)
        fitted = partial(fit, summary=summary, limit=room)
        return [
            fitted([*sections[:at], work._replace(text=part), *self._around(part * is_diff), *sections[at + 1 :]])
            for part in parts
        ]

    def _around(self, patch: str) -> list[Section]:
        """The code around the changes, that of the riskiest file first."""
        hunks = patches.changed_lines(patch)
        found = ((path, patches.surroundings(text, hunks[path])) for path, text in self._code.items() if path in hunks)
        return [self._section(f"repo/{path}", text, Rank.BACKGROUND) for path, text in found if text]

    def _write_repo(self, changed: Sequence[str]) -> None:
        """Writes the repo's files: the changed ones first, the riskiest leading, and then those beside them."""
        self._draft.make_folder("repo")
        if not (repo := self._material.repo):
            return
        risk, folders = {path: at for at, path in enumerate(changed)}, set(map(dirname, changed))
        paths = [path for path in repo.paths if self._framing.with_repo or path in risk]
        paths.sort(key=lambda path: (risk.get(path, len(risk)), dirname(path) not in folders))
        room = MOST_BYTES
        for path, blob in zip(paths, repo.read(paths), strict=True):
            self._gaps += ["repo_missing"] * bool(blob.error and path in risk)
            text = text_of(blob) if blob.size <= room else None
            if text is not None and self._admit(f"repo/{path}", text := self._redact(text, path)):
                room -= blob.size
                self._readable += 1
                if path in risk or self._material.patch is None:
                    self._code[path] = text
            elif text is None:
                self._omitted.append(self._redact(f"repo/{path}"))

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
        room = min(_SUPPORT_LIMIT, self._framing.limits.budget // 4)
        parts = share([units(path) + units(text) + 40 for _, path, text in copies], room, _LEAST_SUPPORT)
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


def _as_gaps(cuts: list[Json]) -> list[str]:
    return [f"{cut['what']}_cut" for cut in cuts]


def _verdict_first(tests: Json) -> Json:
    """The test facts with the long results last, so that the verdict outlives a cut."""
    return dict(sorted(tests.items(), key=lambda item: item[0] == "results"))


def _totals(tests: Json) -> Json:
    counts = {key: sum(result[key] for result in tests["results"]) for key in ("passed", "failed", "errored")}
    return {key: value for key, value in tests.items() if key != "results"} | counts
