"""The scorers that the user names: the team's, the judged repo's, or files."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from teamlint import kinds
from teamlint.errors import NoTeam
from teamlint.machine.clones import Clone, nearest_folder
from teamlint.machine.config import find_configs
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.rubrics import InvalidRubric, Pin, Rubric, read_rubric
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import read_bytes
from teamlint.source.disk import DiskStore
from teamlint.source.store import MAX_CHARACTERS, Entry
from teamlint.source.tree import Tree
from teamlint.team.layout import folder_faults
from teamlint.team.names import is_token
from teamlint.team.scorers import MARKER
from teamlint.wording import listed, quote

OpenTeam = Callable[[Path | None], AbstractContextManager[Setup]]


class _NoFiles(DiskStore):
    def has(self, path: str) -> bool:
        return False

    def entries(self, folder: str) -> dict[str, Entry]:
        return {}


@contextmanager
def open_team(open_at: OpenTeam, team: Path | None, repo: Path, scorers: Sequence[str]) -> Iterator[Setup]:
    """Opens `team`, else the usual one, else the judged repo, else an empty team for scorers given as paths."""
    names = [each for each in scorers if not _is_path(each)]
    with ExitStack() as stack:

        def opened(place: Path | None) -> Setup | None:
            try:
                return stack.enter_context(open_at(place))
            except ScoringError as error:
                # A team that does not open, or that a broken config may name, has settings that must not be missed.
                if team or not NoTeam.caused(error) or find_configs(nearest_folder(place or Path())).problems:
                    raise
                return None

        setup = opened(team)
        if not team and (not setup or (names and not _defines_any(setup, names))):
            own = opened(repo)
            setup = own if own and (not setup or _defines_any(own, names)) else setup
        if not setup and names:
            remedy = f"Add {quote(f'scorers/{names[0]}.md')} to the repo, give --team, or give the path of a rubric."
            raise ScoringError("scorer_not_found", f"There is no team here that could have {listed(names)}. {remedy}")
        yield setup or Setup(Clone(repo, Tree(_NoFiles(repo), "", "", repo)), find_configs(repo), None)


def chosen_rubrics(
    setup: Setup, scorers: Sequence[str], is_changed: Callable[[Path], bool] | None = None
) -> list[Rubric]:
    """`is_changed` tells whether the judged work has written a file."""
    rubrics: dict[str, Rubric] = {}
    for each in scorers:
        file = _file_of(Path(each)) if _is_path(each) else None
        rubric = _rubric_in(file) if file else setup.rubric(each)
        if rubrics.setdefault(rubric.name, rubric).pin.source_hash != rubric.pin.source_hash:
            raise ScoringError(
                "invalid_arguments", f"Two of these scorers are called {quote(rubric.name)}. Rename one."
            )
        if is_changed and is_changed(file or setup.clone.root / str(rubric.pin.relative_path)):
            remedy = "To judge it by the base's, give --team a checkout of the base."
            warn(f"This range changes the scorer {quote(rubric.name)} that judges it. {remedy}")
    return list(rubrics.values())


def _is_path(scorer: str) -> bool:
    """Whether a scorer is given by its path. No scorer's name looks like one."""
    return scorer.lower().endswith(".md") or "/" in scorer or os.sep in scorer


def _defines_any(setup: Setup, names: Sequence[str]) -> bool:
    return any(name in setup.lint.resolver.definitions(kinds.SCORER) for name in names)


def _file_of(path: Path) -> Path:
    return path / MARKER if os.path.isdir(path) else path


def _rubric_in(file: Path) -> Rubric:
    """The rubric in a file, named and hashed as it would be in a team."""
    if not os.path.isfile(file):
        raise ScoringError(
            "scorer_not_found", f"There is no file {quote(str(file))}. Give a scorer's name, or its path."
        )
    folder = Path(os.path.realpath(file.parent)) if file.name == MARKER else None
    name = folder.name if folder else file.stem
    try:
        if not is_token(name):
            raise InvalidRubric("its name may hold only letters, digits, `.`, `_` and `-`")
        return read_rubric(name, Pin.freeze(_text_of(file), files=_support_files(folder) if folder else None))
    except InvalidRubric as error:
        message = f"{quote(str(file))} is not a valid scorer: {error}. Fix that, and run it again."
        raise ScoringError("scorer_not_found", message) from error


def _text_of(file: Path) -> str:
    if file.stat().st_size > MAX_CHARACTERS:
        raise InvalidRubric(f"it is larger than {MAX_CHARACTERS:,} bytes")
    try:
        return (read_bytes(file) or b"").decode()
    except UnicodeDecodeError:
        raise InvalidRubric("it is not UTF-8 text") from None


def _support_files(folder: Path) -> dict[str, str]:
    tree = Tree(DiskStore(folder), "", "")
    if fault := next((each for each in folder_faults(tree, "", MARKER, "scorer") if each.span.path[0] != "."), None):
        raise InvalidRubric(f"{fault.message} ({fault.span.path})")
    paths = [path for path in tree.entries if path != MARKER and "/." not in f"/{path}"]
    return {path: tree.blob(path).data.decode(errors="replace") for path in paths}
