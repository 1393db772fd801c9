"""The work to be judged, collected from a run's pass, a range of commits or an agent's session."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.attachments import AttachedLog, Changes, kept_changes, kept_log, kept_transcript
from teamlint.scoring.evidence.checkout import Checkout, CommitFiles, CommitUnavailable
from teamlint.scoring.evidence.folder import UniqueNames, file_name
from teamlint.scoring.evidence.transcripts.formats import find_transcript
from teamlint.scoring.evidence.transcripts.model import Transcript, render
from teamlint.scoring.evidence.truncate import cut_middle, cut_record
from teamlint.scoring.evidence.unseen import unseen_in
from teamlint.scoring.gaps import ordered
from teamlint.scoring.redaction import Redactor, redact_patch, redact_value
from teamlint.scoring.runs.model import Pass, PassRange, Run, first_settled
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, encoded, list_at, present, table_at, text_at
from teamlint.scoring.test_results.risk import FileChange, changes_in
from teamlint.scoring.test_results.strength import CommandOutput
from teamlint.wording import quote

# Not a name such as `HEAD`, with which an imported run could have any repo on this machine sent to a judge.
_COMMIT_ID = re.compile("[0-9a-fA-F]{7,64}")
_INPUT = re.compile(r"\{\{\s*inputs\.([\w-]+)\s*\}\}")
_MOST_MESSAGES = 5_000
_SEGMENT = re.compile(r"((?:[^\[]|\[(?![0-9]+\]))*+)(.*)", re.DOTALL)


class Delivered(NamedTuple):
    """The commits on which a scorer's check can run."""

    checkout: str | None
    start: str
    end: str


class Material:
    """The work to be judged. All of its text is redacted, but for the repo's."""

    def __init__(self, about: Json) -> None:
        self.about = about  # the first keys of `evidence.json`
        self.task: str | None = None
        self.messages: str | None = None  # of the commits
        self.patch: str | None = None
        self.delivered: Delivered | None = None
        self.repo: CommitFiles | None = None
        self.transcripts: dict[str, str] = {}  # by path in the evidence
        self.logs: dict[str, str] = {}
        self.outputs: Any = {}
        self.commands: list[CommandOutput] = []  # uncut, and in the order in which they ran
        self.gaps: list[str] = []
        self.cuts: list[Json] = []
        self.authors: list[Json] = []
        self._names = UniqueNames()

    @property
    def is_empty(self) -> bool:
        return self.patch is None and not (self.has_outputs or self.transcripts or self.logs)

    @property
    def has_outputs(self) -> bool:
        return bool(self.outputs != {})

    @property
    def repo_paths(self) -> Sequence[str]:
        return self.repo.paths if self.repo else ()

    @property
    def all_gaps(self) -> list[str]:
        unseen = unseen_in(self.patch or "", self.changes)
        return ordered([*self.gaps, *unseen, *(f"{cut['what']}_cut" for cut in self.cuts)])

    @cached_property
    def changes(self) -> list[FileChange]:
        return changes_in(self.patch or "")

    def add_changes(self, changes: Sequence[Changes]) -> None:
        self.patch = "\n".join(each.patch for each in changes)
        said = "\n\n".join(f"- {message}" for each in changes for message in each.messages if message)
        said, lost = cut_middle(said, _MOST_MESSAGES)
        self.messages = said and said + "\n"
        self.cuts += cut_record("commits", "commits.txt", [lost])
        self.gaps += ["diff_redacted"] * any(each.is_redacted for each in changes)

    def add_transcript(self, name: str, transcript: Transcript, *, whole: bool = False) -> None:
        path = self._names.claim(f"transcripts/{file_name(name)}", ".md")
        self.transcripts[path], cuts = render(transcript, path, whole=whole)
        self.cuts += cuts
        self.gaps += transcript.gaps
        self.commands += [CommandOutput(each.output, each.line or "") for each in transcript.commands]

    def add_rendered(self, name: str, text: str) -> None:
        self.transcripts[self._names.claim(f"transcripts/{file_name(name)}", ".md")] = text

    def add_log(self, name: str, text: str) -> None:
        stem, dot, suffix = file_name(name).partition(".")
        self.logs[self._names.claim(f"logs/{stem}", dot + suffix)] = text


