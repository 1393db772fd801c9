"""Whose login a judge uses: their variables, and the homes of their tools."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.member.config import CONFIG_FILE
from teamlint.member.files import LocalFile, home, shown, teamai_home
from teamlint.scoring.canon import Json
from teamlint.scoring.judges.call import JudgeFailure
from teamlint.scoring.refusal import reason_of
from teamlint.wording import quote

# A variant such as `tclaude` has a home of its own, which these do not move.
HOME_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "codebuddy": "CODEBUDDY_CONFIG_DIR"}

_LARGEST_SETTINGS = 8 << 20


class Account(NamedTuple):
    variables: Mapping[str, str]
    home: Path

    def picked(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.variables[name] for name in names if self.variables.get(name)}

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
    return Account(recorded | own_variables(), Path(os.path.abspath(home())))


def own_variables() -> dict[str, str]:
    """As they were before teamai's shell hook set the team's, since a team repo must not choose the endpoint."""
    variables = dict(os.environ)
    for name in os.environ.get("__TEAMAI_ENV_KEYS", "").split():
        had_one = os.environ.get(f"__TEAMAI_ENV_SET_{name}") == "2"
        variables[name] = os.environ.get(f"__TEAMAI_ENV_PREV_{name}", "") if had_one else ""
    return {name: value for name, value in variables.items() if value}


def read_settings(path: Path, parse: Callable[[str], Any]) -> Json:
    """Empty if there is no such file. A broken one stops the judge: it may name the only provider that is allowed."""
    if not os.path.isfile(path):
        return {}
    try:
        with open(path, "rb") as file:
            data = file.read(_LARGEST_SETTINGS)
        text = data.decode("utf-8-sig")
        settings = parse(text) if text.strip() else {}
    except OSError as error:
        cause = reason_of(error)
    except UnicodeError:
        cause = "it is not UTF-8 text"
    except (ValueError, RecursionError) as error:
        # The parser's own words may quote a key.
        line = re.search(r"line [0-9]+", str(error))
        cause = f"its syntax is wrong{f' at {line[0]}' if line else ''}"
    else:
        if isinstance(settings, dict):
            return settings
        cause = "it holds no object"
    message = f"The judge's settings in {quote(shown(path))} cannot be read: {cause}. Mend the file."
    raise JudgeFailure("judge_tool_unavailable", message)
