"""The verdicts that no person has checked, each with the work that it is about, as `labels review` shows them."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from teamlint.report.terminal import bold, log_line
from teamlint.scoring.errors import warn
from teamlint.scoring.evidence.attachments import kept_transcript
from teamlint.scoring.evidence.collect import gather_pass
from teamlint.scoring.evidence.transcripts.model import render
from teamlint.scoring.labels.label import Label, judge_kind, judge_name, label_version, standings, work_judged
from teamlint.scoring.labels.scope import describe
from teamlint.scoring.labels.store import local_labels, read_reasoning, read_scope
from teamlint.scoring.redaction import Redactor, redactor
from teamlint.scoring.reporting import phrases
from teamlint.scoring.reporting.origins import Origins
from teamlint.scoring.rubrics import InvalidRubric, Rubric, read_rubric
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import readable, table_at
from teamlint.wording import counted, quote

_WIDEST_LINE = 240


class _Unreviewable(Exception):
    """A verdict cannot be checked on this machine. The message says why."""


class Review(NamedTuple):
    """A model's label, with all that a person needs to check it."""

    label: Label
    rubric: Rubric  # as the model had it
    origin: str
    work: list[str]  # redacted lines
    scope: str | None
    reasoning: str | None

    def work_text(self, most: int | None) -> tuple[str, bool]:
        """The work, in at most `most` lines if that is given, and whether that is all of it."""
        lines = [log_line(line) for line in self.work[:most]]
        shown = [line if not most or len(line) <= _WIDEST_LINE else f"{line[:_WIDEST_LINE]}…" for line in lines]
        left_out = len(self.work) - len(shown)
        rest = [f"… and {counted(left_out, 'more line')}"] if left_out else []
        return "".join(f"{_coloured(line)}\n" for line in [*shown, *rest]), shown == lines and not left_out

    @property
    def verdict_text(self) -> str:
        result = "passed" if self.label["passed"] else "not passed"
        said = f"{self.rubric.name}: {judge_name(self.label)} said {self.label['label']} ({result})"
        reasoning = [f"> {line}" for line in (self.reasoning or "(no reasoning on this machine)").splitlines()]
        grounds = "".join(f"  {log_line(line)}\n" for line in [*reasoning, self.scope] if line)
        return f"{bold(log_line(said))}\n{grounds}"


def _coloured(line: str) -> str:
    colour = {"+": "green", "-": "red"}.get(line[:1])
    return bold(line, colour) if colour else line


def unreviewed(home: Home, scorers: Collection[str], *, only_failing: bool) -> list[Label]:
    """The models' labels that count, so those with no hand label. Newest first."""
    return [
        label
        for label, _ in standings(local_labels(home))
        if judge_kind(label) == "model"
        and (not scorers or label["scorer"] in scorers)
        and not (only_failing and label["passed"])
    ]


def reviews(setup: Setup, labels: Iterable[Label]) -> Iterator[Review]:
    """Each is gathered when it is asked for. One whose work or rubric is gone is left out, with a warning."""
    origins, redact = Origins(setup.home, setup), redactor(setup.team)
    for label in labels:
        try:
            rubric, work = _rubric(origins, label), _work(origins, label, redact)
        except _Unreviewable as why:
            warn(f"{quote(label['scorer'])} on {work_judged(label)} is left out, since {why}.")
            continue
        scope, reasoning = read_scope(setup.home, label_version(label)), read_reasoning(setup.home, label)
        yield Review(
            label,
            rubric,
            phrases.origin(origins.place(label)),
            work.replace("\r\n", "\n").removesuffix("\n").split("\n"),
            describe(scope) if scope else None,
            reasoning and redact(reasoning),
        )


def _rubric(origins: Origins, label: Label) -> Rubric:
    if (pin := origins.pin(label)) is None:
        raise _Unreviewable("neither this machine nor the team has the version of the rubric that the model used")
    try:
        rubric = read_rubric(label["scorer"], pin)
    except InvalidRubric as error:
        raise _Unreviewable(f"its rubric is invalid: {error}") from error
    if label["label"] not in rubric.choices:
        raise _Unreviewable(f"{quote(label['label'])} is not a label of its rubric")
    return rubric


def _work(origins: Origins, label: Label, redact: Redactor) -> str:
    """The diff or the session's transcript. A pass that changed nothing shows whatever else it left."""
    home = origins.home
    if label["source"] == "session":
        reference = table_at(read_scope(home, label_version(label)), "transcript")
        if (transcript := kept_transcript(home, reference)) is None:
            raise _Unreviewable("its transcript is not on this machine")
        return render(transcript.redacted(redact), "transcript").text
    if (run := origins.run(label)) is None or (judged := origins.judged_pass(label)) is None:
        raise _Unreviewable("its pass is in no run on this machine")
    material = gather_pass(home, run, judged, redact)
    if material.is_empty or (material.patch is None and material.about["ranges"]):
        raise _Unreviewable(f"its work cannot be shown ({', '.join(dict.fromkeys(material.gaps))})")
    if material.patch:
        is_partial = "commit_missing" in material.gaps
        return "Some commits are missing, so this is not the whole diff.\n" * is_partial + material.patch
    files = {"outputs": readable(material.outputs)} if material.has_outputs else {}
    texts = (f"{name}:\n{text}" for name, text in (files | material.transcripts | material.logs).items())
    return "\n\n".join(["This pass has no diff.", *texts])
