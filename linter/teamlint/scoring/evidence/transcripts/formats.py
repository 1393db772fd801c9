"""Telling a transcript's format, and finding a session in its tool's store."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from teamlint.machine.files import home
from teamlint.machine.programs import recorded_home
from teamlint.scoring.evidence.transcripts import claude, codex
from teamlint.scoring.evidence.transcripts.model import PLAIN, Entry, Transcript
from teamlint.scoring.evidence.transcripts.records import Records, read_text, records_in
from teamlint.team.tools import TOOLS

_SESSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}")
_FINDERS = {"claude": claude.find_session, "codex": codex.find_session}
_HOME_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}


def read_transcript(text: str, path: Path | None) -> Transcript:
    """The transcript in a text of any format. Subagents are looked for beside `path`, if it came from disk."""
    records = records_in(text)
    # Prose may quote a record.
    is_prose = records.damaged >= len(records.intact) and not text.lstrip().startswith("{")
    transcript = None if is_prose else _read_session(records, path)
    return transcript or Transcript("text", [Entry("", PLAIN, text)] if text.strip() else [])


def find_transcript(tool: str | None, session: str | None) -> Transcript | None:
    find = _FINDERS.get(TOOLS[tool].alias_fallback or tool) if tool in TOOLS else None
    if not tool or not find or not session or not _SESSION.fullmatch(session):
        return None
    for folder in homes(tool):
        with suppress(OSError, ValueError):
            path = find(folder, session)
            if path and (transcript := _read_session(records_in(read_text(path)), path)):
                return transcript
    return None


def _read_session(records: Records, path: Path | None) -> Transcript | None:
    for fits, read in ((claude.is_claude, claude.read_claude), (codex.is_codex, codex.read_codex)):
        if any(map(fits, records.intact)) and (transcript := read(records.intact, path)).entries:
            return transcript._replace(gaps=[*records.gaps, *transcript.gaps])
    return None


def homes(tool: str) -> Iterator[Path]:
    """Where this shell keeps the tool, where teamai has recorded it, and its usual place."""
    if moved := os.environ.get(_HOME_VARIABLES.get(tool, "")):
        yield Path(os.path.expanduser(moved))
    if recorded := recorded_home(tool):
        yield home() / recorded.removeprefix("~/")
    yield home() / f".{tool}"
