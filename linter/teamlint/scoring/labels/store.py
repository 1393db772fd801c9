"""This machine's labels: the log, the outbox, and what is kept beside each label."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.scoring.errors import warn
from teamlint.scoring.labels.label import (
    Label,
    id_from,
    is_label,
    label_id,
    label_version,
    merged,
    scored_at,
    subject_of,
)
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store.files import append_line, names_in, read_bytes, read_json, remove, write_file, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, parse
from teamlint.wording import joined, quote

_RUN_OF_LINE = re.compile(rb'"runId"\s*:\s*"([0-9a-z]*)"')
_ID = re.compile(r"[0-9a-f]{64}")


class Verdict(NamedTuple):
    """A label, with the parts of it that never leave this machine."""

    label: Label
    reasoning: str | None = None
    scope: Json | None = None


def log_path(home: Home) -> Path:
    return home.path("scores", "labels.jsonl")


def pending_path(home: Home, id: str) -> Path:
    return home.path("scores", "pending", f"{id}.json")


def reasoning_path(home: Home, version: str) -> Path:
    return home.path("scores", "reasoning", f"{version}.md")


def read_scope(home: Home, version: str) -> Json | None:
    scope = read_json(_scope_path(home, version))
    return scope if isinstance(scope, dict) else None


def read_reasoning(home: Home, label: Label) -> str | None:
    """A label's reasoning, without the heading of its file."""
    if (data := read_bytes(reasoning_path(home, label_version(label)))) is None:
        return None
    heading = reasoning_text(label, "").removesuffix("\n")
    return data.decode(errors="replace").removeprefix(heading).strip()


def local_labels(home: Home, run_ids: Collection[str] | None = None) -> list[Label]:
    """The newest label of each id, from the log and the outbox. Giving runs spares parsing the others' lines."""
    pending = pending_labels(home)  # first, since publishing moves a label from there to the log
    return merged([*logged_labels(home, run_ids), *pending])


def read_log(home: Home) -> bytes:
    return (read_bytes(log_path(home)) or b"").removeprefix(BOM_UTF8)


def logged_labels(
    home: Home, run_ids: Collection[str] | None = None, log: bytes | None = None, on_skip: Callable[[str], None] = warn
) -> list[Label]:
    """Every label in the log, oldest first. Lines that are no labels stay in the file, and are reported."""
    wanted = None if run_ids is None else {id.encode() for id in run_ids}
    labels, damaged = [], []
    for number, line in enumerate((read_log(home) if log is None else log).split(b"\n"), 1):
        if wanted is not None and (run := _RUN_OF_LINE.search(line)) and run[1] not in wanted and _looks_whole(line):
            continue
        if label := read_label(line):
            labels.append(label)
        elif line.strip():
            damaged.append(str(number))
    if damaged:
        lines = f"line{'s' * (len(damaged) > 1)} {joined(damaged, most=5)}"
        on_skip(f"{quote(str(log_path(home)))} is torn or damaged at {lines}. Every other label was read.")
    return labels


def pending_labels(home: Home) -> list[Label]:
    return list(read_outbox(home).values())


def outbox_files(home: Home) -> list[Path]:
    ids = filter(_ID.fullmatch, names_in(home.path("scores", "pending"), ".json"))
    return [pending_path(home, id) for id in ids]


def read_outbox(home: Home, on_skip: Callable[[str], None] = warn) -> dict[Path, Label]:
    outbox = {}
    for path in outbox_files(home):
        if (data := read_bytes(path)) is None:
            continue  # published meanwhile
        if label := read_label(data):
            outbox[path] = label
        else:
            on_skip(f"{quote(str(path))} is left out, since it holds no label.")
    return outbox


def pending_model_label(home: Home, scorer: str, source_hash: str, subject: Subject) -> Label | None:
    """A model's label in the outbox, found by its id: an outbox that cannot be published grows without end."""
    data = read_bytes(pending_path(home, id_from(scorer, source_hash, subject.json, "model")))
    return read_label(data) if data else None


def read_label(line: bytes) -> Label | None:
    try:
        label = parse(line)
    except ValueError:
        return None
    return label if is_label(label) else None


def save(home: Home, verdict: Verdict, *, again: bool = False) -> None:
    """Writes a verdict's files, under the lock. `again` completes a save that may have been cut short anywhere."""
    label, version = verdict.label, label_version(verdict.label)
    if verdict.reasoning is not None:
        write_file(reasoning_path(home, version), reasoning_text(label, verdict.reasoning))
    if verdict.scope is not None:
        write_json(_scope_path(home, version), verdict.scope)
    pending = pending_path(home, label_id(label))
    waiting = read_label(read_bytes(pending) or b"")
    if not waiting or scored_at(waiting) < scored_at(label):
        write_json(pending, label)
    if again:
        _log_missing(home, [label])
    else:
        append_line(log_path(home), compact(label))


def clear_from_outbox(home: Home, sent: Mapping[Path, Label]) -> None:
    """Removes what was sent, under the lock. A file that has got a newer label since it was read stays."""
    _log_missing(home, sent.values())
    for path, label in sent.items():
        if read_label(read_bytes(path) or b"") == label:
            remove(path)


def reasoning_text(label: Mapping[str, Any], reasoning: str) -> str:
    head = {
        "scorer": label["scorer"],
        "rubric.sourceHash": label["rubric"]["sourceHash"],
        "subject": compact(label["subject"]),
        "label": " ".join(label["label"].splitlines()),
        "scoredAt": label["scoredAt"],
    }
    return "".join(f"{key}: {value}\n" for key, value in head.items()) + f"\n{reasoning}\n"


def _looks_whole(line: bytes) -> bool:
    """Whether a line's braces balance. A torn one has a brace open, even if another was appended to it."""
    return line.count(b"{") == line.count(b"}")


def _scope_path(home: Home, version: str) -> Path:
    return home.path("scores", "scopes", f"{version}.json")


def _log_missing(home: Home, labels: Collection[Label]) -> None:
    """Appends those that the log lacks, by version: another program may have logged one in other bytes."""
    runs = {subject.run_id for subject in map(subject_of, labels) if subject}
    logged = set(map(label_version, logged_labels(home, runs)))
    for label in labels:
        if label_version(label) not in logged:
            append_line(log_path(home), compact(label))