def ranges_of(run: Run, subject: Pass) -> list[tuple[Pass, PassRange]]:
    """The commits that make up a pass's work, each with the pass that recorded them."""
    definition, judged = run.definition(subject.step), run.judged(subject)
    copy = _copy_range(run, subject, judged) if definition and definition.is_workflow else None
    main = copy or subject.range
    return [(subject, main)] if main else [(each, each.range) for each in judged if each.range]


def gather_pass(home: Home, run: Run, subject: Pass, redact: Redactor) -> Material:
    definition, judged = run.definition(subject.step), run.judged(subject)
    is_workflow = bool(definition and definition.is_workflow)
    own = ranges_of(run, subject)
    ranges = [found for _, found in own]
    ranged = [*(each for each in own if each[1].source == "copy"), *((it, it.range) for it in judged if it.range)]
    about = {
        "subject": run.subject(subject).json,
        "kind": "workflow" if is_workflow else "prompt",
        "ranges": [{"step": each.step, "pass": each.number, **_range_json(found)} for each, found in ranged],
    }
    material = Material(about | present(repoAt=ranges[-1].end if ranges else None))
    if is_workflow and any(each.is_archived and not each.within for each in run.below(subject)):
        material.gaps.append("children_unattributed")
    material.task = redact(task) if (task := _task_of(run, subject, judged)) else None
    if ranges:
        is_sound = all(_COMMIT_ID.fullmatch(id) for each in ranges for id in (each.start, each.end))
        checkout = run.checkout if is_sound and os.path.isabs(run.checkout or "") else None
        kept = [each.fields.get("diff") if found == each.range else None for each, found in own]
        if not _add_commits(material, checkout, ranges, redact, lambda at: _kept(home, kept[at], redact)):
            material.gaps.append("commit_missing" if run.checkout else "no_checkout")
    else:
        material.gaps.append("no_recorded_range")
    count: Counter[tuple[str, int]] = Counter()
    for each in judged:
        count[each.key] += 1  # the passes of an inner loop can repeat their numbers
        repeat = f"~{count[each.key]}" if count[each.key] > 1 else ""
        _add_pass(material, home, each, f"{each.step}#{each.number}{repeat}", redact)
    return material


def gather_range(
    repo: Path, start: str, end: str, redact: Redactor, logs: Sequence[AttachedLog] = (), task: str | None = None
) -> Material:
    material = Material({"kind": "range", "ranges": [{"from": start, "to": end, "source": "range"}], "repoAt": end})
    material.task = redact(task.strip()) + "\n" if task and task.strip() else None
    for log in logs:
        _add_log(material, log)
    if not _add_commits(material, str(repo), [PassRange(None, start, end, "range")], redact, lambda _: None):
        cause = f"Git gives no diff for {quote(f'{start}..{end}')}: a commit is missing, or the diff is over 100 MiB"
        raise ScoringError(
            "evidence_empty", f"{cause}. Fetch both commits, or judge a shorter range.", gaps=["commit_missing"]
        )
    return material


def gather_session(subject: Json, transcript: Transcript) -> Material:
    """`transcript` is redacted already."""
    material = Material({"subject": subject, "kind": "session"})
    material.add_transcript("session", transcript, whole=True)
    material.authors = [present(tool=transcript.format, model=model or None) for model in transcript.models or [""]]
    return material


def read_changes(checkout: Checkout, start: str, end: str, redact: Redactor) -> Changes:
    """Raises CommitUnavailable."""
    patch = redact_patch(whole := checkout.diff(start, end), redact)
    return Changes(patch, list(map(redact, checkout.messages(start, end))), patch != whole)


def _add_commits(
    material: Material,
    folder: str | None,
    ranges: Sequence[PassRange],
    redact: Redactor,
    kept: Callable[[int], Changes | None],
) -> bool:
    """Adds the diff, from git or else as it was kept, and the files. False if part of the diff is missing."""
    material.delivered = Delivered(folder, ranges[0].start, ranges[-1].end)
    checkout, found = None, list[Changes]()
    with suppress(CommitUnavailable):
        checkout = Checkout(Path(folder)) if folder else None
        material.repo = checkout.files(ranges[-1].end) if checkout else None
    for at, each in enumerate(ranges):
        changes = None
        with suppress(CommitUnavailable):
            changes = read_changes(checkout, each.start, each.end, redact) if checkout else None
        found += filter(None, [changes or kept(at)])
    if found:
        material.add_changes(found)
        material.gaps += ["repo_missing"] * (material.repo is None)
    return len(found) == len(ranges)


