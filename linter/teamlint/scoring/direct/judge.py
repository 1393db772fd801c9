"""Asks for each scorer's label on some work, several at a time, and not twice for the same prompt."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from threading import Event, Semaphore
from typing import NamedTuple, cast
from uuid import uuid4

from teamlint.machine.judges import API_TOOLS
from teamlint.scoring import checks
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.evidence.collect import Material
from teamlint.scoring.evidence.folder import prompt_file
from teamlint.scoring.evidence.write import Framing, for_material
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import Call, Judge, JudgeOptions, added, answers_by_scorer, valid_answer
from teamlint.scoring.labels import journal, scope
from teamlint.scoring.labels.label import Label, LabelJudge, Session, effort_names, label_id, model_names, new_label
from teamlint.scoring.labels.store import Verdict, local_labels, reasoning_text
from teamlint.scoring.parts import ask_in_parts
from teamlint.scoring.redaction import redact_value, redactor
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import make_folder, read_json, remove, write_file, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, digest, present, string_at, table_at


class Work(NamedTuple):
    name: str  # for files
    subject: Json
    material: Material


class Judged(NamedTuple):
    """One scorer's label on the work."""

    rubric: Rubric
    label: Json  # with its scope, and the path of its reasoning
    reasoning: str


class Results(NamedTuple):
    """Every scorer's outcome, and what the calls cost."""

    judged: list[Judged]
    errors: list[Json]  # one for each scorer that has no label
    usage: Json | None = None


class _Batch(NamedTuple):
    judge: Judge | None  # None in a preview on a machine without one
    rubrics: list[Rubric]


