"""Asks judges about cases. A judge gets a case's files, and never its name or its answer."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from functools import partial, reduce
from pathlib import Path, PureWindowsPath
from threading import Event
from typing import NamedTuple
from uuid import uuid4

from filelock import FileLock

from teamlint.report.terminal import inert
from teamlint.scoring.calibration.panel import name_of
from teamlint.scoring.calibration.statistics import Ballot
from teamlint.scoring.calibration.trials import Failure, Trial
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.evidence.write import Framing, for_case
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import Judge, JudgeOptions, added
from teamlint.scoring.judges.launch import Answer
from teamlint.scoring.labels.label import model_names
from teamlint.scoring.parts import ask_in_parts
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import lock
from teamlint.scoring.store.files import make_folder, names_in, remove, write_file, writing
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, present
from teamlint.team.calibration import Case, Suite
from teamlint.wording import quote

_KINDS_SEEN = ("diff", "repoFiles", "transcripts", "outputs", "logs")

Replies = Sequence[Answer | JudgeFailure]  # one for each repeat

_LONGEST_NAME = 190


class Variant(NamedTuple):
    """A rubric and the judge that applies it."""

    rubric: Rubric
    judge: Judge
    with_tests: bool = True


class PreparedCase(NamedTuple):
    """One case, ready for one variant."""

    variant: Variant
    case: Case
    folder: Path
    seen: Json


Asked = Sequence[tuple[PreparedCase, Replies]]  # one variant, on every case


class CaseRunner:
    """Builds each case's evidence once, and asks judges about it."""

    def __init__(self, setup: Setup, folder: Path, options: JudgeOptions) -> None:
        self._setup = setup
        self._folder = folder
        self._options = options
        self._built: dict[tuple[object, ...], tuple[Path, Json]] = {}

    def prepared_cases(self, suite: Suite, variant: Variant) -> list[PreparedCase]:
        return [PreparedCase(variant, case, *self._evidence(suite, variant, case)) for case in suite.cases]

    def ask(
        self,
        by_variant: Sequence[Sequence[PreparedCase]],
        repeats: int,
        jobs: int,
        on_failure: Callable[[Judge, JudgeFailure], None] | None = None,
    ) -> list[Asked]:
        """Makes every call. If `on_failure` raises, or the user interrupts, calls under way end and no other starts."""
        cancel = Event()

        def reply_to(prepared: PreparedCase) -> Answer | JudgeFailure | None:
            try:
                reply = None if cancel.is_set() else self._call(prepared, cancel)
                if on_failure and isinstance(reply, JudgeFailure):
                    on_failure(prepared.variant.judge, reply)
            except KeyboardInterrupt:  # how a cancelled call ends
                return None
            except BaseException:
                cancel.set()
                raise
            return reply

        # Case by case, so that a judge which is down shows at once, and a slow hour falls on all variants alike.
        order = [prepared for same_case in zip(*by_variant, strict=True) for prepared in same_case]
        with ThreadPoolExecutor(jobs) as pool, _progress(order[0].variant.rubric.name, len(order) * repeats) as show:
            try:
                futures = [[pool.submit(reply_to, prepared) for _ in range(repeats)] for prepared in order]
                for done, future in enumerate(as_completed(each for row in futures for each in row), 1):
                    future.result()
                    show(done)
            finally:
                cancel.set()
        replies = [[reply for each in row if (reply := each.result())] for row in futures]
        if any(len(row) < repeats for row in replies):
            raise KeyboardInterrupt
        return [list(zip(order, replies, strict=True))[at :: len(by_variant)] for at in range(len(by_variant))]

    def _evidence(self, suite: Suite, variant: Variant, case: Case) -> tuple[Path, Json]:
        key = suite.scorer, case.name, variant.rubric.pin.source_hash, variant.with_tests
        if key not in self._built:
            # A CLI judge sees the name of its folder.
            folder = self._folder / uuid4().hex
            try:
                framing = Framing(self._options.limits, variant.with_tests)
                seen = for_case(folder, self._setup, case.files, [variant.rubric], framing)
            except ScoringError as error:
                raise ScoringError(error.code, f"{quote(f'{suite.folder}/{case.name}')}: {error}") from error
            self._built[key] = folder, seen
        return self._built[key]

    def _call(self, prepared: PreparedCase, cancel: Event) -> Answer | JudgeFailure:
        setup, (rubric, judge, _) = self._setup, prepared.variant
        call = judge.call(prepared.folder, [rubric], self._options, (setup.clone.extent,), cancel)
        ask = partial(launch.ask, setup.home, required_isolation=setup.policy.isolation_for([rubric]))
        try:
            return ask_in_parts(ask, call, [rubric], prepared.seen["parts"])
        except JudgeFailure as failure:
            return failure


