"""`labels case`: turns a hand-labelled pass into a case in the team repo."""

import codecs
import json
import os
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from teamlint.scoring.calibration.suites import own_scorer, team_rubric, writable_path
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.evidence.folder import is_safe_path
from teamlint.scoring.evidence.write import case_files
from teamlint.scoring.labels.label import model_names, scored_at, subject_of
from teamlint.scoring.labels.store import local_labels
from teamlint.scoring.runs.model import Pass, Run, Subject
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import lock
from teamlint.scoring.store.files import read_bytes, remove, writing
from teamlint.scoring.store.json import encoded, table_at
from teamlint.source.atomic import replace_file
from teamlint.source.roots import EMBEDDED_ROOT, SETTINGS_FILE
from teamlint.source.store import Blob
from teamlint.source.tree import File
from teamlint.syntax.dialects import CORE
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.calibration import ANSWERS, RECORDING, Calibration, Suite, is_evidence
from teamlint.team.names import fold, is_token, why_unsafe
from teamlint.wording import listed, quote, suggestion

_LONGEST_NAME = 100
# In the team repo these would act on the case's own files, or pass for another team.
_ACTIVE = ("/.gitignore", "/.gitattributes", f"/{EMBEDDED_ROOT}/{SETTINGS_FILE}")
# The judged repo may be the team's own, and hold known answers.
_TELLING = re.compile(rf"/calibration/[^/]+/(?:{re.escape(ANSWERS)}|{re.escape(RECORDING)})\Z")

EMPTY = "version: 1\ncases:\n"


class NewCase(NamedTuple):
    """A case that was just written."""

    name: str
    path: str  # from the team root
    label: str
    files: list[str]
    left_out: list[str]
    outdates_recording: bool


def add_case(setup: Setup, run: Run, each: Pass, scorer: str, name: str | None) -> NewCase:
    suite = _suite(setup, scorer)
    subject = run.subject(each)
    label = _hand_label(setup, suite, subject)
    name = _default_name(subject) if name is None else _checked_name(name)
    path = f"{suite.folder}/{name}"
    folder, answers = writable_path(setup, path), writable_path(setup, suite.answers_path)
    answer = {"label": label, "by": "person", **(model_names(author=_author(each)) or {})}
    found = case_files(setup, run, each)
    files = {path: text for path, text in found.items() if _can_be_committed(path, text)}
    if all(path.startswith("repo/") for path in files):
        raise ScoringError(
            "evidence_empty", f"{subject} left no diff, outputs, transcript or log, so it makes no case."
        )
    with lock.hold(setup.home, "calibration"):
        _require_free(folder, path)
        new_answers = _answers_with(answers, suite, name, answer)
        _write_case(folder, files)
        try:
            replace_file(answers, new_answers)
        except BaseException:
            remove(folder)
            raise
    _warn_if_ignored(setup, path)
    has_recording = suite.recording_path in suite.tree.entries
    return NewCase(name, path, label, sorted(files), sorted(found.keys() - files), has_recording)


def _suite(setup: Setup, scorer: str) -> Suite:
    calibration = Calibration(setup.team)
    if scorer not in calibration.definitions:
        advice = suggestion(scorer, calibration.definitions, "A case needs a scorer that the team has now.")
        raise ScoringError("scorer_not_found", f"There is no scorer {quote(scorer)}. {advice}")
    return calibration.suite(scorer)


def _hand_label(setup: Setup, suite: Suite, subject: Subject) -> str:
    own = (each for each in local_labels(setup.home, [subject.run_id]) if each["scorer"] == suite.scorer)
    by_hand = [each for each in own if subject_of(each) == subject and each["judge"]["kind"] == "human"]
    advice = "Give it one with `teamlint labels set`."
    if not by_hand:
        raise ScoringError("label_not_found", f"{subject} has no hand label for {quote(suite.scorer)}. {advice}")
    label, rubric = max(by_hand, key=scored_at), team_rubric(setup, own_scorer(setup, suite))
    value: str = label["label"]
    if value not in rubric.choices:
        gone = f"The hand label of {subject} is {quote(value)}, which {quote(suite.scorer)} no longer has"
        raise ScoringError("label_not_found", f"{gone}. Its labels are now {listed(rubric.choices)}. Use a later run.")
    if label["rubric"]["sourceHash"] != rubric.pin.source_hash:
        warn(f"The label was given under another version of {quote(suite.scorer)}. Check that it still holds.")
    return value


def _author(each: Pass) -> str | None:
    records = (each.fields, table_at(each.fields, "agent"))
    names = (record.get(key) for key in ("model", "tool") for record in records)
    return next((name for name in names if name and isinstance(name, str)), None)


def _default_name(subject: Subject) -> str:
    step = re.sub(r"[^A-Za-z0-9]+", "-", subject.step).strip("-")[:50] or "step"
    return f"{subject.run_id}-{step}-{subject.number}"


