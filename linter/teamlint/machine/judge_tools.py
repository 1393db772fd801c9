"""The judge tools on PATH, and their versions."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from teamlint.machine.files import Problem, shown
from teamlint.team.tools import TOOLS
from teamlint.wording import quote

# In the order in which teamai tries them. Each one's executable has its name.
JUDGES = tuple(id for id, tool in TOOLS.items() if tool.judges)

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


def ask_versions(executables: dict[str, Path], search_path: SearchPath, timeout: float) -> dict[str, Version]:
    with ThreadPoolExecutor(len(JUDGES)) as pool:
        versions = pool.map(lambda path: _ask_version(path, search_path, timeout), executables.values())
        return dict(zip(executables, versions, strict=True))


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
