"""`judge session`: labels an agent's transcript, as teamai's session scoring does."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.direct.judge import Results, Work, store
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.attachments import read_given, store_transcript
from teamlint.scoring.evidence.collect import gather_session
from teamlint.scoring.evidence.folder import file_name
from teamlint.scoring.evidence.transcripts.formats import homes, read_transcript
from teamlint.scoring.evidence.transcripts.model import Transcript
from teamlint.scoring.evidence.transcripts.records import opening_records, records_in
from teamlint.scoring.labels.label import Session
from teamlint.scoring.leases.lease import rubric_path
from teamlint.scoring.redaction import redactor
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import write_json
from teamlint.scoring.store.json import Json, at, string_at, table_at
from teamlint.wording import quote

_PLATFORMS = {"claude": "claude-code", "codex": "codex"}
_ID = re.compile(r"[A-Za-z0-9][\w.:-]{0,127}", re.ASCII)


class AgentSession(NamedTuple):
    subject: Session
    transcript: Transcript  # redacted

    @property
    def work(self) -> Work:
        return Work(
            file_name(self.subject.id)[:40], self.subject.json, gather_session(self.subject.json, self.transcript)
        )

    def record(self, setup: Setup, results: Results) -> None:
        """Stores the labels, with what a person needs to review them."""
        if not results.judged:
            return
        for rubric, _, _ in results.judged:
            write_json(rubric_path(setup.home, rubric.pin.source_hash), rubric.pin.json)
        store(setup.home, self.subject, results.judged, {"transcript": store_transcript(setup.home, self.transcript)})


def read_session(setup: Setup, path: Path) -> AgentSession:
    text = read_given(path, "transcript")
    transcript = read_transcript(text, path.absolute())
    if transcript.format not in _PLATFORMS:
        cause = f"{quote(str(path))} holds no messages of a Claude Code or Codex session."
        raise ScoringError("evidence_empty", f"{cause} Give a session's `.jsonl` file, or use --newest.")
    if _is_a_subagents(_opening(records := records_in(text).intact)):
        cause = (
            f"{quote(str(path))} is a subagent's transcript, which is judged as part of the session that started it."
        )
        raise ScoringError("evidence_incomplete", f"{cause} Give that session's file.")
    named = next(filter(None, map(_session_id, records)), path.stem)
    id = named if _ID.fullmatch(named) else file_name(named)
    return AgentSession(Session(_PLATFORMS[transcript.format], id), transcript.redacted(redactor(setup.team)))


def _session_id(record: Json) -> str:
    own = string_at(record, "payload", "id") if record.get("type") == "session_meta" else ""
    return own or next(filter(None, (string_at(record, key) for key in ("sessionId", "session_id", "thread_id"))), "")


def newest_transcripts(given: Sequence[Path], project: Path, count: int) -> list[Path]:
    """The newest among these files and folders, or else among those that the tools keep for the project."""
    if given:
        found = [file for path in given for file in (path.rglob("*.jsonl") if os.path.isdir(path) else [path])]
    else:
        found = list(_in_stores(project))
    chosen = []
    for path in sorted(set(found), key=lambda path: (-_modified(path), path)):
        if path in given or _is_own_session(path, None if given else project):
            chosen.append(path)
        if len(chosen) == count:
            break
    if not chosen:
        where = f"in {quote(str(given[0]))}" if given else f"for {quote(str(project))}"
        raise ScoringError(
            "evidence_empty", f"There is no Claude Code or Codex session {where}. Give a file, or --repo."
        )
    return chosen


def _in_stores(project: Path) -> Iterator[Path]:
    folder = re.sub(r"[^A-Za-z0-9]", "-", str(project))[:200]  # as Claude Code names it
    for home in homes("claude"):
        yield from home.glob(f"projects/{folder}*/*.jsonl")
    for home in homes("codex"):
        yield from home.glob("sessions/**/rollout-*.jsonl")


def _modified(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def _is_own_session(path: Path, project: Path | None) -> bool:
    """Whether somebody started it, in the project if one is given. A subagent's is part of its parent's."""
    try:
        records = opening_records(path)
    except OSError:
        return False
    if not (opening := _opening(records)) or _is_a_subagents(opening):
        return False
    folder = string_at(opening, "cwd")
    return project is None or (bool(folder) and Path(os.path.realpath(folder)).is_relative_to(project))


def _opening(records: Sequence[Json]) -> Json:
    """Codex's description of a session, or the first message of one of Claude Code's."""
    meta = next((table_at(each, "payload") for each in records if each.get("type") == "session_meta"), {})
    return meta or next((each for each in records if each.get("type") in ("user", "assistant")), {})


def _is_a_subagents(opening: Json) -> bool:
    return bool(opening.get("isSidechain") or at(opening, "source", "subagent"))
