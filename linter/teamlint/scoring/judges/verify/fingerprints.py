"""What a verdict is about: these very programs, started in this very way."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from teamlint.machine.judge_tools import SearchPath, ask_versions
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.call import Call
from teamlint.scoring.judges.cli import staging
from teamlint.scoring.judges.cli.account import Account
from teamlint.scoring.judges.cli.profile import Job, text_at
from teamlint.scoring.judges.cli.programs import programs_behind, script_text
from teamlint.scoring.judges.cli.running import profile_of, variables_for
from teamlint.scoring.store.files import read_json, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import at, canon, digest

# Raise it when a probe is added or the evidence is staged differently, so that tools are verified again.
PROBES = 2

_SHIMS = ("mise", "volta-shim", "proto-shim")
_VERSION_TIMEOUT = 20.0


def binary_digest(home: Home, tool: str, executable: Path, search_path: SearchPath) -> str:
    """Raises OSError."""
    programs = programs_behind(executable)
    parts = [_content_hash(home, program) for program in programs]
    # Where the real program cannot be found, only its version shows an upgrade.
    if programs[0].stem in _SHIMS or all(script_text(program) is not None for program in programs):
        parts.append(ask_versions({tool: executable}, search_path, _VERSION_TIMEOUT)[tool].number or "")
    return digest(canon(parts))


def profile_digest(tool: str) -> str:
    """Of the command that the launcher builds for a user who has no settings."""
    nowhere = Path(os.devnull)
    call = Call(tool, nowhere, {}, "provider/model", "effort")
    job = Job(call, "", nowhere / tool, Account({}, nowhere), nowhere)
    command = profile_of(tool).command(job)
    files = {str(path): text for path, text in command.files.items()}
    return digest(canon([PROBES, staging.OBEYED, command.arguments, variables_for(job, command), command.input, files]))


def _content_hash(home: Home, program: Path) -> str:
    """A program has hundreds of megabytes, so it is read again only when the file system says that it has changed."""
    status = program.stat()
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    path = home.path("judges", "programs", f"{digest(str(program))}.json")
    known = read_json(path)
    if at(known, "stamp") == stamp and (content := text_at(known, "sha256")):
        return content
    with open(program, "rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    with suppress(ScoringError):  # the data folder may be read-only
        home.prepare()
        write_json(path, {"stamp": stamp, "sha256": content})
    return content
