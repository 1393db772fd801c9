"""The verdicts of `judge verify`, each kept for these very programs, started in this very way, with one model."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from teamlint.machine.judges import API_TOOLS, BEST_EFFORT, VERIFIED
from teamlint.machine.programs import JUDGES, SearchPath, ask_versions, programs_behind, script_text
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.judges.call import Call
from teamlint.scoring.judges.cli.account import Account
from teamlint.scoring.judges.cli.launcher import OBEYED, own_account, variables_for
from teamlint.scoring.judges.cli.profile import Job
from teamlint.scoring.judges.tools import profile_of
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import names_in, read_json, write_json
from teamlint.scoring.store.home import Home, machine_home
from teamlint.scoring.store.json import Json, at, canon, digest, present, text_at


class VerdictKey(NamedTuple):
    """What a verdict is about."""

    tool: str
    binary: str
    profile: str
    model: str | None  # None is the program's own default

    def path(self, home: Home) -> Path:
        return home.path("judges", "verdicts", self.tool, f"{digest(canon(self))}.json")


def model_in_effect(tool: str, model: str | None) -> str | None:
    """The model, else the default that the user's settings name. A tool may offer each model other tools."""
    return model or profile_of(tool).default_model(tool, own_account())


def key_of(home: Home, tool: str, executable: Path, model: str | None, search_path: SearchPath) -> VerdictKey:
    binary = binary_digest(home, tool, executable, search_path)
    return VerdictKey(tool, binary, profile_digest(tool), model_in_effect(tool, model))


def keep(home: Home, key: VerdictKey, isolation: str, checks: list[Json]) -> None:
    home.prepare()
    verdict = present(**key._asdict(), isolation=isolation, checks=checks, checkedAt=clock.stamp(clock.now()))
    write_json(key.path(home), verdict)


def isolation_of(tool: str, model: str | None = None, untrusted: Iterable[Path] = ()) -> str:
    if tool in API_TOOLS:
        return VERIFIED
    home = machine_home()
    # Telling which binary this is may mean running it, which is of use only if one has been verified.
    if tool not in JUDGES or not _any_verified(home, tool):
        return BEST_EFFORT
    search_path = SearchPath(*untrusted)
    if not (executable := search_path.find(tool)):
        return BEST_EFFORT
    try:
        key = key_of(home, tool, executable, model, search_path)
    except (OSError, JudgeFailure):
        return BEST_EFFORT
    return VERIFIED if _is_verified(key.path(home)) else BEST_EFFORT


def _any_verified(home: Home, tool: str) -> bool:
    folder = home.path("judges", "verdicts", tool)
    return any(_is_verified(folder / name) for name in names_in(folder))


def _is_verified(verdict: Path) -> bool:
    return bool(at(read_json(verdict), "isolation") == VERIFIED)


# Raise it when a probe is added or the evidence is staged differently, so that tools are verified again.
PROBES = 2

_SHIMS = ("mise", "volta-shim", "proto-shim")
_VERSION_TIMEOUT = 20.0


def binary_digest(home: Home, tool: str, executable: Path, search_path: SearchPath) -> str:
    """A digest of the programs behind a command. Raises OSError."""
    programs = programs_behind(executable)
    parts = [_content_hash(home, program) for program in programs]
    # Where the real program cannot be found, only its version shows an upgrade.
    if programs[0].stem in _SHIMS or all(script_text(program) is not None for program in programs):
        parts.append(ask_versions({tool: executable}, search_path, _VERSION_TIMEOUT)[tool].number or "")
    return digest(canon(parts))


def profile_digest(tool: str) -> str:
    """A digest of the command that the launcher builds for a user who has no settings."""
    nowhere = Path(os.devnull)
    call = Call(tool, nowhere, {}, "provider/model", "effort")
    job = Job(call, "", nowhere / tool, Account({}, nowhere), nowhere)
    command = profile_of(tool).command(job)
    files = {str(path): text for path, text in command.files.items()}
    return digest(canon([PROBES, OBEYED, command.arguments, variables_for(job, command), command.input, files]))


def _content_hash(home: Home, program: Path) -> str:
    """The hash of a program. It has hundreds of megabytes, so it is read again only once it seems to have changed."""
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