@contextmanager
def open_runner(setup: Setup, options: JudgeOptions) -> Iterator[CaseRunner]:
    with evidence_folder(setup.home) as folder:
        yield CaseRunner(setup, folder, options)


def trial_of(asked: Asked) -> Trial:
    variant = asked[0][0].variant
    ballots, failures = [], []
    for (_, case, _, _), replies in asked:
        votes = tuple(each.answer["label"] if isinstance(each, Answer) else None for each in replies)
        ballots.append(Ballot(case.name, case.label, votes))
        failures += [Failure(case.name, each.code, str(each)) for each in replies if isinstance(each, JudgeFailure)]
    every = [reply for _, replies in asked for reply in replies]
    usage: Json | None = reduce(added, (reply.usage for reply in every), None)
    judge = _judge_json(variant.judge, [each for each in every if isinstance(each, Answer)])
    return Trial(variant.rubric, judge, _evidence_json(asked), ballots, failures, usage)


def _judge_json(judge: Judge, answers: Sequence[Answer]) -> Json:
    reported = sorted({name for each in answers if each.model and (name := _shareable(each.model))})
    how = {"isolation": answers[0].isolation, "access": answers[0].access} if answers else {}
    named = present(tool=judge.tool, model=judge.model, effort=judge.effort, alias=judge.alias)
    return {**named, "reportedModels": reported, **how}


def _shareable(model: str) -> str | None:
    """A model's name without folders: a local server names it by a path, which must not get into a recording."""
    return next((name for name in (model, PureWindowsPath(model).name) if model_names(reported=name)), None)


def _evidence_json(asked: Asked) -> Json:
    """What the judge saw, as the number of cases in which it saw each thing."""
    seen = [prepared.seen for prepared, _ in asked]
    tests = [each["tests"] for each in seen if each["tests"]]
    return {
        "saw": {kind: sum(bool(each["saw"][kind]) for each in seen) for kind in _KINDS_SEEN},
        "gaps": dict(sorted(Counter(gap for each in seen for gap in each["gaps"]).items())),
        "cut": sum(bool(each["cuts"]) for each in seen),
        "testsRan": sum(bool(each["test_evidence_strength"]) for each in tests) if tests else None,
    }


@contextmanager
def _progress(scorer: str, total: int) -> Iterator[Callable[[int], None]]:
    """Shows one line of progress on a terminal, gone at the end."""

    def write(text: str) -> None:
        if sys.stderr and sys.stderr.isatty():
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

    def line(done: int) -> str:
        return f"{scorer}: {done:,} of {total:,} calls"

    write(line(0))
    try:
        yield lambda done: write(line(done))
    finally:
        write(" " * len(line(total)) + "\r")


@contextmanager
def evidence_folder(home: Home) -> Iterator[Path]:
    """A scratch folder for one run. Each run locks its own, so one that is not locked was left by a killed run."""
    folder = home.path("calibration", "evidence", uuid4().hex)
    own = _lock_on(folder)
    try:
        with lock.hold(home, "calibration"):
            for name in names_in(folder.parent):
                _remove_unless_locked(folder.parent / name)
            make_folder(folder)
            with writing(folder):
                own.acquire()
        yield folder
    finally:
        own.release()
        remove(folder)


def _remove_unless_locked(folder: Path) -> None:
    with suppress(OSError):  # which filelock's Timeout is
        with _lock_on(folder):
            pass
        remove(folder)


def _lock_on(folder: Path) -> FileLock:
    return FileLock(folder / "lock", timeout=0, mode=0o600)


def keep_reasoning(home: Home, scorer: str, by_variant: Sequence[Asked]) -> Path:
    """Writes why the judge voted as it did, to a file that stays until the scorer's next calibration."""
    path = home.path("calibration", "reasoning", f"{scorer[:_LONGEST_NAME]}.md")
    lines = (line for asked in by_variant for paragraph in _paragraphs(asked) for line in (*paragraph.splitlines(), ""))
    write_file(path, "\n".join(map(inert, lines)))
    return path


def _paragraphs(asked: Asked) -> Iterator[str]:
    rubric, judge, with_tests = asked[0][0].variant
    yield f"# {name_of(judge)} on {rubric.pin.relative_path}{'' if with_tests else ', without test evidence'}"
    for prepared, replies in asked:
        yield f"## {prepared.case.name}, known as {prepared.case.label}"
        for reply in replies:
            yield "{label}: {reasoning}".format(**reply.answer) if isinstance(reply, Answer) else f"ERRORED: {reply}"