class DirectJudge:
    """Judges work by these rubrics. What can be known raises before any call."""

    def __init__(
        self, setup: Setup, rubrics: Sequence[Rubric], options: JudgeOptions, repo: Path, *, reuse: bool
    ) -> None:
        self._setup, self._rubrics, self._options, self._reuse = setup, rubrics, options.with_settings(), reuse
        self._redact = redactor(setup.team)
        self._untrusted = (setup.clone.extent, *[repo] * (not Path.home().is_relative_to(repo)))
        self._cancel = Event()

    def run(self, works: Iterable[Work], jobs: int) -> list[Results]:
        """The results of each. A failed call costs no other scorer its label."""
        batches, free = self._batches(required=True), Semaphore(jobs)
        pending: list[list[Future[Results]]] = []
        with self._scratch() as scratch, ThreadPoolExecutor(jobs) as pool:
            try:
                for work in works:
                    pending.append([])
                    for batch in batches:
                        free.acquire()  # or the evidence of all the work would lie on disk at once
                        pending[-1].append(future := self._start(pool, work, batch, scratch / uuid4().hex))
                        future.add_done_callback(lambda _: free.release())
                return [self._joined([future.result() for future in row]) for row in pending]
            finally:
                self._cancel.set()

    def preview(self, work: Work) -> tuple[list[Json], list[Json]]:
        """The prompts that would be sent, and the errors of the scorers that would get none."""
        prompts, errors = [], []
        with self._scratch() as scratch:
            for batch in self._batches(required=False):
                try:
                    parts = self._write(folder := scratch / uuid4().hex, work, batch)["parts"]
                except ScoringError as error:
                    errors += self._failed(work, batch, error).errors
                    continue
                judge = batch.judge and present(tool=batch.judge.tool, model=batch.judge.model)
                for part in range(1, parts + 1):
                    text = (data := (folder / prompt_file(part)).read_bytes()).decode()
                    about = {
                        "scorers": [each.name for each in batch.rubrics],
                        "judge": judge,
                        "part": part,
                        "parts": parts,
                    }
                    prompts.append(about | {"bytes": len(data), "characters": len(text), "prompt": text})
        return prompts, errors

    def _batches(self, *, required: bool) -> list[_Batch]:
        setup, may_share = self._setup, self._setup.policy.batch
        batches: list[_Batch] = []
        for rubric in self._rubrics:
            try:
                tools = launch.offered_tools(self._options.tool, self._untrusted)
                judge = setup.local_judge(rubric, tools, self._options.model, launch.isolation_here(self._untrusted))
            except ScoringError:
                if required:
                    raise
                batches.append(_Batch(None, [rubric]))
                continue
            mates = (
                each for each in batches if each.judge and each.judge.runs_like(judge) and not each.rubrics[0].check
            )
            if shared := next(mates, None) if may_share and not rubric.check else None:
                shared.rubrics.append(rubric)
            else:
                batches.append(_Batch(judge, [rubric]))
        return batches

    def _write(self, folder: Path, work: Work, batch: _Batch) -> Json:
        can_read = bool(batch.judge and batch.judge.tool not in API_TOOLS)
        return for_material(
            folder, work.material, self._redact, batch.rubrics, Framing(self._options.limits, with_repo=can_read)
        )

    def _start(self, pool: ThreadPoolExecutor, work: Work, batch: _Batch, folder: Path) -> "Future[Results]":
        """Evidence is written in this thread, since all of it is read through one git process."""
        try:
            if batch.rubrics[0].check and work.material.delivered and self._options.run_checks is None:
                raise checks.lacking_consent(batch.rubrics[0])
            return pool.submit(self._judge, work, batch, folder, self._write(folder, work, batch))
        except ScoringError as error:
            return pool.submit(self._failed, work, batch, error)

    def _judge(self, work: Work, batch: _Batch, folder: Path, seen: Json) -> Results:
        (judge, rubrics), delivered = batch, work.material.delivered
        assert judge
        asked: list[Call] = []
        try:
            if (check := rubrics[0].check) and delivered and self._options.run_checks:
                status, report = checks.run_check(check, delivered, self._redact, self._cancel)
                if status:
                    about = {"judge": {"kind": "stage"}, "decidedBy": "check"}
                    decision = scope.Decision(False, scope.of_failed_check(status))
                    return Results(
                        [self._judged(work, rubrics[0], rubrics[0].best_failing, report, decision, about)], []
                    )
                seen |= {"check": checks.PASSED}
            call = judge.call(folder, rubrics, self._options, self._untrusted, self._cancel)
            answer = ask_in_parts(lambda each: self._ask(each, work, rubrics, asked), call, rubrics, seen["parts"])
        except ScoringError as error:
            return self._failed(work, batch, error)
        finally:
            remove(folder)
        judged = []
        for rubric, own in zip(rubrics, answers_by_scorer(answer.answer, rubrics).values(), strict=True):
            minimum = self._setup.policy.minimum_test_strength.get(rubric.name)
            decision = scope.decide(
                rubric,
                own["label"],
                seen,
                judge,
                answer.isolation,
                answer.access,
                answer.model,
                minimum,
                answer.may_be_cut,
            )
            described = present(
                kind="model",
                tool=judge.tool,
                model=present(requested=judge.model, reported=answer.model, alias=judge.alias) or None,
                effort=present(requested=judge.effort) or None,
                usage=answer.usage if rubric is rubrics[0] else None,
                isolation=answer.isolation,
                access=answer.access,
                batched=len(rubrics) > 1 or None,
            )
            about = present(judge=described, decidedBy="judge" if "check" in seen else None, reused=not asked or None)
            judged.append(self._judged(work, rubric, own["label"], self._redact(own["reasoning"]), decision, about))
        return Results(judged, [], answer.usage)

    def _ask(self, call: Call, work: Work, rubrics: Sequence[Rubric], asked: list[Call]) -> launch.Answer:
        """The kept answer to this very question, or else a new one, whose call joins `asked`."""
        home, required = self._setup.home, self._setup.policy.isolation_for(rubrics)
        files = None if call.tool in API_TOOLS else [work.subject, *(each.pin.source_hash for each in rubrics)]
        prompt = (call.evidence / call.prompt).read_bytes().decode()
        judge = [launch.endpoint_name(call.tool), call.tool, call.model, call.effort, call.temperature, required]
        path = home.path("cache", "answers", f"{digest(compact([judge, call.schema, files, prompt]))}.json")
        kept = read_json(path) if self._reuse else None
        if earlier := valid_answer(table_at(kept, "answer"), call.schema):
            how = (string_at(kept, key) for key in ("isolation", "access"))
            return launch.Answer(earlier, call.tool, next(how), next(how), string_at(kept, "model") or None, None)
        asked.append(call)
        answer = launch.ask(home, call, required)
        if not answer.may_be_cut:
            write_json(path, redact_value(answer._asdict(), self._redact))
        return answer

    def _judged(
        self, work: Work, rubric: Rubric, value: str, reasoning: str, decision: scope.Decision, about: Json
    ) -> Judged:
        label = {
            "scorer": rubric.name,
            "rubric": rubric.pin.version,
            "label": value,
            "score": rubric.choices[value].score,
            "passed": decision.passed,
            **about,
            "scoredAt": clock.stamp(clock.now()),
            "scope": decision.scope,
        }
        path = self._keep(work, reasoning_text(label | {"subject": work.subject}, reasoning), ".md")
        return Judged(rubric, label | {"reasoning": path}, reasoning)

    def _failed(self, work: Work, batch: _Batch, error: ScoringError) -> Results:
        if error.code == "storage_failed":
            raise error
        usage, printed = (error.usage, error.output) if isinstance(error, JudgeFailure) else (None, "")
        output = self._keep(work, self._redact(printed), ".txt") if printed else None
        about = present(code=error.code, message=self._redact(str(error)), output=output)
        return Results([], [{"scorer": rubric.name} | about for rubric in batch.rubrics], usage)

    def _joined(self, results: list[Results]) -> Results:
        order = [rubric.name for rubric in self._rubrics]
        judged = sorted(
            (each for result in results for each in result.judged), key=lambda it: order.index(it.rubric.name)
        )
        return Results(judged, [each for result in results for each in result.errors], total_usage(results))

    def _keep(self, work: Work, text: str, suffix: str) -> str:
        path = self._setup.home.path("ranges", f"{work.name}-{digest(text)[:12]}{suffix}")
        write_file(path, text)
        return str(path)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """A folder outside any checkout, of which some judges could read the rest and obey the instruction files."""
        places = (Path(os.path.realpath(each)) for each in (tempfile.gettempdir(), self._setup.home.path("ranges")))
        if (place := next((each for each in places if not _is_in_a_repo(each)), None)) is None:
            cause = "The temporary folder and the data folder both lie inside a git repo, where no evidence is built."
            raise ScoringError("scoring_unavailable", f"{cause} Set TMPDIR to a folder outside it.")
        make_folder(place)
        with tempfile.TemporaryDirectory(prefix="teamlint-range-", dir=place, ignore_cleanup_errors=True) as folder:
            yield Path(folder)


