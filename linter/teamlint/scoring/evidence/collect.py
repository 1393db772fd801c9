"""The work to be judged, collected from a run's pass or from a range of commits."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from teamlint.scoring.evidence.attachments import AttachedLog, kept_log, kept_transcript, read_log
from teamlint.scoring.evidence.checkout import Checkout, CommitFiles, CommitUnavailable
from teamlint.scoring.evidence.folder import UniqueNames, file_name
from teamlint.scoring.evidence.transcripts.formats import find_transcript
from teamlint.scoring.evidence.transcripts.model import Transcript, render
from teamlint.scoring.redaction import Redactor, redact_patch, redact_value
from teamlint.scoring.runs.model import Pass, PassRange, Run, first_settled
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, encoded, list_at, present, text_at
from teamlint.scoring.test_results.risk import FileChange, changes_in
from teamlint.scoring.test_results.strength import CommandOutput

# Not a name such as `HEAD`, with which an imported run could have any repo on this machine sent to a judge.
_COMMIT_ID = re.compile("[0-9a-fA-F]{7,64}")
_SEGMENT = re.compile(r"((?:[^\[]|\[(?![0-9]+\]))*+)(.*)", re.DOTALL)


class Material:
    """The work to be judged. All of its text is redacted, but for the repo's."""

    def __init__(self, about: Json) -> None:
        self.about = about  # the first keys of `evidence.json`
        self.patch: str | None = None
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

    @cached_property
    def changes(self) -> list[FileChange]:
        return changes_in(self.patch or "")

    def add_transcript(self, name: str, transcript: Transcript) -> None:
        path = self._names.claim(f"transcripts/{file_name(name)}", ".md")
        self.transcripts[path], cuts = render(transcript, path)
        self.cuts += cuts
        self.gaps += transcript.gaps
        self.commands += [CommandOutput(each.output, each.line or "") for each in transcript.commands]

    def add_rendered(self, name: str, text: str) -> None:
        self.transcripts[self._names.claim(f"transcripts/{file_name(name)}", ".md")] = text

    def add_log(self, name: str, text: str) -> None:
        stem, dot, suffix = file_name(name).partition(".")
        self.logs[self._names.claim(f"logs/{stem}", dot + suffix)] = text


def gather_pass(home: Home, run: Run, subject: Pass, redact: Redactor) -> Material:
    definition, judged = run.definition(subject.step), run.judged(subject)
    is_workflow = bool(definition and definition.is_workflow)
    copy = _copy_range(run, subject, judged) if is_workflow else None
    ranged = [*([(subject, copy)] if copy else []), *((each, each.range) for each in judged if each.range)]
    main = copy or subject.range
    ranges = [main] if main else [found for _, found in ranged]
    about = {
        "subject": run.subject(subject).json,
        "kind": "workflow" if is_workflow else "prompt",
        "ranges": [{"step": each.step, "pass": each.number, **_range_json(found)} for each, found in ranged],
    }
    material = Material(about | present(repoAt=ranges[-1].end if ranges else None))
    if is_workflow and any(each.is_archived and not each.within for each in run.below(subject)):
        material.gaps.append("children_unattributed")
    if not ranges or not run.checkout:
        material.gaps.append("no_checkout" if ranges else "no_recorded_range")
    elif os.path.isabs(run.checkout) and all(_COMMIT_ID.fullmatch(id) for r in ranges for id in (r.start, r.end)):
        _add_commits(material, Path(run.checkout), ranges, redact)
    else:
        material.gaps.append("commit_missing")
    count: Counter[tuple[str, int]] = Counter()
    for each in judged:
        count[each.key] += 1  # the passes of an inner loop can repeat their numbers
        repeat = f"~{count[each.key]}" if count[each.key] > 1 else ""
        _add_pass(material, home, each, f"{each.step}#{each.number}{repeat}", redact)
    return material


def gather_range(repo: Path, start: str, end: str, logs: Sequence[Path], redact: Redactor) -> Material:
    material = Material({"kind": "range", "ranges": [{"from": start, "to": end, "source": "range"}], "repoAt": end})
    for path in logs:
        _add_log(material, read_log(path, redact))
    _add_commits(material, repo, [PassRange(None, start, end, "range")], redact)
    return material


def _add_commits(material: Material, folder: Path, ranges: Sequence[PassRange], redact: Redactor) -> None:
    """Adds the diff and the files. Whatever git can give is kept, even if the rest is missing."""
    patches = []
    try:
        checkout = Checkout(folder)
        for each in ranges:
            try:
                patches.append(redact_patch(checkout.diff(each.start, each.end), redact))
            except CommitUnavailable:
                material.gaps.append("commit_missing")
        material.patch = "\n".join(patches) if patches else None
        material.repo = checkout.files(ranges[-1].end)
    except CommitUnavailable:
        material.gaps.append("commit_missing")


def _add_pass(material: Material, home: Home, each: Pass, name: str, redact: Redactor) -> None:
    if "outputs" in each.fields:
        material.outputs[name] = redact_value(each.fields["outputs"], redact)
    # What was kept is redacted again, since more secrets may be known by now.
    found = kept_transcript(home, each.fields.get("transcript")) or find_transcript(_tool(each), each.text("session"))
    if transcript := found.redacted(redact) if found and found.entries else None:
        material.add_transcript(name, transcript)
    else:
        material.gaps.append("transcript_not_found")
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
