"""teamai and the judge tools on PATH: where they are, their versions, and the programs behind their wrappers."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from teamlint import releases
from teamlint.machine.config import CONFIG_FILE
from teamlint.machine.files import LocalFile, Problem, shown, teamai_home
from teamlint.team.tools import TOOLS
from teamlint.wording import quote

# Those that teamlint can confine, in the order in which teamai tries them. Each one's executable has its name.
JUDGES = tuple(id for id, tool in TOOLS.items() if tool.has_launcher)

_VERSION = rb"(?<![0-9.])[0-9]{1,9}(?:\.[0-9]{1,9}){1,3}(?:-[0-9A-Za-z.]{1,20})?"
_MOST_OUTPUT = 4096


class Version(NamedTuple):
    number: str | None
    failure: str | None = None  # to follow "`tool --version`"


class SearchPath:
    """PATH, without the entries through which a repo could get its own program run."""

    def __init__(self, *untrusted: Path) -> None:
        self._untrusted = [os.path.realpath(repo) for repo in untrusted]
        self._entries = list(dict.fromkeys(os.get_exec_path()))
        self.folders = [entry for entry in self._entries if self._trusts(entry)]

    def judges(self) -> dict[str, Path]:
        return {id: path for id in JUDGES if (path := self.find(id))}

    def find(self, name: str) -> Path | None:
        return next(map(Path, filter(self._trusts, self._candidates(name))), None)

    def problems(self) -> Iterator[Problem]:
        for id in JUDGES:
            first = next(self._candidates(id), None)
            if first and not self._trusts(first):
                where = "inside the linted repo" if os.path.isabs(first) else "through a relative entry"
                message = f"PATH finds {quote(id)} {where}, so that copy was neither run nor counted"
                help = "Install the tool outside the repo, and list only absolute folders in PATH."
                yield Problem("warn", "judge-tool-untrusted", message, help, shown(Path(first)))

    def _candidates(self, name: str) -> Iterator[str]:
        return filter(None, (shutil.which(name, path=entry or os.curdir) for entry in self._entries))

    def _trusts(self, path: str) -> bool:
        # A link in the repo may lead out of it, and a link elsewhere into it.
        places = [Path(os.path.realpath(each)) for each in (Path(path), *Path(path).parents)]
        inside = any(place.is_relative_to(repo) for place in places for repo in self._untrusted)
        return os.path.isabs(path) and not inside


def recorded_home(tool: str) -> str | None:
    """The tool's own folder, as teamai's config has recorded it."""
    config = LocalFile(teamai_home() / CONFIG_FILE)
    return config.documents.yaml(config.name, "config").root["toolRoots"][tool].string if config.exists else None


def ask_versions(executables: dict[str, Path], search_path: SearchPath, timeout: float) -> dict[str, Version]:
    from concurrent.futures import ThreadPoolExecutor  # drivers poll `score --next`, which never gets here

    with ThreadPoolExecutor(len(JUDGES)) as pool:
        versions = pool.map(lambda path: _ask_version(path, search_path, timeout), executables.values())
        return dict(zip(executables, versions, strict=True))


class Teamai(NamedTuple):
    """The teamai on PATH."""

    path: str
    version: Version

    @property
    def release(self) -> releases.Version | None:
        """One before its first final release still refuses what the one before does."""
        number, _, stage = (self.version.number or "").partition("-")
        version = releases.parse_version(number)
        return (version[0], version[1] - 1, 0) if version and stage and version[1] and not version[2] else version


def installed_teamai(search_path: SearchPath, timeout: float) -> Teamai | None:
    path = search_path.find("teamai")
    return Teamai(shown(path), _ask_version(path, search_path, timeout)) if path else None


def _ask_version(executable: Path, search_path: SearchPath, timeout: float) -> Version:
    # A file takes the output, since a child that outlives the tool would hold a pipe open.
    with TemporaryDirectory(prefix="teamlint-", ignore_cleanup_errors=True) as scratch, TemporaryFile() as output:
        environment = {"PATH": os.pathsep.join(search_path.folders), "LANG": "C", "HOME": scratch, "TMPDIR": scratch}
        if sys.platform == "win32":
            environment |= {"USERPROFILE": scratch, "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
        try:
            process = subprocess.Popen(
                [executable, "--version"],
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            return Version(None, f"could not be started ({(error.strerror or 'unknown error').lower()})")
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            _stop(process)
            return Version(None, f"did not end within {timeout:g} s")
        output.seek(0)
        found = re.search(_VERSION, output.read(_MOST_OUTPUT))
    if status:
        return Version(None, f"exited with status {status}")
    return Version(found[0].decode()) if found else Version(None, "printed no version")


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


_LARGEST_WRAPPER = 1 << 16
# A path that is absolute, or starts at the script's own folder as npm's and pnpm's scripts write that.
_NAMED_PATH = re.compile(r"""(?<![^\s"'=])(\$basedir|%~?dp0%?)?([/\\][^\s"';|&<>()]+)""")


def programs_behind(executable: Path) -> list[Path]:
    """The programs that a command runs, since it is often a wrapper. It comes first itself, with links followed."""
    found = [Path(os.path.realpath(executable))]
    tool = TOOLS.get(executable.stem)
    family = (tool and tool.alias_fallback) or executable.stem
    for program in found:
        if script := script_text(program):
            behind = (*_named_in(script, program.parent, family), *_in_package(program, family))
            found += [path for path in dict.fromkeys(map(_real, behind)) if path not in found]
    return found


def script_text(program: Path) -> str | None:
    """The start of a script. None for a native program."""
    try:
        with open(program, "rb") as file:
            start = file.read(_LARGEST_WRAPPER)
    except OSError:
        return None
    return None if b"\0" in start else os.fsdecode(start)


def _named_in(script: str, folder: Path, family: str) -> Iterator[Path]:
    for relative, name in _NAMED_PATH.findall(script):
        path = folder / name[1:] if relative else Path(name)
        if family in path.name and _is_program(path):
            yield path


def _in_package(script: Path, family: str) -> Iterator[Path]:
    """The native programs that npm installs inside the script's package, or as its optional dependencies."""
    package = next((folder for folder in script.parents[:3] if folder.parent.name.startswith(("@", "node_mod"))), None)
    if package is None:
        return
    try:
        names = list(json.loads((package / "package.json").read_bytes()).get("optionalDependencies", ()))
    except (OSError, ValueError, AttributeError, TypeError):
        return
    homes = [above / "node_modules" for above in (package, *package.parents)]
    installed = (next((home / name for home in homes if os.path.isdir(home / name)), None) for name in map(str, names))
    for folder in (package / "vendor", *filter(None, installed)):
        yield from sorted(filter(_is_program, folder.rglob(f"{family}*")))


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
