"""Where calibration may write in the team repo."""

import os
from pathlib import Path

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.setup import Setup
from teamlint.wording import quote


def writable_path(setup: Setup, path: str) -> Path:
    """`path` starts at the team root. Refuses teamai's own clone, and a link anywhere on the way."""
    if setup.clone.is_teamais:
        advice = "Run this in a clone of your own, or give one with --team."
        raise ScoringError(
            "storage_failed", f"This clone of the team is teamai's, and teamlint never writes there. {advice}"
        )
    parts = path.split("/")
    for way in ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1)):
        if os.path.islink(setup.team.tree.on_disk(way)):
            advice = "Replace it with what it stands for."
            raise ScoringError("storage_failed", f"{quote(way)} is a link, and teamlint writes through none. {advice}")
    return setup.team.tree.on_disk(path)
