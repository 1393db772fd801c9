"""Whose login a CLI judge uses: the variables that may reach it, its settings, and the login files lent to it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.errors import reason_of
from teamlint.machine.files import home, shown
from teamlint.machine.programs import recorded_home
from teamlint.scoring.environment import own_variables, refuse_set_aside, set_aside
from teamlint.scoring.errors import JudgeFailure, ScoringError, warn
from teamlint.scoring.store.files import read_bytes, write_file
from teamlint.scoring.store.json import Json, parse
from teamlint.wording import quote

# SYSTEM and NETWORK reach every judge. A profile adds the variables of its own login.
SYSTEM = (
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME"),
    *("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "APPDATA", "LOCALAPPDATA"),
)
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
NETWORK = (
    *_PROXIES,
    *map(str.lower, _PROXIES),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA"),
)
# Passed only when the user's settings or the model choose that cloud.
CLOUD_LOGINS = {
    "aws": (
        *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
        *("AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"),
        *("AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CA_BUNDLE"),
    ),
    "google": ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "VERTEX_LOCATION"),
}


_LARGEST_SETTINGS = 8 << 20


class Account(NamedTuple):
    """A user's variables and home, from which a judge takes its login."""

    variables: Mapping[str, str]
    home: Path
    aside: frozenset[str] = frozenset()  # variables that only the team has set
    home_variables: Mapping[str, str] = {}  # by tool

    def picked(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.variables[name] for name in names if self.variables.get(name)}

    def require_own(self, *names: str) -> None:
        """Raises JudgeFailure if only the team has set one of these variables, which choose the endpoint."""
        refuse_set_aside(self.aside.intersection(names) - self.variables.keys())

    def folder(self, variable: str | None, default: str) -> Path:
        """The folder that a variable names, else the default. Absolute, since a judge starts in another folder."""
        named = self.variables.get(variable or "")
        return Path(os.path.abspath(self.expanded(named))) if named else self.home / default

    def tool_home(self, tool: str) -> Path:
        return self.folder(self.home_variables.get(tool), f".{tool}")

    def expanded(self, path: str) -> Path:
        return self.home / path[2:] if re.match(r"~(?:/|$)", path) else Path(path)


def account_of_user(home_variables: Mapping[str, str]) -> Account:
    """The account of the user who runs teamlint, with the tools' homes that teamai has recorded."""
    recorded = {variable: root for tool, variable in home_variables.items() if (root := recorded_home(tool))}
    return Account(recorded | own_variables(), Path(os.path.abspath(home())), set_aside(), home_variables)


def read_settings(path: Path, parse: Callable[[str], Any]) -> Json:
    """A tool's settings, if it has any. Broken ones stop the judge: they may name the only provider allowed."""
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
    message = f"The judge's settings in {where} cannot be read: {cause}. Fix that."
    return JudgeFailure("judge_tool_unavailable", message)


@contextmanager
def lent(own: Path, place: Path) -> Iterator[None]:
    """Lends the user's login file to a tool that runs with a scratch home.

    A refresh token works once, so the one that replaces it must reach the user's own file. Through a link it does so
    at once, and other sessions see it. If the tool replaces the link, or the system has none, the file is copied back.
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
