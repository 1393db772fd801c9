"""Asking for each scorer's label on a range."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring import scope
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.evidence.attachments import read_log
from teamlint.scoring.evidence.building import for_range
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.answers import answers_by_scorer
from teamlint.scoring.judges.call import Call, Wishes
from teamlint.scoring.judges.models import Judge
from teamlint.scoring.judges.usage import added
from teamlint.scoring.labels.store import reasoning_text
from teamlint.scoring.ranges.commits import Range
from teamlint.scoring.redaction import redactor
from teamlint.scoring.rubrics import Rubric, answer_schema
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import make_folder, remove, write_file
from teamlint.scoring.store.home import HOME_VARIABLE
from teamlint.scoring.store.json import Json, digest, present
from teamlint.wording import quote


class Judged(NamedTuple):
    label: Json  # with its scope, and the path of its reasoning
    reasoning: str


class Results(NamedTuple):
    judged: list[Judged]
    errors: list[Json]  # one for each scorer that has no label
    usage: Json | None

    @property
    def status(self) -> int:
        return 2 if self.errors else int(not all(each.label["passed"] for each in self.judged))


class _Batch(NamedTuple):
    judge: Judge
    rubrics: list[Rubric]


class RangeJudging:
    def __init__(self, setup: Setup, changes: Range, wishes: Wishes) -> None:
        self._setup, self._changes, self._wishes = setup, changes, wishes
        self._redact = redactor(setup)
        self._untrusted = (setup.clone.extent, changes.repository.top)
        self._usage: Json | None = None

    def run(self, rubrics: Sequence[Rubric], logs: Sequence[Path]) -> Results:
        """What can be known beforehand raises before any call. A call that fails costs no other scorer its label."""
        batches = self._batches(rubrics)
        self._require_home_outside_repo()
        judged: list[Judged] = []
        errors: list[Json] = []
        with self._scratch() as scratch:
            logs = [self._rereadable(log, scratch / f"log-{number}") for number, log in enumerate(logs)]
            for number, batch in enumerate(batches):
                try:
                    judged += self._judge(batch, scratch / f"range-{self._changes.end[:12]}-{number}", logs)
                except JudgeFailure as failure:
                    errors += self._errors(batch, failure)
        order = [rubric.name for rubric in rubrics]
        return Results(sorted(judged, key=lambda each: order.index(each.label["scorer"])), errors, self._usage)

    def _batches(self, rubrics: Sequence[Rubric]) -> list[_Batch]:
        may_share = self._setup.policy.batch
        tools = launch.offered_tools(self._wishes.tool, self._untrusted)
        batches: list[_Batch] = []
        for rubric in rubrics:
            judge = launch.local_judge(self._setup, rubric, tools, self._wishes.model, self._untrusted)
            if shared := next((each for each in batches if may_share and each.judge.runs_like(judge)), None):
                shared.rubrics.append(rubric)
            else:
                batches.append(_Batch(judge, [rubric]))
        return batches

    def _judge(self, batch: _Batch, evidence: Path, logs: Sequence[Path]) -> list[Judged]:
        setup, changes, (judge, rubrics) = self._setup, self._changes, batch
        seen = for_range(evidence, setup, changes.repository.top, changes.start, changes.end, rubrics, logs)
        schema, timeout = answer_schema(rubrics), self._wishes.timeout
        call = Call(judge.tool, evidence, schema, judge.model, judge.effort, timeout, self._untrusted)
        answer = launch.ask(setup.home, call, setup.policy.isolation_for(rubrics))
        remove(evidence)
        self._usage = added(self._usage, answer.usage)
        answers = answers_by_scorer(answer.answer, rubrics)
        return [self._verdict(rubric, answers[rubric.name], batch, answer, seen) for rubric in rubrics]

    def _verdict(self, rubric: Rubric, own: Json, batch: _Batch, answer: launch.Answer, seen: Json) -> Judged:
        judge, value, reasoning = batch.judge, own["label"], self._redact(own["reasoning"])
        minimum = self._setup.policy.minimum_test_strength.get(rubric.name)
        decision = scope.decide(rubric, value, seen, judge, answer.isolation, answer.access, answer.model, minimum)
        label = {
            "scorer": rubric.name,
            "rubric": rubric.pin.version,
            "label": value,
            "score": rubric.choices[value].score,
            "passed": decision.passed,
            "judge": present(
                kind="model",
                tool=judge.tool,
                model=present(requested=judge.model, reported=answer.model, alias=judge.alias) or None,
                effort=present(requested=judge.effort) or None,
                usage=answer.usage if rubric is batch.rubrics[0] else None,
                isolation=answer.isolation,
                access=answer.access,
                batched=len(batch.rubrics) > 1 or None,
            ),
            "scoredAt": clock.stamp(clock.now()),
            "scope": decision.scope,
        }
        subject = {"from": self._changes.start, "to": self._changes.end}
        path = self._keep(reasoning_text(label | {"subject": subject}, reasoning), ".md")
        return Judged(label | {"reasoning": path}, reasoning)

    def _errors(self, batch: _Batch, failure: JudgeFailure) -> list[Json]:
        self._usage = added(self._usage, failure.usage)
        output = self._keep(self._redact(failure.output), ".txt") if failure.output else None
        error = present(code=failure.code, message=self._redact(str(failure)), output=output)
        return [{"scorer": rubric.name} | error for rubric in batch.rubrics]

    def _keep(self, text: str, suffix: str) -> str:
        path = self._setup.home.path("ranges", f"{self._changes.end[:12]}-{digest(text)[:12]}{suffix}")
        write_file(path, text)
        return str(path)

    def _rereadable(self, log: Path, folder: Path) -> Path:
        """Each call's evidence reads the logs again, and a pipe would be empty the second time."""
        if os.path.isfile(log):
            return log
        write_file(folder / log.name, read_log(log, self._redact).text)
        return folder / log.name

    def _require_home_outside_repo(self) -> None:
        root, top = Path(os.path.realpath(self._setup.home.root)), self._changes.repository.top
        if root.is_relative_to(top) and not Path(os.path.realpath(Path.home())).is_relative_to(top):
            where = f"The data folder {quote(str(root))} lies inside the repo, where reasoning could be committed."
            raise ScoringError("scoring_unavailable", f"{where} Set {HOME_VARIABLE} to a folder outside it.")

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """Under a checkout, some judges can read the rest of it, and obey its instruction files."""
        places = (Path(os.path.realpath(each)) for each in (tempfile.gettempdir(), self._setup.home.path("ranges")))
        if (place := next((each for each in places if not _is_in_a_repo(each)), None)) is None:
            cause = "The temporary folder and the data folder both lie inside a git repo, where no evidence is built."
            raise ScoringError("scoring_unavailable", f"{cause} Set TMPDIR to a folder outside it.")
        make_folder(place)
        with tempfile.TemporaryDirectory(prefix="teamlint-range-", dir=place, ignore_cleanup_errors=True) as folder:
            yield Path(folder)


def _is_in_a_repo(folder: Path) -> bool:
    """An empty `.git` makes no repo, for git either."""
    marks = (above / ".git" for above in (folder, *folder.parents))
    return any(os.path.isfile(mark) or os.path.lexists(mark / "HEAD") for mark in marks)
