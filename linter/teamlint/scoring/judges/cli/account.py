"""Whose login a judge uses: their variables, and the homes of their tools."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.errors import reason_of
from teamlint.machine.config import CONFIG_FILE
from teamlint.machine.files import LocalFile, home, shown, teamai_home
from teamlint.scoring.environment import own_variables, refuse_set_aside, set_aside
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.store.json import Json
from teamlint.wording import quote

# A variant such as `tclaude` has a home of its own, which these do not move.
HOME_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "codebuddy": "CODEBUDDY_CONFIG_DIR"}

_LARGEST_SETTINGS = 8 << 20


class Account(NamedTuple):
    variables: Mapping[str, str]
    home: Path
    aside: frozenset[str] = frozenset()  # variables that only the team has set

    def picked(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.variables[name] for name in names if self.variables.get(name)}

    def require_own(self, *names: str) -> None:
        """Of variables that choose the endpoint. Raises JudgeFailure if only the team has set one."""
        refuse_set_aside(self.aside.intersection(names) - self.variables.keys())

    def folder(self, variable: str | None, default: str) -> Path:
        """Absolute, since a judge starts in another folder."""
        named = self.variables.get(variable or "")
        return Path(os.path.abspath(self.expanded(named))) if named else self.home / default

    def tool_home(self, tool: str) -> Path:
        return self.folder(HOME_VARIABLES.get(tool), f".{tool}")

    def expanded(self, path: str) -> Path:
        return self.home / path[2:] if re.match(r"~(?:/|$)", path) else Path(path)


def own_account() -> Account:
    config = LocalFile(teamai_home() / CONFIG_FILE)
    recorded = {}
    if config.exists:
        roots = config.documents.yaml(config.name, "config").root["toolRoots"]
        recorded = {variable: root for tool, variable in HOME_VARIABLES.items() if (root := roots[tool].string)}
    return Account(recorded | own_variables(), Path(os.path.abspath(home())), set_aside())


def read_settings(path: Path, parse: Callable[[str], Any]) -> Json:
    """Empty if there is no such file. A broken one stops the judge: it may name the only provider that is allowed."""
    if not os.path.isfile(path):
        return {}
    where = quote(shown(path))
    try:
        with open(path, "rb") as file:
            text = file.read(_LARGEST_SETTINGS).decode("utf-8-sig")
    except OSError as error:
        raise _unreadable(where, reason_of(error)) from error
    except UnicodeError:
        raise _unreadable(where, "it is not UTF-8 text") from None
    return parsed_settings(text, parse, where)


def parsed_settings(text: str, parse: Callable[[str], Any], where: str) -> Json:
    try:
        settings = parse(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        # The parser's own words may quote a key.
        line = re.search(r"line [0-9]+", str(error))
        raise _unreadable(where, f"its syntax is wrong{f' at {line[0]}' if line else ''}") from None
    if not isinstance(settings, dict):
        raise _unreadable(where, "it holds no object")
    return settings


def _unreadable(where: str, cause: str) -> JudgeFailure:
    message = f"The judge's settings in {where} cannot be read: {cause}. Mend that."
    return JudgeFailure("judge_tool_unavailable", message)
