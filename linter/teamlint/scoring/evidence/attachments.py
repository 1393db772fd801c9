"""Transcripts, logs and diffs that the store keeps for a pass: redacted, and named by their digest."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.errors import reason_of
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.evidence.transcripts.formats import read_transcript
from teamlint.scoring.evidence.transcripts.model import Transcript
from teamlint.scoring.evidence.transcripts.records import read_text
from teamlint.scoring.redaction import Redact, redact_log
from teamlint.scoring.store.files import read_bytes, write_file
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, encoded, parse, string_at
from teamlint.wording import quote

_TRANSCRIPT, _LOG, _CHANGES = ".transcript.json", ".log", ".changes.json"


class AttachedLog(NamedTuple):
    """A redacted log, and the name of its file."""

    name: str
    text: str


class Changes(NamedTuple):
    """What some commits did, redacted."""

    patch: str
    messages: list[str]
    is_redacted: bool  # redaction has altered the patch


def keep_changes(home: Home, changes: Changes) -> Json:
    """Returns what the pass holds as `diff`."""
    return {"sha256": _keep(home, compact(changes._asdict()), _CHANGES)}


def kept_changes(home: Home, reference: Any) -> Changes | None:
    data = _kept(home, reference, _CHANGES)
    return None if data is None else Changes(**parse(data))


def keep_transcript(home: Home, path: Path, redact: Redact) -> Json:
    """Stores a transcript, redacted and uncut. Returns what the pass holds as `transcript`."""
    return store_transcript(home, read_transcript(read_given(path, "transcript"), path.absolute()).redacted(redact))


def store_transcript(home: Home, transcript: Transcript) -> Json:
    return {"sha256": _keep(home, compact(transcript.json), _TRANSCRIPT), "format": transcript.format}


def keep_log(home: Home, path: Path, redact: Redact) -> Json:
    """Stores a log, redacted. Returns what the pass holds as an item of `logs`."""
    return store_log(home, read_log(path, redact))


def store_log(home: Home, log: AttachedLog) -> Json:
    return {"sha256": _keep(home, log.text, _LOG), "name": log.name}


def read_log(path: Path, redact: Redact) -> AttachedLog:
    return AttachedLog(encoded(redact(path.name)).decode(), redact_log(read_given(path, "log"), redact))


def kept_transcript(home: Home, reference: Any) -> Transcript | None:
    data = _kept(home, reference, _TRANSCRIPT)
    try:
        return None if data is None else Transcript.of(parse(data))
    except (ValueError, LookupError, TypeError):
        return None


def kept_log(home: Home, reference: Any, redact: Redact) -> AttachedLog | None:
    if (data := _kept(home, reference, _LOG)) is None:
        return None
    return AttachedLog(
        redact(string_at(reference, "name") or "log"), redact_log(data.decode("utf-8", "replace"), redact)
    )


def read_given(path: Path, what: str) -> str:
    """The text of a file that the user has named."""
    try:
        return read_text(path, may_be_pipe=True)
    except OSError as error:
        cause = f"The {what} {quote(str(path))} cannot be read: {reason_of(error)}."
        raise ScoringError("attachment_unreadable", f"{cause} Give the path of a text file.") from error


def _keep(home: Home, text: str, suffix: str) -> str:
    data = encoded(text)
    digest = sha256(data).hexdigest()
    if _kept(home, {"sha256": digest}, suffix) is None:
        home.prepare()
        write_file(home.path("attachments", digest + suffix), data)
    return digest


def _kept(home: Home, reference: Any, suffix: str) -> bytes | None:
    """An attachment's bytes. An imported run can hold any reference, so only a digest is followed, and checked."""
    digest = string_at(reference, "sha256")
    data = read_bytes(home.path("attachments", digest + suffix)) if re.fullmatch("[0-9a-f]{64}", digest) else None
    return data if data is not None and sha256(data).hexdigest() == digest else None
