"""The data folder: where it is, and which format it has."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from teamlint.machine.clones import Clone
from teamlint.machine.files import shown, teamai_home
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.store.files import read_bytes, write_json
from teamlint.scoring.store.json import digest, parse
from teamlint.wording import quote

T = TypeVar("T")

FORMAT = 1
HOME_VARIABLE = "TEAMLINT_HOME"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,200}")
_URL = r"(?:[a-z][a-z0-9+.-]*://(?:[^/]*@)?([^/:]+)(?::[0-9]*)?/|(?:[^/]*@)?([^/:]{2,}):)/*(.+?)(?:\.git)?/*"


class Home:
    """A data folder. Opening one writes nothing; `prepare` comes before the first write."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.abspath(root))
        if Path(os.path.realpath(root)).is_relative_to(os.path.realpath(teamai_home())):
            where = f"The data folder {quote(shown(self.root))} belongs to teamai, and teamlint never writes there."
            raise ScoringError("scoring_unavailable", f"{where} Set {HOME_VARIABLE} to another folder.")
        found = self._field("store.json", "format", int)
        if found is not None and found > FORMAT:
            newer = f"The data in {quote(shown(self.root))} has format {found}, and this teamlint reads {FORMAT}."
            raise ScoringError("store_too_new", f"{newer} Upgrade teamlint.")

    def path(self, *names: str) -> Path:
        """A path in the store. All come from here, so that no name from outside can lead out of it."""
        if not all(map(_NAME.fullmatch, names)):
            raise ValueError("not a name for a file of the store")
        return self.root.joinpath(*names)

    def prepare(self) -> None:
        write_json(self.path("store.json"), {"format": FORMAT}, once=True)

    @cached_property
    def install_id(self) -> str:
        if (known := self._field("workflows/owner.json", "id", str)) is None:
            from uuid import uuid4

            self.prepare()
            write_json(self.path("workflows", "owner.json"), {"id": str(uuid4())}, once=True)
            known = self._field("workflows/owner.json", "id", str)
        return str(known)

    def _field(self, name: str, key: str, kind: type[T]) -> T | None:
        """A value in one of the store's files. A damaged one stops the command: starting afresh disowns every run."""
        path = self.path(*name.split("/"))
        if (data := read_bytes(path)) is None:
            return None
        try:
            value = parse(data)[key]
        except (ValueError, LookupError, TypeError):
            value = None
        if not isinstance(value, kind):
            raise ScoringError("storage_failed", f"{quote(str(path))} is damaged: it has no {quote(key)}. Restore it.")
        return value


def chosen_home() -> Home | None:
    """The folder that the user has named, which serves every team."""
    named = os.environ.get(HOME_VARIABLE)
    return Home(Path(os.path.expanduser(named))) if named else None


def machine_home() -> Home:
    """The folder for what is true of this machine, whatever the team."""
    return chosen_home() or Home(_platform_folder())


def team_home(clone: Clone) -> Home:
    home = chosen_home() or Home(_team_folder(clone))
    if Path(os.path.realpath(home.root)).is_relative_to(clone.extent):
        where = f"The data folder {quote(shown(home.root))} lies inside the repo, where evidence could be committed."
        raise ScoringError("scoring_unavailable", f"{where} Set {HOME_VARIABLE} to a folder outside it.")
    return home


def _platform_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("teamlint", appauthor=False)


def _team_folder(clone: Clone) -> Path:
    """The folder that clones of one remote share. `teamai.yaml` has no say, since any repo can claim anything."""
    by_place = _named(str(clone.root))
    repository = clone.repository()
    if repository is None or by_place.exists():  # it may have got its remote since
        return by_place
    url = os.fsdecode(repository.attempt("config", "--get", "remote.origin.url").stdout).strip()
    if not url:
        return by_place
    remote = re.fullmatch(_URL, url)
    place = f"{(remote[1] or remote[2]).lower()}/{remote[3]}" if remote else os.path.realpath(repository.top / url)
    return _named(place, clone.tree.prefix)


def _named(place: str, prefix: str = "") -> Path:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", Path(place).name.removesuffix(".git")).strip("-")[:40] or "team"
    return _platform_folder() / "teams" / f"{slug}-{digest(f'{place}:{prefix}')[:16]}"
