"""The user's own `config.yaml`, on which a team repo has no say."""

import os
from pathlib import Path

from teamlint.machine.files import LocalFile, home, shown
from teamlint.scoring.environment import own_variables
from teamlint.scoring.errors import ScoringError
from teamlint.syntax.nodes import MISSING, Node
from teamlint.wording import near_miss, quote

_FOLDER_VARIABLE = "XDG_CONFIG_HOME"


class UserConfig:
    """Each fault raises a ScoringError with `code`, since a guess could run or keep what the user would not."""

    def __init__(self, code: str) -> None:
        from platformdirs import user_config_path

        folder, own = user_config_path("teamlint", appauthor=False), own_variables().get(_FOLDER_VARIABLE)
        if own != (os.environ.get(_FOLDER_VARIABLE) or None):
            folder = Path(own or home() / ".config", "teamlint")
        file = LocalFile(folder / "config.yaml")
        self._code, self._root, self.path = code, MISSING, quote(shown(file.path))
        if file.exists:
            document = file.documents.yaml(file.name, "config")
            if not document.is_valid or document.root.type not in ("mapping", "null", "missing"):
                raise ScoringError(code, f"{self.path} cannot be read as a YAML mapping. Fix the file.")
            self._root = document.root

    def __getitem__(self, key: str) -> Node:
        if key not in self._root and (mistyped := near_miss(key, self._root.entries)):
            raise ScoringError(self._code, f"{self.path} has the key {quote(mistyped)}. Did you mean {quote(key)}?")
        return self._root[key]

    def count(self, key: str, least: int) -> int | None:
        node = self[key]
        if node and not (type(node.data) is int and node.data >= least):
            raise ScoringError(self._code, f"{quote(key)} in {self.path} must be a whole number from {least:,}.")
        return int(node.data) if node else None

    def switch(self, key: str) -> bool | None:
        node = self[key]
        if node and node.type != "boolean":
            raise ScoringError(self._code, f"{quote(key)} in {self.path} must be `true` or `false`.")
        return bool(node.data) if node else None
