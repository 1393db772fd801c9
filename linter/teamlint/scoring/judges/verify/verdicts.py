"""The verdicts of `judge verify`, kept for each binary, profile and model."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from teamlint.machine.judge_tools import JUDGES, SearchPath
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.cli.account import own_account
from teamlint.scoring.judges.cli.running import profile_of
from teamlint.scoring.judges.models import API_TOOLS
from teamlint.scoring.judges.verify.fingerprints import binary_digest, profile_digest
from teamlint.scoring.rubrics import BEST_EFFORT, VERIFIED
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import names_in, read_json, write_json
from teamlint.scoring.store.home import Home, machine_home
from teamlint.scoring.store.json import Json, at, canon, digest, present


class Subject(NamedTuple):
    tool: str
    binary: str
    profile: str
    model: str | None  # None is the program's own default

    def path(self, home: Home) -> Path:
        return home.path("judges", "verdicts", self.tool, f"{digest(canon(self))}.json")


def model_in_effect(tool: str, model: str | None) -> str | None:
    """A tool may offer each model other tools, so a default that the user's settings name counts as that model."""
    return model or profile_of(tool).default_model(tool, own_account())


def subject_of(home: Home, tool: str, executable: Path, model: str | None, search_path: SearchPath) -> Subject:
    binary = binary_digest(home, tool, executable, search_path)
    return Subject(tool, binary, profile_digest(tool), model_in_effect(tool, model))


def keep(home: Home, subject: Subject, isolation: str, checks: list[Json]) -> None:
    home.prepare()
    verdict = present(**subject._asdict(), isolation=isolation, checks=checks, checkedAt=clock.stamp(clock.now()))
    write_json(subject.path(home), verdict)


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
        subject = subject_of(home, tool, executable, model, search_path)
    except (OSError, JudgeFailure):
        return BEST_EFFORT
    return VERIFIED if _is_verified(subject.path(home)) else BEST_EFFORT


def _any_verified(home: Home, tool: str) -> bool:
    folder = home.path("judges", "verdicts", tool)
    return any(_is_verified(folder / name) for name in names_in(folder))


def _is_verified(verdict: Path) -> bool:
    return bool(at(read_json(verdict), "isolation") == VERIFIED)