def _checked_name(name: str) -> str:
    is_reserved = fold(name) in (ANSWERS, RECORDING, "readme.md")
    if not is_token(name) or len(name) > _LONGEST_NAME or why_unsafe(name) or is_reserved:
        advice = f"Use up to {_LONGEST_NAME} letters, digits, `.`, `_` and `-`, as a folder's name on any platform."
        raise ScoringError("invalid_arguments", f"{quote(name)} cannot be a case's name. {advice}")
    return name


def _can_be_committed(path: str, text: str) -> bool:
    """Whether a file is safe to commit, to check out on every member's machine, and to read back as text."""
    is_portable = is_safe_path(path) and not any(map(why_unsafe, path.split("/")))
    is_inert = not path.endswith(_ACTIVE) and not _TELLING.search(path)
    return is_evidence(path) and is_portable and is_inert and not File(path, Blob.of(encoded(text))).is_binary


def _require_free(folder: Path, path: str) -> None:
    """Refuses a name that is taken. One that differs only in case is the same folder on macOS and Windows."""
    if os.path.isdir(folder.parent) and fold(folder.name) in map(fold, os.listdir(folder.parent)):
        raise ScoringError("case_exists", f"{quote(path)} is there already. Give another --name.")


def _answers_with(file: Path, suite: Suite, name: str, answer: Mapping[str, str]) -> bytes:
    """The answers file with one more. It is read under the lock, since another process may have added one."""
    data = read_bytes(file) or EMPTY.encode()
    if name in suite.answers:
        raise ScoringError(
            "case_exists", f"{quote(suite.answers_path)} has {quote(name)} already. Give another --name."
        )
    with suppress(UnicodeDecodeError):
        if edited := with_answer(data.decode("utf-8-sig"), name, answer):
            return codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + encoded(edited)
    line = answer_line(name, answer)
    advice = "It must be UTF-8, and pass `teamlint check`. Nothing was written."
    raise ScoringError("calibration_invalid", f"{quote(line)} cannot be added to {quote(suite.answers_path)}. {advice}")


def _write_case(folder: Path, files: Mapping[str, str]) -> None:
    """Writes the folder whole or not at all, with the user's usual permissions."""
    draft = folder.with_name(f".teamlint-{uuid4().hex}")
    try:
        with writing(folder):
            for path, text in files.items():
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                with open(draft / path, "xb") as file:
                    file.write(encoded(text))
            os.rename(draft, folder)
    finally:
        if os.path.isdir(draft):
            remove(draft)


def _warn_if_ignored(setup: Setup, path: str) -> None:
    if (repository := setup.clone.repository()) is None:
        return
    place = posixpath.join(setup.team.tree.prefix, path)
    done = repository.attempt("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", place)
    if ignored := [name.removeprefix(f"{place}/") for name in os.fsdecode(done.stdout).split("\0") if name]:
        warn(f"git ignores {listed(ignored, most=3)}, so the judge would not see all. Run `git add --force {place}`.")


def answer_line(name: str, answer: Mapping[str, str]) -> str:
    fields = ", ".join(f"{key}: {_scalar(value)}" for key, value in answer.items())
    return f"{_scalar(name)}: {{ {fields} }}"


def with_answer(text: str, name: str, answer: Mapping[str, str]) -> str | None:
    """The text of `answers.yaml` with one more answer, edited as text so that its comments and layout stay.

    None unless the new text parses as the old one with just this answer added.
    """
    before = parse_yaml("", text, CORE)
    if not isinstance(before, Node) or not before["cases"] or name in before["cases"]:
        return None
    cases, entry = before["cases"], answer_line(name, answer)
    if text.startswith("{", cases.start):
        edited = f"{text[: cases.start + 1]} {entry}{',' if cases.entries else ' '}{text[cases.start + 1 :]}"
    else:
        edited = _with_line(text, cases, entry)
    old = cases.data if cases.type == "mapping" else {}
    after = parse_yaml("", edited, CORE)
    expected = before.data | {"cases": old | {name: answer}}
    return edited if isinstance(after, Node) and after.data == expected else None


def _with_line(text: str, cases: Node, entry: str) -> str:
    """The text with the entry below the last indented line of the block."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = (text if text.endswith("\n") else text + newline).split("\n")
    own_line, own_column = _place(text, cases)
    last = own_line
    for at, line in enumerate(lines[own_line + 1 :], own_line + 1):
        if line.strip() and line[: own_column + 1].isspace():
            last = at
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    indent = next((_place(text, each)[1] for each in cases.entries.values()), own_column + 2)
    lines.insert(last + 1, " " * indent + entry + newline[:-1])
    return "\n".join(lines)


def _place(text: str, value: Node) -> tuple[int, int]:
    """The line and column of its key, from 0."""
    start = value.key_span.start or 0
    return text.count("\n", 0, start), start - text.rfind("\n", 0, start) - 1


def _scalar(text: str) -> str:
    return text if is_token(text) and CORE.plain(text)[0] == "string" else json.dumps(text, ensure_ascii=False)