def _is_in_a_repo(folder: Path) -> bool:
    """Whether a git repo lies around the folder. An empty `.git` makes none, for git either."""
    marks = (above / ".git" for above in (folder, *folder.parents))
    return any(os.path.isfile(mark) or os.path.lexists(mark / "HEAD") for mark in marks)


def total_usage(results: Iterable[Results]) -> Json | None:
    return reduce(added, (each.usage for each in results), None)


def store(home: Home, subject: Subject | Session, judged: Sequence[Judged], more_scope: Json | None = None) -> None:
    """Puts the labels into the store. A reused answer whose label is there already adds nothing."""
    with journal.locked(home):
        known = local_labels(home, [subject.run_id] if isinstance(subject, Subject) else [])
        stored = {label_id(label): (label["label"], label["passed"], _who(label)) for label in known}
        verdicts = []
        for rubric, shown, reasoning in judged:
            judge = shown["judge"]
            names = {"model": model_names(**judge.get("model", {})), "effort": effort_names(**judge.get("effort", {}))}
            label = new_label(
                rubric, shown["label"], subject, cast(LabelJudge, present(**judge | names)), clock.now(), None
            )
            label = cast(
                Label,
                label
                | present(
                    passed=shown["passed"], decidedBy=shown.get("decidedBy"), notRun=shown["scope"].get("notRun")
                ),
            )
            if not (
                "reused" in shown and stored.get(label_id(label)) == (label["label"], label["passed"], _who(label))
            ):
                verdicts.append(Verdict(label, reasoning, shown["scope"] | (more_scope or {})))
        journal.commit(home, verdicts)


def _who(label: Label) -> object:
    return label["judge"].get("tool"), label["judge"].get("model")
