"""Lending a login file to a tool that runs with a scratch home."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from teamlint.machine.files import shown
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.store.files import read_bytes, write_file
from teamlint.scoring.store.json import parse
from teamlint.wording import quote


@contextmanager
def lent(own: Path, place: Path) -> Iterator[None]:
    """A refresh token works once, so the one that replaces it must reach the user's own file.

    Through a link it does so at once, and other sessions see it. If the tool replaces the link, or the system has
    none, the file is copied back.
    """
    own = Path(os.path.realpath(own))
    before = read_bytes(own) if os.path.isfile(own) else None
    if before is None:
        yield
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        place.symlink_to(own)
    except OSError:
        place.write_bytes(before)
    try:
        yield
    finally:
        if not place.is_symlink() and place.is_file():
            _give_back(place, own, before)


def _give_back(place: Path, own: Path, before: bytes) -> None:
    try:
        after = read_bytes(place) or b""
        # If the user's file has changed too, they have signed in or out since.
        if after != before and isinstance(parse(after), dict) and read_bytes(own) == before:
            write_file(own, after)
    except (ValueError, ScoringError):
        warn(f"The judge renewed its login, but {quote(shown(own))} could not be updated. You may have to sign in.")