def _kept(home: Home, reference: Any, redact: Redactor) -> Changes | None:
    """Redacted again, since more secrets may be known by now."""
    if not (kept := kept_changes(home, reference)):
        return None
    patch = redact_patch(kept.patch, redact)
    return Changes(patch, list(map(redact, kept.messages)), kept.is_redacted or patch != kept.patch)


def _task_of(run: Run, subject: Pass, judged: Sequence[Pass]) -> str | None:
    """What its recorder says that it was asked, else the prompts of its steps."""

    def asked(each: Pass) -> str | None:
        definition = run.definition(each.step)
        prompt = each.text("task") or text_at(definition.step if definition else {}, "prompt")
        inputs = table_at(run.record, "inputs")
        return prompt and _INPUT.sub(lambda found: text_at(inputs, found[1]) or found[0], prompt).strip()

    prompts = {each.step: prompt for each in judged if (prompt := asked(each))}
    if (own := asked(subject)) or not prompts:
        return own and own + "\n"
    return "\n\n".join(f"Step {step}:\n{prompt}" for step, prompt in prompts.items()) + "\n"


def _add_pass(material: Material, home: Home, each: Pass, name: str, redact: Redactor) -> None:
    if "outputs" in each.fields:
        material.outputs[name] = redact_value(each.fields["outputs"], redact)
    # What was kept is redacted again, since more secrets may be known by now.
    found = kept_transcript(home, each.fields.get("transcript")) or find_transcript(_tool(each), each.text("session"))
    if transcript := found.redacted(redact) if found and found.entries else None:
        material.add_transcript(name, transcript)
    else:
        was_recorded = "transcript" in each.fields or each.text("session")
        material.gaps += [*["transcript_lost"] * bool(was_recorded and not found), "transcript_not_found"]
    for reference in list_at(each.fields, "logs"):
        if log := kept_log(home, reference, redact):
            _add_log(material, log)
        else:
            material.gaps.append("log_not_found")
    for author in redact_value(_authors(each, transcript), redact):
        if author and author not in material.authors:
            material.authors.append(author)


def _add_log(material: Material, log: AttachedLog) -> None:
    material.add_log(log.name, log.text)
    material.commands.append(CommandOutput(log.text, name=log.name))


def _tool(each: Pass) -> str | None:
    return each.text("tool") or text_at(each.fields, "agent", "tool", "name")


def _authors(each: Pass, transcript: Transcript | None) -> list[Json]:
    """The model that the pass names, else those that its transcript does."""
    tool = _tool(each) or (transcript.format if transcript and transcript.format != "text" else None)
    named = each.text("model") or text_at(each.fields, "agent", "model")
    models = transcript.models if transcript and not named else ()
    return [present(tool=tool, model=model) for model in models] or [present(tool=tool, model=named)]


def _range_json(found: PassRange) -> Json:
    return present(branch=found.branch) | {"from": found.start, "to": found.end, "source": found.source}


def _copy_range(run: Run, subject: Pass, children: Sequence[Pass]) -> PassRange | None:
    """The range of a workflow step that worked in a copy of its own, which ends where that copy's branch does."""
    branch = f"teamai/{run.id}/{'-'.join(map(_in_branch, subject.step.split('.')))}/p{subject.number}"
    end = text_at(run.record, "copies", branch, "commit")
    first = first_settled([each for each in children if each.range]) if end else None
    return PassRange(branch, first.range.start, end, "copy") if end and first and first.range else None


def _in_branch(segment: str) -> str:
    parts = _SEGMENT.fullmatch(segment)
    assert parts
    id, indexes = parts.groups()
    if not (id.isascii() and id.isalnum()):
        id = f"{re.sub('[^A-Za-z0-9]+', '-', id).strip('-') or 'step'}-x{encoded(id).hex()}"
    return "-".join([id, *re.findall("[0-9]+", indexes)])
